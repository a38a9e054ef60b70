package lifecycle_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var everyHook = v1.Hooks{BeforeDrain: "prepare", Update: "patch", BeforeReturn: "burn-in", AfterReturn: "restore"}

func (w *world) hooked() *world {
	w.pool.Spec.Hooks = everyHook
	return w
}

// runs creates the Job that the settled plan asks for, which has to be this hook's.
func (w *world) runs(point v1.HookPoint) *batchv1.Job {
	w.t.Helper()
	steps := w.settle().Steps
	i := slices.IndexFunc(steps, func(step lifecycle.Step) bool { return step.StartHook != nil })
	require.GreaterOrEqual(w.t, i, 0, w.status().Message)
	require.Equal(w.t, point, steps[i].StartHook.Hook)
	job := hooks.Job(w.input().Snapshot, &batchv1.CronJob{}, steps[i].Drain, steps[i].StartHook)
	require.NotContains(w.t, w.others, job.Name)
	job.UID = testutil.UID(job.Name)
	w.put(job)
	w.settle()
	return job
}

// ends lets the first reconcile after that crash.
func (w *world) ends(job *batchv1.Job, outcome batchv1.JobConditionType) {
	job.Status.Conditions = []batchv1.JobCondition{{Type: outcome, Status: corev1.ConditionTrue}}
	w.crash()
	w.settle()
}

func (w *world) succeeds(point v1.HookPoint) *world {
	w.t.Helper()
	w.ends(w.runs(point), batchv1.JobComplete)
	return w
}

func (w *world) startsNoHook() {
	w.t.Helper()
	for _, step := range w.settle().Steps {
		assert.Nil(w.t, step.StartHook)
	}
}

func forRevision(t *testing.T) *world {
	w := newWorld(t, testutil.Request("r", "n1").Maintain().From(v1.SourceRevision)).hooked()
	w.pool.Spec.Revision = "v2"
	return w.succeeds(v1.HookBeforeDrain).drained()
}

func TestAHookWhoseJobIsDeletedHasFailed(t *testing.T) {
	w := maintained(t).hooked()
	job := w.runs(v1.HookBeforeDrain)
	delete(w.others, job.Name)
	assert.Equal(t, []string{job.Name}, w.pass().Confirm.NoJobs)
	w.succeeds(v1.HookAfterReturn).expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	assert.Nil(t, w.status().Slot)
	assert.False(t, w.cordoned())
}

func TestAHookThatNeverGotItsJobIsNotUndone(t *testing.T) {
	w := maintained(t).hooked()
	w.expect(v1.PhaseQueued, v1.ReasonRunningHook)
	w.request.Spec.Cancel = true
	assert.Len(t, w.pass().Confirm.NoJobs, 1)
	w.startsNoHook()
	assert.False(t, w.expect(v1.PhaseCancelled, v1.ReasonCancelled).Steps[0].KeepFinalizer)
	assert.Nil(t, w.status().Slot)
}

func TestAJobThatAnotherLeaderCreatedIsStoppedAndUndone(t *testing.T) {
	w := maintained(t).hooked()
	step := w.settle().Steps[0]
	job := hooks.Job(w.input().Snapshot, &batchv1.CronJob{}, step.Drain, step.StartHook)
	w.put(job)
	w.request.Spec.Cancel = true
	assert.Equal(t, job.Name, w.settle().Steps[0].StopHook.Name)
	delete(w.others, job.Name)
	w.succeeds(v1.HookAfterReturn).expect(v1.PhaseCancelled, v1.ReasonCancelled)
}

func TestAnUpdateFollowsARevisionThatChangesUnderIt(t *testing.T) {
	w := forRevision(t)
	for _, next := range []string{"v3", "v2"} {
		job := w.runs(v1.HookUpdate)
		w.pool.Spec.Revision = next
		w.ends(job, batchv1.JobComplete)
	}
	assert.Equal(t, "v3", w.node.Annotations[v1.RevisionAnnotation])
	w.succeeds(v1.HookUpdate).succeeds(v1.HookBeforeReturn).succeeds(v1.HookAfterReturn).expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.Equal(t, "v2", w.node.Annotations[v1.RevisionAnnotation])
}

