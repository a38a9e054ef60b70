package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAnAnnotatedNodeGoesThroughEveryPhase(t *testing.T) {
	w := annotated(t)
	w.verdict = admission.Verdict{Reason: v1.ReasonWaitingForSlot, Message: "Waiting."}
	w.expect(v1.PhaseQueued, v1.ReasonWaitingForSlot)
	assert.False(t, w.cordoned())
	assert.Equal(t, []string{"MaintenancePlanned"}, w.nodeConditions())
	assert.NotContains(t, w.node.Annotations, v1.DrainAnnotation, "its agent sleeps")

	w.verdict = granted
	assert.True(t, w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0].Evict)
	assert.True(t, w.cordoned())
	assert.Equal(t, []string{"MaintenanceInProgress", "DrainInProgress"}, w.nodeConditions())
	assert.Empty(t, w.applied())

	w.put(testutil.Pod("web-0").Terminating())
	w.expect(v1.PhaseDraining, v1.ReasonEvicting)
	w.put(testutil.Pod("web-0").Unschedulable("no room"))
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
	assert.Equal(t, "drain-A", w.applied())
	assert.Equal(t, []string{"MaintenanceInProgress", "Drained"}, w.nodeConditions())

	w.node.NotReady()
	w.desire("uncordon-A")
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	assert.True(t, w.cordoned())
	assert.Empty(t, w.applied())

	w.node.Readiness(corev1.ConditionTrue)
	w.expect(v1.PhaseReturning, v1.ReasonRecovering)
	assert.False(t, w.cordoned(), "the pod may have nowhere else to go")
	assert.Equal(t, "uncordon-A", w.applied())
	assert.NotNil(t, w.status().Slot)

	w.put(testutil.Pod("web-0"))
	assert.False(t, w.expect(v1.PhaseCompleted, v1.ReasonReturned).Steps[0].KeepFinalizer)
	assert.Nil(t, w.status().Slot)
	assert.Empty(t, w.nodeConditions())
	assert.NotContains(t, w.node.Annotations, nodestate.Annotation)
	assert.Equal(t, []string{"DrainQueued", "DrainStarted", "Drained", "NodeReturned"}, w.told)
}

func TestWhatCannotBeTakenBackIsConfirmedFirst(t *testing.T) {
	w := drainMode(t)
	w.pass()
	assert.False(t, w.cordoned(), "the Node names the drain before it is cordoned")

	assert.Equal(t, "r-n1", w.pass().Confirm.Slot)
	require.True(t, w.cordoned())
	assert.EqualValues(t, 2, w.status().Baseline.Workloads[0].Ready, "stored before the first eviction")

	delete(w.others, "web-0")
	assert.True(t, w.pass().Confirm.Pods)
	assert.Equal(t, v1.PhaseDrained, w.status().Phase)
}

func TestModeDrainKeepsItsSlotUntilRecovery(t *testing.T) {
	for rule, end := range map[string]func(*world){
		"the pod is Ready elsewhere": func(w *world) { w.put(testutil.Pod("web-0").On("n2")) },
		"the workload wants fewer":   func(w *world) { w.put(testutil.StatefulSet("web", 1)) },
		"the request does not care":  func(w *world) { w.request.Spec.AcceptUnrecovered = true },
	} {
		t.Run(rule, func(t *testing.T) {
			w := drainMode(t).started()
			w.put(testutil.Pod("web-0").Unschedulable("no room"))
			w.expect(v1.PhaseDrained, v1.ReasonRecovering)
			assert.Contains(t, w.status().Message, "StatefulSet shop/web has 1 of 2 pods Ready (web-0 is Pending: no room)")
			assert.NotNil(t, w.status().Slot)

			end(w)
			w.expect(v1.PhaseDrained, v1.ReasonEmpty)
			assert.Nil(t, w.status().Slot)
			assert.True(t, w.cordoned())
			assert.False(t, w.is(v1.ConditionProgressing))
		})
	}
}

