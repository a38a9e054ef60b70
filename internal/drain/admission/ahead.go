package admission

import (
	"slices"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Explain returns what holds a waiting drain, and the slot holders that are ahead of it. The hold is the one in its status,
// unless a cycle finds one that a drain far back in its queue does not show.
func Explain(snapshot cluster.Snapshot, drain *v1.NodeDrain, gates map[string]Gate, now time.Time) (hold Hold, ahead []*v1.NodeDrain) {
	s := new(Queue).begin(Input{Snapshot: snapshot, Ledger: Ledger{Turns: lastTurns(snapshot)}, Gates: gates, Now: now})
	hold = Hold{drain.Status.Reason, drain.Status.Message}
	if c := s.queue.candidates[drain.Name]; c != nil {
		s.decide()
		actual := s.holdOn(c)
		isStopped := actual.Reason == v1.ReasonPaused || actual.Reason == v1.ReasonHalted
		if isStopped || hold.Reason == v1.ReasonWaitingForSlot && !slices.Contains(s.admitted, c) {
			hold = actual
		}
	}
	request, node := snapshot.RequestOf(drain), snapshot.Node(drain.Spec.NodeName)
	if request == nil || node == nil {
		return hold, nil
	}
	c := s.resolve(drain, request, node, 0)
	return hold, slices.DeleteFunc(snapshot.DrainsUnderWay(), func(other *v1.NodeDrain) bool { return !s.isAhead(other, c, hold.Reason) })
}

// holder is a drain under way, with one of the slots that it counts as.
type holder struct {
	*v1.NodeDrain
	slot v1.Slot
}

func (s *cycle) isAhead(other *v1.NodeDrain, c *candidate, reason v1.Reason) bool {
	for check := range allChecks {
		for _, slot := range s.slotsOf(other.Name, s.Ledger.Slots[other.Name]) {
			if check.reason == reason && check.behind != nil && other.Name != c.name && check.behind(c, holder{other, slot}) {
				return true
			}
		}
	}
	return false
}

func onSameNode(c *candidate, other holder) bool { return other.Spec.NodeName == c.node.Name }

func wasYieldedTo(c *candidate, other holder) bool { return other.Name == c.drain.Status.YieldedTo }

func onControlPlane(_ *candidate, other holder) bool { return other.slot.ControlPlane }

func inSamePool(c *candidate, other holder) bool { return other.slot.Pool == c.slot.Pool }

func inSameDomain(c *candidate, other holder) bool {
	return isOnePerDomain(c.pool) && inSamePool(c, other) && other.slot.Domain == c.slot.Domain
}

func inOtherDomain(c *candidate, other holder) bool {
	return c.slot.Group != "" && other.slot.Group == c.slot.Group && other.slot.Domain != c.slot.Domain
}

func underSameBudget(c *candidate, other holder) bool {
	return slices.ContainsFunc(other.Status.Baseline.Moved(), func(moved v1.MovedWorkload) bool {
		return slices.ContainsFunc(c.demand.Budgets, func(each BudgetDemand) bool { return each.Budget == budgetOf(moved) })
	})
}