func TestARollbackInMidUpdateRunsTheHookAgain(t *testing.T) {
	w := rolling(t).hooked().succeeds(v1.HookBeforeDrain).drained()
	job := w.runs(v1.HookUpdate)
	w.pool.Spec.Revision = "v1"
	job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
	assert.False(t, w.status().Updated)
	w.succeeds(v1.HookUpdate).succeeds(v1.HookBeforeReturn)
	assert.Equal(t, "v1", w.node.Annotations[v1.RevisionAnnotation])
}

func TestAnUpdateThatMissesItsBeforeReturnStaysInTheRoll(t *testing.T) {
	for burnIn, setAside := range map[v1.CronJobName][]string{"burn-in": {"n1"}, "": nil} {
		w := forRevision(t)
		w.pool.Spec.Hooks.BeforeReturn = burnIn
		job := w.runs(v1.HookUpdate)
		w.request.Spec.Cancel = true
		w.ends(job, batchv1.JobComplete)
		w.succeeds(v1.HookAfterReturn).expect(v1.PhaseCancelled, v1.ReasonCancelled)
		assert.Equal(t, setAside, w.roll().SetAside)
	}
}

func TestAFailureAfterItsRequestWasDeletedStillHalts(t *testing.T) {
	w := forRevision(t)
	job := w.runs(v1.HookUpdate)
	w.request.DeletionTimestamp, w.drains[0].DeletionTimestamp = new(metav1.NewTime(w.now.Add(time.Minute))), new(metav1.NewTime(w.now))
	w.ends(job, batchv1.JobFailed)
	keeps := func() []bool {
		drain, snapshot := w.settle().Steps[0].KeepFinalizer, w.input().Snapshot
		w.request.Status.Phase, w.request.Status.Nodes = v1.RequestInProgress, 1
		return []bool{drain, requests.Next(snapshot, w.request.DrainRequest, nil, w.now).Finalizer, admission.Halts(snapshot)[v1.DefaultPool] != nil}
	}
	assert.Equal(t, []bool{true, true, true}, keeps())
	w.request.Spec.Acknowledged = true
	assert.Equal(t, []bool{false, false, false}, keeps())

	w = forRevision(t)
	w.ends(w.runs(v1.HookUpdate), batchv1.JobFailed)
	w.request.DeletionTimestamp = new(metav1.NewTime(w.now))
	assert.Equal(t, []bool{false, false, false}, keeps(), "a deletion answers the failures so far")
}

func TestAFinishedRequestStaysWhileItsHookRuns(t *testing.T) {
	w := drainMode(t).hooked().succeeds(v1.HookBeforeDrain).drained()
	w.request.InPhase(v1.RequestSucceeded)
	stays := func() bool { return requests.Next(w.input().Snapshot, w.request.DrainRequest, nil, w.now).Finalizer }
	assert.False(t, stays())
	w.node.Spec.Unschedulable = false
	job := w.runs(v1.HookAfterReturn)
	assert.True(t, stays())
	w.ends(job, batchv1.JobComplete)
	assert.False(t, stays())
}

func TestADeadlineCordonsANodeThatWasUncordonedUnderAHook(t *testing.T) {
	w := forRevision(t)
	w.runs(v1.HookUpdate)
	w.node.Spec.Unschedulable = false
	w.settle()
	w.put(testutil.Pod("web-0"))
	w.ask(testutil.Request("notice", "n1").Aged(0).LostIn(2 * time.Minute))
	assert.True(t, w.settle().Steps[0].Evict)
	assert.True(t, w.cordoned())
}

func TestAnUncordonedNodeKeepsItsSlotUntilItsUpdateHasAnOutcome(t *testing.T) {
	w := forRevision(t)
	job := w.runs(v1.HookUpdate)
	w.node.Spec.Unschedulable = false
	w.expect(v1.PhaseReturning, v1.ReasonUpdating)
	assert.NotNil(t, w.status().Slot)
	w.ends(job, batchv1.JobComplete)
	w.succeeds(v1.HookAfterReturn).expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.True(t, w.status().Updated)
}

func TestAfterReturnWaitsForTheCordonOfAFailedUpdate(t *testing.T) {
	w := forRevision(t)
	w.ends(w.runs(v1.HookUpdate), batchv1.JobFailed)
	w.startsNoHook()
	require.True(t, w.cordoned())
	w.node.Spec.Unschedulable = false
	w.succeeds(v1.HookAfterReturn).expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	assert.Nil(t, w.status().Slot)
}

