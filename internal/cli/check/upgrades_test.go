package check_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	onEKS = "eks.amazonaws.com/nodegroup"
	onGKE = "cloud.google.com/gke-nodepool"
)

var ourWebhook = &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "nodedrain-webhook"}, Webhooks: []admissionv1.ValidatingWebhook{{
	Name: "evictions.nodedrain.dev", FailurePolicy: new(admissionv1.Ignore),
	ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "nodedrain", Name: "nodedrain-webhook"}},
}}}

func upgradeRisks(report check.Report) []check.Finding {
	return slices.DeleteFunc(report.With(v1.SeverityRisk), func(finding check.Finding) bool { return finding.Reason != v1.FindingOutlastsUpgrade })
}

func stoppingIn(grace time.Duration, pod testutil.PodBuilder) testutil.PodBuilder {
	return pod.Edit(func(pod *corev1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(grace.Seconds())) })
}

func startingIn(startup time.Duration, pod testutil.PodBuilder) testutil.PodBuilder {
	return pod.ReadySince(testutil.Now.Add(startup - time.Hour))
}

// web is a Deployment under a PDB, with a pod on each of the nodes.
func web(maxUnavailable string, startup time.Duration, nodes ...string) testutil.Objects {
	size := int32(len(nodes))
	objects := testutil.Objects{
		testutil.Deployment("web", size), testutil.ReplicaSet("web-1", "web", size), testutil.Budget("guard").MaxUnavailable(maxUnavailable).Counting(size, size),
	}
	for i, node := range nodes {
		objects = append(objects, startingIn(startup, webPod(fmt.Sprint("web-", i)).On(node)))
	}
	return objects
}

