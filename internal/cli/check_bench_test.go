package cli

import (
	"fmt"
	"hash/crc32"
	"io"
	goruntime "runtime"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/testutil/clitest"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// BenchmarkCheckAll is all that check --all does once the API server's answers are decoded.
func BenchmarkCheckAll(b *testing.B) {
	for _, kind := range []struct {
		name    string
		edit    func(runtime.Object) []runtime.Object
		verdict check.Verdict
	}{
		{"healthy", unchanged, check.Clear},
		{"troubled", trouble, check.Blocked},
		{"managed", onEKS, check.Clear},
	} {
		for _, size := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/nodes=%d", kind.name, size), func(b *testing.B) {
				nodes, others := fleetOf(size, kind.edit)
				before := heapMB()
				var facts *inspect.Facts
				var report check.Report
				b.ReportAllocs()
				for b.Loop() {
					facts, report = checkAll(b, nodes, others)
				}
				require.Equal(b, kind.verdict, report.Verdict)
				b.ReportMetric(heapMB()-before, "MB-held")
				goruntime.KeepAlive([]any{facts, report, nodes, others})
			})
		}
	}
}

func checkAll(b *testing.B, nodes []*corev1.Node, others []runtime.Object) (*inspect.Facts, check.Report) {
	facts, err := inspect.Of(nodes, others...)
	require.NoError(b, err)
	report := check.Each(facts, &v1.DrainRequest{}, testutil.Now)
	out := clitest.Printer(io.Discard)
	checkview.Print(out, checkview.Pin(out, report))
	return facts, report
}

// trouble gives each workload a size of its own. One in ten each gets a budget that never opens, a budget
// that is closed for now, an anti-affinity, or local volumes.
func trouble(object runtime.Object) []runtime.Object {
	lot := func(app string) int64 { return int64(crc32.ChecksumIEEE([]byte(app))) }
	switch object := object.(type) {
	case *policyv1.PodDisruptionBudget:
		budget, pods := testutil.BudgetBuilder{PodDisruptionBudget: object}, object.Status.ExpectedPods
		switch lot(object.Spec.Selector.MatchLabels["app"]) % 10 {
		case 0:
			budget.Spec.MaxUnavailable = nil
			budget.MinAvailable(fmt.Sprint(pods)).Counting(pods, pods)
		case 1:
			budget.Counting(pods-1, pods)
		}
	case *corev1.Pod:
		app := object.Labels["app"]
		object.Spec.Containers[0].Resources.Requests[corev1.ResourceMemory] = *resource.NewQuantity(1<<29+lot(app)%(1<<29), resource.BinarySI)
		switch lot(app) % 10 {
		case 2:
			testutil.PodBuilder{Pod: object}.Apart(app, corev1.LabelHostname)
		case 3:
			return []runtime.Object{object, localVolumeOf(object)}
		}
	}
	return []runtime.Object{object}
}

// onEKS gives each node a provider, whose time limit is then checked too.
func onEKS(object runtime.Object) []runtime.Object {
	if node, is := object.(*corev1.Node); is {
		node.Labels["eks.amazonaws.com/nodegroup"] = "main"
	}
	return []runtime.Object{object}
}

func localVolumeOf(pod *corev1.Pod) *corev1.PersistentVolume {
	pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: pod.Name}}}}
	here := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{pod.Spec.NodeName}}
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv-" + pod.Name}, Spec: corev1.PersistentVolumeSpec{
		ClaimRef: &corev1.ObjectReference{Namespace: pod.Namespace, Name: pod.Name},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{here}}},
		}},
	}}
}

func heapMB() float64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkPlan is all that plan --all does once the cluster is read, at a maxUnavailable of a tenth.
func BenchmarkPlan(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprintf("nodes=%d", size), func(b *testing.B) {
			nodes, others := fleetOf(size, unchanged)
			facts, err := inspect.Of(nodes, others...)
			require.NoError(b, err)
			for b.Loop() {
				require.NotNil(b, plan.New(facts, &v1.DrainRequest{}, testutil.Now).Plan(plan.Options{MaxUnavailable: int32(size / 10)}).EstimatedSeconds)
			}
		})
	}
}

func unchanged(object runtime.Object) []runtime.Object { return []runtime.Object{object} }

func fleetOf(size int, edit func(runtime.Object) []runtime.Object) (nodes []*corev1.Node, others []runtime.Object) {
	for object := range testutil.Fleet(size) {
		edited := edit(object)
		if node, is := object.(*corev1.Node); is {
			nodes = append(nodes, node)
		} else {
			others = append(others, edited...)
		}
	}
	return nodes, others
}
