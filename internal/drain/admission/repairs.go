package admission

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A repair takes a broken node off a revision that has been withdrawn. The slots, turns, PDBs and gates that it would wait
// for may be held by the very harm that it cures, so it passes them. It is limited only by other repairs: a bad revision may
// have broken something on every node, and they must not all be emptied at once.

// countRepairs finds the repairs under way that limit others.
func (s *cycle) countRepairs() {
	for name, entry := range s.Ledger.Slots {
		if !entry.Repair {
			continue
		}
		s.Nodes.Insert(entry.Node)
		drain, node := s.snapshot.Drain(name), s.snapshot.Node(entry.Node)
		if drain == nil || node == nil || !wasDead(drain, node) && !s.hasWorked(drain, node) {
			s.use.repairs[entry.Node] = entry.Slot
		}
	}
}

// wasDead is true of a repair that has taken nothing away. It may never end, so it must not hold up the others.
func wasDead(drain *v1.NodeDrain, node *cluster.Node) bool {
	baseline := drain.Status.Baseline
	return !node.Ready && (baseline == nil || baseline.NotReady)
}

// hasWorked is true of a repair whose node is back and healthy. It may still wait for pods on the next broken node, and so
// must not hold up that one's repair. A revision that is new to the node may be no better, and has to run pods and soak first.
func (s *cycle) hasWorked(drain *v1.NodeDrain, node *cluster.Node) bool {
	status := &drain.Status
	if status.Phase != v1.PhaseReturning || node.Cordoned || recovery.ProblemOf(s.snapshot, node, status.Baseline, node.Name).Kind != 0 {
		return false
	}
	return rollout.GoesBack(s.snapshot, drain, status.Revision) || status.Reason != v1.ReasonSoaking &&
		!slices.ContainsFunc(s.snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool { return isService(pod) && pod.Live() && !pod.Ready })
}

func (s *cycle) otherRepairs(c *candidate) string {
	if s.use.nodes.Has(c.node.Name) && c.node.Cordoned {
		return ""
	}
	inPool, domains, sharesDomain := 0, sets.New[string](), false
	for _, other := range s.use.repairs {
		isInPool, isInGroup := other.Pool == c.pool.Name, c.slot.Group != "" && other.Group == c.slot.Group
		if isInPool {
			inPool++
			sharesDomain = sharesDomain || other.Domain == c.slot.Domain
		}
		if isInGroup {
			domains.Insert(other.Domain)
		}
	}
	limit := s.use.pool(c.pool.Name).limit
	keepsDomainRule := domains.Difference(sets.New(c.slot.Domain)).Len() == 0 && (!isOnePerDomain(c.pool) || !sharesDomain)
	if inPool < limit && keepsDomainRule {
		return ""
	}
	// Two broken nodes can each have the pods that keep the other's PDB closed. A repair may also wait for a routine drain that does.
	isHeldUp := func(other *v1.NodeDrain) bool { return s.isHeldUpBy(other, c) }
	if inPool <= limit && domains.Len() <= 1 && slices.ContainsFunc(s.snapshot.DrainsUnderWay(), isHeldUp) {
		return ""
	}
	return fmt.Sprintf("Waiting for other broken nodes to go back: pool %s repairs %s at a time.", c.pool.Name, text.Count(limit, "node"))
}

// isHeldUpBy reports whether a running drain waits for a PDB that a candidate's pods keep closed: its broken ones, or
// those that it keeps Pending.
func (s *cycle) isHeldUpBy(drain *v1.NodeDrain, c *candidate) bool {
	if drain.Status.Phase != v1.PhaseDraining || s.snapshot.Node(drain.Spec.NodeName) == nil {
		return false
	}
	held, broken := false, slices.Concat(c.brokenPods, s.pinnedPending()[c.node.Name])
	for _, demand := range s.demandOf(drain, s.snapshot.Node(drain.Spec.NodeName)).Budgets {
		s.watch(demand.Budget)
		held = held || s.roomIn(demand).Free <= 0 && slices.ContainsFunc(broken, func(pod *cluster.Pod) bool {
			return slices.ContainsFunc(s.snapshot.BudgetsOver(pod), func(budget *cluster.Budget) bool { return budget.String() == demand.Budget })
		})
	}
	return held
}

// findPinnedPending returns, by node, the unschedulable pods that can run only there.
func (s *cycle) findPinnedPending() map[string][]*cluster.Pod {
	pinned := map[string][]*cluster.Pod{}
	for _, pod := range s.snapshot.UnschedulablePods() {
		if node := s.snapshot.PinnedTo(pod); node != nil {
			pinned[node.Name] = append(pinned[node.Name], pod)
		}
	}
	return pinned
}

// sharesSlot reports whether a candidate's node counts against the limits already, so that its drain takes nothing more. A
// node that is back in service lets the repairs go first all the same: their pods may need it.
func (s *cycle) sharesSlot(c *candidate) bool {
	return s.use.nodes.Has(c.node.Name) && (c.node.Cordoned || len(s.use.repairs) == 0) && !s.mayHaveLostSlot(c)
}

// mayHaveLostSlot is true where the node's slot was only copied from a status, and other nodes have taken its place. The
// status may then be older than the ledger, from which another leader has already dropped that slot.
func (s *cycle) mayHaveLostSlot(c *candidate) bool {
	for _, entry := range s.Ledger.Slots {
		if entry.Node == c.node.Name && !entry.Copied {
			return false
		}
	}
	use := s.use.pool(c.pool.Name)
	return use.nodes.Len() > use.limit || len(s.use.domains[c.slot.Group]) > 1
}
