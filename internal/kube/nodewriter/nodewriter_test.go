package nodewriter_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/kube/nodewriter"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// nodes records each patch. Refusing a stale one is the API server's job.
type nodes struct {
	corev1client.NodeInterface
	targets, bodies []string
	// outrun has someone else write the Node after each patch.
	outrun bool
}

func (n *nodes) Patch(_ context.Context, name string, kind types.PatchType, body []byte, _ metav1.PatchOptions, subresources ...string) (*corev1.Node, error) {
	if kind != types.StrategicMergePatchType {
		return nil, errors.New("any other patch would erase the Ready condition")
	}
	if n.outrun && len(n.targets) > 0 {
		return nil, apierrors.NewConflict(corev1.Resource("nodes"), name, errors.New("changed"))
	}
	n.targets, n.bodies = append(n.targets, strings.Join(append([]string{name}, subresources...), "/")), append(n.bodies, string(body))
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "8"}}, nil
}

func write(t *testing.T, node testutil.NodeBuilder, state nodestate.State) *nodes {
	node.ResourceVersion = "7"
	api := &nodes{}
	_, err := nodewriter.Writer{Nodes: api}.Write(t.Context(), testutil.Cluster(t, node).Node("n1"), state, testutil.Now)
	require.NoError(t, err)
	return api
}

var drained = []corev1.NodeCondition{testutil.DrainedCondition}

func drainedNode() testutil.NodeBuilder {
	node := testutil.Node("n1").Cordoned().Annotate(nodestate.Annotation, "m")
	node.Status.Conditions = append(node.Status.Conditions, drained...)
	return node
}

func TestTheCordonGoesFirstWithItsMarksAndItsFence(t *testing.T) {
	api := write(t, testutil.Node("n1"), nodestate.State{Cordoned: true, Annotations: map[string]string{nodestate.Annotation: "m"}, Conditions: drained})
	require.Equal(t, []string{"n1", "n1/status"}, api.targets)
	assert.JSONEq(t, `{"metadata":{"uid":"uid-n1","resourceVersion":"7","annotations":{"nodedrain.dev/marks":"m"}},"spec":{"unschedulable":true}}`, api.bodies[0])
	assert.Contains(t, api.bodies[1], `"resourceVersion":"8"`)
	assert.Contains(t, api.bodies[1], `"lastHeartbeatTime":"2030-01-01T12:00:00Z"`)
}

func TestDrainedGoesBeforeTheCordonDoes(t *testing.T) {
	api := write(t, drainedNode(), nodestate.State{Annotations: map[string]string{nodestate.Annotation: ""}})
	require.Equal(t, []string{"n1/status", "n1"}, api.targets)
	assert.Contains(t, api.bodies[0], `{"$patch":"delete","type":"Drained"}`)
	assert.JSONEq(t, `{"metadata":{"uid":"uid-n1","resourceVersion":"8","annotations":{"nodedrain.dev/marks":null}},"spec":{"unschedulable":null}}`, api.bodies[1])
}

func TestOnlyTheConditionsAfterACordonCanWaitForTheNextReconcile(t *testing.T) {
	outrun := func(node testutil.NodeBuilder, state nodestate.State) error {
		_, err := nodewriter.Writer{Nodes: &nodes{outrun: true}}.Write(t.Context(), testutil.Cluster(t, node).Node("n1"), state, testutil.Now)
		return err
	}
	assert.NoError(t, outrun(testutil.Node("n1"), nodestate.State{Cordoned: true, Conditions: drained}))
	assert.True(t, apierrors.IsConflict(outrun(drainedNode(), nodestate.State{})))
}

func TestConditionsAndAnnotationsShareAPatchWhereTheSpecStays(t *testing.T) {
	state := nodestate.State{Cordoned: true, Annotations: map[string]string{v1.StateAnnotation: "Drained"}, Conditions: drained}
	api := write(t, testutil.Node("n1").Cordoned(), state)
	require.Equal(t, []string{"n1/status"}, api.targets)
	assert.Contains(t, api.bodies[0], `"metadata":{"annotations":{"nodedrain.dev/state":"Drained"},"resourceVersion":"7","uid":"uid-n1"}`)
	assert.Contains(t, api.bodies[0], `"type":"Drained"`)
}

func TestWhenNothingIsWritten(t *testing.T) {
	same := map[string]string{nodestate.Annotation: "m", v1.AppliedAnnotation: ""}
	assert.Empty(t, write(t, drainedNode(), nodestate.State{Cordoned: true, Annotations: same, Conditions: drained}).targets)
	assert.Empty(t, write(t, testutil.Node("n1").Cordoned().Condition("Drained", corev1.ConditionTrue), nodestate.State{Cordoned: true}).targets, "the condition is someone else's")
}
