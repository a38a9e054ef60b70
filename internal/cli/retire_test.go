package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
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
	interview := &prompt.Interview{Snapshot: facts.Snapshot, Nodes: namesOfNodes(nodes), Request: request, Now: testutil.Now}
	assertLooksLike(t, "retire.golden", "", func(s *session) { s.printRetirement(interview, check.Check(facts, request, testutil.Now)) })
}

func TestUncordonLiftsOnlyOurTaint(t *testing.T) {
	tainted := func(value, marked string) testutil.NodeBuilder {
		node := testutil.Node("n1").Taint(v1.RetiringTaint).Taint("gpu").Annotate(nodestate.Annotation, marked)
		node.Spec.Taints[0].Value = value
		return node
	}
	for rule, c := range map[string]struct {
		node testutil.NodeBuilder
		want any
	}{
		"ours":                          {tainted("", `{"tainted":true}`), []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}},
		"one that was there before":     {tainted("", `{}`), nil},
		"the group's, in place of ours": {tainted("true", `{"tainted":true}`), nil},
	} {
		change, _ := backInService(testutil.Cluster(t, c.node).Node("n1"))
		assert.Equal(t, c.want, change["spec"].(fields)["taints"], rule)
	}
}
