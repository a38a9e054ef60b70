package check_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// factsOf chooses the first few of the objects, which have to be nodes.
func factsOf(t testing.TB, chosen int, objects ...runtime.Object) *inspect.Facts {
	t.Helper()
	objects = testutil.Plain(objects...)
	var nodes []*corev1.Node
	for _, object := range objects[:chosen] {
		nodes = append(nodes, object.(*corev1.Node))
	}
	facts, err := inspect.Of(nodes, objects[chosen:]...)
	require.NoError(t, err)
	return facts
}

func reasonsIn(report check.Report) (reasons []v1.FindingReason) {
	for _, finding := range report.Findings {
		reasons = append(reasons, finding.Reason)
	}
	return reasons
}

func job(failed, limit int32, onEviction batchv1.PodFailurePolicyAction) *batchv1.Job {
	job := testutil.Job("etl", failed, limit)
	if onEviction != "" {
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
			{Action: onEviction, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}}},
		}}
	}
	return job
}

func webhookOfWeb(policy admissionv1.FailurePolicyType, pods ...runtime.Object) testutil.Objects {
	return append(pods,
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: testutil.Namespace, Name: "hook"}, Spec: corev1.ServiceSpec{Selector: map[string]string{"app": "web"}}},
		&admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "hook"}, Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "hook.example.com", FailurePolicy: &policy,
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: testutil.Namespace, Name: "hook"}},
		}}})
}

func TestRisksAreFoundAndNeverFailACheck(t *testing.T) {
	type reasons = []v1.FindingReason
	here, there, worker := testutil.Pod("a"), testutil.Pod("b").On("n2"), testutil.Pod("a").OfJob("etl")
	slow := testutil.Pod("a").Edit(func(pod *corev1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(7200)) })
	roomy := testutil.Budget("guard").MaxUnavailable("1").Counting(2, 2)
	all := func(kind v1.PodKind, action v1.Action) v1.DrainRequestSpec {
		return v1.DrainRequestSpec{Actions: v1.Actions{kind: action}}
	}
	for name, c := range map[string]struct {
		objects testutil.Objects
		spec    v1.DrainRequestSpec
		want    reasons
	}{
		"a replica elsewhere is enough":      {objects: testutil.Objects{here, there}},
		"unless it is not Ready":             {objects: testutil.Objects{here, testutil.Pod("b").On("n2").Unready()}, want: reasons{v1.FindingAllReplicasLeave}},
		"a PDB keeps a replica":              {objects: testutil.Objects{here, testutil.Pod("b"), roomy}},
		"unless it is bypassed":              {testutil.Objects{here, testutil.Pod("b"), roomy}, all(v1.KindOther, v1.ActionDelete), reasons{v1.FindingAllReplicasLeave}},
		"a skipped pod runs no risk":         {objects: testutil.Objects{slow}, spec: all(v1.KindOther, v1.ActionSkip)},
		"a Job with attempts left":           {objects: testutil.Objects{worker, job(1, 2, "")}, want: reasons{v1.FindingNoKnownEnd}},
		"a Job with none":                    {objects: testutil.Objects{worker, job(2, 2, "")}, want: reasons{v1.FindingLastAttempt, v1.FindingNoKnownEnd}},
		"a Job that ignores evictions":       {objects: testutil.Objects{worker, job(2, 2, "Ignore")}, want: reasons{v1.FindingNoKnownEnd}},
		"does not ignore a deletion":         {testutil.Objects{worker, job(2, 2, "Ignore")}, all(v1.KindJob, v1.ActionDelete), reasons{v1.FindingLastAttempt}},
		"a Job that fails on any eviction":   {objects: testutil.Objects{worker, job(0, 6, "FailJob")}, want: reasons{v1.FindingLastAttempt, v1.FindingNoKnownEnd}},
		"a grace period past the timeout":    {objects: testutil.Objects{slow, there}, want: reasons{v1.FindingLongGracePeriod}},
		"no timeout":                         {objects: testutil.Objects{slow, there}, spec: v1.DrainRequestSpec{Timeout: "0s"}},
		"a grace period that is overridden":  {objects: testutil.Objects{slow, there}, spec: v1.DrainRequestSpec{GracePeriodSeconds: new(int64(5))}},
		"no room":                            {objects: testutil.Objects{testutil.Pod("a").CPU("5"), there}, want: reasons{v1.FindingNowhereToGo}},
		"a fail-closed webhook's last":       {objects: webhookOfWeb(admissionv1.Fail, here), want: reasons{v1.FindingAllReplicasLeave, v1.FindingLastWebhookBackend}},
		"a fail-open webhook's last":         {objects: webhookOfWeb(admissionv1.Ignore, here), want: reasons{v1.FindingAllReplicasLeave}},
		"a webhook with a backend elsewhere": {objects: webhookOfWeb(admissionv1.Fail, here, there)},
		"a paused pool":                      {objects: testutil.Objects{testutil.Pool("default").Paused()}, want: reasons{v1.FindingStaysQueued}},
		"a failure elsewhere":                {objects: testutil.Objects{testutil.Worker("n3").NotReady()}, want: reasons{v1.FindingStaysQueued}},
		"a drain that is ahead": {
			objects: testutil.Objects{testutil.Request("ahead", "n2").Drain("n2").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: "default"})},
			want:    reasons{v1.FindingStaysQueued},
		},
		"a PDB that is closed for now": {
			objects: testutil.Objects{here, testutil.Pod("b").On("n2").CrashLooping(), testutil.Budget("guard").MaxUnavailable("1").Counting(1, 2)},
			want:    reasons{v1.FindingBudgetClosed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			facts := factsOf(t, 1, append(testutil.Objects{testutil.Worker("n1"), testutil.Worker("n2")}, c.objects...)...)
			report := check.Check(facts, &v1.DrainRequest{Spec: c.spec}, testutil.Now)
			assert.Equal(t, c.want, reasonsIn(report))
			assert.Equal(t, check.Clear, report.Verdict)
		})
	}
}

