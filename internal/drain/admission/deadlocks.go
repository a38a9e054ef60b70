package admission

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Admission cannot foresee every deadlock. Pods land on a node after it was admitted, and two cordons may together
// leave no room where either alone would. So where two drains are starved, and the younger one's node could take the
// older one's pods, the younger one gives its node back. The oldest never does, and so has the cluster to itself in the end.

// deadlockDelay leaves an autoscaler time to add a node first. Half the timeout applies if that is shorter.
const deadlockDelay = 10 * time.Minute

// starved is a drain that waits for pods without a node: they keep a PDB closed, or their last Ready sibling here.
type starved struct {
	drain *v1.NodeDrain
	node  *cluster.Node
	pods  []*cluster.Pod
}

// breakDeadlocks tells the drains that have to yield.
func (s *cycle) breakDeadlocks() {
	evicting := slices.DeleteFunc(s.snapshot.DrainsUnderWay(), func(drain *v1.NodeDrain) bool {
		status := drain.Status
		return status.Phase != v1.PhaseDraining || status.StartedAt == nil || status.YieldedTo != "" || s.snapshot.NodeOf(drain) == nil
	})
	if len(evicting) < 2 {
		return
	}
	slices.SortStableFunc(evicting, func(a, b *v1.NodeDrain) int { return a.Status.StartedAt.Compare(b.Status.StartedAt.Time) })
	pending, unschedulable := map[string][]*cluster.Pod{}, s.snapshot.UnschedulablePods()
	for _, pod := range unschedulable {
		for _, budget := range s.snapshot.BudgetsOver(pod) {
			pending[budget.String()] = append(pending[budget.String()], pod)
		}
	}
	if len(unschedulable) > 0 {
		for _, drain := range evicting {
			s.addPendingStandbys(pending, drain.Spec.NodeName)
		}
	}

	var older []starved
	for _, drain := range evicting {
		each := s.findStarvation(drain, pending)
		if len(each.pods) == 0 {
			continue
		}
		if i := slices.IndexFunc(older, func(other starved) bool { return s.shouldYield(each, other) }); i >= 0 {
			s.Verdicts[drain.Name] = Verdict{YieldTo: older[i].drain.Name}
		} else {
			older = append(older, each)
		}
	}
}

// addPendingStandbys is for the PDB of a database's primary. It selects no standby, but opens only once there is one to switch to.
func (s *cycle) addPendingStandbys(pending map[string][]*cluster.Pod, node string) {
	for _, pod := range s.snapshot.PodsOn(node) {
		for _, budget := range s.snapshot.BudgetsOver(pod) {
			if budget.Opening == nil || !budget.Opening.Switchover {
				continue
			}
			for _, standby := range s.snapshot.PodsOf(s.snapshot.WorkloadOf(pod).UID) {
				if standby.Unschedulable && standby.Live() {
					pending[budget.String()] = append(pending[budget.String()], standby)
				}
			}
		}
	}
}

// findStarvation returns no pods for a drain that is not starved, or has not been for long enough.
func (s *cycle) findStarvation(drain *v1.NodeDrain, pending map[string][]*cluster.Pod) starved {
	found, delay := starved{drain: drain, node: s.snapshot.Node(drain.Spec.NodeName)}, deadlockDelay
	if deadline := drain.Status.Deadline; deadline != nil {
		delay = min(delay, deadline.Sub(drain.Status.StartedAt.Time)/2)
	}
	awaited := s.awaitedSiblings(drain)
	for _, each := range s.demandOf(drain, found.node).Budgets {
		s.watch(each.Budget)
		if len(pending[each.Budget]) > 0 && s.roomIn(each).Free <= 0 {
			awaited = append(awaited, pending[each.Budget]...)
		}
	}
	for _, pod := range awaited {
		if at := pod.UnschedulableSince().Add(delay); s.now.Time.Before(at) {
			s.RequeueAt = when.Earliest(s.RequeueAt, at)
		} else {
			found.pods = append(found.pods, pod)
		}
	}
	return found
}

