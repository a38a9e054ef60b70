package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var interruptions = map[string]struct {
	do     func(*world)
	reason v1.Reason
}{
	"the request is cancelled":   {func(w *world) { w.request.Spec.Cancel = true }, v1.ReasonCancelled},
	"the request is deleted":     {func(w *world) { w.request.DeletionTimestamp = new(testutil.Ago(0)) }, v1.ReasonCancelled},
	"the request has vanished":   {func(w *world) { delete(w.others, "r") }, v1.ReasonCancelled},
	"the node is cancelled":      {func(w *world) { w.drains[0].Spec.Cancel = true }, v1.ReasonCancelled},
	"the NodeDrain is deleted":   {func(w *world) { w.drains[0].DeletionTimestamp = new(testutil.Ago(0)) }, v1.ReasonCancelled},
	"the node is released early": {func(w *world) { w.drains[0].Spec.Release = true }, v1.ReasonCancelled},
	"someone else uncordons":     {func(w *world) { w.node.Spec.Unschedulable = false }, v1.ReasonUncordoned},
}

func TestAnInterruptedDrainLeavesNothingBehind(t *testing.T) {
	for when, arrive := range map[string]func(*world){
		"in mid-drain":                       func(w *world) { w.started() },
		"after a crash in the cordon's pass": func(w *world) { w.pass(); w.crash() },
	} {
		for rule, interruption := range interruptions {
			t.Run(rule+" "+when, func(t *testing.T) {
				w := maintained(t)
				arrive(w)
				require.True(t, w.cordoned())
				interruption.do(w)
				step := w.expect(v1.PhaseCancelled, interruption.reason).Steps[0]
				assert.False(t, step.Evict || step.KeepFinalizer || w.cordoned())
				assert.Nil(t, w.status().Slot)
				assert.Empty(t, w.node.Annotations)
				assert.Len(t, w.node.Status.Conditions, 1)
			})
		}
	}
}

func TestWeUndoOnlyOurOwnCordon(t *testing.T) {
	w := maintained(t)
	w.node.Cordoned()
	w.started().request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.True(t, w.cordoned(), "it was there before us")

	w = annotated(t)
	w.node.Cordoned()
	w.drained().desire("uncordon")
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.True(t, w.cordoned())
	assert.Equal(t, "uncordon", w.applied(), "applied although an earlier cordon remains")

	w = maintained(t).started()
	w.node.CordonedBy("kubectl")
	w.request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.True(t, w.cordoned(), "someone replaced ours while nobody looked")

	w = maintained(t).started()
	w.drains = nil
	assert.True(t, w.pass().Confirm.Objects)
	assert.False(t, w.cordoned(), "a drain that has vanished is swept up")
}

func TestSomeoneElsesUncordonReleasesADrainedNode(t *testing.T) {
	for _, w := range []*world{drainMode(t), maintained(t), annotated(t)} {
		w.drained().node.Spec.Unschedulable = false
		assert.Nil(t, w.expect(v1.PhaseCompleted, v1.ReasonReturned).Requests)
		assert.False(t, w.cordoned())
	}
}

func TestDeletingAFinishedRequestChangesNoNode(t *testing.T) {
	w := drainMode(t).drained()
	w.request.InPhase(v1.RequestSucceeded)
	assert.False(t, w.settle().Steps[0].KeepFinalizer)
	delete(w.others, "r")
	w.expect(v1.PhaseCompleted, v1.ReasonRequestDeleted)
	w.drains = nil
	w.settle()
	assert.True(t, w.cordoned())

	w.node.Spec.Unschedulable = false
	w.settle()
	assert.Empty(t, w.node.Annotations)
}

func TestACancelledDrainKeepsItsSlotUntilTheNodeIsHealthy(t *testing.T) {
	w := maintained(t)
	w.put(testutil.Pod("logs-1").Of("DaemonSet", "logs"))
	w.started().put(testutil.Pod("logs-1").Of("DaemonSet", "logs").Unready())
	w.request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.NotNil(t, w.status().Slot)

	w.put(testutil.Pod("logs-1").Of("DaemonSet", "logs"))
	w.settle()
	assert.Nil(t, w.status().Slot)
}

func TestANewNodeOfTheSameNameIsAnotherNode(t *testing.T) {
	w := maintained(t).started()
	w.node = testutil.Node("n1")
	w.node.UID = "another"
	w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
	assert.Nil(t, w.status().Slot)
	assert.False(t, w.cordoned())
	assert.Empty(t, w.node.Annotations)
}

func TestSeveralDrainsOfOneNode(t *testing.T) {
	w := maintained(t).started()
	second := testutil.Request("s", "n1").Maintain().Aged(0)
	w.ask(second)
	steps := w.settle().Steps
	assert.True(t, steps[0].Evict && !steps[1].Evict, "one evicts at a time")

	w.put(testutil.Pod("web-0").On("n2"))
	w.settle()
	require.Equal(t, v1.PhaseDrained, w.drains[1].Status.Phase)

	w.drains[0].Spec.Release = true
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.True(t, w.cordoned(), "the other still needs the cordon")

	second.Spec.Cancel = true
	w.settle()
	assert.False(t, w.cordoned())
}
