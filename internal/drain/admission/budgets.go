package admission

import (
	"cmp"
	"strings"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A drain starts only where each of its PDBs has room for all of its pods, beside those that other drains have
// yet to evict, or where no other drain uses that PDB at all. So no drain holds one PDB while it waits for
// another drain's, which is how rolls deadlock.

// standstill is how long no drain has to have started for a waiting one's message to be brought up to date.
const standstill = time.Minute

// countEvictionsToCome adds up what the drains that hold a slot still need.
func (s *cycle) countEvictionsToCome() {
	for node, name := range s.use.evicting {
		drain, node := s.snapshot.Drain(name), s.snapshot.Node(node)
		if node == nil || node.UID != drain.Spec.NodeUID || drain.Status.YieldedTo != "" {
			continue
		}
		s.claimBudgets(s.workloads.DemandOf(drain, node))
		if started := drain.Status.StartedAt; started != nil && started.After(s.lastStart) {
			s.lastStart = started.Time
		}
	}
	// A PDB counts a skipped pod as healthy until the very moment at which its host goes down.
	for _, drain := range s.snapshot.DrainsUnderWay() {
		node := s.snapshot.Node(drain.Spec.NodeName)
		if drain.Status.Phase == v1.PhaseDrained && drain.Status.Exceptions != nil && node != nil && s.use.evicting[node.Name] == "" {
			s.claimBudgets(s.workloads.DemandOf(drain, node))
		}
	}
}

func (s *cycle) claimBudgets(demand Demand) {
	for _, each := range demand.Budgets {
		s.toEvict[each.Budget] += each.Pods
	}
}

// contestedBudget names the first PDB at which a candidate would wait for other drains, or is empty.
func (s *cycle) contestedBudget(c *candidate) string {
	for _, each := range c.demand.Budgets {
		if s.isContested(c, each) {
			return each.Budget
		}
	}
	return ""
}

func (s *cycle) isContested(c *candidate, demand BudgetDemand) bool {
	if ahead := s.reservedBy[demand.Budget]; ahead != nil && c.isBehind(ahead) {
		return true
	}
	room, toEvict := s.roomIn(demand.Budget), s.toEvict[demand.Budget]
	return (toEvict > 0 || room.Recovering) && room.Free-toEvict < demand.Pods
}

func (s *cycle) roomIn(budget string) Room {
	room, known := s.rooms[budget]
	if !known {
		room = s.workloads.RoomIn(budget)
		s.rooms[budget] = room
	}
	return room
}

// waitForBudget returns the verdict of a candidate that would only wait for other drains, or nil. Such a candidate
// keeps its PDBs from later and lesser requests, which could otherwise overtake it for ever.
func (s *cycle) waitForBudget(c *candidate) *Verdict {
	budget := s.contestedBudget(c)
	if budget == "" {
		return nil
	}
	for _, each := range c.demand.Budgets {
		s.reservedBy[each.Budget] = cmp.Or(s.reservedBy[each.Budget], c)
	}
	s.watch(budget)
	s.budgetWaiters++
	if s.keepsBudgetMessage(c) {
		return c.unchanged()
	}
	return wait(v1.ReasonWaitingForBudget, "Waiting for its turn at PDB %s, which it shares with other drains.", budget)
}

// keepsBudgetMessage saves a write for every waiting node at every step of a roll. Only once the roll stands still
// do the first few name the PDB that holds them now.
func (s *cycle) keepsBudgetMessage(c *candidate) bool {
	if c.drain.Status.Reason != v1.ReasonWaitingForBudget {
		return false
	}
	return s.now.Time.Before(s.lastStart.Add(standstill)) || s.budgetWaiters > maxShowingHold
}

// watch asks for another cycle when a PDB changes, or the pods beside it.
func (s *cycle) watch(budget string) {
	namespace, _, _ := strings.Cut(budget, "/")
	s.Namespaces.Insert(namespace)
}

// measureChains gives each candidate the length of the longest chain that it is part of: how long one PDB needs
// to let its pods go from all the nodes that take their turn together.
func (s *cycle) measureChains(queue []*candidate) {
	batches := map[v1.Slot][]*candidate{}
	for _, c := range queue {
		var turn v1.Slot
		if c.slot.Group != "" {
			turn = v1.Slot{Group: c.slot.Group, Domain: c.slot.Domain}
		}
		batches[turn] = append(batches[turn], c)
	}
	for turn, batch := range batches {
		chains, first := map[string]time.Duration{}, batch[0].node.Name
		for _, c := range batch {
			first = min(first, c.node.Name)
			for _, each := range c.demand.Budgets {
				// Start times are stored in whole seconds, and no pod moves in no time.
				chains[each.Budget] += time.Duration(each.Pods) * (each.Startup + time.Second)
			}
		}
		for budget := range chains {
			chains[budget] /= time.Duration(max(1, s.workloads.SizeOf(budget)))
		}
		for _, c := range batch {
			if turn.Group != "" {
				c.firstInDomain = first
			}
			for _, each := range c.demand.Budgets {
				c.chain = max(c.chain, chains[each.Budget])
			}
		}
	}
}
