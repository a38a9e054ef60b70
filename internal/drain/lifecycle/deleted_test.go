package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// deleteNode leaves no node n1. The world needs some node in its place, so that is one which is not Ready.
func (w *world) deleteNode() { w.node = testutil.Node("bystander").NotReady() }

func TestADeletedNodeKeepsItsSlotUntilItsWorkloadsHaveRecovered(t *testing.T) {
	for name, evict := range map[string]func(*world){
		"after it was drained": func(w *world) {
			w.put(testutil.Pod("web-0").Unschedulable("no room"))
			w.expect(v1.PhaseDrained, v1.ReasonRecovering)
		},
		"in mid-drain, while its pod still says Ready": func(*world) {},
	} {
		t.Run(name, func(t *testing.T) {
			w := drainMode(t).started()
			evict(w)
			w.deleteNode()
			w.expect(v1.PhaseReturning, v1.ReasonRecovering)
			assert.NotNil(t, w.status().Slot)
			assert.Contains(t, w.status().Message, "StatefulSet shop/web has 1 of 2 pods Ready")

			w.put(testutil.Pod("web-0").On("n2"))
			w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
			assert.Nil(t, w.status().Slot)
		})
	}
}

func TestAMaintainedNodeThatIsDeletedWaitsForItsReplacement(t *testing.T) {
	deleted := func(t *testing.T) *world {
		w := maintained(t).drained()
		w.deleteNode()
		w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
		assert.Contains(t, w.status().Message, "pool default is 1 node short of the 2 Ready that it had")
		return w
	}
	for name, end := range map[string]func(*world){
		"until one is Ready": func(w *world) { w.put(testutil.Node("n3")) },
		"even under its name": func(w *world) {
			w.node = testutil.Node("n1")
			w.node.UID = "another"
		},
		"unless that is waived": func(w *world) { w.request.Spec.AcceptUnrecovered = true },
	} {
		t.Run(name, func(t *testing.T) {
			w := deleted(t)
			w.put(testutil.Node("booting").NotReady(), testutil.Pool("other"), testutil.Node("elsewhere").Label("pool", "other"),
				testutil.Node("master").ControlPlane(), testutil.Node("spot").Label("karpenter.sh/nodepool", "general"))
			w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
			end(w)
			w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
			assert.Nil(t, w.status().Slot)
		})
	}
	t.Run("and alarms at the timeout", func(t *testing.T) {
		w := deleted(t)
		w.wait(time.Hour)
		w.settle()
		assert.True(t, w.is(v1.ConditionDegraded))
	})
	t.Run("also after a cancel", func(t *testing.T) {
		w := deleted(t)
		w.request.Spec.Cancel = true
		w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
		w.wait(time.Hour)
		w.settle()
		assert.NotNil(t, w.status().Slot)
		w.put(testutil.Node("n3"))
		w.settle()
		assert.Nil(t, w.status().Slot)
	})
	t.Run("and then soaks", func(t *testing.T) {
		w := deleted(t)
		w.pool.Spec.Soak = "5m"
		w.put(testutil.Node("n3"))
		w.expect(v1.PhaseReturning, v1.ReasonSoaking)
		w.wait(6 * time.Minute)
		w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
	})
}

func TestAnAutoscalersNodeNeedsNoReplacement(t *testing.T) {
	for name, mark := range map[string]func(testutil.NodeBuilder){
		"Karpenter made it":            func(node testutil.NodeBuilder) { node.Label("karpenter.sh/nodepool", "general") },
		"an autoscaler is removing it": func(node testutil.NodeBuilder) { node.Taint("ToBeDeletedByClusterAutoscaler") },
	} {
		t.Run(name, func(t *testing.T) {
			w := maintained(t).drained()
			mark(w.node)
			w.settle()
			w.deleteNode()
			w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
		})
	}
}

func TestANewNodeCountsForTheDrainThatHasWaitedLongest(t *testing.T) {
	for started, want := range map[time.Duration]v1.Phase{time.Minute: v1.PhaseReturning, -time.Minute: v1.PhaseCompleted} {
		w := maintained(t)
		w.put(testutil.Node("n3"))
		w.drained().deleteNode()
		w.remove("n3")
		w.put(testutil.Request("s", "n3").Maintain().Drain("n3").InPhase(v1.PhaseReturning).Holding(granted.Slot).With(func(status *v1.NodeDrainStatus) {
			status.StartedAt, status.DrainedAt, status.Baseline.ReadyNodes = new(testutil.Ago(started)), new(testutil.Ago(started)), 3
		}))
		w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
		w.put(testutil.Node("n4"))
		w.settle()
		assert.Equal(t, want, w.status().Phase, "the other started %s before", started)
	}
}

func TestANodeThatIsReplacedButStillRecoveringIsNotCountedTwice(t *testing.T) {
	w := maintained(t)
	w.put(testutil.Node("replacement"), testutil.Request("s", "n3").Maintain().Drain("n3").InPhase(v1.PhaseReturning).Holding(granted.Slot).With(func(status *v1.NodeDrainStatus) {
		status.DrainedAt, status.Baseline.ReadyNodes = status.StartedAt, 3
	}))
	assert.EqualValues(t, 3, w.started().status().Baseline.ReadyNodes)
}

func TestADrainThatWasStoredWithoutACountOfNodesGetsOne(t *testing.T) {
	w := maintained(t).drained()
	w.drains[0].Status.Baseline.ReadyNodes = 0
	w.settle()
	w.deleteNode()
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
}

func TestACustomControllerHasTimeToReplaceAPodThatWentWithItsNode(t *testing.T) {
	w := drainMode(t).only(testutil.Pod("db-0").OfOperator("db")).started()
	w.wait(10 * time.Minute)
	w.deleteNode()
	w.expect(v1.PhaseReturning, v1.ReasonRecovering)
	w.wait(90 * time.Second)
	w.remove("db-0")
	w.expect(v1.PhaseReturning, v1.ReasonRecovering)
	w.wait(30 * time.Second)
	w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
}

func TestANodeThatIsBeingDeletedIsNotCalledBackInService(t *testing.T) {
	w := maintained(t).drained()
	w.node.DeletionTimestamp = new(testutil.Ago(0))
	w.release()
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	assert.True(t, w.cordoned())
}

func TestCancellingTheDrainOfANodeThatWasDeadFreesItsSlot(t *testing.T) {
	w := maintained(t)
	w.node.Unreachable()
	w.started().request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.Nil(t, w.status().Slot)
}
