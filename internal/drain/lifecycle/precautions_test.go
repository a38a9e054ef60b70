package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (w *world) podsIn(state v1.PodState) []string {
	return wording.PodNames(w.settle().Steps[0].Check.In(state))
}

func TestTheLastReadyPodWaitsForASiblingOrItsTime(t *testing.T) {
	both := func() *world {
		w := drainMode(t)
		w.put(testutil.Pod("web-1"))
		assert.Equal(t, []string{"shop/web-0"}, w.started().podsIn(v1.PodKeptReady))
		w.put(testutil.Pod("web-1").On("n2").Unready())
		w.wait(2*time.Minute - time.Second)
		assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodKeptReady))
		return w
	}
	w := both()
	w.put(testutil.Pod("web-1").On("n2"))
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext))

	w = both()
	w.crash()
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext), "a new leader does not start the clock again")
}

func TestWhichPodsAreKeptReady(t *testing.T) {
	for rule, test := range map[string]struct {
		arrange func(*world)
		kept    bool
	}{
		"its sibling is about to leave another node": {func(w *world) { w.leaving = map[types.UID]string{testutil.UID("web-1"): "n2"} }, true},
		"its sibling is not Ready":                   {func(w *world) { w.put(testutil.Pod("web-1").On("n2").Unready()) }, true},
		"its sibling is Ready":                       {func(*world) {}, false},
		"it has no sibling":                          {func(w *world) { delete(w.others, "web-1"); w.put(testutil.StatefulSet("web", 1)) }, false},
		"the pool turns it off":                      {func(w *world) { delete(w.others, "web-1"); w.pool.Spec.KeepOneReady = "0s" }, false},
		"it is to be deleted":                        {func(w *world) { delete(w.others, "web-1"); w.request.Spec.DisableEviction = true }, false},
		"a PDB decides": {func(w *world) {
			delete(w.others, "web-1")
			w.put(testutil.Budget("all").MinAvailable("0").Counting(1, 1))
		}, false},
	} {
		w := drainMode(t)
		test.arrange(w)
		assert.Equal(t, test.kept, len(w.started().podsIn(v1.PodKeptReady)) == 1, rule)
	}
}

func withClaim(pod testutil.PodBuilder, claim string) testutil.PodBuilder {
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
		VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}},
	})
	return pod
}

func (w *world) attach(claim string) {
	volume := "pv-" + claim
	w.put(
		&corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: volume},
			Spec:       corev1.PersistentVolumeSpec{ClaimRef: &corev1.ObjectReference{Namespace: testutil.Namespace, Name: claim}},
		},
		&storagev1.VolumeAttachment{
			ObjectMeta: metav1.ObjectMeta{Name: "attached-" + claim},
			Spec:       storagev1.VolumeAttachmentSpec{NodeName: "n1", Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &volume}},
		},
	)
}

// detaching runs until web-0 has left, and its volume has not. A DaemonSet's pod shares another with it.
func detaching(t *testing.T) *world {
	w := drainMode(t)
	w.attach("data")
	w.attach("shared")
	w.attach("nobodys")
	w.put(withClaim(withClaim(testutil.Pod("web-0"), "data"), "shared"), withClaim(testutil.Pod("logs").Of("DaemonSet", "logs"), "shared"))
	w.started().put(testutil.Pod("web-0").On("n2"))
	w.expect(v1.PhaseDraining, v1.ReasonDetaching)
	return w
}

func TestDrainedWaitsForTheMovedPodsVolumesOnly(t *testing.T) {
	w := detaching(t)
	assert.Contains(t, w.status().Message, "1 volume is still attached: pv-data.")
	delete(w.others, "attached-data")
	w.expect(v1.PhaseDrained, v1.ReasonEmpty)
}

func TestAVolumeOnAnUnreachableNodeIsUnconfirmed(t *testing.T) {
	w := detaching(t)
	w.node.Unreachable()
	w.expect(v1.PhaseDraining, v1.ReasonUnconfirmed)
	w.request.Spec.AcceptUnconfirmed = true
	w.settle()
	assert.True(t, w.is(v1.ConditionDrained))
}

func TestAVolumeThatNeverDetachesIsNoSuccessAtTheDeadline(t *testing.T) {
	w := detaching(t)
	w.pool.Spec.OnTimeout = v1.OnTimeoutFail
	w.wait(time.Hour)
	w.expect(v1.PhaseFailed, v1.ReasonTimedOut)
	assert.Contains(t, w.status().Message, "pv-data")
}

func TestLoadBalancersGetTheirDelayAndTheLabelGoesOnlyIfItIsOurs(t *testing.T) {
	for _, theirs := range []bool{false, true} {
		w := maintained(t)
		w.pool.Spec.LoadBalancerDelay = "30s"
		if theirs {
			w.node.Label(corev1.LabelNodeExcludeBalancers, "")
		}
		w.settle()
		w.wait(30 * time.Second)
		assert.False(t, w.expect(v1.PhaseDraining, v1.ReasonWaitingForLoadBalancers).Steps[0].Evict)
		assert.Contains(t, w.node.Labels, corev1.LabelNodeExcludeBalancers)

		w.wait(time.Second)
		w.drained().drains[0].Spec.Release = true
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
		_, labelled := w.node.Labels[corev1.LabelNodeExcludeBalancers]
		assert.Equal(t, theirs, labelled)
	}
}

func TestOnlyAMaintainKeepsAutoscalersAwayAndItPutsTheirMarkersBack(t *testing.T) {
	autoscaler, karpenter := names.KeepNodeAnnotations[0], names.KeepNodeAnnotations[1]
	for _, earlier := range []string{"false", "true"} {
		w := maintained(t)
		w.node.Annotate(autoscaler, earlier)
		w.drained()
		assert.Equal(t, "true true", w.node.Annotations[autoscaler]+" "+w.node.Annotations[karpenter])

		w.drains[0].Spec.Release = true
		w.expect(v1.PhaseCompleted, v1.ReasonReturned)
		assert.Equal(t, map[string]string{autoscaler: earlier}, w.node.Annotations)
	}
	assert.NotContains(t, drainMode(t).drained().node.Annotations, karpenter)
	assert.NotContains(t, retiring(t).waitingForJobs().node.Annotations, karpenter)
}

func TestAPodThatEndsDuringTheLoadBalancersDelayStillHasItsVolumeWaitedFor(t *testing.T) {
	w := drainMode(t)
	w.pool.Spec.LoadBalancerDelay = "30s"
	w.attach("data")
	w.put(withClaim(testutil.Pod("web-0"), "data"))
	w.expect(v1.PhaseDraining, v1.ReasonWaitingForLoadBalancers)
	w.put(testutil.Pod("web-0").On("n2"))
	w.wait(time.Minute)
	w.expect(v1.PhaseDraining, v1.ReasonDetaching)
}
