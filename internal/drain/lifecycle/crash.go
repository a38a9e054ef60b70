package lifecycle

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The Node is written before the status, so a crash can leave the status one step behind. This file reads
// that step back from the Node.

// catchUpWithNode is for a Node that says that it is drained. Someone may have acted on that.
func (d *drainPlanner) catchUpWithNode() {
	if d.Status.Phase == v1.PhaseDraining && d.Status.DrainedAt == nil && d.hold != nil && d.hold.Drained {
		d.Status.DrainedAt = new(d.timestamp())
	}
}

// repeatUnwrittenStep takes a step again whose status was never written, where the node is no longer cordoned.
func (d *drainPlanner) repeatUnwrittenStep() result {
	switch {
	case !d.wasUncordoned():
		return proceed
	case d.Status.StartedAt == nil:
		// Only the hold says that the drain began. If that went first, and the status were lost once more, the
		// drain would cordon the node again.
		d.recordStart()
		return stop
	case d.wasRestoredForTimeout():
		return d.timeOut()
	default:
		return proceed
	}
}

// wasRestoredForTimeout is true where nothing but onTimeout: Fail explains why the cordon and the hold are gone.
func (d *drainPlanner) wasRestoredForTimeout() bool {
	deadline := d.PendingDeadline()
	isOverdue := deadline != nil && !d.Now.Before(deadline.Time) && d.OnTimeout() == v1.OnTimeoutFail
	return isOverdue && d.hold == nil && d.Status.YieldedTo == "" && d.Cancellation() == "" && !d.isDone() && d.failedTask() == nil
}
