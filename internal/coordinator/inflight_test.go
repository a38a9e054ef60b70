package coordinator

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestAnEvictedPodStaysInFlightUntilTheWatchShowsIt(t *testing.T) {
	request, evicted, spared := testutil.Request("r", "n1"), testutil.Pod("a"), testutil.Pod("b")
	drain := request.Drain("n1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool})
	var c inFlightEvictions
	plan := func() {
		c.plan(lifecycle.Input{Snapshot: testutil.Cluster(t, testutil.Node("n1").Cordoned(), request, drain, evicted, spared), NodeName: "n1", Now: testutil.Now}, lifecycle.PlanNode)
	}
	plan()
	assert.Len(t, c.load().nodeOf, 2)
	c.note(evicted.UID, removalDone)

	request.Spec.Cancel = true
	plan()
	assert.Equal(t, "n1", c.load().nodeOf[evicted.UID])
	assert.Len(t, c.load().nodeOf, 1)
	evicted.Terminating()
	plan()
	assert.Empty(t, c.load().nodeOf)
	assert.Empty(t, c.load().removed)
}

func TestTwoNodesThatArePlannedAtOnceLeaveOnePodReady(t *testing.T) {
	request := testutil.Request("r", "n1", "n2")
	draining := func(node string) testutil.DrainBuilder {
		return request.Drain(node).InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool})
	}
	snapshot := testutil.Cluster(t, testutil.Node("n1").Cordoned(), testutil.Node("n2").Cordoned(), request, draining("n1"), draining("n2"),
		testutil.StatefulSet("web", 2), testutil.Pod("web-0"), testutil.Pod("web-1").On("n2"))
	var inFlight inFlightEvictions
	var overtake sync.Once
	slow := inFlight.plan(lifecycle.Input{Snapshot: snapshot, NodeName: "n1", Now: testutil.Now}, func(in lifecycle.Input) lifecycle.Plan {
		// This would never return if n1 were planned under the lock.
		overtake.Do(func() {
			inFlight.plan(lifecycle.Input{Snapshot: snapshot, NodeName: "n2", Now: testutil.Now}, lifecycle.PlanNode)
		})
		return lifecycle.PlanNode(in)
	})
	assert.Equal(t, v1.PodKeptReady, slow.Steps[0].Check.Pods[0].State)
	assert.Equal(t, map[types.UID]string{testutil.UID("web-1"): "n2"}, inFlight.load().nodeOf)
}

type podList struct {
	Calls
	pods cluster.Snapshot
	err  error
}

func (l *podList) ListPods(context.Context, string) (cluster.Snapshot, error) { return l.pods, l.err }

func TestARemovalWithNoAnswerCountsUntilTheAPIServerShowsItsPod(t *testing.T) {
	request := testutil.Request("r", "n1")
	drain := request.Drain("n1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool})
	snapshot := testutil.Cluster(t, testutil.Node("n1").Cordoned(), request, drain, testutil.Pod("a"), testutil.Pod("b"))
	live := &podList{pods: testutil.Cluster(t, testutil.Pod("a").Terminating(), testutil.Pod("b")), err: assert.AnError}
	r := &nodeReconcile{Term: &Term{api: API{Calls: live}}}
	r.inFlight.plan(lifecycle.Input{Snapshot: snapshot, NodeName: "n1", Now: testutil.Now}, lifecycle.PlanNode)
	r.inFlight.note(testutil.UID("a"), removalUnanswered)
	r.inFlight.note(testutil.UID("b"), removalUnanswered)

	r.settleRemovals(t.Context(), "n1")
	assert.Len(t, r.inFlight.load().removed, 2)
	live.err = nil
	r.settleRemovals(t.Context(), "n1")
	assert.Equal(t, []types.UID{testutil.UID("a")}, r.inFlight.load().removed.UnsortedList())
	assert.Empty(t, r.inFlight.load().unanswered)
}
