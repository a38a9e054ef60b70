package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var oneEvictionASecond = map[string][]string{sandbox.Coordinator: {"--eviction-rate=1"}}

func TestEvictionsThatWaitForTheRateLimitStopWithTheirDrain(t *testing.T) {
	t.Parallel()
	const pods = 30
	for name, stop := range map[string]func(*harness.Scenario){
		"an uncordon": func(s *harness.Scenario) { s.Uncordon("n1") },
		"a cancel":    func(s *harness.Scenario) { s.Patch(fixture.Drain("slow"), `{"spec": {"cancel": true}}`) },
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), Flags: oneEvictionASecond, Pool: v1.DrainPoolSpec{KeepOneReady: "0s"}})
			s.Given(fixture.Deployment("web", pods))
			s.Create(fixture.Drain("slow", "n1"))
			s.Await("the burst to be spent", func() bool { return len(s.Evicted()) > 2 })

			stop(s)
			s.AwaitPhase("n1", v1.PhaseCancelled)
			evicted := len(s.Evicted())
			assert.Less(t, evicted, pods/2)
			s.Keeps("no more pods are evicted", func() bool { return len(s.Evicted()) == evicted })
		})
	}
}

// The checker fails this on a Warning, a Degraded drain or a deleted pod.
func TestWaitingForTheRateLimitDoesNotRunDownTheTimeout(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2", "n3"),
		Flags: oneEvictionASecond,
		Pool:  v1.DrainPoolSpec{Timeout: "12s", OnTimeout: v1.OnTimeoutForce, KeepOneReady: "0s", MaxUnavailable: new(intstr.FromInt32(2))},
	})
	s.Given(fixture.Deployment("web", 9, fixture.On("n1")), fixture.Deployment("cart", 9, fixture.On("n2")))
	var pods []string
	for _, pod := range append(s.Pods("web"), s.Pods("cart")...) {
		pods = append(pods, pod.Name)
	}
	require.Len(t, pods, 18)
	request := fixture.Request("slow", v1.DrainRequestSpec{Nodes: []string{"n1", "n2"}, AcceptUnrecovered: true})
	s.Create(request)
	s.AwaitRequest(request, v1.RequestSucceeded)

	// A replacement may land on the second node just before its cordon, and be evicted too.
	assert.Subset(t, s.Evicted(), pods)
	assert.Empty(t, s.Calls(sandbox.CoordinatorUser, "delete", "pods"))
	for _, drain := range s.Drains() {
		assert.Positive(t, drain.Status.ThrottledSeconds, drain.Spec.NodeName)
	}
}
