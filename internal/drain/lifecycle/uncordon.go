package lifecycle

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// prepareUncordon says what has to come before the write to the Node, for a drain that has no more need of the cordon.
func (d *drainPlanner) prepareUncordon() {
	switch {
	case d.hold != nil:
	case d.hasNode() && d.node.Cordoned && d.mayBeCalledDrained() && !isCalledDrained(d.Next):
		// The rest of the status cannot go first: it may free the slot. This write confirms the drain too, by its version.
		d.Withdrawn = d.Drain.DeepCopy()
		meta.SetStatusCondition(&d.Withdrawn.Status.Conditions, *meta.FindStatusCondition(d.status.Conditions, v1.ConditionDrained))
	case d.mayHaveMovedOn():
		d.confirmDrain(d.Drain.Name)
	}
}

// mayBeCalledDrained also covers a status that lags behind the Node's marks, which a former leader may still be about to write.
func (d *drainPlanner) mayBeCalledDrained() bool {
	stored := d.marks.HoldOf(d.Drain.Name)
	return isCalledDrained(d.Drain) || stored != nil && stored.Drained && d.Drain.Status.Phase == v1.PhaseDraining
}

// mayHaveMovedOn reports whether a later version of the drain could be called drained, or have work under way on its host.
func (d *drainPlanner) mayHaveMovedOn() bool {
	phase := d.Drain.Status.Phase
	if phase == v1.PhaseDrained && (hostwork.UsesAgent(d.Drain) || hostwork.RunsCommand(d.Drain)) {
		return true
	}
	stored := d.marks.HoldOf(d.Drain.Name)
	return d.hasNode() && stored != nil && (stored.Drained && isServing(phase) || d.pool.Spec.Hooks.BeforeReturn != "")
}

// confirmBeforeReinstating is for a withdrawal that no uncordon has followed. Its cause may be missing from the snapshot.
func (d *drainPlanner) confirmBeforeReinstating() {
	if d.Drain.Status.Phase == v1.PhaseDrained && !isCalledDrained(d.Drain) && isCalledDrained(d.Next) {
		d.plan.Confirm.Objects, d.plan.Confirm.Pods = true, true
	}
}

func isCalledDrained(drain *v1.NodeDrain) bool {
	return meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDrained)
}
