package lifecycle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/teams"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

func TestAStorageDriverLeavesAfterTheDetach(t *testing.T) {
	w := drainMode(t)
	w.attach("data")
	w.attach("own")
	driver := testutil.Pod("csi").Of("StatefulSet", "csi").NodeCritical().Mounts("own")
	w.put(driver, testutil.Pod("web-0").Mounts("data").Critical())
	assert.Equal(t, []string{"shop/csi"}, w.started().podsIn(v1.PodWaitsForDetach), "they are in the same wave")
	w.put(testutil.Pod("web-0").On("n2"))
	assert.Equal(t, []string{"shop/csi"}, w.podsIn(v1.PodWaitsForDetach))
	w.remove("attached-data")
	assert.Equal(t, []string{"shop/csi"}, w.podsIn(v1.PodNext), "its own volume cannot go first")
}

func TestAPodThatWaitsForAJobLetsLaterWavesGoWithTheirOwnPrecautions(t *testing.T) {
	w := drainMode(t)
	dns := func(name string) testutil.PodBuilder { return testutil.Pod(name).Of("StatefulSet", "dns").Critical() }
	w.attach("data")
	w.put(testutil.Pod("web-0").Mounts("data"), trainingJob().Mounts("data"), testutil.StatefulSet("dns", 2), dns("dns-0"), dns("dns-1"))
	assert.Equal(t, []string{"shop/web-0"}, w.started().podsIn(v1.PodMovesTogether))
	assert.Equal(t, []string{"shop/dns-1"}, w.podsIn(v1.PodNext))
	assert.Equal(t, []string{"shop/dns-0"}, w.podsIn(v1.PodKeptReady))
}

func TestPodsOfTwoWavesThatShareAVolumeLeaveInTheLaterOne(t *testing.T) {
	w := drainMode(t)
	db := testutil.Pod("db-0").Of("StatefulSet", "db").Mounts("data").Critical()
	w.put(testutil.Volume("data", corev1.ReadWriteOnce), testutil.Pod("web-0").Mounts("data"), db)
	assert.Equal(t, []string{"shop/db-0"}, w.started().podsIn(v1.PodNext))
	w.put(db.Terminating())
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext))
}

func TestABrokenPodOfTheLateWaveWaitsForNoOther(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.Pod("policy-0").Of("StatefulSet", "policy").Critical().CrashLooping())
	assert.Contains(t, w.started().podsIn(v1.PodNext), "shop/policy-0")
}

func TestARefusalIsOverOnceAPodHasBeenCreated(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.StatefulSet("web", 2), testutil.Pod("web-1"))
	w.started().remove("web-0")
	w.remove("web-1")
	w.put(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: "e"}, InvolvedObject: corev1.ObjectReference{UID: testutil.UID("web")}, Message: "no", LastTimestamp: testutil.Ago(0),
	})
	w.expect(v1.PhaseDrained, v1.ReasonError)
	w.put(testutil.Pod("web-9").On("n2").Unready().StartedAgo(-time.Second))
	w.settle()
	assert.Nil(t, w.status().Error)
}

func TestABlockerFromElsewhereIsKnownInTheQueueAndLookedAtAgain(t *testing.T) {
	w := drainMode(t)
	w.verdict = admission.Verdict{Reason: v1.ReasonWaitingForSlot, Message: "Waiting."}
	w.node.Label("disk", "hdd")
	w.put(testutil.Pod("web-0").Selects("disk", "ssd"))
	assert.Equal(t, w.now.Add(time.Minute), w.settle().RequeueAt)
	assert.Equal(t, v1.OutlookSlow, w.status().Outlook)

	w.verdict = granted
	assert.Empty(t, evict.Select(w.expect(v1.PhaseDraining, v1.ReasonBlocked).Steps[0].Check.Pods, &evict.History{}, false, w.now).Removals)
	assert.Contains(t, w.status().Message, "would get no new pod, because no node matches")
	w.put(testutil.Node("n2").Label("disk", "ssd"))
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext))
}

