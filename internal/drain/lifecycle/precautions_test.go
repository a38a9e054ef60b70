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

// keeping runs until web-0 is kept, and web-1 has been replaced by this pod for almost keepOneReady.
func keeping(t *testing.T, replacement testutil.PodBuilder) *world {
	w := drainMode(t)
	w.put(testutil.Pod("web-1"))
	assert.Equal(t, []string{"shop/web-0"}, w.started().podsIn(v1.PodKeptReady))
	w.put(replacement)
	w.wait(2*time.Minute - time.Second)
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodKeptReady))
	return w
}

func TestTheLastReadyPodWaitsForASiblingHoweverLongThatTakes(t *testing.T) {
	w := keeping(t, testutil.Pod("web-1").On("n2").Unready().StartedAgo(0))
	w.wait(7 * time.Minute)
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodKeptReady))
	w.wait(40 * time.Minute)
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNoReplacement), "by now it is a blocker")
	w.put(testutil.Pod("web-1").On("n2"))
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext))
}

func TestKeepOneReadyEndsOnlyForASiblingThatNeedsTheNodeBack(t *testing.T) {
	pending := func() testutil.PodBuilder { return testutil.Pod("web-1").Unschedulable("no room") }
	other := testutil.Request("x", "n2").Maintain()
	for rule, test := range map[string]struct {
		sibling testutil.PodBuilder
		others  testutil.Objects
		goes    bool
	}{
		"it finds no other node":          {pending(), nil, true},
		"it would not fit here either":    {pending().CPU("64"), nil, false},
		"it selects another kind of node": {pending().Selects("gpu", "yes"), nil, false},
		"another node is coming back": {pending(), testutil.Objects{
			testutil.Node("n2").Cordoned(), other, other.Drain("n2").InPhase(v1.PhaseDrained).Holding(v1.Slot{Pool: v1.DefaultPool}),
		}, false},
	} {
		w := keeping(t, test.sibling)
		w.put(test.others...)
		// A new leader does not start the clock again.
		w.crash()
		assert.Equal(t, test.goes, len(w.podsIn(v1.PodNext)) == 1, rule)
	}
}

func TestWhichPodsAreKeptReady(t *testing.T) {
	for rule, test := range map[string]struct {
		arrange func(*world)
		kept    bool
	}{
		"its sibling is about to leave another node": {func(w *world) { w.leaving = map[types.UID]string{testutil.UID("web-1"): "n2"} }, true},
		"its sibling is not Ready":                   {func(w *world) { w.put(testutil.Pod("web-1").On("n2").Unready().StartedAgo(0)) }, true},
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

func (w *world) attach(claim string) {
	volume := "pv-" + claim
	w.put(
		testutil.Volume(claim, corev1.ReadWriteOnce),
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
	w.put(testutil.Volume("shared", corev1.ReadWriteMany))
	w.put(testutil.Pod("web-0").Mounts("data").Mounts("shared"), testutil.Pod("logs").Of("DaemonSet", "logs").Mounts("shared"))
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
	w.put(testutil.Pod("web-0").Mounts("data"))
	w.expect(v1.PhaseDraining, v1.ReasonWaitingForLoadBalancers)
	w.put(testutil.Pod("web-0").On("n2"))
	w.wait(time.Minute)
	w.expect(v1.PhaseDraining, v1.ReasonDetaching)
}
