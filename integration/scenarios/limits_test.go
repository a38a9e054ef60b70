package scenarios

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The checker fails this if a third node, or a second zone, is ever out.
func TestNineNodesGoTwoAtATimeByZoneThroughTheLeadersDeath(t *testing.T) {
	left := []string{"a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2", "c3"}
	s := harness.Start(t, harness.Setup{
		Race:  true,
		Nodes: fixture.Zoned(left...),
		Pool:  v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(2))},
	})
	s.Given(fixture.Deployment("web", 9), fixture.MaxUnavailable("web", 1))
	s.Desire("drain", left...)

	for len(left) > 0 {
		var drained []string
		s.Await("two drained nodes, or the last of a zone", func() bool {
			drained = drainedAmong(s, left)
			lastOfZone := len(left)%3 == 1
			return len(drained) == 2 || lastOfZone && len(drained) == 1
		})
		s.Desire("uncordon", drained[0])
		left = slices.DeleteFunc(left, func(node string) bool { return node == drained[0] })
		if len(left) == 5 {
			s.Runner.Kill(runner.Selector{Pod: s.Leader().Pod})
		}
	}

	var zones []byte
	for _, node := range s.Cordons() {
		zones = append(zones, node[0])
	}
	assert.Len(t, zones, 9, "each node is cordoned once")
	assert.Len(t, slices.Compact(zones), 3, "each zone is finished before the next")
}

func TestOnePerDomainTakesANodeFromEachZone(t *testing.T) {
	nodes := []string{"a1", "a2", "b1", "b2"}
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Zoned(nodes...),
		Pool: v1.DrainPoolSpec{
			MaxUnavailable: new(intstr.FromString("100%")),
			FailureDomain:  v1.FailureDomain{Policy: v1.OnePerDomain},
		},
	})
	s.Desire("drain", "a1", "b1")
	s.Await("a node in each zone", func() bool { return len(drainedAmong(s, nodes)) == 2 })
	s.Desire("drain", "a2", "b2")
	s.AwaitQueued("a2", v1.ReasonWaitingForDomain)

	s.Desire("uncordon", "a1")
	s.AwaitApplied("a2", "drain")
	assert.Equal(t, []string{"a2", "b1"}, drainedAmong(s, nodes))
}

func TestAControlPlaneNodeWaitsWhileAnotherIsDown(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: []*corev1.Node{fixture.Node("cp1", fixture.ControlPlane()), fixture.Node("cp2", fixture.ControlPlane())},
		Pool:  v1.DrainPoolSpec{CountOutsideFailures: new(false)},
	})
	require.NoError(t, s.Cluster.MakeNotReady(t.Context(), "cp2"))
	s.Desire("drain", "cp1")
	s.AwaitQueued("cp1", v1.ReasonControlPlaneUnhealthy)

	require.NoError(t, s.Cluster.Revive(t.Context(), "cp2"))
	s.AwaitApplied("cp1", "drain")
}

func drainedAmong(s *harness.Scenario, nodes []string) []string {
	return slices.DeleteFunc(slices.Clone(nodes), func(node string) bool {
		return s.Node(node).Annotations[v1.AppliedAnnotation] != "drain"
	})
}
