package check_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func spreadByHost(spec *corev1.PodSpec) {
	spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
	}}
}

// replicas returns Deployment web with this many pods on n1, n2 and so on, under a budget.
func replicas(edit func(*corev1.PodSpec), maxUnavailable string, counts ...int) testutil.Objects {
	var nodes, pods testutil.Objects
	for i, count := range counts {
		node := fmt.Sprint("n", i+1)
		nodes = append(nodes, testutil.Worker(node))
		for j := range count {
			pods = append(pods, webPod(fmt.Sprint(node, "-", j)).On(node).CPU("1").Edit(func(pod *corev1.Pod) { edit(&pod.Spec) }))
		}
	}
	total := int32(len(pods))
	web := testutil.Deployment("web", total)
	edit(&web.Spec.Template.Spec)
	return slices.Concat(nodes, pods, testutil.Objects{web, testutil.ReplicaSet("web-1", "web", total), testutil.Budget("guard").MaxUnavailable(maxUnavailable).Counting(total, total)})
}

func severitiesIn(report check.Report) (found []string) {
	for _, finding := range report.Findings {
		found = append(found, fmt.Sprint(finding.Severity, " ", finding.Reason))
	}
	return found
}

func TestABudgetThatClosesBeforeTheNodeIsEmpty(t *testing.T) {
	const blocker, risk, stranded = "Blocker BudgetDeadlock", "Risk BudgetDeadlock", "Risk NowhereToGo"
	plain := func(*corev1.PodSpec) {}
	pinned := func(spec *corev1.PodSpec) { spec.NodeSelector = map[string]string{corev1.LabelHostname: "n1"} }
	together := func(spec *corev1.PodSpec) {
		spec.Affinity = testutil.Pod("").Near("web", corev1.LabelHostname).Spec.Affinity
	}
	filler := func(cpu string) testutil.Objects {
		return testutil.Objects{testutil.Pod("filler").Of("StatefulSet", "db").On("n2").CPU(cpu)}
	}
	karpenter := testutil.Objects{testutil.Worker("n1").Label("karpenter.sh/nodepool", "general")}
	owned := testutil.Budget("guard").MaxUnavailable("1").Counting(6, 6)
	owned.OwnerReferences = []metav1.OwnerReference{{APIVersion: "ceph.rook.io/v1", Kind: "CephCluster", Name: "ceph"}}
	waiting := webPod("waiting").On("").CPU("1").Unschedulable("no room")
	bare := func(name string) testutil.PodBuilder { return testutil.Pod(name).Bare() }

	for name, c := range map[string]struct {
		objects, more testutil.Objects
		spec          v1.DrainRequestSpec
		want          []string
	}{
		"an even spread":                   {objects: replicas(spreadByHost, "1", 2, 2, 2), want: []string{blocker}},
		"with an empty node":               {objects: replicas(spreadByHost, "1", 2, 2, 2, 0), want: []string{stranded}},
		"a PDB with room for both":         {objects: replicas(spreadByHost, "2", 2, 2, 2), want: []string{stranded}},
		"the first fits beside the second": {objects: replicas(spreadByHost, "1", 2, 1, 1), want: []string{stranded}},
		"one pod a node":                   {objects: replicas(spreadByHost, "1", 1, 1, 1), want: []string{stranded}},
		"deleted, not evicted":             {objects: replicas(spreadByHost, "1", 2, 2, 2), spec: v1.DrainRequestSpec{DisableEviction: true}, want: []string{stranded}},
		"room for all":                     {objects: replicas(plain, "1", 3, 0)},
		"room for all but the last":        {objects: replicas(plain, "1", 3, 0), more: filler("2"), want: []string{stranded}},
		"room for one of three":            {objects: replicas(plain, "1", 3, 0), more: filler("3"), want: []string{blocker}},
		"pods that keep together":          {objects: replicas(together, "1", 2, 0), want: []string{blocker, "Blocker CannotMoveAlone"}},
		"and may all leave at once":        {objects: replicas(together, "2", 2, 0), want: []string{"Risk AllReplicasLeave"}},
		"an autoscaler":                    {objects: replicas(spreadByHost, "1", 2, 2, 2), more: karpenter, want: []string{risk}},
		"which cannot help":                {objects: replicas(pinned, "1", 2, 0), more: karpenter, want: []string{blocker}},
		"a PDB of an operator's":           {objects: replicas(spreadByHost, "1", 2, 2, 2), more: testutil.Objects{owned}, want: []string{risk}},
		"a replica that is Pending already": {
			objects: replicas(plain, "1", 1, 0), more: append(filler("4"), waiting, testutil.Budget("guard").MaxUnavailable("1").Counting(1, 2)),
			want: []string{blocker, "Risk BudgetClosed"},
		},
		"one that is only starting": {
			objects: replicas(plain, "1", 1, 0), more: testutil.Objects{webPod("starting").On("n2").Unready(), testutil.Budget("guard").MaxUnavailable("1").Counting(1, 2)},
			want: []string{"Risk BudgetClosed"},
		},
		"pods that nothing replaces": {
			objects: testutil.Objects{testutil.Worker("n1"), testutil.Worker("n2"), bare("a"), bare("b"), testutil.Budget("guard").MinAvailable("1").Counting(2, 2)},
			spec:    v1.DrainRequestSpec{Actions: v1.Actions{v1.KindUnmanaged: v1.ActionEvict}}, want: []string{blocker},
		},
	} {
		t.Run(name, func(t *testing.T) {
			objects := slices.Concat(c.objects, c.more)
			// The chosen node is the first object, and is added last.
			if len(c.more) > 0 && c.more[0] == karpenter[0] {
				objects[0] = karpenter[0]
			}
			report := check.Check(factsOf(t, 1, objects...), &v1.DrainRequest{Spec: c.spec}, testutil.Now)
			assert.Equal(t, c.want, severitiesIn(report))
			assert.Equal(t, !slices.Contains(c.want, blocker), report.Verdict == check.Clear)
			assert.Equal(t, report.Verdict, report.Nodes[0].Verdict)
		})
	}
}

