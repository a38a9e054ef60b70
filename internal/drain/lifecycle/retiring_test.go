package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

const day = 24 * time.Hour

func trainingJob() testutil.PodBuilder {
	return testutil.Pod("train").OfJob("train").Edit(func(pod *corev1.Pod) {
		pod.Status.StartTime, pod.Spec.ActiveDeadlineSeconds = new(testutil.Ago(2*time.Hour)), new(int64(17*day/time.Second))
	})
}

func retiring(t *testing.T) *world {
	w := newWorld(t, testutil.Request("r", "n1").With(func(spec *v1.DrainRequestSpec) { spec.Mode = v1.ModeRetire }))
	w.put(trainingJob())
	return w
}

// waitingForJobs runs until web-0 is Ready on n2.
func (w *world) waitingForJobs() *world {
	w.t.Helper()
	w.started().put(testutil.Pod("web-0").On("n2"))
	w.expect(v1.PhaseDraining, v1.ReasonWaitingForJobs)
	return w
}

func (w *world) taints() (keys []string) {
	for _, taint := range w.node.Spec.Taints {
		keys = append(keys, taint.ToString())
	}
	return keys
}

func TestARetireWaitsSixteenDaysWithNoAlarmAndFewEvents(t *testing.T) {
	w := retiring(t).waitingForJobs()
	pacer := events.Pacer{Interval: time.Minute}
	var told []events.Event
	var lastAt time.Time
	var lastGap time.Duration
	for w.now.Before(testutil.Now.Add(16 * day)) {
		step := w.pass().Steps[0]
		require.Nil(t, w.status().Slot)
		require.False(t, w.is(v1.ConditionDegraded) || step.Evict || step.Awake)
		if due, _ := pacer.Due(step.Next, step.Check, w.now); len(due) > 0 {
			if len(told) > 0 {
				require.GreaterOrEqual(t, w.now.Sub(lastAt), lastGap, "it reports less and less often")
				lastGap = w.now.Sub(lastAt)
			}
			told, lastAt = append(told, due...), w.now
		}
		w.wait(10 * time.Minute)
	}
	for _, event := range told {
		assert.Equal(t, []string{corev1.EventTypeNormal, v1.EventDrainProgressing}, []string{event.Type, event.Reason})
	}
	assert.InDelta(t, 35, len(told), 15)
	assert.Equal(t, day, lastGap)
	assert.Regexp(t, `shop/train \(running for 1[56]d\w*, at most \w+ more\)`, told[len(told)-1].Message)

	w.put(trainingJob().InPhase(corev1.PodSucceeded))
	w.expect(v1.PhaseDrained, v1.ReasonEmpty)
	assert.Equal(t, []string{v1.EventDrainQueued, v1.EventDrainStarted, v1.EventDrained}, w.told)
	assert.Equal(t, []string{v1.RetiringTaint + ":NoSchedule", v1.UpcomingTaint + ":PreferNoSchedule"}, w.taints())
}

func TestARetireTaintsInTheQueueAndCancellingTakesOnlyItsOwnTaint(t *testing.T) {
	w := retiring(t)
	w.node.Taint("gpu")
	before := w.taints()
	w.verdict = admission.Verdict{Reason: v1.ReasonPaused, Message: "Paused."}
	w.expect(v1.PhaseQueued, v1.ReasonPaused)
	assert.Equal(t, append(before, v1.RetiringTaint+":NoSchedule"), w.taints())
	assert.False(t, w.cordoned())

	w.request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.Equal(t, before, w.taints())
}

func TestTheProvidersTaintIsNeverRemoved(t *testing.T) {
	w := retiring(t).waitingForJobs()
	w.node.Spec.Taints[0].Value = "true"
	w.request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.Equal(t, []string{v1.RetiringTaint + "=true:NoSchedule"}, w.taints())
}

func TestARetireHoldsItsSlotUntilItsServicesRecoverAndNoLongerThanThePoolsTimeoutQuietly(t *testing.T) {
	w := retiring(t).started()
	w.put(testutil.Pod("web-0").On("n2").Unready())
	w.expect(v1.PhaseDraining, v1.ReasonRecovering)
	assert.NotNil(t, w.status().Slot)
	assert.Nil(t, w.status().Deadline)

	w.pool.Spec.OnTimeout = v1.OnTimeoutFail
	w.wait(time.Hour)
	w.expect(v1.PhaseDraining, v1.ReasonRecovering)
	assert.True(t, w.is(v1.ConditionDegraded))

	w.put(testutil.Pod("web-0").On("n2"))
	w.expect(v1.PhaseDraining, v1.ReasonWaitingForJobs)
	assert.False(t, w.is(v1.ConditionDegraded))
}

func TestARetiresOwnTimeoutCoversItsJobs(t *testing.T) {
	w := retiring(t)
	w.request.Spec.Timeout = "17d"
	w.waitingForJobs().wait(17*day - time.Second)
	w.settle()
	assert.False(t, w.is(v1.ConditionDegraded))
	w.wait(time.Second)
	w.settle()
	assert.True(t, w.is(v1.ConditionDegraded))
}

func TestAJobThatLandsDespiteTheTaintRaisesAnAlarmWithoutASlot(t *testing.T) {
	w := retiring(t).waitingForJobs()
	w.wait(3 * day)
	w.put(testutil.Pod("cron").OfJob("cron").ToleratesAll().Edit(func(pod *corev1.Pod) { pod.Status.StartTime = new(testutil.Ago(-3 * day)) }))
	w.expect(v1.PhaseDraining, v1.ReasonBlocked)
	assert.Contains(t, w.status().Message, "Job shop/cron tolerates")
	assert.False(t, w.is(v1.ConditionDegraded), "the clock starts when it lands")

	w.wait(time.Hour)
	w.settle()
	assert.True(t, w.is(v1.ConditionDegraded))
	assert.Nil(t, w.status().Slot)
}

func TestARetireQueuesAgainBeforeItMovesAnotherPod(t *testing.T) {
	w := retiring(t).waitingForJobs()
	w.verdict = admission.Verdict{Reason: v1.ReasonWaitingForSlot, Message: "Waiting."}
	w.request.Spec.Actions = v1.Actions{v1.KindJob: v1.ActionEvict}
	assert.False(t, w.expect(v1.PhaseQueued, v1.ReasonWaitingForSlot).Steps[0].Evict)
	assert.True(t, w.cordoned())
}

func TestARetireThatOnlyWaitsForJobsYieldsToAnotherDrain(t *testing.T) {
	w := retiring(t).waitingForJobs()
	w.ask(testutil.Request("urgent", "n1").With(func(spec *v1.DrainRequestSpec) { spec.Actions = v1.Actions{v1.KindJob: v1.ActionEvict} }))
	for _, step := range w.settle().Steps {
		assert.Equal(t, step.Drain.Spec.Request == "urgent", step.Evict, step.Drain.Name)
	}
}
