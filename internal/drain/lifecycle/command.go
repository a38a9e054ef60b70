package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// lostCommand is the failure of a command whose plugin went away without storing an outcome.
const lostCommand = "its command has no outcome, and the roll that ran it has stopped. The command may have been cut short, or may still run"

// awaitsCommand reports whether the drain waits for the outcome of roll's command. Unlike an agent, the
// plugin can still give one after the node has been uncordoned or deleted.
func (d *drainPlanner) awaitsCommand() bool { return hostwork.RunsCommand(d.Drain) && d.isUpdating() }

// isAttended reports whether a plugin holds the request's lease.
func (d *drainPlanner) isAttended() bool { return d.Now.Before(hostwork.LeaseOf(d.Request).Expiry()) }

// isRebootAllThatWasLeft is true where the plugin left while it waited for a reboot, which has come since.
func (d *drainPlanner) isRebootAllThatWasLeft() bool {
	succeeded := d.Drain.Annotations[hostwork.DoneAnnotation] != "" || d.Drain.Spec.Release && !hostwork.NeedsLease(d.Request)
	return hostwork.RunsCommand(d.Drain) && succeeded && !d.isAttended() &&
		(!d.hasNode() || d.node.BootID != d.Drain.Annotations[hostwork.BootIDAnnotation])
}

// hasLostCommand is true where the drain would wait for ever for an outcome. As long as nobody wants the node
// back, the same roll can be run again instead.
func (d *drainPlanner) hasLostCommand() bool {
	// After an outage the plugin needs a moment to renew its lease.
	return d.awaitsCommand() && !d.isAttended() && (d.wasDeletedOrUncordoned() || hostwork.IsRecalled(d.Drain, d.Request)) && !d.isCatchingUp()
}

// wasDeletedOrUncordoned reports whether the node was deleted or uncordoned under a drain that had it.
func (d *drainPlanner) wasDeletedOrUncordoned() bool {
	return !d.hasNode() || d.wasUncordoned() || d.status.Phase == v1.PhaseReturning
}

// wasTakenMidCommand is asked of a drain that is Returning. If its command has no success on record, only an
// uncordon or the node's deletion can have brought it there.
func (d *drainPlanner) wasTakenMidCommand() bool {
	_, begun := d.Drain.Annotations[hostwork.BootIDAnnotation]
	return begun && (d.Drain.Annotations[hostwork.DoneAnnotation] == "" || !d.Drain.Spec.Release)
}

// keepSlotForCommand keeps the next node from starting before the outcome is known.
func (d *drainPlanner) keepSlotForCommand() {
	if d.status.Phase != v1.PhaseReturning {
		d.enter(v1.PhaseReturning)
	}
	d.hold, d.status.Exceptions, d.status.Notes = nil, nil, nil
	what := "Someone has uncordoned the node."
	if !d.hasNode() {
		what, d.plan.Confirm.Objects = "The node has been deleted.", true
	}
	d.setReason(v1.ReasonUpdating, "%s The drain keeps its slot until its command has an outcome.", what)
	d.markWaiting()
}

// skippedCommand is true of a node that is handed back although roll's command never began for it.
func (d *drainPlanner) skippedCommand() bool {
	_, begun := d.Drain.Annotations[hostwork.BootIDAnnotation]
	return hostwork.NeedsLease(d.Request) && !begun
}

// describeCommand is the word on a node that is drained for roll's command. It reports false for any other.
func (d *drainPlanner) describeCommand(drained, cancelled string) bool {
	if !hostwork.NeedsLease(d.Request) && !d.awaitsCommand() {
		return false
	}
	holder := text.Line(hostwork.LeaseOf(d.Request).Holder, 128)
	switch begun := d.awaitsCommand(); {
	case !d.isAttended() && begun:
		d.setReason(v1.ReasonUnattended, "%s The roll has stopped before its command had an outcome. Run the same roll again, or cancel request %s, which fails this node.",
			drained, d.Drain.Spec.Request)
	case !d.isAttended():
		d.setReason(v1.ReasonUnattended, "%s The roll has stopped, so nobody runs its command. Run the same roll again, or cancel request %s.", drained, d.Drain.Spec.Request)
	case !begun:
		d.setReason(v1.ReasonUpdating, "%s Waiting for %s to run the command.", drained, holder)
	case d.Drain.Annotations[hostwork.DoneAnnotation] != "":
		d.setReason(v1.ReasonUpdating, "%s The command has succeeded, and %s waits for the node to reboot. %s", drained, holder, cancelled)
	default:
		d.setReason(v1.ReasonUpdating, "%s %s is running the command. %s", drained, holder, cancelled)
	}
	return true
}