func TestAReplacementThatFailsIsAnErrorAndNoWait(t *testing.T) {
	replacement := func() testutil.PodBuilder { return testutil.Pod("web-9").On("n2") }
	refusal := func(age time.Duration) runtime.Object {
		return &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Name: "e"}, InvolvedObject: corev1.ObjectReference{UID: testutil.UID("web")},
			Message: "violates PodSecurity", LastTimestamp: testutil.Ago(age),
		}
	}
	for rule, test := range map[string]struct {
		after  runtime.Object
		quoted string
	}{
		"it cannot pull":            {replacement().Waiting("ImagePullBackOff").StartedAgo(0), "web-9 is Pending: container main is in ImagePullBackOff"},
		"it keeps crashing":         {replacement().CrashLooping().StartedAgo(0), "CrashLoopBackOff"},
		"it is refused":             {refusal(0), "StatefulSet shop/web cannot create a replacement: violates PodSecurity"},
		"a refusal from before":     {refusal(time.Minute), ""},
		"it is only slow":           {replacement().Unready().StartedAgo(0), ""},
		"it finds no node":          {replacement().Unschedulable("no room"), ""},
		"a pod that crashed before": {replacement().CrashLooping(), ""},
	} {
		w := drainMode(t).started()
		w.remove("web-0")
		w.put(test.after)
		w.settle()
		assert.False(t, w.is(v1.ConditionDegraded), rule)
		w.wait(time.Minute)
		w.settle()
		assert.Equal(t, test.quoted != "", w.is(v1.ConditionDegraded), rule)
		assert.Equal(t, test.quoted != "", slices.Contains(w.told, v1.EventDrainError), rule)
		assert.Contains(t, w.status().Message, test.quoted, rule)

		w.put(replacement())
		w.expect(v1.PhaseDrained, v1.ReasonEmpty)
	}
}

func TestANodeIsBackOnlyWhenItCanDoWhatItDid(t *testing.T) {
	wiped := func(pod *corev1.Pod) {
		container := &pod.Status.ContainerStatuses[0]
		container.RestartCount, container.LastTerminationState.Terminated = 3, &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "ContainerStatusUnknown"}
	}
	gpus := func(w *world, count string) {
		w.node.Status.Allocatable = corev1.ResourceList{"nvidia.com/gpu": resource.MustParse(count)}
	}
	for rule, test := range map[string]struct {
		breaks   func(*world)
		reason   v1.Reason
		says     string
		cordoned bool
	}{
		"its disk is full":          {func(w *world) { w.node.Taint(corev1.TaintNodeDiskPressure) }, v1.ReasonError, "DiskPressure", true},
		"it has no network yet":     {func(w *world) { w.node.Taint(corev1.TaintNodeNetworkUnavailable) }, v1.ReasonWaitingForNode, "NetworkUnavailable", true},
		"its DaemonSet crashes":     {func(w *world) { w.put(network().CrashLooping()) }, v1.ReasonError, "CrashLoopBackOff", true},
		"its containers were wiped": {func(w *world) { w.put(network().Waiting("ContainerCreating").Edit(wiped)) }, v1.ReasonWaitingForNode, "ContainerCreating", true},
		"it has a startup taint":    {func(w *world) { w.node.Taint("cilium") }, v1.ReasonWaitingForNode, "the new taint cilium", false},
		"it has lost a GPU":         {func(w *world) { gpus(w, "7") }, v1.ReasonWaitingForNode, "7 of nvidia.com/gpu, where there were 8", false},
	} {
		t.Run(rule, func(t *testing.T) {
			w := maintained(t)
			w.put(network())
			w.node.Taint("dedicated")
			gpus(w, "8")
			test.breaks(w.drained())
			w.release()
			w.expect(v1.PhaseReturning, test.reason)
			assert.Contains(t, w.status().Message, test.says)
			assert.Equal(t, test.cordoned, w.cordoned())

			w.request.Spec.AcceptUnrecovered = true
			w.expect(v1.PhaseReturning, test.reason)
			w.request.Spec.AcceptNodeChanges = true
			w.settle()
			assert.Equal(t, test.cordoned, w.status().Slot != nil, "only a change that may be meant can be accepted")
		})
	}
}

