package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func rollRequest(name string) testutil.RequestBuilder {
	return testutil.Request(name, "n1").Maintain().From(v1.SourceRevision)
}

// rolling has n1 on v1, in a pool on v2.
func rolling(t *testing.T) *world {
	w := newWorld(t, rollRequest("r"))
	w.pool.Spec.Revision = "v2"
	w.node.Annotate(v1.RevisionAnnotation, "v1")
	return w
}

func (w *world) agentSays(state v1.UpdateState) {
	w.drains[0].Status.Report = &v1.Report{Update: &v1.Update{State: state, Revision: "v2", Message: "the hook broke"}}
}

func (w *world) desiredRevision() string { return w.node.Annotations[v1.DesiredRevisionAnnotation] }

func (w *world) roll() rollout.Roll { return rollout.Survey(w.input().Snapshot)[v1.DefaultPool] }

func TestARevisionChangedInMidDrainNeedsNoSecondDrain(t *testing.T) {
	w := rolling(t).started()
	assert.Empty(t, w.desiredRevision(), "not before the node is drained")
	assert.Equal(t, "v2", w.drained().desiredRevision())

	w.pool.Spec.Revision = "v3"
	w.pool.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "flux", FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:revision":{}}}`)}}
	w.node.Annotate(v1.RevisionAnnotation, "v2")
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
	assert.Equal(t, "v3", w.desiredRevision())
	assert.Equal(t, "field manager flux", w.status().RevisedBy)

	w.node.Annotate(v1.RevisionAnnotation, "v3\n")
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.Empty(t, w.desiredRevision())
	assert.NotContains(t, w.roll().Outdated, "n1")
}

func TestTheSoftTaintGoesOnEveryWayOutOfTheQueue(t *testing.T) {
	for way, leave := range map[string]func(*world){
		"going last":      func(w *world) { w.verdict.Upcoming = false },
		"a cancel":        func(w *world) { w.request.Spec.Cancel = true },
		"being current":   func(w *world) { w.node.Annotate(v1.RevisionAnnotation, "v2") },
		"no revision":     func(w *world) { w.pool.Spec.Revision = "" },
		"a failed check":  func(w *world) { w.agentSays(v1.UpdateFailed) },
		"its drain's end": func(w *world) { w.drains = nil },
	} {
		w := rolling(t)
		w.verdict = admission.Verdict{Reason: v1.ReasonWaitingForSlot, Message: "Waiting.", Upcoming: true}
		w.settle()
		assert.Equal(t, []string{v1.UpcomingTaint + ":PreferNoSchedule"}, w.taints(), way)
		leave(w)
		w.settle()
		assert.Empty(t, w.taints(), way)
		assert.False(t, w.cordoned(), way)
	}
}

func TestTheSoftTaintStaysForAsLongAsTheCordon(t *testing.T) {
	for _, w := range []*world{drainMode(t), maintained(t)} {
		assert.Equal(t, []string{v1.UpcomingTaint + ":PreferNoSchedule"}, w.drained().taints())
		w.release()
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
		assert.Empty(t, w.taints())
	}
}

func TestACancelWaitsForAnUpdatesOutcomeButAnUncordonDoesNot(t *testing.T) {
	w := rolling(t).drained()
	w.agentSays(v1.UpdateApplying)
	w.request.Spec.Cancel = true
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
	w.agentSays(v1.UpdateSucceeded)
	assert.NotNil(t, w.withdraw().Steps[0].Withdrawn, "that write fails if the agent has begun again")
	assert.Equal(t, []string{w.drains[0].Name}, w.pass().Confirm.Drains, "the agent may have begun again since")
	assert.Equal(t, v1.PhaseCancelled, w.status().Phase)

	w = rolling(t).drained()
	w.agentSays(v1.UpdateApplying)
	w.node.Spec.Unschedulable = false
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.Equal(t, []string{"n1"}, w.roll().SetAside, "it is not drained again at once")
}

