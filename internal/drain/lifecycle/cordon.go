package lifecycle

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// keepCordon renews the drain's hold, also where someone has stripped it from the Node.
func (d *drainPlanner) keepCordon() {
	d.hold = &nodestate.Hold{
		Drain:         d.Name,
		Since:         *d.Status.StartedAt,
		Drained:       d.Status.DrainedAt != nil,
		OutlivesDrain: d.LeavesCordon(),
		Excludes:      d.Pool.LoadBalancerDelay() > 0,
		// An autoscaler would see an empty node and delete it in mid-patch, and a health check would reboot it.
		BlocksScaleDown: d.IsMaintenance(),
	}
}

// hasStarted is also true where only the Node shows the start, since the status was not written.
func (d *drainPlanner) hasStarted() bool { return d.Status.StartedAt != nil || d.hold != nil }

func (d *drainPlanner) wasUncordoned() bool {
	return d.Node != nil && !d.Node.Cordoned && d.hasStarted()
}

// isCordonUnclaimed is true of a cordon of ours that no drain holds: someone has stripped the marks.
func (d *drainPlanner) isCordonUnclaimed() bool {
	return d.Node != nil && d.marks.Cordoned && len(d.marks.Holds) == 0
}

// staysCordoned reports whether the node is cordoned for some reason besides this drain.
func (d *drainPlanner) staysCordoned() bool {
	isHeldByOthers := slices.ContainsFunc(d.marks.Holds, func(hold nodestate.Hold) bool { return hold.Drain != d.Name })
	return d.Node.Cordoned && (!d.marks.Cordoned || isHeldByOthers)
}

// retiringHold returns a Retire's hold on its taint. That begins in the queue, and ends with the cordon.
func (d *drainPlanner) retiringHold() *nodestate.Hold {
	if d.Spec.Mode != v1.ModeRetire || d.Node == nil || d.Status.Phase == "" || d.Status.Phase != v1.PhaseQueued && d.hold == nil || d.isEarly() {
		return nil
	}
	return &nodestate.Hold{Drain: d.Name, Since: d.CreationTimestamp, OutlivesDrain: d.LeavesCordon()}
}

// needsSoftTaint is true for as long as the drain holds the cordon. Some pods tolerate that, and would otherwise prefer this
// node for being empty. In the queue it is for the scheduler to say, which leaves enough nodes untainted for pods to spread.
func (d *drainPlanner) needsSoftTaint() bool {
	switch verdict, judged := d.Verdicts[d.Name]; {
	case d.Status.Phase.Finished() || d.Node == nil:
		return false
	case d.hold != nil:
		return true
	case d.Status.Phase != v1.PhaseQueued:
		return false
	case judged:
		return verdict.Upcoming
	default:
		return d.Node.HasTaint(v1.UpcomingTaint)
	}
}

// withdrawal returns the stored drain without its claim to be drained, if the drain is giving up the cordon, and otherwise nil.
// That is written before the Node. The rest of the status cannot go first, since it may free the slot.
func (d *drainPlanner) withdrawal() *v1.NodeDrain {
	// The stored status may lag behind the Node's marks, and a former leader may still be about to write the claim.
	mark := d.marks.HoldOf(d.Name)
	mayClaim := isCalledDrained(d.stored) || mark != nil && mark.Drained && d.stored.Status.Phase == v1.PhaseDraining
	if d.hold != nil || d.Node == nil || !d.Node.Cordoned || !mayClaim || isCalledDrained(d.NodeDrain) {
		return nil
	}
	withdrawn := d.stored.DeepCopy()
	meta.SetStatusCondition(&withdrawn.Status.Conditions, *meta.FindStatusCondition(d.Status.Conditions, v1.ConditionDrained))
	return withdrawn
}

func isCalledDrained(drain *v1.NodeDrain) bool {
	return meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDrained)
}
