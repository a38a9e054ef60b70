package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// handleInterruptions gives the step to the first of these that applies, and reports whether one did.
func (d *drainPlanner) handleInterruptions() bool {
	return d.handleLostStep() ||
		d.handleHostWork() ||
		d.handleDeletion() ||
		d.handleCancel() ||
		d.handleYield() ||
		d.handleRelease()
}

// handleHostWork comes early because an update's outcome must not be lost. Whatever else was asked for waits for it.
func (d *drainPlanner) handleHostWork() bool {
	switch {
	case d.updateFailure() != "":
		d.failUpdate()
	case d.awaitsCommand() && d.wasDeletedOrUncordoned():
		d.keepSlotForCommand()
	case hostwork.RunsHook(d.Next) && d.wasUncordoned():
		d.keepSlotForHook()
	case !hostwork.RunsHook(d.Next) && (!d.isUpdating() || d.wasDeletedOrUncordoned()):
		return false
	case d.Request == nil:
		// Without its request there is no telling which pods may go, so the drain only waits.
		d.Awake = true
	default:
		d.runPhase()
	}
	return true
}

func (d *drainPlanner) handleDeletion() bool {
	switch {
	case !d.hasNode():
		d.nodeDeleted()
	case d.outlivesRequest() && (d.Request == nil || d.Drain.DeletionTimestamp != nil):
		d.leaveCordoned()
	default:
		return false
	}
	return true
}

func (d *drainPlanner) handleCancel() bool {
	why := d.cancellation()
	if why == "" {
		return false
	}
	d.plan.Confirm.Objects = d.plan.Confirm.Objects || d.Request == nil
	d.doubtUnverifiedUpdate()
	d.cancel(v1.ReasonCancelled, why)
	return true
}

// handleRelease gives the node back once the drain is no longer needed.
func (d *drainPlanner) handleRelease() bool {
	switch {
	case d.status.Phase == v1.PhaseReturning:
		return false
	case d.isUpToDate():
		d.upToDate()
	case rollout.IsRevisionDrain(d.Drain) && d.node.Parked && d.status.StartedAt == nil && d.hold == nil:
		d.cancel(v1.ReasonParked, "the node is parked")
	case d.release() != "":
		// A trigger would not ask again for a drain that ended on a stale view of its Node.
		d.plan.Confirm.Objects = d.plan.Confirm.Objects || d.triggerRelease() != ""
		d.handBack(v1.ReasonCancelled, d.release()+d.beforeWhat())
	case d.wasUncordoned():
		d.handBack(v1.ReasonUncordoned, "someone else uncordoned the node")
	default:
		return false
	}
	return true
}

// cancellation says why the drain is to stop, or is empty.
func (d *drainPlanner) cancellation() string {
	switch {
	case d.Drain.Spec.Cancel:
		return "it was cancelled for this node" + actors.Canceller(d.Drain).By()
	case d.Drain.DeletionTimestamp != nil:
		return "its NodeDrain was deleted"
	case d.outlivesRequest():
		return ""
	case d.Request == nil || d.Request.DeletionTimestamp != nil:
		return "request " + d.Drain.Spec.Request + " was deleted"
	case d.spec.Cancel:
		return "request " + d.Request.Name + " was cancelled" + actors.Canceller(d.Request).By()
	default:
		return ""
	}
}

// release says who has handed the node back, or is empty.
func (d *drainPlanner) release() string {
	switch {
	case d.Drain.Spec.Release:
		return "it was released"
	case isFromAnnotation(d.Drain) && (d.desired.State == nodestate.DesiredUncordon || d.desired.State == nodestate.DesiredNone):
		return d.Handshake.Desired + " stopped asking for it"
	case rollout.IsRevisionDrain(d.Drain) && d.pool.Spec.Revision == "":
		return "pool " + d.pool.Name + " stopped asking for a revision"
	default:
		return d.triggerRelease()
	}
}

// handBack returns a node that has been drained, and cancels a drain that never got so far.
func (d *drainPlanner) handBack(reason v1.Reason, why string) {
	if d.status.DrainedAt == nil || d.skippedCommand() {
		d.cancel(reason, why)
		return
	}
	d.enter(v1.PhaseReturning)
	d.returning()
}

func (d *drainPlanner) beforeWhat() string {
	if d.status.DrainedAt == nil {
		return " before the node was drained"
	}
	return " before its command was run"
}