func TestADeadlockComesWithARemedyThatIsSafeToPaste(t *testing.T) {
	check := func(edit func(*corev1.PodSpec), more testutil.Objects) check.Finding {
		report := check.Each(factsOf(t, 3, append(replicas(edit, "1", 2, 2, 2), more...)...), &v1.DrainRequest{}, testutil.Now)
		require.Len(t, report.Findings, 1)
		return report.Findings[0]
	}
	finding := check(spreadByHost, nil)
	assert.Equal(t, "PDB shop/guard closes with 1 pod still to evict, because Deployment shop/web has nowhere to go: its topology spread constraint "+
		"(maxSkew 1, by kubernetes.io/hostname) rules out each other node, because cordoned and tainted nodes still count", finding.Message)
	assert.Equal(t, []string{"n1", "n2", "n3"}, finding.Nodes)
	assert.Len(t, finding.Pods, 6)
	assert.Contains(t, finding.Command, `{"op":"add","path":"/spec/template/spec/topologySpreadConstraints/0/nodeTaintsPolicy","value":"Honor"}`)

	owned := testutil.Deployment("web", 6)
	spreadByHost(&owned.Spec.Template.Spec)
	owned.OwnerReferences = []metav1.OwnerReference{{Kind: "Shop", Name: "shop", UID: "shop", Controller: new(true)}}
	assert.Empty(t, check(spreadByHost, testutil.Objects{owned}).Command, "an operator would undo it")

	finding = check(func(spec *corev1.PodSpec) {
		spreadByHost(spec)
		spec.TopologySpreadConstraints[0].MinDomains = new(int32(3))
	}, nil)
	assert.NotContains(t, finding.Remedy+finding.Command, "Honor", "two domains would be too few")
}

func TestPodsThatCannotBeJudgedNeverPass(t *testing.T) {
	objects := replicas(func(spec *corev1.PodSpec) { spec.SchedulerName = "volcano" }, "1", 2, 4)
	report := check.Check(factsOf(t, 1, objects...), &v1.DrainRequest{}, testutil.Now)
	assert.Equal(t, check.Incomplete, report.Verdict, "nor are they blamed for a deadlock")
	assert.Equal(t, []inspect.Gap{{Unchecked: "where Deployment shop/web can go", Reason: "the scheduler volcano has rules of its own"}}, report.Gaps)
}

func TestPreemptionIsARisk(t *testing.T) {
	objects := replicas(func(spec *corev1.PodSpec) { spec.Priority = new(int32(1)) }, "1", 2, 0)
	report := check.Check(factsOf(t, 1, append(objects, testutil.Pod("batch").Of("StatefulSet", "batch").On("n2").CPU("4"))...), &v1.DrainRequest{}, testutil.Now)
	require.Equal(t, []string{"Risk Preempts"}, severitiesIn(report))
	assert.Contains(t, report.Findings[0].Message, "such as shop/batch")
}