func TestAReplacementNodeHasToPassTheSameTest(t *testing.T) {
	w := maintained(t)
	w.put(testutil.DaemonSet("cni", 2), testutil.Pod("cni-1").Of("DaemonSet", "cni"), testutil.Pod("etcd-n1").Static())
	w.node.CreationTimestamp = testutil.Ago(time.Hour)
	w.drained().deleteNode()
	newcomer := testutil.Node("new")
	// The leader's clock is ahead.
	newcomer.CreationTimestamp = testutil.Ago(5 * time.Second)
	w.put(newcomer, testutil.Pod("etcd-new").Static().On("new"))
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	assert.Contains(t, w.status().Message, "Node new is new, but DaemonSet shop/cni has no pod on the node")

	w.put(testutil.Pod("cni-2").Of("DaemonSet", "cni").On("new").CrashLooping())
	w.expect(v1.PhaseReturning, v1.ReasonError)
	w.put(testutil.Pod("cni-2").Of("DaemonSet", "cni").On("new"), newcomer.Taint("uninitialized"))
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	newcomer.Spec.Taints = nil
	w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
}

func TestOneGoodReplacementDoesNotMakeUpForABadOne(t *testing.T) {
	newNode := func(name string) testutil.NodeBuilder {
		node := testutil.Node(name)
		node.CreationTimestamp = testutil.Ago(0)
		return node
	}
	for _, isMixed := range []bool{false, true} {
		w, neighbour := maintained(t), testutil.Node("n3")
		if isMixed {
			w.put(testutil.Node("special").Taint("uninitialized"))
		}
		w.put(neighbour)
		w.drained().deleteNode()
		w.remove("n3")
		w.put(newNode("good"), newNode("bad").Taint("uninitialized"))
		w.settle()
		assert.Equal(t, isMixed, w.status().Slot == nil, "unless the pool had such nodes before")
		assert.Equal(t, isMixed, !strings.Contains(w.status().Message, "set acceptNodeChanges"))
		w.request.Spec.AcceptNodeChanges = true
		w.expect(v1.PhaseCompleted, v1.ReasonNodeDeleted)
	}
}

func TestSkippedPodsCountAgainstTheirBudgetWhileTheHostIsWorkedOn(t *testing.T) {
	skipping := func(w *world, pods ...string) *world {
		for _, name := range pods {
			w.put(testutil.Pod(name).Annotate(v1.ActionAnnotation, "Skip"))
		}
		return w
	}
	allowsOne := func(healthy int32) testutil.BudgetBuilder {
		return testutil.Budget("b").MaxUnavailable("1").Counting(healthy, 2)
	}

	w := skipping(maintained(t), "web-0")
	w.put(allowsOne(1))
	notices, _ := teams.Due(w.input().Snapshot, w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0], time.Minute, w.now)
	require.Len(t, notices, 1)
	assert.Equal(t, v1.EventStaysDuringUpdate+" web", notices[0].Event.Reason+" "+notices[0].About.Name)
	assert.Contains(t, w.status().Message, "PDB shop/b can spare its skipped pods")
	w.put(allowsOne(2))
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
	w.put(allowsOne(1), testutil.Pod("web-0").Annotate(v1.ActionAnnotation, "Skip").Unready())
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
	w.release()
	w.expect(v1.PhaseReturning, v1.ReasonRecovering)

	w = skipping(maintained(t), "web-0", "web-1")
	w.put(allowsOne(2))
	w.expect(v1.PhaseDraining, v1.ReasonBlocked)
	w.request.Spec.PodActions = map[types.UID]v1.Action{testutil.UID("web-0"): v1.ActionSkip, testutil.UID("web-1"): v1.ActionSkip}
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)

	w = skipping(drainMode(t), "web-0")
	w.put(allowsOne(1))
	findings := w.expect(v1.PhaseDrained, v1.ReasonWithExceptions).Steps[0].Check.Findings
	require.Len(t, findings, 1)
	assert.Equal(t, v1.FindingStaysDuringUpdate, findings[0].Reason)
}
