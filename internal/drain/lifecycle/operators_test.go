package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// only replaces the StatefulSet web and its pods.
func (w *world) only(pods ...testutil.PodBuilder) *world {
	w.remove("web", "web-0", "web-1")
	for _, pod := range pods {
		w.put(pod)
	}
	return w
}

func (w *world) remove(names ...string) {
	for _, name := range names {
		delete(w.others, name)
	}
}

func TestACustomControllerMayScaleDownOnceItHasReplacedItsPod(t *testing.T) {
	db := func(name, node string) testutil.PodBuilder { return testutil.Pod(name).OfOperator("db").On(node) }
	evicted := func(t *testing.T) *world {
		w := maintained(t).only(db("a", "n1"), db("b", "n2"), db("c", "n2")).started()
		w.remove("a")
		w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
		return w
	}
	t.Run("by the new pod", func(t *testing.T) {
		w := evicted(t)
		w.put(db("d", "n2"))
		w.settle()
		w.remove("d")
		w.release()
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	})
	t.Run("by an old one, with nobody looking", func(t *testing.T) {
		w := evicted(t)
		w.put(db("d", "n2").Edit(func(pod *corev1.Pod) { pod.Status.StartTime = new(metav1.NewTime(w.now.Add(time.Minute))) }))
		w.remove("c")
		w.release()
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	})
	t.Run("but not before", func(t *testing.T) {
		w := evicted(t)
		w.release()
		w.wait(30 * time.Minute)
		w.expect(v1.PhaseReturning, v1.ReasonRecovering)
	})
	t.Run("and those that are left have to be Ready", func(t *testing.T) {
		w := evicted(t)
		w.put(db("d", "n2"))
		w.settle()
		w.remove("d")
		w.put(db("c", "n2").Unready())
		w.release()
		w.expect(v1.PhaseReturning, v1.ReasonRecovering)
	})
}

func TestALeaderWorkerSetRecoversAsAWholeUnderNewUIDs(t *testing.T) {
	member := func(name, set, node string) testutil.PodBuilder {
		return testutil.Pod(name).Of("StatefulSet", set).Label("leaderworkerset.sigs.k8s.io/name", "llm").On(node)
	}
	w := drainMode(t).only(member("llm-0", "llm", "n2"), member("llm-0-1", "workers", "n1"))
	w.put(testutil.StatefulSet("llm", 1), testutil.StatefulSet("workers", 1))
	w.started().remove("llm-0", "llm-0-1", "workers")
	w.expect(v1.PhaseDrained, v1.ReasonRecovering)

	w.put(member("llm-0", "llm", "n2").Edit(func(pod *corev1.Pod) { pod.UID, pod.Status.StartTime = "new leader", new(testutil.Ago(-time.Minute)) }))
	w.wait(10 * time.Minute)
	w.expect(v1.PhaseDrained, v1.ReasonRecovering)
	assert.Contains(t, w.status().Message, "LeaderWorkerSet shop/llm has 1 of 2 pods Ready")

	w.put(member("llm-0-1", "workers", "n2").Edit(func(pod *corev1.Pod) { pod.UID, pod.OwnerReferences[0].UID = "new worker", "new set" }))
	w.expect(v1.PhaseDrained, v1.ReasonEmpty)
}

func TestAVirtualMachineIsAskedAtOnceAndMayRestartAsANewInstance(t *testing.T) {
	launcher := func(name string, instance types.UID) testutil.PodBuilder {
		return testutil.Pod(name).OwnedBy("kubevirt.io/v1", "VirtualMachineInstance", "vm").NeverRestarts().
			Edit(func(pod *corev1.Pod) { pod.OwnerReferences[0].UID = instance })
	}
	w := drainMode(t).only(launcher("migrated-from", "first").On("n2").InPhase(corev1.PodSucceeded), launcher("running", "first"))
	assert.Equal(t, v1.PodNext, w.settle().Steps[0].Check.Remaining()[0].State)
	w.remove("running")
	w.expect(v1.PhaseDrained, v1.ReasonRecovering)
	w.put(launcher("restarted", "second").On("n2"))
	w.expect(v1.PhaseDrained, v1.ReasonEmpty)
}

func TestNothingWaitsForAPodThatIsBoundToItsNodeToRunElsewhere(t *testing.T) {
	w := drainMode(t).only(testutil.Pod("im").OwnedBy("longhorn.io/v1beta2", "InstanceManager", "manager").NeverRestarts()).started()
	w.remove("im")
	w.expect(v1.PhaseDrained, v1.ReasonEmpty)
}

func TestARetiringNodesHelperWaitsForItsJobsWithoutASlot(t *testing.T) {
	request := testutil.Request("r", "n1").With(func(spec *v1.DrainRequestSpec) { spec.Mode = v1.ModeRetire })
	w := newWorld(t, request).only(testutil.Pod("job").OfJob("etl"), testutil.Pod("helper").Of("StatefulSet", "helpers").NodeCritical())
	assert.False(t, w.expect(v1.PhaseDraining, v1.ReasonWaitingForJobs).Steps[0].Evict)
	assert.Nil(t, w.status().Slot)

	w.remove("job")
	assert.True(t, w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0].Evict)
	assert.NotNil(t, w.status().Slot)
}

func TestANotReadyNodeThatStopsNoPodCanBeAccepted(t *testing.T) {
	w := drainMode(t).started()
	w.node.NotReady()
	w.put(testutil.Pod("web-0").Terminating())
	w.expect(v1.PhaseDraining, v1.ReasonEvicting)
	w.wait(30 * time.Second)
	w.expect(v1.PhaseDraining, v1.ReasonUnconfirmed)
	assert.Contains(t, w.status().Message, "acceptUnconfirmed")

	w.request.Spec.AcceptUnconfirmed = true
	w.settle()
	assert.True(t, w.is(v1.ConditionDrained))
	assert.Equal(t, v1.PodUnconfirmed, w.status().Exceptions.Pods[0].State)
}
