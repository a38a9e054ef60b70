package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// failHook is a failed update, whichever hook it was.
func (d *drainPlanner) failHook(run *v1.HookRun) {
	what := fmt.Sprintf("Hook %s of node %s (Job %s/%s)", run.Hook, d.Node, v1.HookNamespace, run.Job)
	d.status.Acknowledged = false
	if run.Hook != v1.HookAfterReturn {
		d.setRevision(run.Revision)
		d.status.Updated = false
		d.failMaintenance(what, run.Message)
		return
	}
	d.finish(v1.PhaseFailed, v1.ReasonUpdateFailed, "%s failed: %s. Pool %s is halted.", what, strings.TrimSuffix(run.Message, "."), d.pool.Name)
	d.emit(v1.EventDrainFailed, d.status.Message)
}

// hookToRetry returns the failed hook that an acknowledgement has this drain run again, or nothing. A revision's node gets
// a new drain instead, unless only afterReturn has failed.
func (d *drainPlanner) hookToRetry() v1.HookPoint {
	failed := func(point v1.HookPoint) bool { return d.status.Hook(point).Is(v1.HookFailed) }
	switch {
	case d.status.Phase != v1.PhaseFailed || d.Request == nil || d.Request.DeletionTimestamp != nil || d.Drain.DeletionTimestamp != nil:
		return ""
	case failed(v1.HookAfterReturn):
		return v1.HookAfterReturn
	case rollout.IsRevisionDrain(d.Drain) || !d.hasNode() || d.cancellation() != "":
		return ""
	case failed(v1.HookBeforeReturn) && d.hold != nil && d.node.Cordoned:
		return v1.HookBeforeReturn
	case failed(v1.HookBeforeDrain) && !slices.ContainsFunc(d.otherDrains(), d.repeats):
		return v1.HookBeforeDrain
	default:
		return ""
	}
}

// repeats is true of a later drain of the same kind, with which someone has asked again.
func (d *drainPlanner) repeats(other *v1.NodeDrain) bool {
	return other.Spec.Mode == d.Drain.Spec.Mode && d.Drain.CreationTimestamp.Before(&other.CreationTimestamp)
}

// retryHook takes an acknowledged failure back. It reports whether the drain is under way again.
func (d *drainPlanner) retryHook() bool {
	point := d.hookToRetry()
	if point == "" || !d.status.Acknowledged || point == v1.HookBeforeDrain && d.status.HasHooksLeft() {
		return false
	}
	d.nextAttempt(point)
	switch {
	case point == v1.HookBeforeDrain:
		d.enter(v1.PhaseQueued)
		d.status.Slot = nil
	case point == v1.HookBeforeReturn:
		d.enter(v1.PhaseReturning)
		d.keepCordon()
	case d.status.DrainedAt != nil && d.status.FailedHook() == nil && d.updateFailure() == "" && (d.status.Updated || !rollout.IsRevisionDrain(d.Drain)):
		d.enter(v1.PhaseReturning)
	default:
		// It had ended before afterReturn failed.
		return false
	}
	d.status.FinishedAt, d.status.Acknowledged = nil, false
	d.setReason(v1.ReasonPreChecking, "The failure is acknowledged, and hook %s is tried again.", point)
	return true
}

// keepSlotForHooks reports whether a drain that has ended still has a hook to wait for, or to retry.
func (d *drainPlanner) keepSlotForHooks() bool {
	switch {
	case d.status.HasHooksLeft():
		d.markWaiting()
		d.Awake = true
	case d.hookToRetry() == v1.HookAfterReturn:
		d.status.Wait = nil
	default:
		return false
	}
	return true
}

// needsFinalizerForHooks keeps a NodeDrain that has ended until its last hook has run.
func (d *drainPlanner) needsFinalizerForHooks() bool {
	return d.status.HasHooksLeft() && d.hold == nil || d.hookToRetry() != ""
}
