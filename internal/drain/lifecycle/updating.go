package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (d *drainPlanner) isUpdating() bool {
	return hostwork.InProgress(d.Drain) && !d.isRebootAllThatWasLeft()
}

// followPoolRevision follows the pool. So a revision that is changed in mid-roll needs no second drain.
func (d *drainPlanner) followPoolRevision() {
	isKnown := d.status.Phase != "" || d.Verdicts[d.Drain.Name] != admission.Verdict{}
	if rollout.IsRevisionDrain(d.Drain) && d.pool.Spec.Revision != "" && isKnown && d.status.Phase != v1.PhaseReturning {
		d.setRevision(d.pool.Spec.Revision)
	}
}

// setRevision knows who set only the pool's present revision.
func (d *drainPlanner) setRevision(revision string) {
	if d.status.Revision == revision {
		return
	}
	d.status.Revision, d.status.RevisedBy = revision, ""
	if revision == d.pool.Spec.Revision {
		d.status.RevisedBy = actors.Reviser(d.pool.DrainPool).Name()
	}
}

// isUpToDate does not believe an annotation that this very plan replaces, as after a rollback in mid-update.
func (d *drainPlanner) isUpToDate() bool {
	revision := d.pool.Spec.Revision
	return rollout.IsRevisionDrain(d.Drain) && revision != "" && nodestate.RunsRevision(d.node, revision) && cmp.Or(d.reachedRevision, revision) == revision
}

func (d *drainPlanner) upToDate() {
	d.setRevision(d.pool.Spec.Revision)
	d.status.Updated = true
	if d.status.StartedAt == nil {
		d.status.Pool = d.pool.Name
		d.finish(v1.PhaseCompleted, v1.ReasonUpToDate, "Node %s runs revision %s, and needs no drain.", d.node.Name, d.status.Revision)
		return
	}
	d.enter(v1.PhaseReturning)
	d.returning()
}

// handleUpdate is the word on a node that is drained for an update. It reports false for any other.
func (d *drainPlanner) handleUpdate(drained string) bool {
	forRevision := rollout.IsRevisionDrain(d.Drain)
	if forRevision && d.marks.Tampered {
		// After a failed update the annotation may name this very revision, and an updater could not show
		// its success by writing the same again.
		d.marks.Tampered, d.forgetRevision = false, true
	}
	waits := ""
	if d.cancellation() != "" {
		waits = "The drain is cancelled once that has an outcome."
	}
	switch state := d.status.UpdateState(); {
	case hostwork.RunsCommand(d.Drain):
		return d.describeCommand(drained, waits)
	case d.isUpdating() && state == v1.UpdateApplying:
		d.setReason(v1.ReasonUpdating, "The node is drained, and its agent is applying revision %s. %s", d.status.Report.Update.Revision, waits)
	case d.isUpdating():
		d.setReason(v1.ReasonUpdating, "The node is drained, and was told to reboot. Waiting for it to come back. %s", waits)
	case forRevision && d.awaitsUpdateHook():
	case forRevision:
		d.setReason(v1.ReasonUpdating, "The node is drained. Waiting for an updater to set %s=%s.", v1.RevisionAnnotation, d.status.Revision)
	default:
		return false
	}
	return true
}

// forgetHalfAppliedRevision is for an update that an uncordon leaves half-way. Its host may not run the old revision
// any more, so a rollback must not pass it over.
func (d *drainPlanner) forgetHalfAppliedRevision() {
	hasBegun := d.status.Phase == v1.PhaseDrained || d.status.Phase == v1.PhaseDraining
	if !rollout.IsRevisionDrain(d.Drain) || !hasBegun || d.status.UpdateState() == "" || !d.hasNode() || !d.wasUncordoned() {
		return
	}
	// The agent may have seen the uncordon first, and stood down already.
	update := d.status.Report.Update
	d.forgetRevision = d.forgetRevision || update.Attempts > 0 && !nodestate.RunsRevision(d.node, update.Revision)
}

// doubtUnverifiedUpdate keeps a node in its pool's roll where a cancel comes between its update and its beforeReturn.
func (d *drainPlanner) doubtUnverifiedUpdate() {
	wasUpdated := d.status.Updated || d.status.Hook(v1.HookUpdate).Is(v1.HookSucceeded) || d.status.DrainedAt != nil && d.isUpToDate()
	if wasUpdated && d.cronJobFor(v1.HookBeforeReturn) != "" && !d.status.Hook(v1.HookBeforeReturn).Is(v1.HookSucceeded) {
		d.marks.Tampered, d.status.Updated = true, false
	}
}

// updateFailure says why the node's maintenance has failed, or is empty.
func (d *drainPlanner) updateFailure() string {
	switch {
	case d.Drain.Spec.Mode != v1.ModeMaintain || d.status.Phase == v1.PhaseReturning && !d.wasTakenMidCommand():
		return ""
	case d.Drain.Spec.Fail != "":
		return d.Drain.Spec.Fail
	case d.hasLostCommand():
		return lostCommand
	case hostwork.UsesAgent(d.Drain) && d.status.UpdateState() == v1.UpdateFailed:
		return cmp.Or(d.status.Report.Update.Message, "its agent gave no reason")
	default:
		return ""
	}
}

