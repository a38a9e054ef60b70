package admission

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These are the start checks that come from DrainPolicies. See package policies.

// teamsSay speaks of one node of the line. Each drain words its own wait.
func (*cycle) teamsSay(c *candidate) string { return c.teams.Message() }

// enoughInParts bounds the nodes that are cordoned between their parts, which hold no slot, by maxUnavailable.
func (s *cycle) enoughInParts(c *candidate) string {
	return messageIf(s.countInParts(c.pool.Name) >= s.use.pool(c.pool.Name).limit,
		"Its teams' windows do not overlap, so it is emptied in parts. Pool %s has as many such nodes cordoned as its maxUnavailable.", c.pool.Name)
}

func (s *cycle) countInParts(pool string) (nodes int) {
	isInParts := func(drain *v1.NodeDrain) bool {
		return model.NeedsCordon(drain) && drain.Status.DrainedAt == nil && drain.Status.Teams.IsInParts()
	}
	for _, node := range s.queue.notable {
		if node.Cordoned && s.pools.Of(node).Name == pool && slices.ContainsFunc(s.snapshot.DrainsOn(node.Name), isInParts) {
			nodes++
		}
	}
	return nodes
}

// otherPartsStarting lets one such node start at a time, so that enoughInParts has seen it before the next does.
func (s *cycle) otherPartsStarting(c *candidate) string {
	isStarting := func(other *candidate) bool { return other.is(inParts) && other.pool == c.pool && other != c }
	return messageIf(slices.ContainsFunc(s.admitted, isStarting) || slices.ContainsFunc(s.granted, isStarting), "%s", s.use.pool(c.pool.Name).noSlot)
}
