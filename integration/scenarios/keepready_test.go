package scenarios

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestTheLastReadyPodWaitsForASiblingButNotForEver(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{KeepOneReady: "1h"}})
	s.GivenGated(
		fixture.Deployment("web", 2, fixture.On("n1")),
		fixture.Deployment("broken", 2, fixture.On("n1")),
		fixture.Deployment("solo", 1, fixture.On("n1")),
	)
	request := fixture.Drain("patch", "n1")
	s.Create(request)

	s.AwaitMessage("n1", "2 pods remaining. 2 stay Ready until a sibling is Ready elsewhere")
	s.Keeps("one pod of each pair stays", func() bool { return len(s.Evicted()) == 3 })
	s.LetStart("web")
	drain := s.AwaitMessage("n1", "1 pod remaining. 1 stays Ready until a sibling is Ready elsewhere: default/broken")

	// The limit is set to end a little from now, so that nothing but time lets the pod go.
	limit := time.Since(drain.Status.StartedAt.Time).Truncate(time.Second) + 3*time.Second
	s.PatchPool(`{"spec": {"keepOneReady": "` + limit.String() + `"}}`)
	s.AwaitRequest(request, v1.RequestSucceeded)
	evictions := s.Calls(sandbox.CoordinatorUser, "create", "pods/eviction")
	require.Len(t, evictions, 5)
	assert.False(t, evictions[4].At.Before(drain.Status.StartedAt.Add(limit)))
	assert.Equal(t, map[string]int{"web": 1, "broken": 0, "solo": 0}, s.FewestReady())
}

func TestTwoNodesThatDrainAtOnceKeepOneReadyBetweenThem(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2"),
		Pool:  v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(2)), KeepOneReady: "1h"},
	})
	apps := []string{"cart", "search", "web"}
	for _, app := range apps {
		s.GivenGated(fixture.Deployment(app, 2, fixture.OnePerNode()))
	}
	s.AddNodes(fixture.Nodes("n3", "n4")...)
	// The pause lines both up, so that they start together.
	s.PatchPool(`{"spec": {"paused": true}}`)
	request := fixture.Drain("patch", "n1", "n2")
	s.Create(request)
	s.AwaitReason("n1", v1.PhaseQueued, v1.ReasonPaused)
	s.AwaitReason("n2", v1.PhaseQueued, v1.ReasonPaused)
	s.PatchPool(`{"spec": {"paused": false}}`)

	s.Await("both nodes to evict", func() bool { return s.Cordoned("n1") && s.Cordoned("n2") && len(s.Evicted()) >= 3 })
	s.Keeps("one pod of each pair stays", func() bool { return len(s.Evicted()) == 3 })
	s.LetStart(apps...)
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Equal(t, map[string]int{"cart": 1, "search": 1, "web": 1}, s.FewestReady())
}
