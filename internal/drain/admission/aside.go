package admission

import (
	"slices"
	"strings"
	"sync"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A node may have taken a slot that nobody wanted, and still wait for its jobs when somebody does. It then stands aside: it gives up
// the slot as a Retire would, stays cordoned, and goes first once its jobs have ended.

// workOfHolder is zero for a drain that is not emptying its node.
func (s *cycle) workOfHolder(name string) closing.Work {
	drain := s.snapshot.Drain(name)
	if drain == nil || drain.Status.Phase != v1.PhaseDraining || s.snapshot.NodeOf(drain) == nil || s.queue.nodes[drain.Spec.NodeName] == nil {
		return closing.Work{}
	}
	return s.demandOf(drain, s.snapshot.NodeOf(drain)).Work
}

// nodesAside returns the nodes that stand aside, in order of name.
func (s *cycle) nodesAside() (nodes []*cluster.Node) {
	for _, node := range s.queue.notable {
		if node.Cordoned && slices.ContainsFunc(s.snapshot.DrainsOn(node.Name), closing.StandsAside) && !s.use.nodes.Has(node.Name) {
			nodes = append(nodes, node)
		}
	}
	slices.SortFunc(nodes, func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}

// idleAside adds up, by pool, the idle capacity of those nodes.
func (s *cycle) idleAside() map[string]closing.Share {
	idle := map[string]closing.Share{}
	for _, node := range s.nodesAside() {
		idle[s.pools.Of(node).Name] += closing.CapacityOf(s.snapshot, node).Idle
	}
	return idle
}

// standAside tells the drains that are to. The capacity that is idle on such nodes stays below maxUnavailable.
func (s *cycle) standAside() {
	wanting := slices.DeleteFunc(slices.Clone(s.open), func(l *line) bool {
		return l.is(awaitsJobs) || !reasons.Of(l.hold.Reason).BehindOthers || l.next == len(l.byRank)
	})
	if len(wanting) == 0 {
		return
	}
	idleAside := sync.OnceValue(s.idleAside)
	for _, drain := range s.snapshot.DrainsUnderWay() {
		slot := *drain.Status.Slot
		isWanted := slices.ContainsFunc(wanting, func(l *line) bool { return competes(l.slot, slot) || l.is(together) })
		if !isWanted || !s.workOfHolder(drain.Name).OnlyJobs || !s.mayStandAside(drain) || s.Verdicts[drain.Name] != (Verdict{}) {
			continue
		}
		if idle := idleAside()[slot.Pool] + closing.CapacityOf(s.snapshot, s.snapshot.NodeOf(drain)).Idle; idle < s.allowance(slot.Pool) {
			idleAside()[slot.Pool], s.Verdicts[drain.Name] = idle, Verdict{StandAside: true}
		}
	}
}

// mayStandAside is false where the slot stands for more than the node's capacity: a beforeDrain hook may have taken something away,
// and the control plane goes one node at a time.
func (s *cycle) mayStandAside(drain *v1.NodeDrain) bool {
	d, slot := model.Resolve(s.snapshot, drain), drain.Status.Slot
	return d.Request != nil && d.Pool.ClosesAhead() && drain.Status.DrainedAt == nil && drain.Status.Hook(v1.HookBeforeDrain) == nil &&
		!slot.ControlPlane && !slot.Repair && d.Source != model.FromTrigger && d.Source != model.FromOutside &&
		!d.Pool.StartsAtOnce(d.Request, s.now.Time) && drain.Spec.Mode != v1.ModeRetire && !d.Asked.Together
}
