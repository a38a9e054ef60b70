package admission

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// turnGrace is how long after a domain became active a new request still counts as part of its turn.
// Someone who annotates nodes one by one makes a request for each, seconds apart.
const turnGrace = time.Minute

// candidate is a queued drain with all that its admission depends on.
type candidate struct {
	drain   *v1.NodeDrain
	request *v1.DrainRequest
	node    *cluster.Node
	pool    *cluster.Pool
	slot    v1.Slot
	// inTurn means that the node's domain is the active one, and takes this request.
	inTurn bool
	demand Demand
	// chain is the longest that one of its PDBs needs for the domain. firstInDomain puts the domains in order.
	chain         time.Duration
	firstInDomain string
	// place is its place in Decision.Order, from 1, or 0 if it has none.
	place int
	// brokenPods are those that make it a repair.
	brokenPods []*cluster.Pod
}

func (c *candidate) isTriggered() bool { return triggers.Of(c.request) != "" }

// cures is true of a drain that is the answer to some harm, which neither a window nor other failures should prolong.
func (c *candidate) cures() bool { return c.isTriggered() || c.slot.Repair }

func (c *candidate) requestedAt() time.Time { return c.request.CreationTimestamp.Time }

// isBehind reports whether a candidate's request is lesser than another's, or came well after it.
func (c *candidate) isBehind(other *candidate) bool {
	if a, b := c.request.Spec.Priority, other.request.Spec.Priority; a != b {
		return a < b
	}
	return c.requestedAt().After(other.requestedAt().Add(turnGrace))
}

func (c *candidate) isLateFor(turn Turn) bool {
	return c.requestedAt().After(turn.Since.Add(turnGrace))
}

// rank sorts candidates that nothing but other drains holds back into the order in which they start.
func rank(candidates []*candidate, turns map[string]Turn) {
	oldestElsewhere := map[string]time.Time{}
	for _, c := range candidates {
		if turn, taken := turns[c.slot.Group]; taken && c.slot.Domain != turn.Domain {
			oldestElsewhere[c.slot.Group] = when.Earliest(oldestElsewhere[c.slot.Group], c.requestedAt())
		}
	}
	for _, c := range candidates {
		turn, taken := turns[c.slot.Group]
		oldest := oldestElsewhere[c.slot.Group]
		// Without this, a steady trickle of requests in one domain would starve the others.
		yields := c.isLateFor(turn) && !oldest.IsZero() && oldest.Before(c.requestedAt())
		c.inTurn = taken && c.slot.Domain == turn.Domain && !yields
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(
			trueFirst(a.request.Spec.StartsAtOnce(), b.request.Spec.StartsAtOnce()),
			trueFirst(a.slot.Repair, b.slot.Repair),
			cmp.Compare(b.request.Spec.Priority, a.request.Spec.Priority),
			trueFirst(a.inTurn, b.inTurn),
			a.requestedAt().Compare(b.requestedAt()),
			trueFirst(a.drain.Status.Outlook != v1.OutlookSlow, b.drain.Status.Outlook != v1.OutlookSlow),
			cmp.Compare(a.firstInDomain, b.firstInDomain),
			cmp.Compare(b.chain, a.chain),
			cmp.Compare(a.node.Name, b.node.Name),
			cmp.Compare(a.drain.Name, b.drain.Name))
	})
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
