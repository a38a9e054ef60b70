package precheck_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func unpullable(name string) testutil.PodBuilder {
	return testutil.Pod(name).OfJob("etl").Waiting("ImagePullBackOff")
}

func TestAJobsPodThatCannotStart(t *testing.T) {
	const evicted, awaited = "Evict", "Wait"
	beside := func(container string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Labels["service.istio.io/canonical-name"] = "etl"
			pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}})
		}
	}
	initialized := func(took, ago time.Duration) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Status.StartTime = new(testutil.Ago(took + ago))
			ended := &corev1.ContainerStateTerminated{StartedAt: *pod.Status.StartTime, FinishedAt: testutil.Ago(ago)}
			pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "download", State: corev1.ContainerState{Terminated: ended}}}
		}
	}
	withPolicy := func(limit int32, rules ...batchv1.PodFailurePolicyRule) *batchv1.Job {
		job := testutil.Job("etl", 0, limit)
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: rules}
		return job
	}
	onEviction := func(action batchv1.PodFailurePolicyAction) batchv1.PodFailurePolicyRule {
		return batchv1.PodFailurePolicyRule{Action: action, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}}}
	}
	onAnyCode := batchv1.PodFailurePolicyRule{Action: "FailJob", OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: "NotIn", Values: []int32{42}}}
	indexed, uncounted, roomy := testutil.Job("etl", 0, 100), testutil.Job("etl", 0, 1), testutil.Job("etl", 0, 6)
	indexed.Spec.BackoffLimitPerIndex = new(int32(1))
	uncounted.Status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{Failed: []types.UID{"earlier"}}
	mounting := func(since time.Duration) testutil.PodBuilder {
		return pod().OfJob("etl").Waiting("ContainerCreating").Edit(func(pod *corev1.Pod) { pod.Status.StartTime = new(testutil.Ago(since)) })
	}
	for name, test := range map[string]struct {
		objects testutil.Objects
		// want is an action, or the cause that a blocker names.
		want string
	}{
		"is evicted":                    {testutil.Objects{unpullable("p"), roomy}, evicted},
		"with no question about data":   {testutil.Objects{unpullable("p").EmptyDir("work", ""), roomy}, evicted},
		"for a missing Secret too":      {testutil.Objects{pod().OfJob("etl").Waiting("CreateContainerConfigError"), roomy}, evicted},
		"beside a mesh's sidecar":       {testutil.Objects{unpullable("p").Edit(beside("istio-proxy")), roomy}, evicted},
		"not beside one that works":     {testutil.Objects{unpullable("p").Edit(beside("trainer")), roomy}, awaited},
		"not while it is starting":      {testutil.Objects{mounting(9 * time.Minute), roomy}, awaited},
		"but once that has taken long":  {testutil.Objects{mounting(10 * time.Minute), roomy}, evicted},
		"not just after a long init":    {testutil.Objects{unpullable("p").Edit(initialized(3*time.Hour, time.Minute)), roomy}, awaited},
		"but a while after that":        {testutil.Objects{unpullable("p").Edit(initialized(3*time.Hour, 10*time.Minute)), roomy}, evicted},
		"or at once after a brief one":  {testutil.Objects{unpullable("p").Edit(initialized(time.Second, time.Second)), roomy}, evicted},
		"with one attempt left":         {testutil.Objects{unpullable("p"), testutil.Job("etl", 5, 6)}, evicted},
		"with none":                     {testutil.Objects{unpullable("p"), testutil.Job("etl", 6, 6)}, "6 failed, backoffLimit 6"},
		"with a failure yet to count":   {testutil.Objects{unpullable("p"), uncounted}, "1 failed, backoffLimit 1"},
		"with one for two pods":         {testutil.Objects{unpullable("p"), unpullable("q"), testutil.Job("etl", 0, 1)}, "backoffLimit 1"},
		"with one for two drains":       {testutil.Objects{unpullable("p"), unpullable("q").On("n2"), testutil.Node("n2").Cordoned(), testutil.Job("etl", 0, 1)}, "backoffLimit 1"},
		"with one, and a pod elsewhere": {testutil.Objects{unpullable("p"), unpullable("q").On("n2"), testutil.Node("n2"), testutil.Job("etl", 0, 1)}, evicted},
		"with none for its index":       {testutil.Objects{unpullable("p").Annotate(batchv1.JobIndexFailureCountAnnotation, "1"), indexed}, "backoffLimitPerIndex 1"},
		"where evictions do not count":  {testutil.Objects{unpullable("p"), withPolicy(0, onEviction("Ignore"))}, evicted},
		"where they fail the Job":       {testutil.Objects{unpullable("p"), withPolicy(6, onEviction("FailJob"))}, "podFailurePolicy says FailJob"},
		"where an exit code does first": {testutil.Objects{unpullable("p"), withPolicy(6, onAnyCode, onEviction("Ignore"))}, "podFailurePolicy says FailJob"},
		"of a workflow":                 {testutil.Objects{pod().OwnedBy("argoproj.io/v1alpha1", "Workflow", "w").Waiting("ErrImagePull")}, "nothing says that it would be started again"},
	} {
		t.Run(name, func(t *testing.T) {
			result := check(t, test.objects...)
			if test.want == evicted || test.want == awaited {
				assert.EqualValues(t, test.want, result.Pods[0].Action)
				assert.Empty(t, result.Findings)
				return
			}
			assert.Equal(t, v1.ActionWait, result.Pods[0].Action)
			require.Len(t, result.Obstacles(), 1)
			assert.Equal(t, v1.FindingCannotStart, result.Findings[0].Reason)
			assert.Contains(t, result.Findings[0].Message, test.want)
		})
	}
}