// failUpdate leaves the node as it is, since nobody knows what state its host is in.
func (d *drainPlanner) failUpdate() {
	if !d.hasNode() {
		d.plan.Confirm.Objects = true
	}
	if d.hasLostCommand() {
		// The plugin stores an outcome before it gives up its lease, and the snapshot may have only the latter.
		d.confirmDrain(d.Drain.Name)
	}
	if d.spec.Acknowledged {
		d.clearAcknowledgement()
		if d.status.Phase == v1.PhaseDrained && !d.isStillDrained() {
			d.enter(v1.PhaseDraining)
		}
		return
	}
	if d.status.UpdateState() == v1.UpdateFailed && d.status.Report.Update.Revision != "" {
		// If the pool has moved on meanwhile, that acknowledges this failure.
		d.setRevision(d.status.Report.Update.Revision)
	}
	d.failMaintenance("The update of node "+d.Node, d.updateFailure())
}

func (d *drainPlanner) failMaintenance(what, why string) {
	slot, touched, aftermath := d.status.Slot, d.status.StartedAt != nil, "The node stays cordoned."
	switch {
	case !d.hasNode():
		aftermath = "The node has been deleted."
	case !touched:
		aftermath = "The node was not touched."
	case !d.node.Cordoned:
		aftermath = "Someone has uncordoned the node."
	}
	d.status.Pool = d.pool.Name
	d.finish(v1.PhaseFailed, v1.ReasonUpdateFailed, "%s failed: %s. %s Pool %s is halted.", what, strings.TrimSuffix(text.Plain(why), "."), aftermath, d.pool.Name)
	d.emit(v1.EventDrainFailed, d.status.Message)

	if !d.hasNode() {
		d.status.Slot = slot
		return
	}
	d.marks.Tampered = d.marks.Tampered || touched && rollout.IsRevisionDrain(d.Drain)
	if touched && d.node.Cordoned {
		d.keepFailedCordon()
		d.status.Slot, d.status.Wait, d.Awake = slot, nil, false
	}
}

func (d *drainPlanner) keepFailedCordon() {
	d.keepCordon()
	d.hold.Lasting, d.hold.Failed = true, true
}

// guardsFailure keeps a NodeDrain that was deleted in mid-update until its failure is acknowledged. The pool
// is halted only for as long as the drain exists.
func (d *drainPlanner) guardsFailure() bool {
	return d.status.Reason == v1.ReasonUpdateFailed && d.Drain.DeletionTimestamp != nil && d.Request != nil && admission.IsUnanswered(d.Next, d.Request)
}

// afterFailedUpdate keeps the slot for as long as the cordon. A deleted node has none, so its slot stays until
// the failure is acknowledged and the loss made good.
func (d *drainPlanner) afterFailedUpdate() {
	if !d.hasNode() {
		if d.awaitsAfterReturn() || d.status.Acknowledged {
			d.keepSlotWhileUnhealthy()
		}
		return
	}
	if d.status.Slot != nil && d.status.StartedAt != nil && d.isCordonUnclaimed() {
		d.keepFailedCordon()
	}
	released := d.Drain.Spec.Release || isFromAnnotation(d.Drain) && d.desired.State == nodestate.DesiredUncordon
	// beforeReturn ran because of that very release, and has found the node unfit.
	if released && !d.status.Hook(v1.HookBeforeReturn).Is(v1.HookFailed) {
		d.hold = nil
	}
	// The hold is gone from the Node once the next maintenance has taken over.
	if d.hold != nil {
		return
	}
	if d.awaitsAfterReturn(); !d.keepSlotForHooks() {
		d.freeSlot()
	}
}

// withoutSuperseded drops the holds of failed updates as the next maintenance of the node begins. One that was asked for
// before an unanswered failure knows nothing of that, and a trigger's repairs nothing.
func (n *nodePlanner) withoutSuperseded(holds []nodestate.Hold, steps []Step) []nodestate.Hold {
	i := slices.IndexFunc(steps, func(step Step) bool {
		return step.hold != nil && step.hold.Keeps && step.Drain.Status.StartedAt == nil && n.marks.HoldOf(step.Drain.Name) == nil && triggers.Of(step.Drain) == ""
	})
	if i < 0 {
		return holds
	}
	askedAt := steps[i].Drain.CreationTimestamp
	isNewsToIt := func(failed Step) bool {
		return failed.Request != nil && admission.IsUnanswered(failed.Next, failed.Request) && !failed.Next.Status.FinishedAt.Before(&askedAt)
	}
	return slices.DeleteFunc(holds, func(hold nodestate.Hold) bool {
		return hold.Failed && !slices.ContainsFunc(steps, func(step Step) bool { return step.Drain.Name == hold.Drain && isNewsToIt(step) })
	})
}

// announceRevision tells an updater that the node is its to work on.
func (n *nodePlanner) announceRevision(state *NodeState, next *nodestate.Marks, steps []Step) {
	next.Tampered = n.marks.Tampered && n.pools.Of(n.node).Spec.Revision != ""
	state.Annotations[v1.DesiredRevisionAnnotation] = ""
	for _, step := range steps {
		if rollout.IsRevisionDrain(step.Drain) && step.Next.Status.Phase == v1.PhaseDrained && !n.isUpdatedByHook(step.Next) {
			state.Annotations[v1.DesiredRevisionAnnotation] = step.Next.Status.Revision
		}
	}
	// Without the mark, nothing would say that the annotation is not to be believed.
	if n.forgetRevision || n.marks.Tampered && !next.Tampered {
		state.Annotations[v1.RevisionAnnotation] = ""
	}
	if n.reachedRevision != "" {
		state.Annotations[v1.RevisionAnnotation] = n.reachedRevision
	}
}

// isUpdatedByHook keeps any other updater from working on the host at the same time.
func (n *nodePlanner) isUpdatedByHook(drain *v1.NodeDrain) bool {
	return n.pools.OfDrain(drain, n.node).Spec.Hooks.Update != "" || hostwork.RunsHook(drain)
}
