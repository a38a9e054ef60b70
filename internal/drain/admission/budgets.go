package admission

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A drain starts only where each of its PDBs has room for all of its pods, beside those that other drains have
// yet to evict, or where no other drain uses that PDB at all. So no drain holds one PDB while it waits for
// another drain's, which is how rolls deadlock.

// countEvictionsToCome adds up what the drains that hold a slot still need.
func (s *cycle) countEvictionsToCome() {
	for node, name := range s.use.evicting {
		drain, node := s.snapshot.Drain(name), s.snapshot.Node(node)
		if node == nil || node.UID != drain.Spec.NodeUID || drain.Status.YieldedTo != "" {
			continue
		}
		s.claimBudgets(s.demandOf(drain, node))
	}
	// A PDB counts a skipped pod as healthy until the very moment at which its host goes down.
	for _, drain := range s.snapshot.DrainsUnderWay() {
		node := s.snapshot.Node(drain.Spec.NodeName)
		if drain.Status.Phase == v1.PhaseDrained && drain.Status.Exceptions != nil && node != nil && s.use.evicting[node.Name] == "" {
			s.claimBudgets(s.demandOf(drain, node))
		}
	}
}

func (s *cycle) claimBudgets(demand Demand) {
	for _, each := range demand.Budgets {
		s.toEvict[each.Budget] += each.Pods
	}
}

// budgetContested names a PDB at which a candidate would wait for other drains. Of several it chooses the one that the
// drain's message names already, which saves a write.
func (s *cycle) budgetContested(c *candidate) (message string) {
	isShown := c.drain != nil && c.drain.Status.Reason == v1.ReasonWaitingForBudget
	// A preview asks this of the same nodes thousands of times, and mostly the PDB that held one still does.
	if c.contested > 0 && s.isContested(c, c.demand.Budgets[c.contested-1]) {
		return "Waiting for its turn at a PDB."
	}
	for i, each := range c.demand.Budgets {
		if !s.isContested(c, each) {
			continue
		}
		if c.is(previewed) {
			c.contested = i + 1
		}
		s.watch(each.Budget)
		next := "Waiting for its turn at PDB " + each.Budget + ", which it shares with other drains."
		if !isShown || next == c.drain.Status.Message {
			return next
		}
		message = cmp.Or(message, next)
	}
	return message
}

func (s *cycle) isContested(c *candidate, demand BudgetDemand) bool {
	if ahead := s.reservedBy[demand.Budget]; ahead != nil && c.isBehind(ahead) {
		return true
	}
	room, toEvict := s.roomIn(demand), s.toEvict[demand.Budget]
	return (toEvict > 0 || room.Recovering) && room.Free-toEvict < demand.Pods
}

// reserveBudgets keeps a waiting candidate's PDBs from later and lesser requests. Its domain keeps its turn too, even where
// it waits for a drain of another group.
func (s *cycle) reserveBudgets(c *candidate) {
	if c.inTurn {
		s.claimTurn(c)
	}
	// A preview's request is the last.
	if !c.is(previewed) {
		for _, each := range c.demand.Budgets {
			s.reservedBy[each.Budget] = cmp.Or(s.reservedBy[each.Budget], c.line)
		}
	}
}

// watch asks for another cycle when a PDB changes, or the pods beside it.
func (s *cycle) watch(budget string) {
	namespace, _, _ := strings.Cut(budget, "/")
	s.Namespaces.Insert(namespace)
}

// Room is how a PDB stands, before the evictions that are still to come.
type Room struct {
	// Free is how many evictions it would allow.
	Free int32
	// Recovering means that it misses pods which a drain under way has evicted.
	Recovering bool
}

// roomsIn returns how the PDBs of a snapshot stand. It counts the pods too, since a PDB's status may not show an eviction yet.
func roomsIn(snapshot cluster.Snapshot) func(BudgetDemand) Room {
	moved, rooms := map[string][]v1.MovedWorkload{}, map[string]Room{}
	for _, drain := range snapshot.DrainsUnderWay() {
		for _, each := range drain.Status.Baseline.Moved() {
			if budget := budgetOf(each); !slices.ContainsFunc(moved[budget], func(other v1.MovedWorkload) bool { return other.UID == each.UID }) {
				moved[budget] = append(moved[budget], each)
			}
		}
	}
	return func(demand BudgetDemand) Room {
		room, known := rooms[demand.Budget]
		if known {
			return room
		}
		var missing int32
		for _, each := range moved[demand.Budget] {
			missing += recovery.Missing(snapshot, each)
		}
		// It may have been deleted a moment ago.
		if budget := snapshot.Budget(demand.Budget); budget != nil {
			room = Room{Free: min(budget.DisruptionsAllowed(), sizeOf(budget)-missing), Recovering: missing > 0}
		}
		rooms[demand.Budget] = room
		return room
	}
}

func budgetOf(moved v1.MovedWorkload) string { return moved.Namespace + "/" + moved.Budget }

func sizeOf(budget *cluster.Budget) int32 { return max(0, budget.ExpectedPods-budget.DesiredHealthy) }
