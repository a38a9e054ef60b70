package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestADeadlineTakesOverADrainUnderWay(t *testing.T) {
	w := maintained(t).started()
	w.ask(testutil.Request("notice", "n1").Aged(0).LostIn(2 * time.Minute))
	for _, step := range w.expect(v1.PhaseDraining, v1.ReasonNodeBusy).Steps {
		assert.Equal(t, step.Drain.Spec.Request == "notice", step.Evict, step.Drain.Name)
	}
	assert.Equal(t, "notice-n1", w.node.Annotations[v1.DrainAnnotation])

	w.drains[1].Spec.Cancel = true
	w.started()
	assert.True(t, w.cordoned(), "the first goes on once the notice is withdrawn")
}

func TestNoTimeoutPassesBeforeTheNodeIsLost(t *testing.T) {
	for _, policy := range []v1.TimeoutPolicy{v1.OnTimeoutAlert, v1.OnTimeoutFail, v1.OnTimeoutForce} {
		w := newWorld(t, testutil.Request("r", "n1").LostIn(3*time.Hour)).started()
		w.pool.Spec.OnTimeout = policy
		w.wait(2 * time.Hour)
		assert.False(t, forces(w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0]))
		assert.False(t, w.is(v1.ConditionDegraded))

		w.wait(2 * time.Hour)
		w.started()
		assert.True(t, w.is(v1.ConditionDegraded) && w.cordoned())
	}
}

func TestLoadBalancersGetOnlyPartOfANotice(t *testing.T) {
	w := newWorld(t, testutil.Request("r", "n1").LostIn(2*time.Minute))
	w.pool.Spec.LoadBalancerDelay = "10m"
	assert.Equal(t, w.now.Add(31*time.Second), w.expect(v1.PhaseDraining, v1.ReasonWaitingForLoadBalancers).RequeueAt)

	w.put(testutil.Pod("slow").Edit(func(pod *corev1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(600)) }))
	assert.True(t, w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0].Evict, "and none where a pod needs it all")
}

func TestNoPrecautionOutlastsAPodsLastMoment(t *testing.T) {
	for state, prepare := range map[v1.PodState]func(*world){
		v1.PodKeptReady: func(w *world) {
			w.pool.Spec.KeepOneReady = "1h"
			w.put(testutil.Pod("web-1"))
		},
		v1.PodSurging: func(w *world) {
			w.pool.Spec.Surge, w.pool.Spec.KeepOneReady = v1.SurgeAlways, "1h"
			w.put(testutil.Deployment("api", 1), testutil.ReplicaSet("api-1", "api", 1), testutil.Pod("api-1-a").Of("ReplicaSet", "api-1"))
		},
	} {
		w := newWorld(t, testutil.Request("r", "n1").LostIn(2*time.Minute))
		prepare(w)
		assert.NotEmpty(t, w.settle().Steps[0].Check.In(state), state)
		w.wait(116 * time.Second)
		step := w.settle().Steps[0]
		assert.Equal(t, step.Check.Remaining(), step.Check.In(v1.PodNext), state)
		assert.Empty(t, step.Surge, state)
	}
}