func TestAnAgentLearnsAboutJobsFromNotes(t *testing.T) {
	for _, limit := range []int32{0, 6} {
		coordinator := check(t, unpullable("p"), testutil.Job("etl", 0, limit))
		agent := checkWith(t, precheck.Policy{Notes: coordinator.JobNotes()}, unpullable("p"))
		assert.Equal(t, statesOf(coordinator), statesOf(agent))
		assert.Len(t, agent.Findings, len(coordinator.Findings))
	}
}

func TestMaxWaitRunsFromTheCordon(t *testing.T) {
	job := scratch().OfJob("etl")
	limited := func(rules ...v1.Rule) testutil.PoolBuilder {
		return poolWith(func(spec *v1.DrainPoolSpec) { spec.MaxWait, spec.Rules = "1h", rules })
	}
	spared := testutil.Request("r").With(func(spec *v1.DrainRequestSpec) { spec.PodActions = map[types.UID]v1.Action{job.UID: v1.ActionWait} })
	for name, test := range map[string]struct {
		cordoned time.Duration
		objects  testutil.Objects
		want     v1.Action
	}{
		"without one":                  {1000 * time.Hour, nil, v1.ActionWait},
		"before it":                    {59 * time.Minute, testutil.Objects{limited()}, v1.ActionWait},
		"after it, asking nothing":     {61 * time.Minute, testutil.Objects{limited()}, v1.ActionEvict},
		"a rule's replaces the pool's": {61 * time.Minute, testutil.Objects{limited(v1.Rule{MaxWait: "2h"})}, v1.ActionWait},
		"even with no limit":           {1000 * time.Hour, testutil.Objects{limited(v1.Rule{MaxWait: "0s"})}, v1.ActionWait},
		"an answer for the pod stands": {61 * time.Minute, testutil.Objects{limited(), spared}, v1.ActionWait},
	} {
		t.Run(name, func(t *testing.T) {
			result := checkWith(t, precheck.Policy{CordonedAt: testutil.Now.Add(-test.cordoned)}, append(test.objects, job)...)
			assert.Equal(t, test.want, result.Pods[0].Action)
		})
	}

	running := checkWith(t, precheck.Policy{CordonedAt: testutil.Now}, job, limited())
	assert.WithinDuration(t, testutil.Now.Add(time.Hour), running.ChangesAt, time.Second)
	assert.Equal(t, running.ChangesAt, running.Pods[0].Until)
	queued := check(t, job, limited())
	assert.Zero(t, queued.ChangesAt)
	assert.Equal(t, testutil.Now.Add(time.Hour), queued.Pods[0].Until)
}

func TestMaxGracePeriodOnlyShortens(t *testing.T) {
	for name, test := range map[string]struct {
		limit         v1.Duration
		request, want *int64
	}{
		"no cap":                  {"0s", nil, nil},
		"a cap above the pod's":   {"1m", nil, nil},
		"a cap below":             {"10s", nil, new(int64(10))},
		"never down to 0":         {"100ms", nil, new(int64(1))},
		"the request comes first": {"10s", new(int64(20)), new(int64(20))},
	} {
		t.Run(name, func(t *testing.T) {
			result := check(t, pod(), poolWith(func(spec *v1.DrainPoolSpec) { spec.MaxGracePeriod = test.limit }),
				testutil.Request("r").With(func(spec *v1.DrainRequestSpec) { spec.GracePeriodSeconds = test.request }))
			assert.Equal(t, test.want, result.Pods[0].GracePeriodSeconds)
		})
	}
}
