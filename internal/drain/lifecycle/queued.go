package lifecycle

import (
	"cmp"
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func (d *drainPlanner) queued() {
	verdict, judged := d.Verdicts[d.Drain.Name]
	if !judged && d.status.Phase == "" && d.Attempts[d.Drain.Name].Err == nil {
		// The scheduler is about to see it. Waiting for that saves a write.
		return
	}
	d.status.Phase = v1.PhaseQueued
	if d.status.StartedAt == nil {
		d.status.Pool, d.status.Domain = d.pool.Name, d.pool.DomainOf(d.node)
	} else {
		d.keepCordon()
	}
	d.runPrecheck()
	d.status.Outlook = d.Check.Outlook()
	if d.Drain.Status.Phase == "" && d.Drain.Spec.Late {
		d.emit(v1.EventDrainQueued, wording.Joined(d.Next, provider.CommandsFor(d.node)))
	} else if d.Drain.Status.Phase == "" {
		d.emit(v1.EventDrainQueued, wording.Queued(d.Next, d.Request))
	}

	d.Awake = verdict.Awake || !judged && d.isNamedOnNode()
	switch hook := d.status.Hook(v1.HookBeforeDrain); {
	case hook.Is(v1.HookRunning) && d.spec.CompleteBy == nil:
		d.describeHook(hook)
		d.markWaiting()
	case verdict.Granted && d.mayStart() && d.awaitsBeforeDrain(verdict.Slot):
	case verdict.Granted && d.mayStart():
		d.start(verdict.Slot)
	case verdict.Granted && reasons.Of(d.status.Reason).BehindOthers && d.status.Outlook != v1.OutlookHeld:
		// It starts in a moment, once the Node names it.
	case judged:
		d.wait(verdict)
	}
}

func (d *drainPlanner) isNamedOnNode() bool {
	return d.node.Annotations[v1.DrainAnnotation] == d.Drain.Name
}

func (d *drainPlanner) mayStart() bool {
	if d.hold != nil && d.status.StartedAt == nil {
		// The node was cordoned for it already, and the status was not written.
		return true
	}
	if d.Drain.Status.Outlook == v1.OutlookHeld {
		// The scheduler goes by the stored outlook, and may be dropping the slot.
		return false
	}
	if d.status.StartedAt == nil && admission.IsStopped(d.Snapshot, d.pools.Of(d.node), d.spec) {
		// The verdict is from before the pause or the halt.
		return false
	}
	if !d.node.Cordoned && slices.ContainsFunc(d.Snapshot.DrainsOn(d.Node), d.isOverruled) {
		// A new cordon would hide the uncordon from a drain whose status does not show it yet.
		return false
	}
	// The Node has to name the drain first. Then whoever frees the slot has to change the Node, which
	// makes a cordon that was on its way fail.
	return d.status.Outlook != v1.OutlookHeld && d.evicting == "" && d.plan.Confirm.Slot == "" && d.isNamedOnNode()
}

// isOverruled is true, on an uncordoned node, of a drain that has yet to end for that.
func (d *drainPlanner) isOverruled(drain *v1.NodeDrain) bool {
	return drain.Spec.NodeUID == d.node.UID && (isHolding(drain) || d.marks.HoldOf(drain.Name) != nil)
}

func (d *drainPlanner) wait(verdict admission.Verdict) {
	reason, message := cmp.Or(verdict.Reason, v1.ReasonPreChecking), cmp.Or(verdict.Message, "About to start.")
	// The verdict may be older than the pre-check that has just been made.
	switch held := d.status.Outlook == v1.OutlookHeld; {
	case held && reason != v1.ReasonPaused && reason != v1.ReasonHalted && reason != v1.ReasonOutsideWindow:
		reason, message = v1.ReasonNeedsDecision, "Request "+d.Request.Name+" needs a decision. "+wording.Obstacles(d.Check.Obstacles())
	case reason == v1.ReasonNeedsDecision:
		reason, message = v1.ReasonPreChecking, "Decided, and back in the queue."
	case reason == v1.ReasonPreChecking && reasons.Of(d.status.Reason).BehindOthers && d.status.UpdateState() == "":
		// It still has no slot, and the report that it lacks takes a moment. To say so would be two more writes for every node.
		return
	}
	d.setReason(reason, "%s", message)
	if reason == v1.ReasonGoesLast && d.Drain.Status.Reason != reason {
		d.Events = append(d.Events, events.ForDrain(d.Next, &d.Check, v1.EventDrainBlocked, wording.GoesLast(d.Next, d.Check, d.Now)))
	}
	if reasons.Of(reason).TimesOut {
		d.markWaiting()
	} else {
		d.status.Wait = nil
	}
}

// start cordons the node. The baseline is stored with the phase, before the first eviction.
func (d *drainPlanner) start(slot v1.Slot) {
	d.plan.Confirm.Slot = d.Drain.Name
	// The Node does not show a drain that has started and ended since the snapshot last heard of it.
	d.confirmDrain(d.Drain.Name)
	d.enter(v1.PhaseDraining)
	d.status.Slot, d.status.Domain = &slot, slot.Domain
	if d.status.StartedAt == nil {
		// The node may have been relabelled since the slot was granted. After beforeDrain it is too late to change pools.
		if granting := d.pools.Named(slot.Pool); granting != nil && d.Drain.Status.Slot == nil {
			d.status.Pool, d.pool = granting.Name, granting
		}
		d.recordStart()
	}
	// Not even an empty node is drained in this step: its pods count only as seen after the cordon.
	d.keepCordon()
	d.runPrecheck()
	d.evict()
	d.Events = append(d.Events, events.ForDrain(d.Next, &d.Check, v1.EventDrainStarted, wording.Started(d.Next, d.Check)))
}

// maxRevision is the longest that a pool's revision can be.
const maxRevision = 63

func (d *drainPlanner) recordStart() {
	since := d.timestamp()
	if d.hold != nil {
		since = d.hold.Since
	}
	d.status.StartedAt, d.status.Wait, d.status.YieldedTo = &since, &v1.Wait{Since: since}, ""
	d.status.Baseline = recovery.NewBaseline(d.Snapshot, d.node)
	// After a crash the cordon is older than this snapshot, and the node may have been Ready then.
	d.status.Baseline.NotReady = !d.node.Ready && d.hold == nil
	d.status.Baseline.Triggered = d.pools.Of(d.node).Matching(d.node) != nil
	d.status.Phase, d.status.Pool = cmp.Or(d.status.Phase, v1.PhaseQueued), cmp.Or(d.status.Pool, d.pool.Name)
	d.pool = d.pools.OfDrain(d.Next, d.node)
	d.countReadyNodes()
	if rollout.IsRevisionDrain(d.Drain) {
		d.status.PreviousRevision = text.Line(d.node.Annotations[v1.RevisionAnnotation], maxRevision)
	}
}
