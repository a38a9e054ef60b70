package retire

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/testutil/clitest"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestHowARetirementLooks(t *testing.T) {
	const day = 24 * time.Hour
	nodes := []*corev1.Node{
		testutil.Worker("n1").Label("cloud.google.com/gke-nodepool", "batch").Node, testutil.Worker("n2").Label("karpenter.sh/nodepool", "ml").Node,
		testutil.Worker("n3").Label("eks.amazonaws.com/nodegroup", "ci").Node, testutil.Worker("n4").Node,
		testutil.Worker("n6").Label("kubernetes.azure.com/agentpool", "main").Label("kubernetes.azure.com/mode", "system").Node,
	}
	facts, err := inspect.Of(nodes, testutil.Plain(
		testutil.Worker("n5").Label("eks.amazonaws.com/nodegroup", "ci").Taint("gpu"), testutil.Pod("dns-0").Of("StatefulSet", "dns"), testutil.Pod("etl-x7k2p").OfJob("etl"),
		testutil.Pod("train-9q4zd").OfJob("train").On("n2").Edit(func(pod *corev1.Pod) { pod.Status.StartTime = new(testutil.Ago(9 * day)) }),
		&batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: testutil.Namespace, Name: "train", UID: testutil.UID("train")},
			Spec:       batchv1.JobSpec{ActiveDeadlineSeconds: new(int64(16 * day / time.Second))}, Status: batchv1.JobStatus{StartTime: new(testutil.Ago(9 * day))},
		},
	)...)
	require.NoError(t, err)
	request := &v1.DrainRequest{Spec: v1.DrainRequestSpec{Mode: v1.ModeRetire}}
	interview := &prompt.Interview{Snapshot: facts.Snapshot, Nodes: lookup.Names(nodes), Request: request, Now: testutil.Now}
	clitest.AssertLooksLike(t, "retire.golden", "", func(out *output.Printer) { printRetirement(out, interview, check.Check(facts, request, testutil.Now)) })
}

func TestDeadlockedAndUnjudgedPodsAreShown(t *testing.T) {
	facts, err := inspect.Of([]*corev1.Node{testutil.Worker("n1").Node}, testutil.Plain(
		testutil.Pod("a"), testutil.Pod("b"), testutil.Budget("web").MaxUnavailable("1").Counting(2, 2),
		testutil.Pod("c").Of("StatefulSet", "ml").Edit(func(pod *corev1.Pod) { pod.Spec.SchedulerName = "volcano" }),
	)...)
	require.NoError(t, err)
	request := &v1.DrainRequest{Spec: v1.DrainRequestSpec{Mode: v1.ModeRetire}}
	report := check.Check(facts, request, testutil.Now)

	var written strings.Builder
	out := clitest.Printer(&written)
	checkview.PrintGaps(out, report.Gaps)
	printRetirement(out, &prompt.Interview{Snapshot: facts.Snapshot, Nodes: []string{"n1"}, Request: request, Now: testutil.Now}, report)

	printed := strings.Join(strings.Fields(written.String()), " ")
	assert.Contains(t, printed, "UNCHECKED Could not check where StatefulSet shop/ml can go: the scheduler volcano has rules of its own.")
	assert.Contains(t, printed, "no other pool to go to: shop/a, shop/b")
}
