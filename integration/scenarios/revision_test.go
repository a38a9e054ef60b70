package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestARevisionUnderTightBudgetsMovesEachPodAboutOnce(t *testing.T) {
	const workloads, replicas = 6, 8
	nodes := strings.Fields("a1 a2 a3 a4 b1 b2 b3 b4 c1 c2 c3 c4")
	s := harness.Start(t, harness.Setup{Race: true, Nodes: fixture.Zoned(nodes...)})
	for i := range workloads {
		app := fmt.Sprint("app", i)
		s.Given(fixture.Deployment(app, replicas), fixture.MaxUnavailable(app, 1))
	}
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)
	s.Kubectl("wait", "--for=condition=Updating", "--timeout=1m", "drainpool/workers")

	first := s.AwaitTurn("v2")
	awaitColumns(s, "v2 12 0 11 11 1 0")
	s.Await("the pool to say what it waits for", func() bool {
		return strings.Contains(s.Pool(pool.Name).Status.Message, first+": The node is drained. Waiting for an updater")
	})
	for range nodes {
		s.MarkUpdated("v2", s.AwaitTurn("v2"))
	}
	s.Kubectl("wait", "--for=condition=Updated", "--timeout=1m", "drainpool/workers")
	awaitColumns(s, "v2 12 12 12 0 0 0")
	s.AwaitUpcoming()

	cordons := s.Cordons()
	assert.ElementsMatch(t, nodes, cordons)
	assert.Len(t, slices.CompactFunc(slices.Clone(cordons), func(a, b string) bool { return a[0] == b[0] }), 3, "zone by zone: %v", cordons)
	perPod := float64(len(s.Evicted())) / (workloads * replicas)
	t.Logf("Evictions per pod: %.2f", perPod)
	assert.LessOrEqual(t, perPod, 1.3)
}

// awaitColumns waits for the pool's revision, nodes, updated, ready, queued, draining and degraded.
func awaitColumns(s *harness.Scenario, want string) {
	s.Await("kubectl to show "+want, func() bool {
		row := strings.Fields(s.Kubectl("get", "drainpool", "workers", "--no-headers"))
		return strings.HasPrefix(strings.Join(row[1:], " "), want+" ")
	})
}

func TestARevisionsRollTakesChangesInItsStride(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3", "n4")})
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)
	assert.Equal(t, "n1", s.AwaitTurn("v2"))
	s.AwaitUpcoming("n1")

	t.Log("An urgent drain passes the roll, whose node holds the only slot.")
	urgent := fixture.Request("urgent", v1.DrainRequestSpec{Nodes: []string{"n4"}, Urgent: true})
	s.Create(urgent)
	s.AwaitRequest(urgent, v1.RequestSucceeded)
	s.Uncordon("n4")

	t.Log("One node is cancelled, and one is updated while it waits. With a late joiner, there is a node to spare for the taint.")
	s.Patch(s.Drain("n3"), `{"spec": {"cancel": true}}`)
	s.AddNodes(fixture.Node("n5"))
	s.MarkUpdated("v2", "n4")
	s.AwaitUpcoming("n1", "n2")
	s.MarkUpdated("v2", "n1")
	for range 2 {
		s.MarkUpdated("v2", s.AwaitTurn("v2"))
	}
	assert.Contains(t, s.AwaitPool(pool, v1.ConditionUpdating, false).Status.Message, "To try n3 again")
	s.Keeps("n3 is set aside", func() bool { return s.Drain("n3").Status.Phase == v1.PhaseCancelled })
	assert.Equal(t, []string{"n1", "n4", "n2", "n5"}, s.Cordons())

	t.Log("A revision that is superseded needs no second drain, even if its update was done.")
	s.SetRevision(pool, "v3")
	first := s.AwaitTurn("v3")
	s.SetRevision(pool, "v4")
	assert.Equal(t, first, s.AwaitTurn("v4"))
	s.MarkUpdated("v3", first)
	for range 3 {
		s.MarkUpdated("v4", s.AwaitTurn("v4"))
	}

	t.Log("Withdrawing the revision returns the drained node, and untaints the one that waits.")
	s.AwaitTurn("v4")
	s.SetRevision(pool, "")
	s.AwaitUpcoming()
	awaitColumns(s, "5 5 5 0 0 0")
	later := s.Cordons()[4:]
	assert.Len(t, later, 4)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(later))), 4, "no node is drained twice: %v", later)
}
