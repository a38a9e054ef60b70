package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// judgeRepair is for a slot that has just been granted as a repair, with all the slots that the ledger has now.
func (p *reconcile) judgeRepair(drain *v1.NodeDrain, g *grant, slots map[string]slot) {
	p.reach("a repair starts")
	node := p.nodeIn(p.snapshot, drain.Spec.NodeName)
	pool := g.poolOf(node.Name)
	switch {
	case !p.undoesRevision(drain, pool.Spec.Revision):
		p.breach("14: a repair starts with no revision to undo", drain.Name)
	case !p.looksBroken(node):
		p.breach("14: a repair starts on a sound node", drain.Name)
	case pool.Spec.Gate != "" && !g.gateIsOpen:
		p.reach("a repair passes a gate")
	}

	others, zones := sets.New[string](), sets.New(node.Labels[corev1.LabelTopologyZone])
	for name, other := range slots {
		otherNode, otherDrain := p.nodeIn(p.snapshot, other.Node), p.snapshot.Drain(name)
		switch {
		case name == drain.Name || otherNode == nil:
		case other.Node == node.Name && node.Spec.Unschedulable:
			// It takes nothing more away.
			return
		case !isReady(otherNode) && (otherDrain == nil || otherDrain.Status.Baseline == nil || otherDrain.Status.Baseline.NotReady):
			// It was dead already.
		case otherNode.Spec.Unschedulable && otherDrain != nil && otherDrain.Status.StartedAt == nil && hasRoutineSlot(slots, other.Node):
			// It is out under that slot already, and may have been granted after this one in the same write.
		case other.Node == node.Name || !other.Repair || other.Pool != pool.Name || otherDrain == nil:
		case otherDrain.Status.Phase == v1.PhaseQueued || otherNode.Spec.Unschedulable && p.lives[name].holding:
			others.Insert(other.Node)
			zones.Insert(other.Domain)
		}
	}
	p.judgeRepairLimits(node, g, others, zones.Len())
}

func hasRoutineSlot(slots map[string]slot, node string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(slots)), func(each slot) bool { return each.Node == node && !each.Repair })
}

// judgeRepairLimits holds a node to its pool's limits beside the other repairs' nodes that are out. One more may go if a
// PDB is closed for its pods, or for those of one of the others: a ledger may get several repairs in one write.
func (p *reconcile) judgeRepairLimits(node *corev1.Node, g *grant, others sets.Set[string], zones int) {
	pool, spare := g.poolOf(node.Name), 0
	if slices.ContainsFunc(append(sets.List(others), node.Name), p.closesBudget) {
		spare = 1
	}
	detail := fmt.Sprint(node.Name, " is out beside ", sets.List(others))
	switch limit := g.limitOf(pool); {
	case g.urgent:
	case others.Len() >= limit+spare:
		p.breach("14: more repairs than maxUnavailable are out", detail)
	case pool.Spec.FailureDomain.Policy == v1.OneDomain && zones > 1+spare:
		p.breach("14: repairs are out in two domains", detail)
	case others.Len() == limit:
		p.reach("one more repair opens a PDB")
	}
}

// undoesRevision reports whether a drain is for a revision, and an earlier one has drained its node for another.
func (w *world) undoesRevision(drain *v1.NodeDrain, revision string) bool {
	return drain.Labels[v1.SourceLabel] == v1.SourceRevision && slices.ContainsFunc(w.drains.log, func(c change) bool {
		earlier := c.object.(*v1.NodeDrain)
		status := earlier.Status
		return earlier.UID != drain.UID && earlier.Spec.NodeUID == drain.Spec.NodeUID && status.DrainedAt != nil && status.Revision != "" && status.Revision != revision
	})
}

// looksBroken reports whether the reconcile could see anything wrong with a node, its pods or its update.
func (p *reconcile) looksBroken(node *corev1.Node) bool {
	hasFailed := slices.ContainsFunc(p.snapshot.DrainsOn(node.Name), func(drain *v1.NodeDrain) bool { return drain.Status.Reason == v1.ReasonUpdateFailed })
	isTainted := hasTaint(node, sickTaint) || hasTaint(node, noticeTaint)
	return hasFailed || isTainted || p.symptomsIn(p.snapshot, node).any() || slices.ContainsFunc(p.storedPods(p.snapshot.PodsOn(node.Name)), func(pod *corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodSucceeded && stateOf(pod) != ready
	})
}

// closesBudget reports whether a pod under a PDB is not Ready that is on a node, or can run only there.
func (p *reconcile) closesBudget(node string) bool {
	return slices.ContainsFunc(p.storedPods(p.snapshot.PodsIn(testutil.Namespace)), func(pod *corev1.Pod) bool {
		return cmp.Or(pod.Spec.NodeName, homeOf(pod)) == node && p.budgets.get(pod.Labels["app"]) != nil && !isServing(pod)
	})
}
