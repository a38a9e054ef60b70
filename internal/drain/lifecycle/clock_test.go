package lifecycle_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestADrainIsQuietUntilItsDeadline(t *testing.T) {
	w := drainMode(t).started()
	w.wait(time.Hour - time.Second)
	assert.Equal(t, testutil.Now.Add(time.Hour), w.settle().RequeueAt)
	assert.False(t, w.is(v1.ConditionDegraded))

	w.wait(time.Second)
	step := w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0]
	assert.True(t, w.is(v1.ConditionDegraded))
	assert.True(t, step.Evict && !forces(step), "Alert keeps trying")

	w.request.Spec.Timeout = "2d"
	w.settle()
	assert.Equal(t, testutil.Now.Add(48*time.Hour), w.status().Deadline.Time)
	assert.False(t, w.is(v1.ConditionDegraded))

	w.request.Spec.Timeout = "0s"
	w.settle()
	assert.Nil(t, w.status().Deadline)
}

func TestWhichWaitsDegrade(t *testing.T) {
	queued := func(reason v1.Reason) func(*world) {
		return func(w *world) { w.verdict = admission.Verdict{Reason: reason} }
	}
	for rule, test := range map[string]struct {
		arrive   func(*world)
		degrades bool
	}{
		"queueing does not":       {queued(v1.ReasonWaitingForSlot), false},
		"a pause does not":        {queued(v1.ReasonPaused), false},
		"outside failures do":     {queued(v1.ReasonOutsideFailures), true},
		"a question does":         {func(w *world) { w.put(testutil.Pod("bare").Bare()) }, true},
		"not being released does": {func(w *world) { w.drained() }, true},
		"returning does":          {func(w *world) { w.drained().node.NotReady(); w.drains[0].Spec.Release = true }, true},
	} {
		w := maintained(t)
		w.pool.Spec.OnTimeout = v1.OnTimeoutFail
		test.arrive(w)
		w.settle()
		before := w.status()
		w.wait(time.Hour)
		w.expect(before.Phase, before.Reason)
		assert.Equal(t, test.degrades, w.is(v1.ConditionDegraded), rule)
	}
}

func overdue(t *testing.T, policy v1.TimeoutPolicy) *world {
	w := annotated(t).started()
	w.pool.Spec.OnTimeout = policy
	w.wait(time.Hour)
	return w
}

func TestOnTimeoutFailRestoresTheNode(t *testing.T) {
	w := overdue(t, v1.OnTimeoutFail)
	assert.Nil(t, w.expect(v1.PhaseFailed, v1.ReasonTimedOut).Requests, "the value is not tried again")
	assert.False(t, w.cordoned() || w.is(v1.ConditionDrained))
	assert.Contains(t, w.told, v1.EventDrainFailed)
}

func TestAnAcknowledgementCoversOnlyTheFailuresSoFar(t *testing.T) {
	w := overdue(t, v1.OnTimeoutFail)
	w.request.Spec.Acknowledged = true
	earlier := w.request.Drain("n2").InPhase(v1.PhaseFailed)
	w.put(earlier)
	assert.False(t, w.settle().Steps[0].Unacknowledge, "the earlier failure has not taken note of it")
	earlier.Status.Acknowledged = true
	assert.True(t, w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0].Unacknowledge)

	w.request.Spec.Acknowledged = false
	w.expect(v1.PhaseFailed, v1.ReasonTimedOut)
	assert.False(t, w.status().Acknowledged)

	w.request.Spec.Acknowledged = true
	w.settle()
	assert.True(t, w.status().Acknowledged)
}

func TestOnTimeoutForce(t *testing.T) {
	w := overdue(t, v1.OnTimeoutForce)
	assert.True(t, forces(w.settle().Steps[0]))

	w.wait(time.Minute)
	w.leader.Since = w.now
	plan := w.settle()
	assert.False(t, forces(plan.Steps[0]), "a new leader tries evicting first")
	w.now = plan.RequeueAt
	assert.True(t, forces(w.settle().Steps[0]))

	w.drained().put(testutil.Pod("late").Of("StatefulSet", "db"))
	assert.False(t, forces(w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0]), "it applies until the first Drained")
}

func TestAnErrorDegradesAfterAMinute(t *testing.T) {
	w := drainMode(t).started()
	w.attempts = map[string]lifecycle.Attempt{"r-n1": {Err: errors.New("no right to evict")}}
	plan := w.expect(v1.PhaseDraining, v1.ReasonError)
	assert.False(t, w.is(v1.ConditionDegraded))
	require.Equal(t, w.now.Add(time.Minute), plan.RequeueAt)

	w.now = plan.RequeueAt
	w.settle()
	assert.True(t, w.is(v1.ConditionDegraded))
	assert.Equal(t, []string{"DrainQueued", "DrainStarted", "DrainError"}, w.told)

	w.attempts = nil
	w.expect(v1.PhaseDraining, v1.ReasonEvicting)
	assert.False(t, w.is(v1.ConditionDegraded))
}

func TestADrainWhoseNodeCannotBeWrittenStaysAndSaysWhy(t *testing.T) {
	w := drainMode(t)
	for range 2 {
		w.writeSteps(lifecycle.PlanAfterWriteError(w.input(), errors.New("no right to patch nodes")))
		w.wait(time.Minute)
	}
	assert.Equal(t, v1.PhaseQueued, w.status().Phase)
	assert.Equal(t, "No right to patch nodes.", w.status().Message)
	assert.True(t, w.is(v1.ConditionDegraded))
	w.started()
}
