package scenarios

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const deleteTheNode = `kubectl delete node "$NODE"`

func webNode(name string) *corev1.Node { return fixture.Node(name, fixture.Labelled("pool", "web")) }

// fullPool has no room for any pod that is moved.
func fullPool(t *testing.T, allow promises.Allowed) *harness.Scenario {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{webNode("old1"), webNode("old2"), webNode("old3")}, Allow: allow})
	s.Given(fixture.Deployment("web", 3, fixture.OnePerNode()))
	return s
}

func TestARollThatDeletesItsNodesGoesOnOnlyAsTheyAreReplaced(t *testing.T) {
	s := fullPool(t, promises.Allowed{})
	roll := s.StartPlugin("roll", "-l", "pool=web", "--yes", "--exec", deleteTheNode)

	for i := 1; i <= 3; i++ {
		old := "old" + strconv.Itoa(i)
		s.AwaitMessage(old, "Waiting for a replacement: pool default is 1 node short")
		if i == 1 {
			s.Keeps("no other node starts", func() bool { return len(s.Cordons()) == 1 })
			s.Await("the roll to say what it waits for", func() bool { return strings.Contains(harness.Unwrapped(roll.Printed()), "Waiting for a replacement") })
		}
		s.AddNodes(webNode("new" + strconv.Itoa(i)))
		s.AwaitReason(old, v1.PhaseCompleted, v1.ReasonNodeDeleted)
	}
	outcome := roll.Wait()
	require.Zero(t, outcome.Code, outcome.Stderr)
	assert.NotContains(t, outcome.Stdout, "back in service")
	assert.Equal(t, 2, s.FewestReady()["web"])
}

func TestADeletedNodeKeepsItsSlotUntilItsPodsRunElsewhere(t *testing.T) {
	s := fullPool(t, promises.Allowed{Warnings: []string{v1.EventDrainTimedOut}, Degraded: true})
	request := fixture.Drain("shrink", "old1", "old2")
	s.Create(request)
	s.AwaitReason("old1", v1.PhaseDrained, v1.ReasonRecovering)
	s.Delete(webNode("old1"))

	s.AwaitReason("old1", v1.PhaseReturning, v1.ReasonRecovering)
	s.Keeps("the next node waits", func() bool { return !s.Cordoned("old2") })
	s.PatchPool(`{"spec": {"timeout": "1s"}}`)
	assert.Contains(t, s.AwaitEvent("old1", v1.EventDrainTimedOut).Message, "The node has been deleted, and keeps its slot")
	s.PatchPool(`{"spec": {"timeout": "1h"}}`)

	s.AddNodes(webNode("new1"))
	s.AwaitReason("old1", v1.PhaseCompleted, v1.ReasonNodeDeleted)
	s.AwaitRequest(request, v1.RequestSucceeded)
}

func TestCancellingTheDrainOfADeadNodeLetsOtherZonesGoOn(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned("a1", "b1"), Pool: v1.DrainPoolSpec{CountOutsideFailures: new(false)}})
	s.Given(fixture.Deployment("web", 1, fixture.On("a1")))
	require.NoError(t, s.Cluster.MakeUnreachable(t.Context(), "a1"))
	request := fixture.Drain("dead", "a1")
	s.Create(request)
	s.AwaitReason("a1", v1.PhaseDraining, v1.ReasonUnconfirmed)
	s.Desire("drain", "b1")
	s.AwaitQueued("b1", v1.ReasonWaitingForDomain)

	s.Patch(request, `{"spec": {"cancel": true}}`)
	s.AwaitApplied("b1", "drain")
}
