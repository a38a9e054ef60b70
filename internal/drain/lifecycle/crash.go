package lifecycle

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The Node is written before the status, so a crash can leave the status one step behind. This file reads
// that step back from the Node.

// catchUpWithNode copies into the status what the Node shows to have happened.
func (d *drainPlanner) catchUpWithNode() {
	if d.disagreesWithNode() {
		d.plan.Confirm.Objects = true
		d.confirmDrain(d.Drain.Name)
	}
	if d.status.Phase == v1.PhaseDraining && d.status.DrainedAt == nil && d.hold != nil && d.hold.Drained {
		// The Node says that it is drained, and someone may have acted on that.
		d.status.DrainedAt = new(d.timestamp())
	}
}

// handleLostStep takes a step again whose status was never written, where the node is no longer cordoned.
func (d *drainPlanner) handleLostStep() bool {
	switch {
	case !d.hasNode() || !d.wasUncordoned():
		return false
	case d.status.StartedAt == nil:
		// Only the hold says that the drain began. If that went first, and the status were lost once more, the
		// drain would cordon the node again.
		d.recordStart()
	case d.wasRestoredForTimeout():
		d.fail()
	default:
		return false
	}
	return true
}

// wasRestoredForTimeout is true where nothing but onTimeout: Fail explains why the cordon and the hold are gone.
func (d *drainPlanner) wasRestoredForTimeout() bool {
	return d.hold == nil && d.status.YieldedTo == "" && d.failsOnTimeout() && d.isOverdue() &&
		d.cancellation() == "" && d.release() == "" && d.updateFailure() == "" && !d.isUpToDate()
}

// disagreesWithNode reports whether only one of the status and the Node says that the drain holds the
// cordon. A crash or someone's edit can do that, but so can a snapshot that lacks another leader's write to
// either of them.
func (d *drainPlanner) disagreesWithNode() bool {
	switch {
	case !d.hasNode():
		return false
	case d.hold != nil:
		return d.status.StartedAt == nil
	default:
		return isHolding(d.Drain) || isHoldingAfterFailure(d.Drain)
	}
}
