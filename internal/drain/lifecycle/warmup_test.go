package lifecycle_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// warm is a warmUp of 10m, and the second that a pod's times leave open.
const warm = 10*time.Minute + time.Second

func warmUp(length v1.Duration) *v1.DrainPolicy {
	return testutil.DrainPolicy("warm-"+string(length), v1.DrainPolicySpec{WarmUp: length})
}

// fresh makes a pod a new one on n2, which has just become Ready.
func (w *world) fresh(pod testutil.PodBuilder) testutil.PodBuilder {
	return pod.On("n2").ReadySince(w.now).Edit(func(pod *corev1.Pod) {
		pod.UID, pod.Status.StartTime = types.UID(fmt.Sprint(pod.Name, "@", w.now.Unix())), new(metav1.NewTime(w.now))
	})
}

// warming runs until web-1 has been replaced, and web-0 is left.
func warming(w *world) *world {
	w.put(testutil.Pod("web-1"), warmUp("10m"), warmUp("1m"))
	w.started().put(w.fresh(testutil.Pod("web-1")))
	return w
}

func TestTheNextPodWaitsForTheLongestWarmUp(t *testing.T) {
	for name, budget := range map[string]testutil.BudgetBuilder{
		"the last Ready pod": testutil.Budget("budget").Over("none"),
		"under an open PDB":  testutil.Budget("budget").MaxUnavailable("1").Counting(2, 2),
	} {
		w := drainMode(t)
		w.put(budget)
		assert.Equal(t, []string{"shop/web-0"}, warming(w).podsIn(v1.PodWaitsForWarmUp), name)
		assert.Contains(t, w.status().Message, "web-1 has to stay Ready for 10m", name)
		assert.Contains(t, w.status().Message, "DrainPolicy shop/warm-10m", name)
		assert.Equal(t, w.now.Add(warm), w.settle().RequeueAt, name)
		w.wait(warm - time.Second)
		assert.Empty(t, w.podsIn(v1.PodNext), name)
		w.wait(time.Second)
		assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext), name)
	}
}

func TestAWarmUpHoldsAnotherWorkloadUnderTheSamePDB(t *testing.T) {
	w := drainMode(t)
	budget := testutil.Budget("budget").MaxUnavailable("1").Counting(3, 3)
	budget.Spec.Selector = &metav1.LabelSelector{}
	policy := warmUp("10m")
	policy.Spec.PodSelector = testutil.Selector("app", "web")
	w.put(budget, policy, testutil.StatefulSet("db", 1), testutil.Pod("db-0").Of("StatefulSet", "db"))
	w.started().put(w.fresh(testutil.Pod("web-0")))
	assert.Equal(t, []string{"shop/db-0"}, w.podsIn(v1.PodWaitsForWarmUp))
}

func TestAPDBThatIsAheadOfThePodsLetsNoPodPassAWarmUp(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.Budget("budget").MaxUnavailable("1").Counting(2, 2))
	warming(w).put(w.fresh(testutil.Pod("web-1")).Unready())
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodWaitsForWarmUp))
}

func TestOnlyAReplacementHasToWarmUp(t *testing.T) {
	w := drainMode(t)
	w.put(warmUp("10m"), w.fresh(testutil.Pod("web-1")))
	assert.Equal(t, []string{"shop/web-0"}, w.started().podsIn(v1.PodNext), "nothing has been moved yet")

	w = warming(drainMode(t))
	w.put(testutil.Pod("web-1").On("n2").ReadySince(w.now))
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodNext), "an old pod has restarted")
}

func TestWhatPassesAWarmUp(t *testing.T) {
	for name, pass := range map[string]func(*world){
		"urgent":          func(w *world) { w.request.Spec.Urgent = true },
		"a deadline":      func(w *world) { w.request.LostIn(3 * time.Hour) },
		"a trigger":       func(w *world) { w.drains[0].Labels = w.request.Triggered("disk").Drain("n1").Labels },
		"a repair":        func(w *world) { w.drains[0].Status.Slot.Repair = true },
		"maxTeamDelay 0s": func(w *world) { w.pool.Spec.MaxTeamDelay = "0s" },
	} {
		w := warming(drainMode(t))
		require.NotEmpty(t, w.podsIn(v1.PodWaitsForWarmUp), name)
		pass(w)
		assert.Empty(t, w.podsIn(v1.PodWaitsForWarmUp), name)
	}
}

