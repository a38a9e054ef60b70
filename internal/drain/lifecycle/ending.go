package lifecycle

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// finish ends the drain and gives up its need for the cordon.
func (d *drainPlanner) finish(phase v1.Phase, reason v1.Reason, format string, args ...any) {
	if rollout.IsRevisionDrain(d.Drain) && d.status.Revision == "" {
		d.status.Pool = d.pool.Name
		d.setRevision(d.pool.Spec.Revision)
	}
	d.enter(phase)
	d.setReason(reason, format, args...)
	d.status.FinishedAt, d.status.Exceptions, d.status.Notes = new(d.timestamp()), nil, nil
	if reason == v1.ReasonUpdateFailed && d.Request != nil && d.Request.DeletionTimestamp != nil && !d.Request.DeletionTimestamp.Before(d.status.FinishedAt) {
		// A deletion answers only earlier failures. These times are whole seconds, and from two clocks.
		d.status.FinishedAt.Time = d.Request.DeletionTimestamp.Add(time.Second)
	}
	d.hold = nil
	d.keepSlotWhileUnhealthy()
}

func (d *drainPlanner) cancel(reason v1.Reason, why string) {
	d.finish(v1.PhaseCancelled, reason, "The drain of node %s is cancelled: %s. %s", d.node.Name, why, d.aftermath())
	d.emit(v1.EventDrainCancelled, d.status.Message)
}

// clearAcknowledgement has to come before a failure, since a request's acknowledgement covers only the
// failures so far. It can go once those have each taken note of it.
func (d *drainPlanner) clearAcknowledgement() {
	d.Unacknowledge = !slices.ContainsFunc(d.Snapshot.DrainsOf(d.Request), func(other *v1.NodeDrain) bool {
		return other.Status.Phase == v1.PhaseFailed && !other.Status.Acknowledged
	})
	d.requeueAt(d.Now.Add(time.Second))
}

func (d *drainPlanner) fail() {
	if d.spec.Acknowledged {
		d.clearAcknowledgement()
		return
	}
	d.plan.Confirm.Pods, d.plan.Confirm.Objects = true, true
	d.runPrecheck()
	why := wording.Waiting(d.Check)
	if attached := d.attached(); len(attached) > 0 {
		why += " Still attached: " + text.List(attached, 3) + "."
	}
	why += " " + wording.AwaitedBudgets(d.Check)
	d.finish(v1.PhaseFailed, v1.ReasonTimedOut, "The drain of node %s gave up after its timeout of %s, with %s remaining. %s %s",
		d.node.Name, text.Duration(d.pool.Timeout(d.spec)), text.Count(len(d.remaining()), "pod"), d.aftermath(), why)
	d.emit(v1.EventDrainFailed, d.status.Message)
}

// aftermath says how a drain that stops early leaves its node.
func (d *drainPlanner) aftermath() string {
	switch {
	case d.status.StartedAt == nil && d.hold == nil && d.Drain.Spec.Mode == v1.ModeRetire:
		return "No pod was touched."
	case d.status.StartedAt == nil && d.hold == nil:
		return "The node was not touched."
	case d.staysCordoned():
		return "The node stays cordoned, since that is not this drain's doing alone."
	default:
		return "The node is schedulable again."
	}
}

// leaveCordoned ends a drain whose result stays although nobody is left to look after it.
func (d *drainPlanner) leaveCordoned() {
	d.plan.Confirm.Objects = true
	if d.node.Cordoned {
		d.skipHook(v1.HookAfterReturn, "the node stays cordoned")
	}
	d.finish(v1.PhaseCompleted, v1.ReasonRequestDeleted, "Request %s is gone. The node stays as it is.", d.Drain.Spec.Request)
	if d.node.Cordoned {
		d.keepCordon()
	}
}

func (d *drainPlanner) afterEnd() {
	d.status.Acknowledged = d.status.Acknowledged || d.isSuperseded() || d.status.Phase == v1.PhaseFailed && d.spec.Acknowledged
	if d.retryHook() {
		return
	}
	if d.hold != nil && (!d.hold.Lasting || !d.node.Cordoned) {
		d.hold = nil
	}
	if d.status.Reason == v1.ReasonUpdateFailed {
		d.afterFailedUpdate()
		return
	}
	d.awaitsAfterReturn()
	d.keepSlotWhileUnhealthy()
}

// isSuperseded reports whether the pool has gone on from the revision that the drain failed to apply, or was stopped from applying.
func (d *drainPlanner) isSuperseded() bool {
	pool := d.pools.InChargeOf(d.Drain, d.node)
	if d.status.StartedAt == nil && d.hasNode() && d.status.Phase != v1.PhaseFailed {
		pool = d.pools.Of(d.node)
	}
	// Only another revision answers a failure. The pool default may have the node just until its own pool has a new name.
	if d.status.Phase == v1.PhaseFailed && (pool.Spec.Revision == "" || pool.Name == v1.DefaultPool && d.status.Pool != v1.DefaultPool) {
		return false
	}
	return rollout.IsSetAside(d.Drain) && d.status.Revision != pool.Spec.Revision
}

// keepSlotWhileUnhealthy lets a drain that stopped early go on counting against the limits for as long as its
// node is worse off than it was.
func (d *drainPlanner) keepSlotWhileUnhealthy() {
	if d.keepSlotForHooks() {
		return
	}
	if d.status.Phase != v1.PhaseCompleted && d.status.Slot != nil && d.harm() != "" {
		d.markWaiting()
		d.Awake = true
		return
	}
	d.freeSlot()
}

// harm says how the drain's node, or the cluster without it, is worse off than before the drain, or is empty.
func (d *drainPlanner) harm() string {
	baseline := d.status.Baseline
	switch {
	case !d.hasNode():
		_, loss := d.loss()
		return loss
	case d.status.StartedAt == nil, baseline != nil && baseline.NotReady:
		return ""
	case baseline != nil && !baseline.Triggered && d.sickness() != "":
		return text.Sentence(d.sickness())
	case d.problem().Kind > recovery.Changed:
		return text.Sentence(d.problem().Message)
	default:
		return ""
	}
}

// freeSlot also ends the wait that the slot was kept for, which would otherwise time out.
//
// Of the baseline, it keeps only what an updated node was like. A revision's harm may show long after the drain, and the
// rollback then goes by that.
func (d *drainPlanner) freeSlot() {
	before := d.status.Baseline
	d.status.Slot, d.status.Wait, d.status.Baseline = nil, nil, nil
	if before != nil && before.Node != nil && d.status.Updated {
		d.status.Baseline = &v1.Baseline{Node: before.Node}
	}
}
