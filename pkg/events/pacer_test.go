package events_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func check(t *testing.T, objects ...runtime.Object) precheck.Result {
	snapshot := testutil.Cluster(t, append(objects, testutil.Node("n1"))...)
	return precheck.Check(snapshot, snapshot.Node("n1"), precheck.Policy{Pool: snapshot.Pools().Of(snapshot.Node("n1"))}, testutil.Now)
}

// waiting returns a drain whose wait begins at testutil.Now, and times out after an hour.
func waiting(phase v1.Phase) *v1.NodeDrain {
	drain := testutil.Request("r").Drain("n1").InPhase(phase)
	drain.Status.StartedAt, drain.Status.Wait = new(testutil.Ago(0)), &v1.Wait{Since: testutil.Ago(0), Until: new(testutil.Ago(-time.Hour))}
	return drain.NodeDrain
}

func strict() testutil.BudgetBuilder {
	return testutil.Budget("cache").MinAvailable("3").Counting(3, 3)
}

// listen calls the narrator whenever it asks, and returns each Event as "time type reason".
func listen(t *testing.T, drain *v1.NodeDrain, result precheck.Result, span time.Duration) (heard []string) {
	pacer := events.Pacer{Interval: time.Minute}
	for now := testutil.Now; !now.IsZero() && now.Sub(testutil.Now) <= span; {
		due, requeueAt := pacer.Due(drain, result, now)
		for _, event := range due {
			heard = append(heard, fmt.Sprint(now.Sub(testutil.Now), " ", event.Type, " ", event.Reason))
		}
		repeated, _ := pacer.Due(drain, result, now)
		require.Empty(t, repeated, "asking again tells nothing twice")
		require.True(t, requeueAt.IsZero() || requeueAt.After(now))
		now = requeueAt
	}
	return heard
}

func TestALongDrainIsToldAtTheIntervalAndWarnsOnlyAfterItsTimeout(t *testing.T) {
	var want []string
	for at := 10 * time.Second; at < time.Hour; at += time.Minute {
		want = append(want, at.String()+" Normal DrainProgressing")
	}
	want = append(want, "1h0m0s Warning DrainTimedOut", "1h1m0s Warning DrainTimedOut")
	assert.Equal(t, want, listen(t, waiting(v1.PhaseDraining), check(t, testutil.Pod("p")), 61*time.Minute))
}

func TestWhatIsToldFirst(t *testing.T) {
	inLine, released := waiting(v1.PhaseQueued), waiting(v1.PhaseDrained)
	inLine.Status.Wait, released.Status.Reason = nil, v1.ReasonAwaitingRelease
	for rule, test := range map[string]struct {
		drain  *v1.NodeDrain
		result precheck.Result
		span   time.Duration
		want   []string
	}{
		"a blocker, at once": {
			waiting(v1.PhaseDraining), check(t, testutil.Pod("p"), strict()), time.Minute, []string{"0s Normal DrainBlocked", "1m0s Normal DrainProgressing"},
		},
		"a question, again and again": {
			waiting(v1.PhaseQueued), check(t, testutil.Pod("p").Bare()), time.Minute, []string{"0s Normal DrainBlocked", "1m0s Normal DrainBlocked"},
		},
		"nothing about plain queueing":           {inLine, check(t, testutil.Pod("p")), 48 * time.Hour, nil},
		"only the timeout of a wait for release": {released, check(t), time.Hour, []string{"1h0m0s Warning DrainTimedOut"}},
	} {
		assert.Equal(t, test.want, listen(t, test.drain, test.result, test.span), rule)
	}
}

func TestABlockerInMidDrainHasToLastToBeTold(t *testing.T) {
	pacer, drain := events.Pacer{Interval: time.Minute}, waiting(v1.PhaseDraining)
	open, blocked := check(t, testutil.Pod("p")), check(t, testutil.Pod("p"), strict())
	for second, result := range []precheck.Result{open, blocked, open, blocked, blocked} {
		due, _ := pacer.Due(drain, result, testutil.Now.Add(time.Duration(second)*time.Second))
		require.Empty(t, due)
	}
	due, _ := pacer.Due(drain, blocked, testutil.Now.Add(5*time.Second))
	require.Len(t, due, 1)
	assert.Equal(t, "The drain of node n1 cannot finish as things are. PDB shop/cache has minAvailable 3 and covers 3 pods, "+
		"so it never allows an eviction (shop/p). Fix: add a replica, or lower minAvailable to 2.", due[0].Message)
}

func TestAnotherPacersNewObstacleDoesNotMakeItsWarningDueAgain(t *testing.T) {
	drain, result, late := waiting(v1.PhaseDraining), check(t, testutil.Pod("a"), strict()), testutil.Now.Add(2*time.Hour)
	pacer := events.Pacer{Interval: time.Minute}
	pacer.Observe(v1.EventDrainTimedOut, result, late)
	pacer.Observe(v1.EventDrainBlocked, result, late)
	due, _ := pacer.Due(drain, result, late.Add(20*time.Second))
	assert.Empty(t, due)
}