func TestTheSlotWaitsForAWarmUpThatIsLongerThanTheTimeout(t *testing.T) {
	w := drainMode(t)
	w.pool.Spec.Timeout = "5m"
	w.put(warmUp("10m"))
	w.started().put(w.fresh(testutil.Pod("web-0")))
	w.expect(v1.PhaseDrained, v1.ReasonRecovering)
	assert.Contains(t, w.status().Message, "web-0 has to stay Ready for 10m")
	w.wait(warm - time.Second)
	assert.Equal(t, w.now.Add(time.Second), w.expect(v1.PhaseDrained, v1.ReasonRecovering).RequeueAt)
	assert.False(t, w.is(v1.ConditionDegraded))
	w.wait(time.Second)
	w.expect(v1.PhaseDrained, v1.ReasonEmpty)
	assert.Nil(t, w.status().Slot)
}

func TestAReplacementStopsTheClockOnlyOnce(t *testing.T) {
	for _, policy := range []v1.TimeoutPolicy{v1.OnTimeoutAlert, v1.OnTimeoutFail, v1.OnTimeoutForce} {
		w := drainMode(t)
		w.pool.Spec.Timeout, w.pool.Spec.OnTimeout = "5m", policy
		replacement := warming(w).fresh(testutil.Pod("web-1"))
		w.settle()
		deadline := w.now.Add(5*time.Minute + warm)
		for range 3 {
			w.wait(5 * time.Minute)
			w.put(replacement.ReadySince(w.now))
			step := w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0]
			assert.False(t, forces(step) || w.is(v1.ConditionDegraded), policy)
			assert.Equal(t, deadline, w.status().Deadline.Time, policy)
			assert.Equal(t, deadline, w.status().Wait.Until.Time, "the agent goes by this")
		}
		w.now = deadline
		step := w.settle().Steps[0]
		assert.True(t, w.is(v1.ConditionDegraded) || w.status().Phase == v1.PhaseFailed, policy)
		assert.Equal(t, policy == v1.OnTimeoutForce, forces(step))
	}
}

func TestNewReplacementsCannotHoldADrainForEver(t *testing.T) {
	for maxTeamDelay, want := range map[v1.Duration]time.Duration{"7d": 4 * time.Hour, "15m": 15 * time.Minute} {
		w := drainMode(t)
		w.pool.Spec.MaxTeamDelay = maxTeamDelay
		began := warming(w).now
		for len(w.podsIn(v1.PodWaitsForWarmUp)) > 0 && w.now.Sub(began) < 5*time.Hour {
			w.wait(5 * time.Minute)
			w.put(w.fresh(testutil.Pod("web-1")))
		}
		assert.Equal(t, want, w.now.Sub(began))
		assert.False(t, w.is(v1.ConditionDegraded))
	}
}

// surgedAndWarming runs until the only pod of a Deployment has a replacement that has just become Ready.
func surgedAndWarming(t *testing.T) (w *world, replacement testutil.PodBuilder) {
	w = drainMode(t)
	delete(w.others, "web-0")
	mark := fmt.Sprintf(`{"replicaSet": "cart-1", "replicaSetUID": "uid-cart-1", "ready": 1, "since": %q}`, w.now.Format(time.RFC3339))
	w.put(warmUp("30m"), testutil.Deployment("cart", 1), testutil.ReplicaSet("cart-1", "cart", 1),
		testutil.Pod("old").Of("Deployment", "cart").Annotate(names.SurgeAnnotation, mark))
	replacement = w.fresh(testutil.Pod("new").Of("ReplicaSet", "cart-1"))
	w.started().put(replacement)
	require.Equal(t, []string{"shop/old"}, w.podsIn(v1.PodWaitsForWarmUp))
	return w, replacement
}

func TestAWarmUpMakesNoSurgeOverdue(t *testing.T) {
	w, replacement := surgedAndWarming(t)
	w.wait(25 * time.Minute)
	assert.Equal(t, []string{"shop/old"}, w.podsIn(v1.PodWaitsForWarmUp))
	assert.Empty(t, w.settle().Unsurge)

	w.put(replacement.Unready())
	assert.Equal(t, []string{"shop/old"}, w.podsIn(v1.PodSurging), "the replacement restarts")

	w.put(replacement.ReadySince(w.now))
	w.wait(31 * time.Minute)
	assert.Equal(t, []string{"shop/old"}, w.podsIn(v1.PodNext))
}

func TestACancelGivesBackAPodWhoseReplacementIsWarmingUp(t *testing.T) {
	w, _ := surgedAndWarming(t)
	w.request.Spec.Cancel = true
	ends := w.pass().Unsurge
	require.Len(t, ends, 1)
	assert.False(t, ends[0].Evict)
}