func TestAnUnreachableNodeIsARisk(t *testing.T) {
	facts := factsOf(t, 1, testutil.Worker("n1").Unreachable(), testutil.Worker("n2"), testutil.Pod("a").Unready())
	assert.Equal(t, []v1.FindingReason{v1.FindingNodeUnreachable}, reasonsIn(check.Check(facts, &v1.DrainRequest{}, testutil.Now)))
}

func TestNodesThatAreSafeAloneMayNotBeTogether(t *testing.T) {
	facts := factsOf(t, 2, testutil.Worker("n1"), testutil.Worker("n2"), testutil.Pod("a"), testutil.Pod("b").On("n2"))
	assert.Empty(t, check.Each(facts, &v1.DrainRequest{}, testutil.Now).Findings)
	assert.Equal(t, []v1.FindingReason{v1.FindingAllReplicasLeave, v1.FindingNowhereToGo}, reasonsIn(check.Check(facts, &v1.DrainRequest{}, testutil.Now)))
}

func TestAGapNeverPasses(t *testing.T) {
	facts := factsOf(t, 1, testutil.Worker("n1"))
	facts.Gaps = []inspect.Gap{{Resource: "jobs"}}
	report := check.Check(facts, &v1.DrainRequest{}, testutil.Now)
	assert.NotEqual(t, check.Clear, report.Verdict)
	assert.Equal(t, check.Incomplete, report.Nodes[0].Verdict)
}

func TestAQuestionsCommandKeepsTheAnswersGiven(t *testing.T) {
	facts := factsOf(t, 2, testutil.Worker("n1"), testutil.Worker("n2"), testutil.Pod("a").On("n2").Bare())
	request := &v1.DrainRequest{Spec: v1.DrainRequestSpec{Actions: v1.Actions{v1.KindJob: v1.ActionSkip}, PodSelector: testutil.Selector("app", "web")}}
	const flags = " --action job=Skip --action unmanaged=Evict --pod-selector=app=web"
	assert.Equal(t, "kubectl nodedrain run n1 n2"+flags, check.Check(facts, request, testutil.Now).Findings[0].Command)
	assert.Equal(t, "kubectl nodedrain run n2"+flags, check.Each(facts, request, testutil.Now).Findings[0].Command)
}

func TestTheOrder(t *testing.T) {
	pool := func() testutil.PoolBuilder { return testutil.Pool("default").MaxUnavailable("2") }
	ahead := testutil.Request("ahead", "b1")
	for name, c := range map[string]struct {
		objects testutil.Objects
		want    []string
	}{
		"one domain at a time":  {nil, []string{"a: 1 of [a1 a2]", "b: 1 of [b1]"}},
		"up to the limit":       {testutil.Objects{pool()}, []string{"a: 2 of [a1 a2]", "b: 1 of [b1]"}},
		"one in each domain":    {testutil.Objects{pool().Domains(v1.OnePerDomain)}, []string{": 2 of [a1 b1 a2]"}},
		"a job goes last":       {testutil.Objects{testutil.Pod("a").On("a1").OfJob("etl")}, []string{"a: 1 of [a2]", "b: 1 of [b1]", "a: 1 of [a1]"}},
		"the same while paused": {testutil.Objects{pool().Paused()}, []string{"a: 2 of [a1 a2]", "b: 1 of [b1]"}},
		"the last active domain first": {
			testutil.Objects{ahead, ahead.Drain("b1").InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
				status.Domain, status.StartedAt = "b", new(testutil.Ago(time.Hour))
			})},
			[]string{"b: 1 of [b1]", "a: 1 of [a1 a2]"},
		},
		"after a running drain": {
			testutil.Objects{ahead, ahead.Drain("b1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: "default"})},
			[]string{"a: 1 of [a1 a2]", "b: 1 of [b1]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			nodes := testutil.Objects{testutil.Worker("a1").Zone("a"), testutil.Worker("a2").Zone("a"), testutil.Worker("b1").Zone("b")}
			var got []string
			for _, stage := range check.Check(factsOf(t, 3, slices.Concat(nodes, c.objects)...), &v1.DrainRequest{}, testutil.Now).Order {
				got = append(got, fmt.Sprintf("%s: %d of %v", stage.Domain, stage.AtOnce, stage.Nodes))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

// BenchmarkEach has 30 pods a node, in workloads of 30 that each have a budget and an anti-affinity.
func BenchmarkEach(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprintf("%d nodes", size), func(b *testing.B) {
			node := func(i int) string { return fmt.Sprintf("n%04d", i%size) }
			var objects testutil.Objects
			for i := range size {
				objects = append(objects, testutil.Worker(node(i)).Zone(fmt.Sprint(i%3)))
			}
			for i := range size {
				app, namespace := fmt.Sprint("app", i), fmt.Sprint("team", i/10)
				budget := testutil.Budget(app).Over(app).MaxUnavailable("1").Counting(30, 30)
				budget.Namespace = namespace
				objects = append(objects, budget)
				for j := range 30 {
					objects = append(objects, testutil.Pod(fmt.Sprint(app, "-", j)).In(namespace).Of("StatefulSet", app).On(node(i+j)).CPU("100m").Apart(app, corev1.LabelHostname))
				}
			}
			facts := factsOf(b, size, objects...)
			for b.Loop() {
				require.Empty(b, check.Each(facts, &v1.DrainRequest{}, testutil.Now).Findings)
			}
		})
	}
}
