package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/internal/kube"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAnAgentsTokenCannotDisturbAnotherNode(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	ctx, web := t.Context(), fixture.Pod("web", fixture.On("n2"))
	s.Given(web)
	own, other := queuedDrain(t, s, "n1"), queuedDrain(t, s, "n2")
	agent := agentClient(t, s, "n1")

	patchStatus := func(drain, status string) error {
		_, err := agent.Drains.Patch(ctx, drain, types.MergePatchType, []byte(`{"status": `+status+`}`), metav1.PatchOptions{}, "status")
		return err
	}
	emit := func(node, reason string) error {
		_, err := agent.CoreV1().Events(metav1.NamespaceDefault).Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{GenerateName: node + "."},
			InvolvedObject: corev1.ObjectReference{Kind: "Node", Name: node, UID: s.Node(node).UID},
			Reason:         reason,
		}, metav1.CreateOptions{})
		return err
	}
	const report = `{"report": {"reporter": "Agent", "heartbeat": "2026-01-01T00:00:00Z", "remaining": {"count": 0}}}`

	// The API server takes a moment to load a new policy.
	s.Await("the policy to refuse a report on another node", func() bool { return apierrors.IsInvalid(patchStatus(other, report)) })
	require.NoError(t, patchStatus(own, report))
	require.NoError(t, emit("n1", v1.EventDrainProgressing))

	for what, err := range map[string]error{
		"call its own node drained":      patchStatus(own, `{"phase": "Drained"}`),
		"erase its drain's phase":        patchStatus(own, `{"phase": null}`),
		"write an Event on another node": emit("n2", v1.EventDrainProgressing),
		"write a coordinator's Event":    emit("n1", v1.EventDrained),
	} {
		assert.ErrorContains(t, err, "an agent may", "the policy must not let an agent %s", what)
	}

	_, cordon := agent.CoreV1().Nodes().Patch(ctx, "n2", types.MergePatchType, []byte(`{"spec": {"unschedulable": true}}`), metav1.PatchOptions{})
	_, request := agent.Requests.Create(ctx, fixture.Drain("by-an-agent", "n2"), metav1.CreateOptions{})
	_, release := agent.Drains.Patch(ctx, other, types.MergePatchType, []byte(`{"spec": {"release": true}}`), metav1.PatchOptions{})
	for what, err := range map[string]error{
		"cordon":          cordon,
		"request a drain": request,
		"release a drain": release,
		"evict":           evict(t, agent, web, nil),
		"delete a pod":    agent.CoreV1().Pods(web.Namespace).Delete(ctx, web.Name, metav1.DeleteOptions{}),
	} {
		assert.True(t, apierrors.IsForbidden(err), "RBAC must not let an agent %s: got %v", what, err)
	}
}

// queuedDrain makes a NodeDrain as the coordinator would, and returns its name.
func queuedDrain(t *testing.T, s *harness.Scenario, node string) string {
	t.Helper()
	s.Create(&v1.NodeDrain{
		ObjectMeta: metav1.ObjectMeta{Name: node},
		Spec:       v1.NodeDrainSpec{NodeName: node, NodeUID: s.Node(node).UID, Request: "patch", Mode: v1.ModeDrain},
	})
	s.Kubectl("patch", "nodedrain", node, "--subresource=status", "--type=merge", `--patch={"status": {"phase": "Queued"}}`)
	return node
}

func agentClient(t *testing.T, s *harness.Scenario, node string) *kube.Client {
	t.Helper()
	var pod *corev1.Pod
	s.Await("an agent's pod on "+node, func() bool {
		pods, err := s.Cluster.Client.CoreV1().Pods(sandbox.Namespace).List(t.Context(),
			metav1.ListOptions{FieldSelector: "spec.serviceAccountName=" + sandbox.Agent + ",spec.nodeName=" + node})
		require.NoError(t, err)
		if len(pods.Items) > 0 {
			pod = &pods.Items[0]
		}
		return pod != nil
	})

	var err error
	config := rest.CopyConfig(s.Cluster.Config)
	config.BearerToken, err = s.Cluster.PodToken(t.Context(), pod)
	require.NoError(t, err)
	client, err := kube.New(config)
	require.NoError(t, err)
	return client
}
