package admission

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These are the start checks that come from DrainPolicies. See package policies.

// teamsSay speaks of one node of the line. Each drain words its own wait.
func (*cycle) teamsSay(c *candidate) string { return c.teams.Message() }

// enoughInParts bounds the nodes that are cordoned for days between their parts, so that they leave the others a slot.
func (s *cycle) enoughInParts(c *candidate) string {
	use := s.use.pool(c.pool.Name)
	return messageIf(len(use.inParts) >= max(1, use.limit-1),
		"Its teams' windows do not overlap, so it is emptied in parts. Pool %s has as many such nodes cordoned as its maxUnavailable allows.", c.pool.Name)
}

func isInParts(drain *v1.NodeDrain) bool {
	return model.NeedsCordon(drain) && drain.Status.DrainedAt == nil && drain.Status.Teams.IsInParts()
}

// slotsFor takes the other nodes that rest between their parts off the limit, since they are cordoned too. One slot always remains.
func (u *poolUse) slotsFor(node string) int {
	slots := u.limit
	for _, other := range u.inParts {
		if other != node && !u.nodes.Has(other) && slots > 1 {
			slots--
		}
	}
	return slots
}

// otherPartsStarting lets one such node start at a time, so that enoughInParts has seen it before the next does.
func (s *cycle) otherPartsStarting(c *candidate) string {
	isStarting := func(other *candidate) bool { return other.is(inParts) && other.pool == c.pool && other != c }
	return messageIf(slices.ContainsFunc(s.admitted, isStarting) || slices.ContainsFunc(s.granted, isStarting), "%s", s.use.pool(c.pool.Name).noSlot)
}
