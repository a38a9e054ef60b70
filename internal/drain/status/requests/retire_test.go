package requests_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// retired is a Retire that emptied n1 a month ago.
func retired() (testutil.RequestBuilder, testutil.Objects) {
	request := testutil.Request("r").From(v1.SourceCLI).InPhase(v1.RequestSucceeded).With(func(spec *v1.DrainRequestSpec) {
		spec.Mode, spec.NodeSelector = v1.ModeRetire, testutil.Selector("pool", "ml")
	})
	request.Status.Nodes, request.Status.Succeeded, request.Status.FinishedAt = 1, 1, new(testutil.Ago(30*24*time.Hour))
	return request, testutil.Objects{request, testutil.Node("n1").Label("pool", "ml"), request.Drain("n1").InPhase(v1.PhaseDrained)}
}

func TestAFinishedRetireStaysToTakeLateJoiners(t *testing.T) {
	request, objects := retired()
	quiet := requests.Next(testutil.Cluster(t, objects...), request.DrainRequest, nil, testutil.Now)
	assert.False(t, quiet.Prune)
	assert.Equal(t, v1.RequestSucceeded, quiet.Status.Phase)

	snapshot := testutil.Cluster(t, append(objects, testutil.Node("n2").Label("pool", "ml"), testutil.Node("other"))...)
	for range 2 {
		plan := requests.Next(snapshot, request.DrainRequest, nil, testutil.Now)
		require.Len(t, plan.Create, 1)
		assert.True(t, plan.Create[0].Spec.Late && plan.Finalizer)
		assert.Equal(t, v1.RequestInProgress, plan.Status.Phase)
		assert.Equal(t, []int32{2, 0}, []int32{plan.Status.Nodes, plan.Status.Cancelled}, "it is counted once, also while the view lacks its drain")
		request.Status = plan.Status
	}
}

func TestCancellingAFinishedRetireRestoresItsNodesAndTakesNoMore(t *testing.T) {
	request, objects := retired()
	request.Spec.Cancel = true
	objects = append(objects, testutil.Node("n2").Label("pool", "ml"))
	plan := requests.Next(testutil.Cluster(t, objects...), request.DrainRequest, nil, testutil.Now)
	assert.Equal(t, v1.RequestInProgress, plan.Status.Phase)
	assert.Empty(t, plan.Create)

	request.Status = plan.Status
	snapshot := testutil.Cluster(t, append(objects, request.Drain("n1").InPhase(v1.PhaseCancelled))...)
	assert.Equal(t, v1.RequestCancelled, requests.Next(snapshot, request.DrainRequest, nil, testutil.Now).Status.Phase)
}

func TestANodeThatJoinsAgainGetsADrainOfAnotherName(t *testing.T) {
	request, objects := retired()
	objects = append(objects, testutil.Node("n2").Label("pool", "ml"))
	next := func(more ...runtime.Object) []*v1.NodeDrain {
		plan := requests.Next(testutil.Cluster(t, append(more, objects...)...), request.DrainRequest, nil, testutil.Now)
		request.Status = plan.Status
		return plan.Create
	}
	first := next()[0]
	require.Empty(t, next(first))

	again := next()
	require.Len(t, again, 1)
	assert.NotEqual(t, first.Name, again[0].Name, "it would inherit the deleted one's hold and deadline")
}