func TestWhatOutlastsAProvidersUpgrade(t *testing.T) {
	type objects = testutil.Objects
	pool := func(edit func(*v1.DrainPoolSpec)) testutil.PoolBuilder { return testutil.Pool("default").With(edit) }
	slow, closed := stoppingIn(20*time.Minute, testutil.Pod("a")), testutil.Budget("guard").MaxUnavailable("0").Counting(1, 1)
	worker := func(deadline time.Duration) testutil.PodBuilder {
		return testutil.Pod("a").OfJob("etl").StartedAgo(0).Edit(func(pod *corev1.Pod) { pod.Spec.ActiveDeadlineSeconds = new(int64(deadline.Seconds())) })
	}
	for name, c := range map[string]struct {
		label   string
		objects objects
		request v1.DrainRequestSpec
		want    string
	}{
		"a long grace period":         {label: onEKS, objects: objects{slow}, want: "grace period of 20m to stop. In an upgrade, EKS gives a node's drain 15m by default, and then the upgrade fails"},
		"within another's limit":      {label: onGKE, objects: objects{slow}},
		"no provider":                 {label: "team", objects: objects{slow, closed}},
		"a flag does not shorten it":  {label: onEKS, objects: objects{slow}, request: v1.DrainRequestSpec{GracePeriodSeconds: new(int64(5))}, want: "of 20m"},
		"nor does a pool":             {label: onEKS, objects: objects{slow, pool(func(spec *v1.DrainPoolSpec) { spec.MaxGracePeriod = "1m" })}, want: "of 20m"},
		"a pod that we would skip":    {label: onEKS, objects: objects{stoppingIn(time.Hour, testutil.Pod("a").Annotate(v1.ActionAnnotation, "Skip"))}, want: "of 1h"},
		"a DaemonSet's pod stays":     {label: onEKS, objects: objects{stoppingIn(time.Hour, testutil.Pod("a").Of("DaemonSet", "logs"))}},
		"a job is not waited for":     {label: onEKS, objects: objects{worker(5 * time.Hour)}},
		"unless a PDB keeps it":       {label: onEKS, objects: objects{worker(5*time.Hour).Label("app", "web"), closed}, want: "never allows"},
		"and it does not end in time": {label: onEKS, objects: objects{worker(5*time.Minute).Label("app", "web"), closed}},
		"a PDB that never opens":      {label: onGKE, objects: objects{testutil.Pod("a"), closed, ourWebhook}, want: "shop/guard never allows an eviction. In an upgrade, GKE"},
		"two PDBs": {
			label: onEKS, objects: append(web("1", 0, "n1", "n2"), testutil.Budget("second").MaxUnavailable("1").Counting(2, 2)), want: "select the same pods",
		},
		"only our own drain surges": {label: onEKS, objects: web("0", 0, "n1"), want: "EKS does not surge pods"},
		"the webhook surges":        {label: onEKS, objects: append(web("0", 0, "n1"), ourWebhook)},
		"whatever the flags say":    {label: onEKS, objects: append(web("0", 0, "n1"), ourWebhook), request: v1.DrainRequestSpec{Surge: v1.SurgeNever}},
		"not where it only observes": {
			label: onEKS, objects: append(web("0", 0, "n1"), ourWebhook, pool(func(spec *v1.DrainPoolSpec) { spec.OutsideDrains = v1.OutsideObserve })),
			want: "EKS does not surge pods",
		},
		"nor against the pool": {
			label: onEKS, objects: append(web("0", 0, "n1"), ourWebhook, pool(func(spec *v1.DrainPoolSpec) { spec.Surge = v1.SurgeNever })), want: "never allows",
		},
		"a surge that is too slow": {label: onEKS, objects: append(web("0", 20*time.Minute, "n1"), ourWebhook), want: "up to 20m30s to start a replacement"},
		"slow turns":               {label: onEKS, objects: web("1", 8*time.Minute, "n1", "n1", "n1"), want: "lets 1 of a node's 3 pods go at a time"},
		"the last start is free":   {label: onEKS, objects: web("1", 8*time.Minute, "n1", "n1", "n2")},
		"two at a time":            {label: onEKS, objects: web("2", 8*time.Minute, "n1", "n1", "n1", "n1")},
	} {
		t.Run(name, func(t *testing.T) {
			facts := factsOf(t, 1, append(objects{testutil.Worker("n1").Label(c.label, "main"), testutil.Worker("n2")}, c.objects...)...)
			c.request.Mode = v1.ModeDrain
			found := upgradeRisks(check.Check(facts, &v1.DrainRequest{Spec: c.request}, testutil.Now))
			if c.want == "" {
				assert.Empty(t, found)
				return
			}
			require.Len(t, found, 1)
			assert.Contains(t, found[0].Message, c.want)
			assert.NotEmpty(t, found[0].Remedy)
		})
	}
}

func TestAnUpgradesRiskIsMergedUnderItsSlowestNode(t *testing.T) {
	var objects testutil.Objects
	for _, name := range []string{"n1", "n2", "n3"} {
		objects = append(objects, testutil.Worker(name).Label(onEKS, "main"))
	}
	facts := factsOf(t, 3, append(objects, web("1", 8*time.Minute, "n1", "n1", "n1", "n2", "n2", "n2", "n2", "n3")...)...)
	report := check.Each(facts, &v1.DrainRequest{}, testutil.Now)
	found := upgradeRisks(report)
	require.Len(t, found, 1)
	assert.Equal(t, []string{"n1", "n2"}, found[0].Nodes)
	assert.EqualValues(t, 7, found[0].PodCount)
	assert.Contains(t, found[0].Message, "4 pods go at a time, which takes about 24m")
	assert.Equal(t, check.Clear, report.Verdict)

	assert.Empty(t, upgradeRisks(check.Revision(facts, "v2", testutil.Now)), "a roll is not the provider's drain")
	assert.Empty(t, upgradeRisks(check.Roll(facts, &v1.DrainRequest{}, testutil.Now, "roll")))
	assert.Empty(t, upgradeRisks(check.Check(facts, &v1.DrainRequest{Spec: v1.DrainRequestSpec{Mode: v1.ModeRetire}}, testutil.Now)), "nor is a retirement")
}