func TestAQuestionHoldsTheNodeUncordonedUnlessItComesLate(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.Pod("bare").Bare())
	w.expect(v1.PhaseQueued, v1.ReasonNeedsDecision)
	assert.False(t, w.cordoned())

	w.request.Spec.Actions = v1.Actions{v1.KindUnmanaged: v1.ActionSkip}
	w.started().put(testutil.Pod("web-0").EmptyDir("data", ""))
	w.expect(v1.PhaseDraining, v1.ReasonNeedsDecision)
	assert.True(t, w.cordoned())

	w.put(testutil.Pod("web-0").On("n2"))
	w.expect(v1.PhaseDrained, v1.ReasonWithExceptions)
	assert.Equal(t, "bare", w.status().Exceptions.Pods[0].Name)
}

func TestDrainedIsWithdrawnWhenAPodLands(t *testing.T) {
	w := annotated(t).drained()
	w.put(testutil.Pod("late").Of("StatefulSet", "db"))
	w.expect(v1.PhaseDraining, v1.ReasonEvicting)
	assert.False(t, w.is(v1.ConditionDrained))
	assert.Empty(t, w.applied())
	assert.NotContains(t, w.nodeConditions(), "Drained")

	w = drainMode(t).drained()
	w.verdict = admission.Verdict{Reason: v1.ReasonWaitingForSlot}
	w.put(testutil.Pod("late").Of("StatefulSet", "db"))
	assert.False(t, w.expect(v1.PhaseQueued, v1.ReasonWaitingForSlot).Steps[0].Evict, "no pod goes without a slot")
	assert.False(t, w.is(v1.ConditionDrained))
	assert.True(t, w.cordoned())
}

func TestAnUnreachableNodeIsUnconfirmed(t *testing.T) {
	w := drainMode(t).started()
	w.node.Unreachable()
	w.put(testutil.Pod("web-0").Terminating())
	w.expect(v1.PhaseDraining, v1.ReasonUnconfirmed)
	assert.True(t, meta.IsStatusConditionPresentAndEqual(w.status().Conditions, v1.ConditionDrained, metav1.ConditionUnknown))

	w.request.Spec.AcceptUnconfirmed = true
	w.settle()
	assert.True(t, w.is(v1.ConditionDrained))
}

func TestAWorkloadThatKeepsComingBackBecomesABlocker(t *testing.T) {
	w := drainMode(t)
	delete(w.others, "web-0")
	for _, name := range []string{"db-a", "db-b", "db-c"} {
		w.put(testutil.Pod(name).OfOperator("db").ToleratesAll())
		w.started()
		delete(w.others, name)
		assert.Equal(t, w.now.Add(5*time.Second), w.expect(v1.PhaseDraining, v1.ReasonEvicting).RequeueAt, "not drained between two pods")
	}
	w.put(testutil.Pod("db-d").OfOperator("db").ToleratesAll())
	w.expect(v1.PhaseDraining, v1.ReasonBlocked)
	assert.Contains(t, w.status().Message, "Database shop/db keeps putting")
}

func TestTheLeaderGoesLast(t *testing.T) {
	pod := func(name string) testutil.PodBuilder { return testutil.Pod(name).Of("StatefulSet", "coordinator") }
	for rule, test := range map[string]struct {
		cluster testutil.Objects
		want    v1.PodState
	}{
		"after every other pod":                {testutil.Objects{pod("peer").On("n2"), testutil.Pod("web-0")}, v1.PodLeaderWaits},
		"once a peer is Ready elsewhere":       {testutil.Objects{pod("peer").On("n2")}, v1.PodNext},
		"not while the peer starts":            {testutil.Objects{pod("peer").On("n2").Unready()}, v1.PodLeaderWaits},
		"it stays where no peer can be placed": {testutil.Objects{pod("peer").Unschedulable("no room")}, v1.PodLeaderStays},
		"or where there is no other node":      {testutil.Objects{testutil.Node("n2").Cordoned()}, v1.PodLeaderStays},
		"or where it is the only replica":      {testutil.Objects{testutil.StatefulSet("coordinator", 1)}, v1.PodLeaderStays},
	} {
		w := drainMode(t)
		w.leader.Pod = types.NamespacedName{Namespace: testutil.Namespace, Name: "leader"}
		delete(w.others, "web-0")
		w.put(testutil.StatefulSet("coordinator", 2), pod("leader"))
		w.put(test.cluster...)
		assert.Equal(t, test.want, w.settle().Steps[0].Check.Pods[0].State, rule)
		assert.Equal(t, test.want == v1.PodLeaderStays, w.status().Reason == v1.ReasonWithExceptions, rule)
	}
}
