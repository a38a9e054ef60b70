package audit_test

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

	"github.com/nodedrain/nodedrain/internal/audit"
	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/inspect"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// factsOf chooses the first few of the objects, which have to be nodes.
func factsOf(t testing.TB, chosen int, objects ...runtime.Object) *inspect.Facts {
	t.Helper()
	objects = given.Plain(objects...)
	var nodes []*corev1.Node
	for _, object := range objects[:chosen] {
		nodes = append(nodes, object.(*corev1.Node))
	}
	facts, err := inspect.Of(nodes, objects[chosen:]...)
	require.NoError(t, err)
	return facts
}

func reasonsIn(report audit.Report) (reasons []v1.FindingReason) {
	for _, finding := range report.Findings {
		reasons = append(reasons, finding.Reason)
	}
	return reasons
}

func job(failed, limit int32, onEviction batchv1.PodFailurePolicyAction) *batchv1.Job {
	job := given.Job("etl", failed, limit)
	if onEviction != "" {
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
			{Action: onEviction, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}}},
		}}
	}
	return job
}

func webhookOfWeb(policy admissionv1.FailurePolicyType, pods ...runtime.Object) given.Objects {
	return append(pods,
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: given.Namespace, Name: "hook"}, Spec: corev1.ServiceSpec{Selector: map[string]string{"app": "web"}}},
		&admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "hook"}, Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "hook.example.com", FailurePolicy: &policy,
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: given.Namespace, Name: "hook"}},
		}}})
}

func TestRisksAreFoundAndNeverFailACheck(t *testing.T) {
	type reasons = []v1.FindingReason
	here, there, worker := given.Pod("a"), given.Pod("b").On("n2"), given.Pod("a").OfJob("etl")
	slow := given.Pod("a").Edit(func(pod *corev1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(7200)) })
	roomy := given.Budget("guard").MaxUnavailable("1").Counting(2, 2)
	all := func(kind v1.PodKind, action v1.Action) v1.DrainRequestSpec {
		return v1.DrainRequestSpec{Actions: v1.Actions{kind: action}}
	}
	for name, c := range map[string]struct {
		objects given.Objects
		spec    v1.DrainRequestSpec
		want    reasons
	}{
		"a replica elsewhere is enough":      {objects: given.Objects{here, there}},
		"unless it is not Ready":             {objects: given.Objects{here, given.Pod("b").On("n2").Unready()}, want: reasons{v1.FindingAllReplicasLeave}},
		"a budget keeps a replica":           {objects: given.Objects{here, given.Pod("b"), roomy}},
		"unless it is bypassed":              {given.Objects{here, given.Pod("b"), roomy}, all(v1.KindOther, v1.ActionDelete), reasons{v1.FindingAllReplicasLeave}},
		"a skipped pod runs no risk":         {objects: given.Objects{slow}, spec: all(v1.KindOther, v1.ActionSkip)},
		"a Job with attempts left":           {objects: given.Objects{worker, job(1, 2, "")}, want: reasons{v1.FindingNoKnownEnd}},
		"a Job with none":                    {objects: given.Objects{worker, job(2, 2, "")}, want: reasons{v1.FindingLastAttempt, v1.FindingNoKnownEnd}},
		"a Job that ignores evictions":       {objects: given.Objects{worker, job(2, 2, "Ignore")}, want: reasons{v1.FindingNoKnownEnd}},
		"does not ignore a deletion":         {given.Objects{worker, job(2, 2, "Ignore")}, all(v1.KindJob, v1.ActionDelete), reasons{v1.FindingLastAttempt}},
		"a Job that fails on any eviction":   {objects: given.Objects{worker, job(0, 6, "FailJob")}, want: reasons{v1.FindingLastAttempt, v1.FindingNoKnownEnd}},
		"a grace period past the timeout":    {objects: given.Objects{slow, there}, want: reasons{v1.FindingLongGracePeriod}},
		"no timeout":                         {objects: given.Objects{slow, there}, spec: v1.DrainRequestSpec{Timeout: "0s"}},
		"a grace period that is overridden":  {objects: given.Objects{slow, there}, spec: v1.DrainRequestSpec{GracePeriodSeconds: new(int64(5))}},
		"no room":                            {objects: given.Objects{given.Pod("a").CPU("5"), there}, want: reasons{v1.FindingNowhereToGo}},
		"a fail-closed webhook's last":       {objects: webhookOfWeb(admissionv1.Fail, here), want: reasons{v1.FindingAllReplicasLeave, v1.FindingLastWebhookBackend}},
		"a fail-open webhook's last":         {objects: webhookOfWeb(admissionv1.Ignore, here), want: reasons{v1.FindingAllReplicasLeave}},
		"a webhook with a backend elsewhere": {objects: webhookOfWeb(admissionv1.Fail, here, there)},
		"a paused pool":                      {objects: given.Objects{given.Pool("default").Paused()}, want: reasons{v1.FindingStaysQueued}},
		"a failure elsewhere":                {objects: given.Objects{given.Worker("n3").NotReady()}, want: reasons{v1.FindingStaysQueued}},
		"a drain that is ahead": {
			objects: given.Objects{given.Request("ahead", "n2").Drain("n2").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: "default"})},
			want:    reasons{v1.FindingStaysQueued},
		},
		"a budget that is closed for now": {
			objects: given.Objects{here, given.Pod("b").On("n2").CrashLooping(), given.Budget("guard").MaxUnavailable("1").Counting(1, 2)},
			want:    reasons{v1.FindingBudgetClosed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			facts := factsOf(t, 1, append(given.Objects{given.Worker("n1"), given.Worker("n2")}, c.objects...)...)
			report := audit.Check(facts, &v1.DrainRequest{Spec: c.spec}, given.Now)
			assert.Equal(t, c.want, reasonsIn(report))
			assert.True(t, report.Passes())
		})
	}
}

