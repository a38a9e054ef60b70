package admission

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/canary"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A roll's steps say how many of its nodes may start. Package canary has the rules, and the ledger makes them hold across leaders.

type rollKey struct{ pool, roll string }

// rollFor returns nil for a candidate that is part of no roll.
func (s *cycle) rollFor(c *candidate) *canary.Roll {
	key := rollKey{c.pool.Name, c.roll}
	if c.is(revision) {
		// Its request was made for the pool that had the node then.
		key.roll = ""
	}
	roll, known := s.rolls[key]
	if !known && c.is(maintain) {
		roll = canary.Of(s.snapshot, c.pool, c.request, s.now.Time)
		s.rolls[key] = roll
	}
	return roll
}

func (*cycle) poolRegressed(c *candidate) string {
	return messageIf(canary.Regressed(c.pool) != nil, "Pool %s is halted, because its workloads do worse on the updated nodes.", c.pool.Name)
}

func (s *cycle) stepPaused(c *candidate) string {
	roll := s.rollFor(c)
	return messageIf(roll != nil && roll.Phase == v1.RolloutPaused, "The roll of pool %s is paused after a step.", c.pool.Name)
}

func (s *cycle) stepBakes(c *candidate) string {
	roll := s.rollFor(c)
	return messageIf(roll != nil && roll.IsBaking(), "Waiting while the updated nodes of pool %s bake.", c.pool.Name)
}

func (s *cycle) stepFull(c *candidate) string {
	return messageIf(s.turnOf(c) == canary.NotYet, "Waiting until the updated nodes of pool %s have proved themselves.", c.pool.Name)
}

func (s *cycle) turnOf(c *candidate) canary.Turn {
	if s.previewedTurn != nil {
		return s.previewedTurn(c)
	}
	roll := s.rollFor(c)
	if roll == nil || c.is(stepless) {
		return canary.Any
	}
	return roll.NextTurn(func() int {
		out := sets.New[string]()
		for _, drain := range roll.Census().Pending {
			if _, held := s.Ledger.Slots[drain.Name]; held {
				out.Insert(drain.Spec.NodeName)
			}
		}
		for _, other := range s.admitted {
			if other != c && s.rollFor(other) == roll {
				out.Insert(other.node.Name)
			}
		}
		return out.Len()
	})
}

// chooseForStep returns the candidate to start in place of a line's head, which may be that very one. It is of the same request and
// domain, so that no other order is upset.
func (s *cycle) chooseForStep(head *candidate) *candidate {
	prefers := map[canary.Turn]func(a, b *candidate) int{canary.First: asCanary, canary.Load: asLoad}[s.turnOf(head)]
	if prefers == nil || head.isReady() {
		return head
	}
	best := head
	for _, l := range s.open {
		if l.requestName != head.requestName || l.slot != head.slot || l.is(slow) && !head.is(slow) {
			continue
		}
		for _, c := range l.byRank {
			if cmp.Or(prefers(c, best), nameOrder(c, best)) >= 0 || slices.Contains(s.admitted, c) {
				continue
			}
			if check, _ := s.firstCheck(c, behindOthers, behindOthers); check == nil {
				best = c
			}
		}
	}
	return best
}

// asCanary puts first a node that others' pods can land on, and then the quickest: all others wait for it.
func asCanary(a, b *candidate) int {
	takesPods := func(c *candidate) bool { return c.group.taints == "" && !isOutOfService(c.node) }
	return cmp.Or(trueFirst(takesPods(a), takesPods(b)), cmp.Compare(a.demand.length(), b.demand.length()),
		cmp.Compare(a.demand.Workloads, b.demand.Workloads))
}

// asLoad puts first the node with the most workloads, since only those that land on the updated nodes are tried there.
func asLoad(a, b *candidate) int {
	return cmp.Or(cmp.Compare(b.demand.Workloads, a.demand.Workloads), cmp.Compare(b.chain, a.chain))
}

// length is how long the slowest of a node's PDBs takes to let its pods go.
func (d Demand) length() (longest time.Duration) {
	for _, each := range d.Budgets {
		longest = max(longest, shareOf(each))
	}
	return longest
}
