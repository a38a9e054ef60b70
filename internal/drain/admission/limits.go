package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// No message here names a slot holder, the active domain or a place in the queue. If it did, each step
// forward would be a write for every queued node.

func wait(reason v1.Reason, format string, args ...any) *Verdict {
	return &Verdict{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// stoppedBy returns why a candidate has to wait for a person's word, or nil.
func (s *cycle) stoppedBy(c *candidate) *Verdict {
	pool, urgent := c.pool, c.request.Spec.StartsAtOnce()
	switch halt := s.halts[pool.Name]; {
	case pool.Spec.Paused && !urgent:
		return wait(v1.ReasonPaused, "Pool %s is paused.", pool.Name)
	case halt != nil && !urgent:
		return wait(v1.ReasonHalted, "Pool %s is halted until the failure of request %s is acknowledged.", pool.Name, halt.Name)
	case s.isUnattended(c):
		return wait(v1.ReasonUnattended, "The roll has stopped, so nobody would run its command. Run the same roll again, or cancel request %s.", c.request.Name)
	default:
		return nil
	}
}

// blockedBy returns why a candidate could not start even if no other drain were running, or nil.
func (s *cycle) blockedBy(c *candidate) *Verdict {
	if verdict := s.stoppedBy(c); verdict != nil {
		return verdict
	}
	pool, urgent := c.pool, c.request.Spec.StartsAtOnce()
	switch {
	case s.missingLabels[pool.Name] != "" && !urgent:
		return wait(v1.ReasonDomainLabelMissing, "%s", s.missingLabels[pool.Name])
	case c.isTriggered() && s.tallies[pool.Name].IsTooMany() && c.drain.Status.StartedAt == nil && !urgent:
		return wait(v1.ReasonTooManyTriggered, "More nodes of pool %s match a trigger than its maxTriggered allows, so the signal may be wrong.", pool.Name)
	case s.orders[pool.Name] != (rollout.Order{}) && rollout.IsRevisionDrain(c.drain) && c.drain.Status.StartedAt == nil && !urgent && !s.passesOrder(c):
		return waitForOrder(pool, s.orders[pool.Name])
	case s.closedWindows[pool.Name] != "" && !urgent && !c.cures():
		return wait(v1.ReasonOutsideWindow, "Pool %s starts drains only in its windows. %s", pool.Name, s.closedWindows[pool.Name])
	case c.drain.Status.Outlook == v1.OutlookHeld:
		return wait(v1.ReasonNeedsDecision, "Waiting for a decision.")
	case s.gates[pool.Name].Reason != "" && !urgent && !s.passesGate(c):
		return wait(v1.ReasonGateClosed, "%s", s.gates[pool.Name].Message(pool.Name))
	case s.wasHeldByGate(c) && !urgent:
		return c.unchanged()
	}
	if verdict := s.waitForControlPlane(c); verdict != nil {
		return verdict
	}
	use := s.use.pool(pool.Name)
	if limit := pool.Limit(use.size); !urgent && s.outsideFailuresFor(c) >= limit {
		return wait(v1.ReasonOutsideFailures,
			"Pool %s allows %s to be unavailable, and that is used up by nodes that are %s or cordoned by others: %s.",
			pool.Name, text.Count(limit, "node"), unhealthyKinds(pool), text.List(use.outside, 3))
	}
	if urgent || !s.countsOutsideFailures(c) {
		return nil
	}
	return s.waitForShortDomain(c)
}

func waitForOrder(pool *cluster.Pool, order rollout.Order) *Verdict {
	if order.Mistake != "" {
		return wait(v1.ReasonAfterInvalid, "%s", order.Mistake)
	}
	return wait(v1.ReasonWaitingForPool, "Pool %s comes after pool %s, which is not Updated.", pool.Name, order.WaitsFor)
}

func unhealthyKinds(pool *cluster.Pool) string {
	if len(pool.Triggers) > 0 {
		return "NotReady, matched by a trigger"
	}
	return "NotReady"
}

func (s *cycle) waitForControlPlane(c *candidate) *Verdict {
	if !c.node.ControlPlane {
		return nil
	}
	unhealthy := maps.Clone(s.use.unhealthyControlPlane)
	// Otherwise two sick nodes would each wait for the other.
	if !c.isTriggered() && !c.request.Spec.StartsAtOnce() {
		maps.Copy(unhealthy, s.use.triggeredControlPlane)
	}
	for _, other := range slices.Sorted(maps.Keys(unhealthy)) {
		// One that holds a slot is expected to be down, and is plain queueing.
		if other != c.node.Name && !s.use.controlPlane.Has(other) {
			return wait(v1.ReasonControlPlaneUnhealthy, "Control-plane node %s %s, so no other is drained.", other, unhealthy[other])
		}
	}
	return nil
}

// countsOutsideFailures is false for a node that is out of service already, since to drain it takes nothing more away.
func (s *cycle) countsOutsideFailures(c *candidate) bool {
	return *c.pool.Spec.CountOutsideFailures && !isOutOfService(c.node) && !s.use.nodes.Has(c.node.Name) && !c.cures()
}

// outsideFailuresFor counts the outside failures that hold a candidate back.
func (s *cycle) outsideFailuresFor(c *candidate) int {
	if !s.countsOutsideFailures(c) {
		return 0
	}
	outside := s.use.pool(c.pool.Name).outside
	if isOutsideFailure(c.node, c.pool) {
		// It matches a trigger, and is one of them.
		return len(outside) - 1
	}
	return len(outside)
}

// waitsFor returns which other drains a candidate has to wait for, or nil.
func (s *cycle) waitsFor(c *candidate) *Verdict {
	// A drain with a completeBy takes its node over.
	if other := s.use.evicting[c.node.Name]; other != "" && c.request.Spec.CompleteBy == nil {
		return wait(v1.ReasonNodeBusy, "Waiting for %s, another drain of this node.", other)
	}
	if verdict := cmp.Or(s.waitForHost(c), s.waitAfterYielding(c)); verdict != nil {
		return verdict
	}
	if c.node.ControlPlane && s.use.controlPlane.Difference(sets.New(c.node.Name)).Len() > 0 {
		return wait(v1.ReasonControlPlaneBusy, "Waiting for another control-plane node: they go one at a time.")
	}
	switch {
	case c.request.Spec.StartsAtOnce():
		return nil
	case c.slot.Repair:
		return s.waitForRepairs(c)
	case s.sharesSlot(c):
		return nil
	}
	if verdict := s.waitForDomain(c); verdict != nil {
		return verdict
	}
	use := s.use.pool(c.pool.Name)
	if limit := c.pool.Limit(use.size); use.nodes.Len()+s.outsideFailuresFor(c) >= limit {
		if c.drain.Status.Reason == v1.ReasonWaitingForBudget && len(c.demand.Budgets) > 0 {
			// It is as true as before, and would otherwise change twice with every node.
			return c.unchanged()
		}
		return wait(v1.ReasonWaitingForSlot, "Waiting for a slot: pool %s allows %s to be unavailable.", c.pool.Name, text.Count(limit, "node"))
	}
	if c.pool.Spec.FailureDomain.Policy == v1.OnePerDomain && use.domains.Has(c.slot.Domain) {
		return wait(v1.ReasonWaitingForDomain, "Waiting for its turn: pool %s drains one node at a time in %s.", c.pool.Name, domainName(c.slot.Domain))
	}
	verdict := s.waitForBudget(c)
	if _, claimed := s.claims[c.slot.Group]; verdict != nil && !claimed && c.inTurn {
		// Its domain keeps its turn, even where it waits for a drain of another group.
		s.claims[c.slot.Group] = c.slot.Domain
	}
	return verdict
}

func (s *cycle) waitForDomain(c *candidate) *Verdict {
	group := c.slot.Group
	if group == "" {
		return nil
	}
	active := s.use.domains[group]
	if active.Len() > 1 || active.Len() == 1 && !active.Has(c.slot.Domain) {
		// Whoever ranks lower now waits too, or the active domain would never run out of drains.
		if _, claimed := s.claims[group]; !claimed {
			s.claims[group] = c.slot.Domain
		}
	} else if next, claimed := s.claims[group]; !claimed || next == c.slot.Domain {
		return nil
	}
	return wait(v1.ReasonWaitingForDomain, "Waiting for the turn of %s: domains go one at a time.", domainName(c.slot.Domain))
}

func domainName(domain string) string {
	if domain == "" {
		return "the domain of unlabelled nodes"
	}
	return "domain " + domain
}
