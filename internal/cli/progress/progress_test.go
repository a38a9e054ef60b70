package progress_test

import (
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"gotest.tools/v3/golden"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var request = testutil.Request("patch", "n1", "n2").InPhase(v1.RequestInProgress).Aged(90 * time.Second)

func pods(state v1.PodState, names ...string) v1.PodList {
	list := v1.PodList{Count: int32(len(names))}
	for _, name := range names {
		list.Pods = append(list.Pods, v1.PodEntry{Namespace: "shop", Name: name, UID: testutil.UID(name), State: state})
	}
	return list
}

func draining(phase v1.Phase, report v1.Report) *v1.NodeDrain {
	return request.Drain("n1").InPhase(phase).Holding(v1.Slot{}).With(func(status *v1.NodeDrainStatus) {
		status.Report, status.Message, status.DrainedAt = &report, "Waiting.", new(testutil.Ago(-time.Minute))
		status.Deadline = new(testutil.Ago(-time.Hour))
	}).NodeDrain
}

func told(tracker *progress.Tracker, drain *v1.NodeDrain) (lines []string) {
	for _, messages := range tracker.Update([]*v1.NodeDrain{drain}, testutil.Now) {
		lines = append(lines, messages.Text)
	}
	return lines
}

func TestEachPodIsToldGoneOnce(t *testing.T) {
	tracker := &progress.Tracker{FromStart: true}
	all := draining(v1.PhaseDraining, v1.Report{Remaining: pods(v1.PodNext, "a", "b", "c")})
	assert.Equal(t, []string{"n1: cordoned", "n1: Waiting."}, told(tracker, all))
	assert.Empty(t, told(tracker, all))

	skipped := v1.Report{Remaining: pods(v1.PodFinishing, "c"), Exceptions: new(pods(v1.PodSkipped, "b"))}
	assert.Equal(t, []string{"n1: shop/a is gone (1 of 2)"}, told(tracker, draining(v1.PhaseDraining, skipped)), "b stays")
	assert.Equal(t, []string{"n1: shop/c has finished (2 of 2)", "n1: drained in 1m"}, told(tracker, draining(v1.PhaseDrained, skipped)))
}

func TestACancelledDrainsPodsAreNotToldGone(t *testing.T) {
	tracker, report := &progress.Tracker{}, v1.Report{Remaining: pods(v1.PodWaitsForBudget, "a")}
	told(tracker, draining(v1.PhaseDraining, report))
	assert.Equal(t, []string{"n1: Waiting."}, told(tracker, draining(v1.PhaseCancelled, report)))
}

func TestADrainThatIsOverAtFirstSightIsToldOnlyToWhoeverStartedIt(t *testing.T) {
	over := draining(v1.PhaseDrained, v1.Report{Remaining: pods(v1.PodNext, "a")})
	assert.Equal(t, []string{"n1: drained in 1m"}, told(&progress.Tracker{}, over))
	assert.Equal(t, []string{"n1: cordoned", "n1: shop/a is gone (1 of 1)", "n1: drained in 1m"}, told(&progress.Tracker{FromStart: true}, over))
}

func TestTheFrameFitsTheScreen(t *testing.T) {
	first := draining(v1.PhaseDraining, v1.Report{Remaining: pods(v1.PodWaitsForBudget, "cart-0", "cart-1", "cart-with-a-name-that-is-longer-than-a-terminal-is-wide-5cbb47dcf4-4bgbs")})
	first.Status.Message = "3 pods remaining. 3 wait for PDB shop/cart (2 healthy, needs 2): shop/cart-0, shop/cart-1 and 1 more.\x1b[2J"
	second := request.Drain("n2").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Message = "Waiting for a slot." })
	drains, tracker := []*v1.NodeDrain{first, second.NodeDrain}, &progress.Tracker{}
	tracker.Update(drains, testutil.Now)
	frame := tracker.Frame(request.DrainRequest, drains, testutil.Now.Add(12*time.Second))
	golden.Assert(t, ansi.Strip(frame.Render(80, 24)+"\n\n"+frame.Render(80, 7)+"\n"), "frame.golden")
}

func TestWhenARequestIsNoLongerWorthWaitingFor(t *testing.T) {
	because := func(phase v1.Phase, reason v1.Reason) *v1.NodeDrain {
		return request.Drain("n").InPhase(phase).With(func(status *v1.NodeDrainStatus) { status.Reason = reason }).NodeDrain
	}
	held, degraded := because(v1.PhaseQueued, v1.ReasonNeedsDecision), because(v1.PhaseDraining, v1.ReasonBlocked)
	degraded.Status.Conditions = []metav1.Condition{{Type: v1.ConditionDegraded, Status: metav1.ConditionTrue}}
	for rule, test := range map[string]struct {
		drains []*v1.NodeDrain
		want   progress.Status
	}{
		"a blocker may clear by itself":  {[]*v1.NodeDrain{because(v1.PhaseDraining, v1.ReasonBlocked)}, progress.InProgress},
		"a pause ends":                   {[]*v1.NodeDrain{because(v1.PhaseQueued, v1.ReasonPaused)}, progress.InProgress},
		"others go on beside a held one": {[]*v1.NodeDrain{held, because(v1.PhaseDraining, v1.ReasonEvicting)}, progress.InProgress},
		"only a held node is left":       {[]*v1.NodeDrain{held, because(v1.PhaseDrained, v1.ReasonEmpty)}, progress.Stuck},
		"its own failure halts the rest": {[]*v1.NodeDrain{because(v1.PhaseFailed, v1.ReasonTimedOut), because(v1.PhaseQueued, v1.ReasonHalted)}, progress.Stuck},
		"one node is degraded":           {[]*v1.NodeDrain{degraded, held}, progress.Degraded},
	} {
		assert.Equal(t, test.want, progress.StatusOf(request.DrainRequest, test.drains), rule)
	}
}
