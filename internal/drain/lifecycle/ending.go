package lifecycle

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (d *drainPlanner) endIfCancelled() result {
	if d.Cancellation() == "" {
		return proceed
	}
	d.doubtUnverifiedUpdate()
	return d.cancel(v1.ReasonCancelled, d.Cancellation())
}

// endIfUncordoned never cordons the node again. A drain that has done its work returns the node as if it had been released.
func (d *drainPlanner) endIfUncordoned() result {
	switch {
	case !d.wasUncordoned() || d.Status.Phase == v1.PhaseReturning || d.isDone():
		return proceed
	case d.Status.DrainedAt == nil || hostwork.SkipsCommand(d.Drain):
		return d.cancel(v1.ReasonUncordoned, "someone else uncordoned the node")
	default:
		return d.startReturning()
	}
}

// finish ends the drain and gives up its need for the cordon.
func (d *drainPlanner) finish(phase v1.Phase, reason v1.Reason, format string, args ...any) result {
	if d.Source == model.FromRevision && d.Status.Revision == "" {
		d.Status.Pool = d.Pool.Name
		d.setRevision(d.Pool.Spec.Revision)
	}
	d.enter(phase)
	d.setReason(reason, format, args...)
	d.Status.FinishedAt, d.Status.Exceptions, d.Status.Notes = new(d.timestamp()), nil, nil
	if reason == v1.ReasonUpdateFailed && d.Request != nil {
		// To delete a request answers only earlier failures. These times are whole seconds, and from two clocks.
		if deleted := d.Request.DeletionTimestamp; deleted != nil && !deleted.Before(d.Status.FinishedAt) {
			d.Status.FinishedAt.Time = deleted.Add(time.Second)
		}
	}
	d.hold = nil
	d.keepSlotWhileUnhealthy()
	return stop
}

func (d *drainPlanner) cancel(reason v1.Reason, why string) result {
	d.finish(v1.PhaseCancelled, reason, "The drain of node %s is cancelled: %s. %s", d.NodeName, why, d.aftermath())
	d.emit(v1.EventDrainCancelled, nil, d.Status.Message)
	return stop
}

// clearAcknowledgement has to come before a failure, since a request's acknowledgement covers only the
// failures so far. It can go once those have each taken note of it.
func (d *drainPlanner) clearAcknowledgement() result {
	d.step.Unacknowledge = !slices.ContainsFunc(d.Snapshot.DrainsOf(d.Request), func(other *v1.NodeDrain) bool {
		return other.Status.Phase == v1.PhaseFailed && !other.Status.Acknowledged
	})
	d.requeueAt(d.Now.Add(time.Second))
	return stop
}

// timeOut is onTimeout: Fail.
func (d *drainPlanner) timeOut() result {
	if d.Asked.Acknowledged {
		return d.clearAcknowledgement()
	}
	d.runPrecheck()
	why := wording.Waiting(d.check.Result)
	if attached := d.attached(); len(attached) > 0 {
		why += " Still attached: " + text.List(attached, 3) + "."
	}
	why += " " + wording.AwaitedBudgets(d.check.Result)
	d.finish(v1.PhaseFailed, v1.ReasonTimedOut, "The drain of node %s gave up after its timeout of %s, with %s remaining. %s %s",
		d.NodeName, text.Duration(d.Pool.Timeout(d.Asked)), text.Count(len(d.remaining()), "pod"), d.aftermath(), why)
	d.emit(v1.EventDrainFailed, nil, d.Status.Message)
	return stop
}

// aftermath says how a drain that stops early leaves its node.
func (d *drainPlanner) aftermath() string {
	switch {
	case !d.hasStarted() && d.Spec.Mode == v1.ModeRetire:
		return "No pod was touched."
	case !d.hasStarted():
		return "The node was not touched."
	case d.staysCordoned():
		return "The node stays cordoned, since that is not this drain's doing alone."
	default:
		return "The node is schedulable again."
	}
}

// afterEnd is the step of a drain that has ended. It may still have a hook to run or to retry, and a slot to give up.
func (d *drainPlanner) afterEnd() {
	d.Status.Acknowledged = d.Status.Acknowledged || d.isSuperseded() || rollout.IsRetried(d.stored) ||
		d.Status.Phase == v1.PhaseFailed && d.Asked.Acknowledged
	if d.retryHook() == stop {
		return
	}
	if d.hold != nil && (!d.hold.OutlivesDrain || !d.Node.Cordoned) {
		d.hold = nil
	}
	if d.Status.Reason == v1.ReasonUpdateFailed {
		d.afterFailedTask()
		return
	}
	d.runAfterReturn()
	d.keepSlotWhileUnhealthy()
}

// keepSlotWhileUnhealthy lets a drain that stopped early go on counting against the limits for as long as its
// node is worse off than it was.
func (d *drainPlanner) keepSlotWhileUnhealthy() {
	switch {
	case d.keepSlotForHooks() == stop:
	case d.Status.Phase != v1.PhaseCompleted && d.Status.Slot != nil && d.recovery().UnhealthyReason() != "":
		d.keepWaiting()
	default:
		d.freeSlot()
	}
}

// keepSlotForHooks stops where a drain that has ended still has a hook to wait for, or to retry.
func (d *drainPlanner) keepSlotForHooks() result {
	switch {
	case d.Status.HasHooksLeft():
		return d.keepWaiting()
	case d.hookToRetry() == v1.HookAfterReturn:
		d.Status.Wait = nil
		return stop
	default:
		return proceed
	}
}

// freeSlot also ends the wait that the slot was kept for, which would otherwise time out.
//
// Of the baseline, it keeps only what an updated node was like. A bad revision may show long after the drain, and the
// rollback then goes by that.
func (d *drainPlanner) freeSlot() {
	before := d.Status.Baseline
	d.Status.Slot, d.Status.Wait, d.Status.Baseline = nil, nil, nil
	if before != nil && before.Node != nil && d.Status.Updated {
		d.Status.Baseline = &v1.Baseline{Node: before.Node}
	}
}
