package lifecycle_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAFailureIsStillOneAfterACrash(t *testing.T) {
	w := overdue(t, v1.OnTimeoutFail)
	w.crash()
	w.expect(v1.PhaseFailed, v1.ReasonTimedOut)
}

func TestANodeThatSaidDrainedIsReturnedAfterACrash(t *testing.T) {
	w := annotated(t).started()
	w.put(testutil.Pod("web-0").Unschedulable("no room"))
	w.crash()
	require.Equal(t, "drain-A", w.applied())
	w.desire("uncordon-A")
	w.expect(v1.PhaseReturning, v1.ReasonRecovering)
}

func TestADrainThatCannotBeScheduledSaysWhy(t *testing.T) {
	w := drainMode(t)
	w.verdict = admission.Verdict{}
	w.attempts = map[string]lifecycle.Attempt{"r-n1": {Err: errors.New("reading the slot ledger: forbidden")}}
	w.expect(v1.PhaseQueued, v1.ReasonError)
	w.wait(time.Minute)
	w.settle()
	assert.True(t, w.is(v1.ConditionDegraded))
}

func TestANewValueIsNotRefusedForOurOwnUncordon(t *testing.T) {
	w := annotated(t).started()
	w.desire("uncordon-A")
	w.crash()
	require.Equal(t, "uncordon-A", w.applied())
	w.desire("drain-B")
	assert.NotNil(t, w.settle().Requests)
}

func TestAnErrorLeavesDrainedUnknownOnAnUnreachableNode(t *testing.T) {
	w := drainMode(t).started()
	w.node.Unreachable()
	w.put(testutil.Pod("web-0").Terminating())
	w.attempts = map[string]lifecycle.Attempt{"r-n1": {Err: errors.New("broken")}}
	w.settle()
	assert.True(t, meta.IsStatusConditionPresentAndEqual(w.status().Conditions, v1.ConditionDrained, metav1.ConditionUnknown))
}

func TestADrainWhoseStoredOutlookIsHeldDoesNotStart(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.Pod("bare").Bare())
	w.expect(v1.PhaseQueued, v1.ReasonNeedsDecision)
	delete(w.others, "bare")
	w.pass()
	assert.False(t, w.cordoned(), "the scheduler may be dropping its slot")
}

func TestAForgedStateDoesNotMakeANodeDrained(t *testing.T) {
	w := drainMode(t).started()
	w.node.Annotate(v1.StateAnnotation, string(v1.PhaseDrained))
	w.expect(v1.PhaseDraining, v1.ReasonEvicting)
	assert.Nil(t, w.status().DrainedAt)
	assert.Equal(t, string(v1.PhaseDraining), w.node.Annotations[v1.StateAnnotation])
}

func TestAnUncordonWinsHoweverOftenTheStatusIsLost(t *testing.T) {
	w := drainMode(t)
	w.pass()
	w.crash()
	require.True(t, w.cordoned())
	w.node.Spec.Unschedulable = false
	for range 3 {
		w.crash()
		require.False(t, w.cordoned())
	}
	w.expect(v1.PhaseCancelled, v1.ReasonUncordoned)
	assert.False(t, w.cordoned())
}

func TestANewCordonWaitsUntilAnotherDrainHasSeenTheUncordon(t *testing.T) {
	w := drainMode(t).started()
	w.ask(testutil.Request("other", "n1"))
	w.node.Spec.Unschedulable = false
	w.node.Annotate(v1.DrainAnnotation, "other-n1")
	w.crash()
	assert.False(t, w.cordoned())
	w.expect(v1.PhaseCancelled, v1.ReasonUncordoned)
}

func TestANodeSaysDrainedAgainOnlyOnceItsPodsAreConfirmed(t *testing.T) {
	w := drainMode(t).drained()
	require.False(t, w.settle().Confirm.Pods)
	w.node.Status.Conditions = w.node.Status.Conditions[:1]
	assert.True(t, w.pass().Confirm.Pods, "another leader may have withdrawn it")
}

func TestAHoldThatIsMissingIsConfirmedBeforeItIsWrittenAgain(t *testing.T) {
	w := drainMode(t).started()
	delete(w.node.Annotations, nodestate.Annotation)
	assert.Equal(t, lifecycle.Confirm{Objects: true, Drains: []string{"r-n1"}}, w.pass().Confirm, "another leader may have ended the drain")
}

func TestAReturningNodeIsUncordonedThoughItsMarksAreStripped(t *testing.T) {
	for _, ready := range []corev1.ConditionStatus{corev1.ConditionFalse, corev1.ConditionTrue} {
		w := maintained(t).drained()
		w.node.NotReady()
		w.drains[0].Spec.Release = true
		w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)

		clear(w.node.CordonedBy(names.FieldManager).Readiness(ready).Annotations)
		w.settle()
		assert.Equal(t, ready == corev1.ConditionFalse, w.cordoned())
		w.node.Readiness(corev1.ConditionTrue)
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
		assert.False(t, w.cordoned())
	}
}

func TestAFailedUpdateKeepsItsCordonAndSlotThoughItsMarksAreStripped(t *testing.T) {
	w := maintained(t).drained()
	w.drains[0].Spec.Fail = "the command ended with exit status 1"
	w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	clear(w.node.CordonedBy(names.FieldManager).Annotations)
	w.settle()
	require.NotNil(t, w.status().Slot)

	clear(w.node.Annotations)
	w.drains[0].Spec.Release = true
	w.settle()
	assert.False(t, w.cordoned())
	assert.Nil(t, w.status().Slot)
}