// awaitedSiblings returns the pods without a node for whose sake a drain holds their siblings back, as a PDB would.
func (s *cycle) awaitedSiblings(drain *v1.NodeDrain) (awaited []*cluster.Pod) {
	for _, pod := range s.keptPods(drain) {
		s.Namespaces.Insert(pod.Namespace)
		for _, sibling := range s.snapshot.PodsOf(s.snapshot.WorkloadOf(pod).UID) {
			if sibling.Unschedulable && sibling.Live() {
				awaited = append(awaited, sibling)
			}
		}
	}
	return awaited
}

// keptPods returns those that a drain holds back until their siblings are Ready.
func (s *cycle) keptPods(drain *v1.NodeDrain) []*cluster.Pod {
	return slices.DeleteFunc(s.snapshot.PodsOn(drain.Spec.NodeName), func(pod *cluster.Pod) bool {
		return !slices.ContainsFunc(drain.Status.Notes, func(note v1.PodNote) bool {
			return note.UID == pod.UID && (note.State == v1.PodKeptReady || note.State == v1.PodNoReplacement)
		})
	})
}

// shouldYield is only ever true of a node that is meant to come back, and that no one else keeps cordoned.
func (s *cycle) shouldYield(younger, older starved) bool {
	if d := model.Resolve(s.snapshot, younger.drain); d.IsRushed(s.now.Time) || d.Asked.Together ||
		s.pools.Of(younger.node).Matching(younger.node) != nil || younger.drain.Status.Slot.Repair {
		// No pod should land on it.
		return false
	}
	marks := nodestate.MarksOf(younger.node)
	isOursAlone := marks.Cordoned && len(marks.Holds) == 1
	return younger.drain.Spec.Mode == v1.ModeMaintain && younger.drain.Status.DrainedAt == nil && younger.node.Ready && isOursAlone &&
		slices.ContainsFunc(older.pods, func(pod *cluster.Pod) bool { return s.snapshot.Suits(younger.node, pod) })
}

func (s *cycle) olderDrainRunning(c *candidate) string {
	entry, held := s.Ledger.Slots[c.drain.Status.YieldedTo]
	return messageIf(held,
		"It has given its node back, so that the pods of node %s have somewhere to go. It starts again when that drain is done.", entry.Node)
}

// resumeYielded gives their verdicts to the drains that have kept their slots while they yielded.
func (s *cycle) resumeYielded() {
	for _, c := range s.yielded {
		s.requeueAtLeaseExpiry(c.request)
		s.Verdicts[c.name] = s.verdictAfterYielding(c)
	}
}

func (s *cycle) verdictAfterYielding(c *candidate) Verdict {
	if message := s.olderDrainRunning(c); message != "" && !c.is(deadline) {
		return Verdict{Reason: v1.ReasonYielded, Message: message}
	}
	// While its node is in service, whatever stops a new drain stops this one. After a crash it may be cordoned again already.
	isInService := !c.node.Cordoned || !hasSlotsHold(c.node, c.name)
	if check, hold := s.firstCheck(c, stopped, blocked); check != nil && isInService {
		if s.use.evicting[c.node.Name] == c.name {
			delete(s.use.evicting, c.node.Name)
		}
		return Verdict{Reason: hold.Reason, Message: hold.Message, Awake: reasons.Of(hold.Reason).TimesOut}
	}
	if message := s.budgetContested(c); message != "" && !c.is(deadline) {
		s.reserveBudgets(c)
		return Verdict{Reason: v1.ReasonWaitingForBudget, Message: message}
	}
	s.claimBudgets(c.demand)
	check, hold := s.firstCheck(c, awaitingGate, awaitingGate)
	// It goes on asking even once the gate is open, since no new slot records that it was.
	if isInService && (check != nil || s.gates[c.pool.Name].OpenFor.Has(c.name)) {
		s.askGate(c)
	}
	if isInService && check != nil {
		return Verdict{Reason: hold.Reason, Message: hold.Message, Awake: true}
	}
	return Verdict{Granted: true, Slot: s.Ledger.Slots[c.name].Slot, Awake: true}
}
