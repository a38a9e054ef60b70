package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func network() testutil.PodBuilder {
	return testutil.Pod("cni-1").In("kube-system").Of("DaemonSet", "cni").ReadySince(testutil.Now.Add(-time.Hour))
}

// withNetwork is drained for maintenance, on a node with a DaemonSet's pod.
func withNetwork(t *testing.T) *world {
	w := maintained(t)
	w.node.Status.NodeInfo.BootID = "first"
	w.put(network())
	return w.drained()
}

func (w *world) release() { w.drains[0].Spec.Release = true }

func TestTheCordonStaysUntilTheNodesOwnPodsAreReady(t *testing.T) {
	w := withNetwork(t)
	w.put(network().Unready())
	w.release()
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	w.wait(59 * time.Minute)
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	assert.True(t, w.cordoned())
	assert.Equal(t, "Released. The node stays cordoned while DaemonSet pod kube-system/cni-1 is not Ready.", w.status().Message)

	w.put(network().ReadySince(w.now))
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.False(t, w.cordoned())
}

func TestAStatusFromBeforeARebootDoesNotLiftTheCordon(t *testing.T) {
	rebooted := func(t *testing.T) *world {
		w := withNetwork(t)
		// An update restarts the pod, and then the node twice.
		for _, boot := range []string{"second", "third"} {
			w.wait(10 * time.Second)
			w.put(network().ReadySince(w.now))
			w.settle()
			w.node.Status.NodeInfo.BootID = boot
			w.settle()
		}
		w.release()
		w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
		assert.True(t, w.cordoned())
		assert.Contains(t, w.status().Message, "cni-1 has not reported since the reboot")
		return w
	}
	for name, then := range map[string]func(*world){
		"it is Ready anew": func(w *world) { w.put(network().ReadySince(w.now.Add(time.Second))) },
		"its container has started anew": func(w *world) {
			pod := network()
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: testutil.Ago(-time.Minute)}}}}
			w.put(pod)
		},
		"the kubelet has had the time to say otherwise": func(w *world) { w.wait(2 * time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			w := rebooted(t)
			then(w)
			w.expect(v1.PhaseCompleted, v1.ReasonReturned)
		})
	}
}

func TestTheCordonDoesNotKeepOutAPodThatTheNodesOwnMayNeed(t *testing.T) {
	selects := func(pool string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"pool": pool} }
	}
	for name, test := range map[string]struct {
		pending testutil.PodBuilder
		// patience is 0 for a cordon that stays.
		patience time.Duration
	}{
		"their operator":             {testutil.Pod("cni-operator").In("kube-system").Unschedulable("no node"), 30 * time.Second},
		"a critical pod":             {testutil.Pod("web-0").Critical().Unschedulable("no node"), 30 * time.Second},
		"any pod that was moved":     {testutil.Pod("web-0").Unschedulable("no node"), 5 * time.Minute},
		"any that has no other node": {testutil.Pod("db").Of("StatefulSet", "db").Unschedulable("no node").Edit(selects("gpu")), 5 * time.Minute},
		"not any Pending pod":        {testutil.Pod("db").Of("StatefulSet", "db").Unschedulable("no node").ToleratesAll(), 0},
		"not one for another node":   {testutil.Pod("web-0").Unschedulable("no node").Edit(selects("other")), 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := withNetwork(t)
			w.node.Label("pool", "gpu")
			w.put(network().Unready(), test.pending)
			w.release()
			w.settle()
			w.wait(max(0, test.patience-time.Second))
			assert.False(t, w.settle().RequeueAt.IsZero())
			assert.True(t, w.cordoned())
			if w.wait(time.Second); test.patience == 0 {
				w.wait(time.Hour / 2)
			}
			w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
			assert.Equal(t, test.patience == 0, w.cordoned())
		})
	}
}

func TestAPodThatTheNodesTaintKeepsOutDoesNotLiftTheCordon(t *testing.T) {
	w := withNetwork(t)
	w.node.Taint("gpu")
	w.put(network().Unready(), testutil.Pod("dns").In("kube-system").Unschedulable("no node"))
	w.release()
	w.settle()
	w.wait(time.Hour / 2)
	w.settle()
	assert.True(t, w.cordoned())
}

func TestAMaintainKeepsHealthChecksOffTheNode(t *testing.T) {
	for _, before := range []string{"", "true"} {
		w := maintained(t)
		if before != "" {
			w.node.Label(names.NoRemediationLabel, before)
		}
		w.drained()
		assert.Equal(t, "true", w.node.Labels[names.NoRemediationLabel])
		w.release()
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
		assert.Equal(t, before, w.node.Labels[names.NoRemediationLabel])
	}
	assert.NotContains(t, drainMode(t).drained().node.Labels, names.NoRemediationLabel)
}

func TestAReturningDrainDoesNotTakeAnotherDrainsStrippedCordon(t *testing.T) {
	w := maintained(t).drained()
	w.node.NotReady().Spec.Unschedulable = false
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	w.ask(testutil.Request("other", "n1"))
	w.settle()
	delete(w.node.Annotations, nodestate.Annotation)
	w.settle()
	assert.NotContains(t, w.node.Annotations[nodestate.Annotation], `"r-n1"`)
	assert.True(t, w.cordoned())
}
