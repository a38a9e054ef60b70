package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestOurOwnRateLimitIsKeptOffTheClock(t *testing.T) {
	for _, policy := range []v1.TimeoutPolicy{v1.OnTimeoutAlert, v1.OnTimeoutFail, v1.OnTimeoutForce} {
		w := drainMode(t).started()
		w.pool.Spec.OnTimeout = policy
		w.attempts = map[string]lifecycle.Attempt{"r-n1": {Throttled: 31 * time.Second}}
		w.settle()
		deadline := testutil.Now.Add(time.Hour + 40*time.Second)
		assert.Equal(t, deadline, w.status().Deadline.Time, policy)
		assert.Equal(t, deadline, w.status().Wait.Until.Time, "the agent goes by this")

		// A new leader has counted nothing yet.
		w.attempts, w.now = nil, deadline.Add(-time.Second)
		step := w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0]
		assert.False(t, forces(step) || w.is(v1.ConditionDegraded), policy)
		assert.Contains(t, w.status().Message, "--eviction-rate")

		w.now = deadline
		w.settle()
		assert.True(t, w.is(v1.ConditionDegraded) || w.status().Phase == v1.PhaseFailed, "the rest of the time still counts under %s", policy)
	}
}

func TestThrottlingGivesNoTimeoutToADrainThatHasNone(t *testing.T) {
	w := drainMode(t).started()
	w.request.Spec.Timeout = "0s"
	w.attempts = map[string]lifecycle.Attempt{"r-n1": {Throttled: time.Second}}
	w.settle()
	assert.Nil(t, w.status().Deadline)
	assert.Nil(t, w.status().Wait.Until)
}

func TestTheLastReadyPodOutwaitsTheRateLimit(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.Pod("web-1"))
	w.started().attempts = map[string]lifecycle.Attempt{"r-n1": {Throttled: 3 * time.Minute}}
	w.put(testutil.Pod("web-1").Unschedulable("no room"))
	w.wait(4 * time.Minute)
	assert.Equal(t, []string{"shop/web-0"}, w.podsIn(v1.PodKeptReady))
	w.wait(2 * time.Minute)
	assert.Empty(t, w.podsIn(v1.PodKeptReady))
}
