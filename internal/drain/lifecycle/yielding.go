package lifecycle

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// handleYield ends a deadlock, in two steps. The status says so before the cordon goes, or after a crash that
// would look like someone else's uncordon.
func (d *drainPlanner) handleYield() bool {
	switch to := d.Verdicts[d.Drain.Name].YieldTo; {
	case d.status.Phase != v1.PhaseDraining || d.status.DrainedAt != nil || d.wasUncordoned() && (d.hold != nil || d.status.YieldedTo == ""):
		return false
	case d.status.YieldedTo != "":
		d.requeue()
	case to != "":
		d.status.YieldedTo, d.Awake = to, true
		d.keepCordon()
		d.setReason(v1.ReasonYielded, "About to give its node back, to end a deadlock with %s.", to)
	default:
		return false
	}
	return true
}

// requeue makes the drain one that has not started. The ledger keeps its slot, since its pods are not back yet.
func (d *drainPlanner) requeue() {
	// A frozen leader must not uncordon a node whose drain has started again since.
	d.confirmDrain(d.Drain.Name)
	d.enter(v1.PhaseQueued)
	d.hold = nil
	status := d.status
	status.StartedAt, status.Deadline, status.Slot, status.Baseline, status.Notes, status.ThrottledSeconds = nil, nil, nil, nil, nil, 0
	d.setReason(v1.ReasonYielded, "Node %s is uncordoned and queued again: its drain and %s each needed the other's node for their pods.", d.Node, status.YieldedTo)
	d.emit(v1.EventDrainQueued, status.Message)
}