func TestAnUnreachableNodeIsARisk(t *testing.T) {
	facts := factsOf(t, 1, given.Worker("n1").Unreachable(), given.Worker("n2"), given.Pod("a").Unready())
	assert.Equal(t, []v1.FindingReason{v1.FindingNodeUnreachable}, reasonsIn(audit.Check(facts, &v1.DrainRequest{}, given.Now)))
}

func TestNodesThatAreSafeAloneMayNotBeTogether(t *testing.T) {
	facts := factsOf(t, 2, given.Worker("n1"), given.Worker("n2"), given.Pod("a"), given.Pod("b").On("n2"))
	assert.Empty(t, audit.CheckEach(facts, &v1.DrainRequest{}, given.Now).Findings)
	assert.Equal(t, []v1.FindingReason{v1.FindingAllReplicasLeave, v1.FindingNowhereToGo}, reasonsIn(audit.Check(facts, &v1.DrainRequest{}, given.Now)))
}

func TestAGapNeverPasses(t *testing.T) {
	facts := factsOf(t, 1, given.Worker("n1"))
	facts.Gaps = []inspect.Gap{{Resource: "jobs"}}
	report := audit.Check(facts, &v1.DrainRequest{}, given.Now)
	assert.False(t, report.Passes())
	assert.Equal(t, audit.Incomplete, report.Nodes[0].Verdict)
}

func TestAQuestionsCommandKeepsTheAnswersGiven(t *testing.T) {
	facts := factsOf(t, 2, given.Worker("n1"), given.Worker("n2"), given.Pod("a").On("n2").Bare())
	request := &v1.DrainRequest{Spec: v1.DrainRequestSpec{Actions: v1.Actions{v1.KindJob: v1.ActionSkip}, PodSelector: given.Selector("app", "web")}}
	const flags = " --action job=Skip --action unmanaged=Evict --pod-selector=app=web"
	assert.Equal(t, "kubectl nodedrain run n1 n2"+flags, audit.Check(facts, request, given.Now).Findings[0].Command)
	assert.Equal(t, "kubectl nodedrain run n2"+flags, audit.CheckEach(facts, request, given.Now).Findings[0].Command)
}

func TestTheOrder(t *testing.T) {
	pool := func() given.PoolBuilder { return given.Pool("default").MaxUnavailable("2") }
	ahead := given.Request("ahead", "b1")
	for name, c := range map[string]struct {
		objects given.Objects
		want    []string
	}{
		"one domain at a time": {nil, []string{"a: 1 of [a1 a2]", "b: 1 of [b1]"}},
		"up to the limit":      {given.Objects{pool()}, []string{"a: 2 of [a1 a2]", "b: 1 of [b1]"}},
		"one in each domain":   {given.Objects{pool().Domains(v1.OnePerDomain)}, []string{": 2 of [a1 b1 a2]"}},
		"a job goes last":      {given.Objects{given.Pod("a").On("a1").OfJob("etl")}, []string{"a: 1 of [a2 a1]", "b: 1 of [b1]"}},
		"none while paused":    {given.Objects{pool().Paused()}, nil},
		"the last active domain first": {
			given.Objects{ahead, ahead.Drain("b1").InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
				status.Domain, status.StartedAt = "b", new(given.Ago(time.Hour))
			})},
			[]string{"b: 1 of [b1]", "a: 1 of [a1 a2]"},
		},
		"after a running drain": {
			given.Objects{ahead, ahead.Drain("b1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: "default"})},
			[]string{"a: 1 of [a1 a2]", "b: 1 of [b1]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			nodes := given.Objects{given.Worker("a1").Zone("a"), given.Worker("a2").Zone("a"), given.Worker("b1").Zone("b")}
			var got []string
			for _, stage := range audit.Check(factsOf(t, 3, slices.Concat(nodes, c.objects)...), &v1.DrainRequest{}, given.Now).Order {
				got = append(got, fmt.Sprintf("%s: %d of %v", stage.Domain, stage.AtOnce, stage.Nodes))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

// BenchmarkCheckEach has 30 pods a node, in workloads of 30 that each have a budget and an anti-affinity.
func BenchmarkCheckEach(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprintf("%d nodes", size), func(b *testing.B) {
			node := func(i int) string { return fmt.Sprintf("n%04d", i%size) }
			var objects given.Objects
			for i := range size {
				objects = append(objects, given.Worker(node(i)).Zone(fmt.Sprint(i%3)))
			}
			for i := range size {
				app, namespace := fmt.Sprint("app", i), fmt.Sprint("team", i/10)
				budget := given.Budget(app).Over(app).MaxUnavailable("1").Counting(30, 30)
				budget.Namespace = namespace
				objects = append(objects, budget)
				for j := range 30 {
					objects = append(objects, given.Pod(fmt.Sprint(app, "-", j)).In(namespace).Of("StatefulSet", app).On(node(i+j)).CPU("100m").Apart(app, corev1.LabelHostname))
				}
			}
			facts := factsOf(b, size, objects...)
			for b.Loop() {
				require.Empty(b, audit.CheckEach(facts, &v1.DrainRequest{}, given.Now).Findings)
			}
		})
	}
}