func TestOnlyTheLastDrainOfANodeRunsAfterReturn(t *testing.T) {
	w := maintained(t).hooked().succeeds(v1.HookBeforeDrain).drained()
	w.ask(testutil.Request("other", "n1"))
	w.succeeds(v1.HookBeforeDrain)
	w.drains[0].Spec.Cancel = true
	w.startsNoHook()
	assert.Equal(t, v1.HookSkipped, w.drains[0].Status.Hook(v1.HookAfterReturn).State)
	w.node.Spec.Unschedulable = false
	w.succeeds(v1.HookAfterReturn).startsNoHook()
}

func TestADrainThatEndedBeforeThePoolHadHooksRunsNone(t *testing.T) {
	w := maintained(t).started()
	w.request.Spec.Cancel = true
	w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	w.hooked().startsNoHook()
}

func TestAFailedAfterReturnFailsACancelledDrain(t *testing.T) {
	w := maintained(t).hooked().succeeds(v1.HookBeforeDrain).started()
	w.request.Spec.Cancel = true
	w.ends(w.runs(v1.HookAfterReturn), batchv1.JobFailed)
	w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	require.NotNil(t, w.status().Slot)
	w.request.Spec.Acknowledged = true
	w.succeeds(v1.HookAfterReturn)
	assert.Nil(t, w.status().Slot)
	assert.False(t, w.is(v1.ConditionDegraded))
}

func TestADeadlineStopsWaitingForBeforeDrain(t *testing.T) {
	w := drainMode(t).hooked()
	job := w.runs(v1.HookBeforeDrain)
	w.request.LostIn(time.Hour)
	w.started().ends(job, batchv1.JobFailed)
	w.expect(v1.PhaseDraining, v1.ReasonEvicting)
}

func TestARevisionThatIsGivenADeadlineIsStillApplied(t *testing.T) {
	w := forRevision(t)
	w.request.LostIn(time.Hour)
	w.succeeds(v1.HookUpdate).succeeds(v1.HookBeforeReturn).succeeds(v1.HookAfterReturn).expect(v1.PhaseCompleted, v1.ReasonReturned)
}

func TestATriggersDrainIsRetriedAfterItsHookFails(t *testing.T) {
	w := sick(t, v1.ModeDrain).hooked()
	w.ends(w.runs(v1.HookBeforeDrain), batchv1.JobFailed)
	w.succeeds(v1.HookAfterReturn)
	w.others[w.drains[0].Spec.Request].(testutil.RequestBuilder).Spec.Acknowledged = true
	w.succeeds(v1.HookBeforeDrain).started()
}

func TestHealthHasToBeNewerThanADrainThatKeepsItsNode(t *testing.T) {
	w := drainMode(t).started()
	w.wait(time.Minute)
	w.drained().expect(v1.PhaseDrained, v1.ReasonEmpty)
	assert.Equal(t, rollout.Returns{Count: 1, Last: w.now.UTC()}, rollout.ReturnsOf(w.input().Snapshot, v1.DefaultPool))
}

func TestAnotherNodesHookIsWaitedForAndNeverEvicted(t *testing.T) {
	w := drainMode(t)
	w.request.Spec.Actions = v1.Actions{v1.KindJob: v1.ActionEvict, v1.KindOther: v1.ActionEvict}
	pod := testutil.Pod("hook")
	pod.Namespace, pod.Labels, pod.Annotations = v1.HookNamespace, map[string]string{v1.HookLabel: "afterReturn"}, map[string]string{v1.NodeAnnotation: "n2"}
	w.put(pod, testutil.Pod("web-0").On("n2"))
	assert.Len(t, w.expect(v1.PhaseDraining, v1.ReasonEvicting).Steps[0].Check.In(v1.PodFinishing), 1)
}

func TestADeletedNodeRunsAfterReturnBeforeItIsReplaced(t *testing.T) {
	for outcome, phase := range map[batchv1.JobConditionType]v1.Phase{batchv1.JobComplete: v1.PhaseReturning, batchv1.JobFailed: v1.PhaseFailed} {
		w := maintained(t).hooked().succeeds(v1.HookBeforeDrain).drained()
		w.deleteNode()
		w.ends(w.runs(v1.HookAfterReturn), outcome)
		assert.Equal(t, phase, w.status().Phase)
		assert.NotNil(t, w.status().Slot)
	}
}

