package admission

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// These are the start checks that come from a pool's settings, and from the rule for the control plane.

func messageIf(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (*cycle) poolPaused(c *candidate) string {
	return messageIf(c.pool.Spec.Paused, "Pool %s is paused.", c.pool.Name)
}

func (s *cycle) domainLabelMissing(c *candidate) string { return s.queue.missingLabel(c.pool) }

func (s *cycle) tooManyTriggered(c *candidate) string {
	return messageIf(s.tallies()[c.pool.Name].IsTooMany(),
		"More nodes of pool %s match a trigger than its maxTriggered allows, so the signal may be wrong.", c.pool.Name)
}

func (s *cycle) afterInvalid(c *candidate) string { return rollout.OrderOf(s.pools, c.pool).Mistake }

func (s *cycle) earlierPool(c *candidate) string {
	order := rollout.OrderOf(s.pools, c.pool)
	// Whoever sets several pools' revisions, as a GitOps tool does, may come to the earlier pool a moment later.
	if roll := canary.OfRevision(s.snapshot, c.pool, s.now.Time); roll != nil && order.WaitsFor == "" && order.Differs != "" {
		if at := roll.StartedAt.Add(rollout.ApplyTakes); s.now.Time.Before(at) {
			s.RequeueAt = when.Earliest(s.RequeueAt, at)
			return fmt.Sprintf("Pool %s comes after pool %s, whose revision may be about to change too.", c.pool.Name, order.Differs)
		}
	}
	earlier := order.WaitsFor
	return messageIf(earlier != "", "Pool %s comes after pool %s, which is not Updated.", c.pool.Name, earlier)
}

func (s *cycle) windowClosed(c *candidate) string {
	state := s.windows[c.pool.Name]
	if state.Freeze != nil {
		return fmt.Sprintf("Pool %s starts no drain now. %s", c.pool.Name, state.Describe())
	}
	return messageIf(state.Closed, "Pool %s starts drains only in its windows. %s", c.pool.Name, state.Describe())
}

// windowInTime lets a request with a completeBy pass a window that would open too late. Its nodes then go in turn now, and
// not all at once later.
func (s *cycle) windowInTime(c *candidate) string {
	if opens := s.windows[c.pool.Name].Until; opens.IsZero() || !opens.Before(c.pool.RushAt(c.request, s.now.Time)) {
		return ""
	}
	return s.windowClosed(c)
}

func (s *cycle) peerDown(c *candidate) string { return s.troubledPeer(c, s.use.unhealthyControlPlane) }

func (s *cycle) peerSick(c *candidate) string { return s.troubledPeer(c, s.use.triggeredControlPlane) }

func (s *cycle) troubledPeer(c *candidate, troubles map[string]string) string {
	for _, other := range slices.Sorted(maps.Keys(troubles)) {
		// One that holds a slot is expected to be down, and is plain queueing.
		if other != c.node.Name && !s.use.controlPlane.Has(other) {
			return fmt.Sprintf("Control-plane node %s %s, so no other is drained.", other, troubles[other])
		}
	}
	return ""
}

func (s *cycle) peerDraining(c *candidate) string {
	others := s.use.controlPlane.Difference(sets.New(c.node.Name))
	return messageIf(others.Len() > 0, "Waiting for another control-plane node: they go one at a time.")
}

func (s *cycle) limitUsedByFailures(c *candidate) string {
	use, kinds := s.use.pool(c.pool.Name), "NotReady"
	if s.outsideFailuresFor(c) < use.limit {
		return ""
	}
	if len(c.pool.Triggers) > 0 {
		kinds += ", matched by a trigger"
	}
	return fmt.Sprintf("Pool %s allows %s to be unavailable, and that is used up by nodes that are %s or cordoned by others: %s.",
		c.pool.Name, text.Count(use.limit, "node"), kinds, text.List(sets.List(s.failuresBefore(c)), 3))
}

// countsOutsideFailures is false for a node that is out of service already, since to drain it takes nothing more away.
func (s *cycle) countsOutsideFailures(c *candidate) bool {
	return *c.pool.Spec.CountOutsideFailures && (!isOutOfService(c.node) || c.is(foreign)) && !s.use.nodes.Has(c.node.Name) && !c.is(cure)
}

// outsideFailuresFor counts the outside failures that hold a candidate back.
func (s *cycle) outsideFailuresFor(c *candidate) int {
	outside := s.failuresBefore(c)
	switch {
	case outside.Len() == 0 || !s.countsOutsideFailures(c):
		return 0
	case outside.Has(c.node.Name):
		// It matches a trigger, and is one of them.
		return outside.Len() - 1
	default:
		return outside.Len()
	}
}

// failuresBefore leaves out, for another program's drain, the nodes that are only cordoned. Such a program may cordon all of its
// nodes before it drains the first, and leave each so until it has drained the last.
func (s *cycle) failuresBefore(c *candidate) sets.Set[string] {
	outside := s.use.pool(c.pool.Name).outside
	if !c.is(foreign) {
		return outside
	}
	faulty := sets.New[string]()
	for name := range outside {
		if isFaulty(s.snapshot.Node(name), c.pool) {
			faulty.Insert(name)
		}
	}
	return faulty
}

func (s *cycle) poolFull(c *candidate) string {
	if use := s.use.pool(c.pool.Name); use.nodes.Len()+s.outsideFailuresFor(c) >= use.slotsFor(c.node.Name) {
		return use.noSlot
	}
	return ""
}

func (s *cycle) otherDomainsTurn(c *candidate) string {
	active := s.use.domains[c.slot.Group]
	next, claimed := s.claims[c.slot.Group]
	if c.slot.Group == "" || len(active) <= min(1, active[c.slot.Domain]) && (!claimed || next == c.slot.Domain) {
		return ""
	}
	return "Waiting for the turn of " + domainName(c.slot.Domain) + ": domains go one at a time."
}

// claimTurn makes whoever ranks lower wait too, or else the active domain would never run out of drains.
func (s *cycle) claimTurn(c *candidate) {
	if _, claimed := s.claims[c.slot.Group]; !claimed {
		s.claims[c.slot.Group] = c.slot.Domain
	}
}

func (s *cycle) domainTaken(c *candidate) string {
	if !isOnePerDomain(c.pool) || s.use.pool(c.pool.Name).domains[c.slot.Domain] == 0 {
		return ""
	}
	return "Waiting for its turn: pool " + c.pool.Name + " drains one node at a time in " + domainName(c.slot.Domain) + "."
}

func isOnePerDomain(pool *cluster.Pool) bool {
	return pool.Spec.FailureDomain.Policy == v1.OnePerDomain
}

func domainName(domain string) string {
	if domain == "" {
		return "the domain of unlabelled nodes"
	}
	return "domain " + domain
}
