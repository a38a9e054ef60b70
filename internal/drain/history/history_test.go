package history_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/history"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// life is one drain, and the writes of its status.
type life struct {
	t     *testing.T
	drain *v1.NodeDrain
	now   time.Time
}

func newLife(t *testing.T) *life {
	return &life{t, testutil.Request("r").Drain("n1").Holding(v1.Slot{Pool: v1.DefaultPool}).NodeDrain, testutil.Now}
}

// writes stores a status, and lets it stand for a while.
func (l *life) writes(phase v1.Phase, reason v1.Reason, lasts time.Duration, objects ...runtime.Object) *v1.History {
	snapshot := testutil.Cluster(l.t, append(objects, testutil.Node("n1"))...)
	check := precheck.Check(snapshot, snapshot.Node("n1"), precheck.Policy{Pool: snapshot.Pools().NamedOrDefault("")}, l.now)
	next := l.drain.DeepCopy()
	if next.Status.Phase, next.Status.Reason = phase, reason; phase.Finished() {
		next.Status.Slot, next.Status.Baseline = nil, nil
	}
	next.Status.History = history.Next(history.Input{Snapshot: snapshot, Before: l.drain, After: next, Check: check, Now: l.now})
	l.drain, l.now = next, l.now.Add(lasts)
	return next.Status.History
}

func totals(waits []v1.WaitTotal) (lines []string) {
	for _, wait := range waits {
		lines = append(lines, text.Plain(fmt.Sprint(wait.Cause, " ", wait.Subject, " ", time.Duration(wait.Milliseconds)*time.Millisecond)))
	}
	return lines
}

func TestTimeGoesToWhatHoldsThePods(t *testing.T) {
	l, job := newLife(t), testutil.Pod("train-0").On("n1").OfJob("train")
	db, closed := testutil.Pod("db-0").On("n1").Of("StatefulSet", "db"), testutil.Budget("db").Over("db").MaxUnavailable("1").Counting(2, 3)
	stopping := testutil.Pod("web-0").On("n1").Of("StatefulSet", "web").Terminating()
	l.writes(v1.PhaseQueued, v1.ReasonWaitingForSlot, time.Hour)
	l.writes(v1.PhaseDraining, v1.ReasonEvicting, 10*time.Minute, db, closed, job, stopping)
	l.writes(v1.PhaseDraining, v1.ReasonEvicting, time.Minute, job)
	record := l.writes(v1.PhaseDraining, v1.ReasonEvicting, 30*time.Second, stopping)
	want := []string{"WaitingForSlot 1h0m0s", "Finishing Job shop/train 6m0s", "WaitsForBudget PDB shop/db 5m0s", "ShuttingDown StatefulSet shop/web 30s"}
	assert.Equal(t, want, totals(history.Totals(record, l.now)))

	record = l.writes(v1.PhaseCompleted, v1.ReasonReturned, time.Hour)
	assert.Equal(t, want, totals(history.Totals(record, l.now)))
	assert.Len(t, record.Timeline, 4)
}

func TestAHistoryIsBoundedAndKeepsAllItsTimeAndPhases(t *testing.T) {
	l := newLife(t)
	l.writes(v1.PhaseQueued, v1.ReasonPaused, time.Second)
	for i := range 500 {
		l.writes(v1.PhaseDraining, v1.ReasonEvicting, time.Minute, testutil.Pod("p").On("n1").OfJob(fmt.Sprint("job-", i)))
		l.writes(v1.PhaseDraining, v1.ReasonDetaching, time.Second)
	}
	l.writes(v1.PhaseDrained, v1.ReasonAwaitingRelease, time.Second)
	record := l.writes(v1.PhaseCompleted, v1.ReasonReturned, 0)

	assert.LessOrEqual(t, len(record.Waits), 32)
	assert.LessOrEqual(t, len(record.Timeline), 32)
	var total int64
	for _, wait := range record.Waits {
		total += wait.Milliseconds
	}
	assert.Equal(t, l.now.Sub(testutil.Now).Milliseconds(), total)
	var began []time.Duration
	for _, stretch := range slices.CompactFunc(record.Timeline, func(a, b v1.Stretch) bool { return a.Phase == b.Phase }) {
		began = append(began, stretch.Since.Sub(testutil.Now)/time.Second)
	}
	assert.Equal(t, []time.Duration{0, 1, 30501, 30502}, began)
}

func TestOnlyPodsThatHaveLeftCountAsMoved(t *testing.T) {
	l, stays := newLife(t), testutil.Pod("web-1").On("n1")
	l.drain.Status.Baseline = &v1.Baseline{Workloads: []v1.MovedWorkload{{Kind: "StatefulSet", Namespace: "shop", Name: "web", Pods: []types.UID{"gone", stays.UID}}}}
	assert.Empty(t, l.writes(v1.PhaseDraining, v1.ReasonEvicting, time.Second, stays).Moved)
	assert.Equal(t, []v1.MovedPods{{Subject: v1.Subject{Kind: "StatefulSet", Namespace: "shop", Name: "web"}, Pods: 1}},
		l.writes(v1.PhaseCancelled, v1.ReasonCancelled, 0, stays).Moved)
}

func TestALeaderWhoseClockIsBehindTurnsNoTimeBack(t *testing.T) {
	l := newLife(t)
	l.writes(v1.PhaseQueued, v1.ReasonPaused, -time.Minute)
	record := l.writes(v1.PhaseDraining, v1.ReasonEvicting, 0)
	assert.Empty(t, record.Waits)
	assert.Equal(t, testutil.Now, record.Timeline[1].Since.Time)
}

func TestAPodThatIsNextCountsAsShuttingDownOnlyAtTheStart(t *testing.T) {
	l, pod := newLife(t), testutil.Pod("web-0").On("n1")
	l.writes(v1.PhaseQueued, v1.ReasonPreChecking, 0)
	l.writes(v1.PhaseDraining, v1.ReasonEvicting, 3*time.Second, pod)
	record := l.writes(v1.PhaseDraining, v1.ReasonEvicting, time.Minute, pod)
	assert.Equal(t, []string{"Evicting 1m0s", "ShuttingDown StatefulSet shop/web 3s"}, totals(history.Totals(record, l.now)))
}
