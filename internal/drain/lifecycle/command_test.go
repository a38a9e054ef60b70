package lifecycle_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// drainedForCommand has n1 drained for roll --exec, whose plugin is there.
func drainedForCommand(t *testing.T) *world {
	w := newWorld(t, testutil.Request("r", "n1").Maintain().From(v1.SourceCLI))
	w.renewLease()
	return w.drained()
}

func inMidCommand(t *testing.T) *world {
	w := drainedForCommand(t)
	w.drains[0].Annotations = map[string]string{hostwork.BootIDAnnotation: ""}
	return w
}

func (w *world) renewLease() {
	lease, err := json.Marshal(hostwork.Lease{Holder: "kim@laptop", ID: "1", RenewTime: metav1.NewTime(w.now)})
	require.NoError(w.t, err)
	w.request.Annotations = map[string]string{hostwork.DigestAnnotation: "d", hostwork.LeaseAnnotation: string(lease)}
}

// waysToTakeANode are the ways to take a node from its drain. Only the last two take it out of the cordon.
var waysToTakeANode = map[string]func(*world){
	"a cancel":               func(w *world) { w.drains[0].Spec.Cancel = true },
	"its request's cancel":   func(w *world) { w.request.Spec.Cancel = true },
	"its request's deletion": func(w *world) { w.request.DeletionTimestamp = new(testutil.Ago(0)) },
	"its own deletion":       func(w *world) { w.drains[0].DeletionTimestamp = new(testutil.Ago(0)) },
	"a release":              func(w *world) { w.drains[0].Spec.Release = true },
	"an uncordon":            func(w *world) { w.node.Spec.Unschedulable = false },
	"its node's deletion":    (*world).deleteNode,
}

func TestEveryInterruptionWaitsForACommandWhoseFailureThenCounts(t *testing.T) {
	for name, interrupt := range waysToTakeANode {
		t.Run(name, func(t *testing.T) {
			w := inMidCommand(t)
			interrupt(w)
			cordoned := w.cordoned()
			w.settle()
			assert.Equal(t, v1.ReasonUpdating, w.status().Reason)
			assert.Equal(t, cordoned, w.cordoned())
			assert.Equal(t, cordoned, w.is(v1.ConditionDrained))
			assert.NotNil(t, w.status().Slot)

			w.drains[0].Spec.Fail = "the command ended with exit status 1"
			w.crash()
			plan := w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
			assert.NotEmpty(t, admission.Halts(w.input().Snapshot))
			assert.Equal(t, w.drains[0].DeletionTimestamp != nil, plan.Steps[0].KeepFinalizer, "a drain that is gone halts nothing")
		})
	}
}

func TestAnInterruptedDrainEndsOnceItsCommandHasSucceeded(t *testing.T) {
	for name, interrupt := range waysToTakeANode {
		w := inMidCommand(t)
		w.request.Spec.AcceptUnrecovered = true
		interrupt(w)
		w.settle()
		w.drains[0].Annotations[hostwork.DoneAnnotation], w.drains[0].Spec.Release = "true", true
		w.settle()
		assert.Contains(t, []v1.Phase{v1.PhaseCompleted, v1.PhaseCancelled}, w.status().Phase, name)
		assert.False(t, w.cordoned(), name)
	}
}

func TestACommandWhosePluginIsGoneFailsOnlyOnceItsNodeIsWantedBack(t *testing.T) {
	for name, interrupt := range waysToTakeANode {
		t.Run(name, func(t *testing.T) {
			w := inMidCommand(t)
			assert.Equal(t, w.now.Add(hostwork.LeaseDuration).Unix(), w.settle().RequeueAt.Unix())
			w.wait(hostwork.LeaseDuration)
			w.expect(v1.PhaseDrained, v1.ReasonUnattended)

			interrupt(w)
			w.leader.Since = w.now
			w.settle()
			assert.False(t, w.status().Phase.Finished(), "the plugin may have been kept out by the same outage")
			w.wait(time.Minute)
			w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
			assert.Contains(t, w.status().Message, "its command has no outcome")
		})
	}
}

func TestARebootThatCameAfterThePluginLeftIsAnOutcome(t *testing.T) {
	w := inMidCommand(t)
	w.drains[0].Annotations[hostwork.DoneAnnotation], w.request.Spec.Cancel = "true", true
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
	w.wait(time.Minute)
	w.node.Status.NodeInfo.BootID = "second"
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
}

func TestANodeHandedBackBeforeItsCommandIsNoSuccess(t *testing.T) {
	w := drainedForCommand(t)
	w.drains[0].Spec.Release = true
	assert.NotNil(t, w.withdraw().Steps[0].Withdrawn, "that write fails if the command has begun")
	assert.Equal(t, []string{w.drains[0].Name}, w.pass().Confirm.Drains, "the command may have begun since")
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.Contains(t, w.status().Message, "before its command was run")
}

func TestTheFailedUpdateOfADeletedNodeKeepsItsSlotUntilItIsAcknowledgedAndTheNodeReplaced(t *testing.T) {
	for updater, w := range map[string]*world{"a command": inMidCommand(t), "an agent": rolling(t).drained()} {
		if w.agentSays(v1.UpdateFailed); updater == "a command" {
			w.drains[0].Spec.Fail = "the command ended with exit status 1"
		}
		w.deleteNode()
		w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
		assert.NotNil(t, w.status().Slot, updater)
		w.request.Spec.Acknowledged = true
		w.settle()
		assert.NotNil(t, w.status().Slot, updater)
		w.put(testutil.Node("replacement"))
		w.settle()
		assert.Nil(t, w.status().Slot, updater)
	}
}
