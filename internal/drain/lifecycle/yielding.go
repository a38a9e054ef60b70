package lifecycle

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// yield gives the node back, to end a deadlock or because its roll has stopped. In the latter case the drain yields to itself.
//
// It takes two steps. The status says so before the cordon goes, or after a crash that
// would look like someone else's uncordon.
func (d *drainPlanner) yield() result {
	status := &d.Status
	wasOverruled := d.wasUncordoned() && (d.hold != nil || status.YieldedTo == "")
	switch to := d.Verdicts[d.Name].YieldTo; {
	case status.Phase != v1.PhaseDraining || status.DrainedAt != nil || wasOverruled:
		return proceed
	case status.YieldedTo == d.Name:
		slot := status.Slot
		d.requeue()
		if status.YieldedTo = ""; status.Hook(v1.HookBeforeDrain) != nil {
			// The hook may have taken something away that is not back yet.
			status.Slot = slot
		}
		d.setReason(v1.ReasonPreChecking, "Node %s is uncordoned and queued again while its roll waits.", d.NodeName)
		d.emit(v1.EventDrainQueued, nil, status.Message)
		return stop
	case status.YieldedTo != "":
		// The ledger keeps its slot, since its pods are not back yet.
		d.requeue()
		d.setReason(v1.ReasonYielded,
			"Node %s is uncordoned and queued again: its drain and %s each needed the other's node for their pods.", d.NodeName, status.YieldedTo)
		d.emit(v1.EventDrainQueued, nil, status.Message)
		return stop
	case to != "":
		status.YieldedTo, d.step.Awake = to, true
		d.keepCordon()
		d.setReason(v1.ReasonYielded, "About to give its node back, to end a deadlock with %s.", to)
		return stop
	case d.isRollStopped():
		status.YieldedTo, d.step.Awake = d.Name, true
		d.keepCordon()
		d.setReason(v1.ReasonYielded, "About to give its node back while its roll waits.")
		return stop
	default:
		return proceed
	}
}

// requeue makes the drain one that has not started.
func (d *drainPlanner) requeue() {
	status := &d.Status
	d.enter(v1.PhaseQueued)
	d.hold, status.StartedAt, status.Deadline, status.ThrottledSeconds = nil, nil, nil, 0
	status.Slot, status.Baseline, status.Notes, status.Closing = nil, nil, nil, nil
	if status.Teams != nil {
		status.Teams.InParts = false
	}
}