// podOf puts a pod of the Job on a node. It is shutting down.
func (w *world) podOf(job *batchv1.Job, node string) testutil.PodBuilder {
	pod := testutil.Pod("hook-0").In(v1.HookNamespace).OfJob(job.Name).On(node).Terminating()
	pod.Labels, pod.Annotations = job.Spec.Template.Labels, job.Spec.Template.Annotations
	w.put(pod)
	return pod
}

func TestAHookThatPassesItsDeadlineFailsOnceItsPodHasStoppedOrItsNodeIsDown(t *testing.T) {
	for name, end := range map[string]func(*world, testutil.PodBuilder){
		"the pod stops":            func(_ *world, pod testutil.PodBuilder) { pod.InPhase(corev1.PodFailed) },
		"the pod goes":             func(w *world, pod testutil.PodBuilder) { delete(w.others, pod.Name) },
		"the node is not Ready":    func(w *world, _ testutil.PodBuilder) { w.node.NotReady() },
		"the node is out of reach": func(w *world, _ testutil.PodBuilder) { w.node.Unreachable() },
	} {
		// Before Kubernetes 1.31, Failed does not wait for the pods.
		for _, outcome := range []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed} {
			t.Run(name+"/"+string(outcome), func(t *testing.T) {
				w := forRevision(t)
				job := w.runs(v1.HookUpdate)
				pod := w.podOf(job, "n1")
				w.ends(job, outcome)
				w.expect(v1.PhaseDrained, v1.ReasonUpdating)
				assert.Contains(t, w.status().Message, "pod hook-0 has yet to stop")

				end(w, pod)
				w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
				assert.NotNil(t, admission.Halts(w.input().Snapshot)[v1.DefaultPool])
			})
		}
	}
}

func TestANodeThatIsDownDoesNotFailAHookThatHasNoOutcome(t *testing.T) {
	w := forRevision(t)
	w.podOf(w.runs(v1.HookUpdate), "n1")
	w.node.Unreachable()
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
}

func TestAPodThatOutlivesItsHookHoldsTheNextHookAndTheCordon(t *testing.T) {
	for _, burnIn := range []v1.CronJobName{"burn-in", ""} {
		w := forRevision(t)
		w.pool.Spec.Hooks.BeforeReturn = burnIn
		job := w.runs(v1.HookUpdate)
		pod := w.podOf(job, "n1")
		w.node.Unreachable()
		w.ends(job, batchv1.JobSuccessCriteriaMet)
		assert.Equal(t, v1.HookSucceeded, w.drains[0].Status.Hook(v1.HookUpdate).State)

		w.node.Readiness(corev1.ConditionTrue)
		w.startsNoHook()
		assert.True(t, w.cordoned())
		assert.Contains(t, w.status().Message, "pod nodedrain-hooks/hook-0, of an earlier hook")

		delete(w.others, pod.Name)
		if burnIn != "" {
			w.succeeds(v1.HookBeforeReturn)
		}
		w.succeeds(v1.HookAfterReturn).expect(v1.PhaseCompleted, v1.ReasonReturned)
	}
}

func TestNoHookIsSentToAHostThatIsDownWithAnEarlierPod(t *testing.T) {
	w := forRevision(t)
	job := w.runs(v1.HookUpdate)
	pod := w.podOf(job, "n1")
	w.node.Unreachable()
	w.pool.Spec.Revision = "v3"
	w.ends(job, batchv1.JobSuccessCriteriaMet)
	w.startsNoHook()
	delete(w.others, pod.Name)
	w.runs(v1.HookUpdate)
}

func TestAfterReturnWaitsForThePodOfADeletedJob(t *testing.T) {
	w := maintained(t).hooked()
	job := w.runs(v1.HookBeforeDrain)
	w.put(testutil.Node("n2"))
	pod := w.podOf(job, "n2")
	delete(w.others, job.Name)
	w.startsNoHook()
	delete(w.others, pod.Name)
	w.succeeds(v1.HookAfterReturn)
}

func TestACancelDoesNotWaitForABeforeDrainWhoseOwnNodeHasDied(t *testing.T) {
	w := maintained(t).hooked()
	job := w.runs(v1.HookBeforeDrain)
	w.put(testutil.Node("n2"))
	w.podOf(job, "n2")
	w.request.Spec.Cancel, job.DeletionTimestamp = true, new(metav1.NewTime(w.now))
	w.startsNoHook()
	w.put(testutil.Node("n2").Unreachable())
	w.succeeds(v1.HookAfterReturn).expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.Nil(t, w.status().Slot)
}