func TestAFailedUpdateHaltsUntilARollbackTakesOver(t *testing.T) {
	w := rolling(t).drained()
	w.pool.Spec.OnFailure = v1.OnFailureContinue
	w.agentSays(v1.UpdateFailed)
	w.crash()
	w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	assert.True(t, w.cordoned() && w.is(v1.ConditionDegraded) && w.status().Slot != nil)
	assert.Contains(t, admission.Halts(w.input().Snapshot), v1.DefaultPool)
	assert.Equal(t, []string{"n1"}, w.roll().SetAside)

	w.pool.Spec.Revision = "v1"
	w.settle()
	assert.Empty(t, admission.Halts(w.input().Snapshot))
	assert.Contains(t, w.roll().Due, "n1", "it differs from every revision, even the one that it names")

	w.ask(rollRequest("back"))
	w.settle()
	assert.Nil(t, w.status().Slot)
	assert.Equal(t, "v1", w.desiredRevision())
	assert.NotContains(t, w.node.Annotations, v1.RevisionAnnotation)

	w.node.Annotate(v1.RevisionAnnotation, "v1")
	w.settle()
	assert.Equal(t, v1.PhaseCompleted, w.drains[1].Status.Phase)
	assert.False(t, w.cordoned() || w.is(v1.ConditionDegraded))
}

func TestAFailedUpdateOutlastsAMaintenanceThatWasAskedForEarlier(t *testing.T) {
	for _, state := range []v1.UpdateState{v1.UpdateSucceeded, v1.UpdateApplying} {
		w := rolling(t).drained()
		w.agentSays(state)
		// Any other would wait for the halt to end.
		w.ask(testutil.Request("other", "n1").Maintain().With(func(spec *v1.DrainRequestSpec) { spec.Urgent = true }))
		w.settle()
		assert.Equal(t, state == v1.UpdateApplying, w.drains[1].Status.StartedAt == nil)
		w.agentSays(v1.UpdateFailed)
		w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
		w.drains[1].Spec.Release = true
		w.settle()
		assert.Equal(t, v1.PhaseCompleted, w.drains[1].Status.Phase)
		assert.True(t, w.cordoned() && w.status().Slot != nil, state)
	}
}

func TestAFailedUpdateKeepsItsSlotOnlyWhileItsNodeIsCordoned(t *testing.T) {
	w := maintained(t).drained()
	w.drains[0].Spec.Fail = "the command ended with exit status 1"
	w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	assert.NotNil(t, w.status().Slot)
	w.node.Spec.Unschedulable = false
	w.settle()
	assert.Nil(t, w.status().Slot)
	assert.Empty(t, w.node.Annotations)
}

func TestAFailedUpdateThatHasFreedItsSlotDoesNotTimeOut(t *testing.T) {
	w := maintained(t).drained()
	w.node.NotReady().Spec.Unschedulable = false
	w.drains[0].Spec.Fail = "the command ended with exit status 1"
	w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	w.request.Spec.Acknowledged = true
	w.wait(2 * time.Hour)
	w.settle()
	assert.False(t, w.is(v1.ConditionDegraded))
}

func TestANodeThatNeverReturnsKeepsItsSlotAndDegrades(t *testing.T) {
	w := rolling(t).drained()
	w.agentSays(v1.UpdateRebooting)
	w.node.Unreachable()
	w.wait(time.Hour)
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
	assert.True(t, w.is(v1.ConditionDegraded) && w.status().Slot != nil)
}

func TestASoakStartsAgainWhenTheNodeFallsIllAndIsNoCauseForAlarm(t *testing.T) {
	w := maintained(t).drained()
	w.pool.Spec.Soak, w.drains[0].Spec.Release = "2h", true
	w.expect(v1.PhaseReturning, v1.ReasonSoaking)
	w.wait(30 * time.Minute)
	w.node.NotReady()
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	w.node.Readiness("True")
	w.settle()

	w.wait(2 * time.Hour)
	w.expect(v1.PhaseReturning, v1.ReasonSoaking)
	assert.False(t, w.is(v1.ConditionDegraded))
	assert.Equal(t, "true", w.node.Annotations["karpenter.sh/do-not-disrupt"], "an autoscaler would take the empty node")
	w.wait(time.Second)
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.Empty(t, w.node.Annotations)
}

func TestAFailureThatWaitsForAnAcknowledgementToGoKeepsNoFalseDrained(t *testing.T) {
	w := maintained(t).drained()
	w.request.Spec.Acknowledged, w.drains[0].Spec.Fail = true, "it broke"
	w.put(testutil.Pod("late").Bare())
	w.pass()
	assert.False(t, w.is(v1.ConditionDrained))
}
