//go:build chaos

package chaos

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/proxy"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The frozen leader's late cordon is among the ordinary scenarios.

func TestAFrozenLeadersLateGrantFails(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Proxied: true, Flags: shortLease})
	s.Create(ledger("{}"))
	grant := s.Proxy.HoldRequest(t.Context(), coordinators.To("update", "configmaps").Saying("n1"))
	first := fixture.Drain("first", "n1")
	s.Create(first)
	s.Await("the grant to be on its way", grant.Caught)
	wake := s.FreezeLeader()

	s.Patch(first, cancel)
	midDrain(s, "n2")
	s.Release(grant)
	assert.Contains(t, storedLedger(s), `"n2"`, "the late grant must not replace the other")
	wake()
	assert.Equal(t, []string{"n2"}, s.Cordons())
}

func TestTheNextLeaderTakesUpAFrozenLeadersSlot(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Proxied: true, Flags: shortLease})
	s.Given(fixture.Deployment("web", 2, fixture.On("n1")), fixture.MaxUnavailable("web", 1))
	cordon := s.Proxy.HoldRequest(t.Context(), cordons)
	s.Desire("drain", "n1")
	s.Await("the cordon to be on its way", cordon.Caught)
	wake := s.FreezeLeader()

	s.Desire("drain", "n2")
	s.AwaitApplied("n1", "drain")
	s.Desire("uncordon", "n1")
	s.AwaitApplied("n2", "drain")
	assert.Equal(t, http.StatusConflict, s.Release(cordon))
	wake()
	assert.Equal(t, []string{"n1", "n2"}, s.Cordons())
}

func TestAWokenLeaderEvictsNothingAndLeavesTheLeaseAlone(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Proxied: true, Flags: shortLease})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1")))
	// Evictions come straight after this write.
	start := s.Proxy.HoldReply(t.Context(), coordinators.To("update", "nodedrains/status").Saying(`"phase":"Draining"`))
	request := fixture.Drain("patch", "n1")
	s.Create(request)
	s.Await("the drain to start", start.Caught)
	old := s.Leader().Pod
	wake := s.FreezeLeader()

	s.Patch(request, cancel)
	s.AwaitRequest(request, v1.RequestCancelled)
	s.Release(start)
	var resigned atomic.Bool
	s.Proxy.Inject(coordinators.To("update", "leases").Saying(`"holderIdentity":""`), func(x *proxy.Exchange) {
		resigned.CompareAndSwap(false, x.Client.Pod == old)
	})
	wake()
	s.Keeps("the Lease is left to its holder", func() bool { return !resigned.Load() })
	assert.Empty(t, s.Evicted())
}

func TestALateEvictionSparesTheNextPodOfThatName(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Proxied: true})
	s.Given(fixture.StatefulSet("db", 1, fixture.On("n1")))
	first := s.Pods("db")[0]
	eviction := s.Proxy.HoldRequest(t.Context(), evictions)
	request := fixture.Drain("patch", "n1")
	s.Create(request)
	s.Await("the eviction to be on its way", eviction.Caught)

	s.Delete(&first)
	s.Await("the next pod", func() bool { return slices.ContainsFunc(s.PodsOn("n2"), harness.IsServing) })
	require.Equal(t, http.StatusConflict, s.Release(eviction), "the late eviction")
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Empty(t, s.Evicted())
}
