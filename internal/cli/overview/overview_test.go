package overview_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/cli/overview"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAWholeQueueInTroubleIsOneNeed(t *testing.T) {
	objects := []runtime.Object{testutil.Pool(v1.DefaultPool), testutil.Node("dead").NotReady(), testutil.Node("taken").CordonedBy("kured"), testutil.Node("fine")}
	for i := range 500 {
		request := testutil.Request(fmt.Sprint("r", i))
		objects = append(objects, request, request.Drain(fmt.Sprint("n", i)).Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) {
			status.Reason = []v1.Reason{v1.ReasonOutsideFailures, v1.ReasonWaitingForSlot}[i%2]
		}))
	}
	found := overview.Of(testutil.Cluster(t, objects...))
	require.Len(t, found.Needs, 1)
	assert.Len(t, found.Needs[0].Nodes, 250)
	assert.Equal(t, []overview.Node{
		{Name: "dead", Pool: "default", State: "NotReady", Why: "No drain has it."},
		{Name: "taken", Pool: "default", State: "Cordoned", Why: "Outside nodedrain by field manager kured."},
	}, found.Out)
}

func TestAReplacementThatFailsNeedsAPersonAtOnce(t *testing.T) {
	request := testutil.Request("r", "n1")
	for inCluster, needs := range map[bool]int{true: 1, false: 0} {
		drain := request.Drain("n1").InPhase(v1.PhaseDraining).With(func(status *v1.NodeDrainStatus) {
			status.Reason, status.Error = v1.ReasonError, &v1.DrainError{InCluster: inCluster}
		})
		assert.Len(t, overview.Of(testutil.Cluster(t, testutil.Pool(v1.DefaultPool), testutil.Node("n1"), request, drain)).Needs, needs)
	}
}
