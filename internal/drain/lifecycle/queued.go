package lifecycle

import (
	"cmp"
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (d *drainPlanner) queued() result {
	return run(
		d.returnIfDone, d.skipIfParked, d.passOverIfLost, d.followPoolRevision,
		d.joinQueue, d.measureJobs, d.followClosing, d.stopGangs, d.awaitTurn, d.runBeforeDrain, d.start,
	)
}

func (d *drainPlanner) skipIfParked() result {
	if d.Source == model.FromRevision && d.Node.Parked && !d.hasStarted() {
		return d.cancel(v1.ReasonParked, "the node is parked")
	}
	return proceed
}

// passOverIfLost ends a roll's drain whose node is about to be lost. Other work on its host only stays queued, but a roll has
// someone waiting for it to end.
func (d *drainPlanner) passOverIfLost() result {
	if !hostwork.RunsCommand(d.NodeDrain) || d.Status.DrainedAt != nil {
		return proceed
	}
	loss := model.LossBeside(d.Snapshot, d.NodeDrain, d.Now)
	d.requeueAt(loss.ChangesAt)
	// Until the other drain has the cordon too, to let go of it would bring pods back.
	if loss.By == nil || d.hasStarted() && !model.NeedsCordon(loss.By) {
		return proceed
	}
	return d.cancel(v1.ReasonNodeBeingLost, "the node is about to be lost, and request "+loss.By.Spec.Request+" empties it")
}

func (d *drainPlanner) joinQueue() result {
	verdict, judged := d.Verdicts[d.Name]
	if !judged && d.Status.Phase == "" && d.Attempts[d.Name].Err == nil {
		// The scheduler is about to see it. Waiting for that saves a write.
		return stop
	}
	d.Status.Phase = v1.PhaseQueued
	if d.Status.StartedAt == nil {
		d.Status.Pool, d.Status.Domain = d.Pool.Name, d.Pool.DomainOf(d.Node)
	} else {
		d.keepCordon()
	}
	d.runPrecheck()
	d.Status.Outlook = d.check.Outlook()
	if d.stored.Status.Phase == "" && d.Spec.Late {
		d.emit(v1.EventDrainQueued, nil, wording.Joined(d.NodeDrain, provider.CommandsFor(d.Node)))
	} else if d.stored.Status.Phase == "" {
		d.emit(v1.EventDrainQueued, nil, wording.Queued(d.NodeDrain, d.Request))
	}
	d.step.Awake = verdict.Awake || !judged && d.isNamedOnNode()
	return proceed
}

// awaitTurn proceeds once the drain could cordon its node.
func (d *drainPlanner) awaitTurn() result {
	verdict, judged := d.Verdicts[d.Name]
	switch hook := d.Status.Hook(v1.HookBeforeDrain); {
	case hook.Is(v1.HookRunning) && !d.IsRushed(d.Now):
		// Whatever has become of its turn, the hook is what it waits for.
		d.describeHook(hook)
		d.runClock()
	case verdict.Granted && d.mayStart():
		return proceed
	case verdict.Granted && reasons.Of(d.Status.Reason).BehindOthers && d.Status.Outlook != v1.OutlookHeld:
		// It starts in a moment, once the Node names it.
	case verdict.Reason == v1.ReasonWaitingForJobs && closing.AwaitsJobs(d.NodeDrain):
		d.awaitJobsClosed()
	case verdict.Reason == v1.ReasonWaitingForJobs:
		// The scheduler has yet to see that they have ended, or that the node is open again.
		d.wait(admission.Verdict{Reason: v1.ReasonWaitingForSlot, Message: "Waiting for a slot."})
	case verdict.Reason == v1.ReasonWaitingForTeam:
		d.awaitTeams(verdict)
	case judged:
		d.wait(verdict)
	}
	return stop
}

func (d *drainPlanner) isNamedOnNode() bool { return d.Node.Annotations[v1.DrainAnnotation] == d.Name }

func (d *drainPlanner) mayStart() bool {
	switch {
	case d.hold != nil && d.Status.StartedAt == nil:
		// The node was cordoned for it already, and the status was not written.
		return true
	case d.stored.Status.Outlook == v1.OutlookHeld || d.Status.Outlook == v1.OutlookHeld:
		// The scheduler goes by the stored outlook, so it may be dropping the slot even where the question has been answered.
		return false
	case d.Status.StartedAt == nil && (admission.IsStopped(d.Snapshot, d.pools.Of(d.Node), d.Request, d.Now) || d.isPausedByStep() || d.isEarly()):
		// The verdict is from before the pause, the halt or the new notBefore.
		return false
	case !d.Node.Cordoned && slices.ContainsFunc(d.Snapshot.DrainsOn(d.NodeName), d.hasYetToSeeUncordon):
		// A new cordon would hide the uncordon from a drain whose status does not show it yet.
		return false
	case d.evicting != "" || slices.ContainsFunc(d.plan.Steps, Step.usesNewSlot):
		return false
	default:
		// The Node has to name the drain first. Then whoever frees the slot has to change the Node, which
		// makes a cordon that was on its way fail.
		return d.isNamedOnNode()
	}
}

func (d *drainPlanner) hasYetToSeeUncordon(drain *v1.NodeDrain) bool {
	return drain.Spec.NodeUID == d.Node.UID && (model.NeedsCordon(drain) || d.marks.HoldOf(drain.Name) != nil)
}

// outranksQuestion has the waits in which an answer would start nothing, so that no question times out in them.
var outranksQuestion = []v1.Reason{
	v1.ReasonScheduled, v1.ReasonPaused, v1.ReasonHalted, v1.ReasonRevisionRegressed, v1.ReasonStepPaused, v1.ReasonOutsideWindow, v1.ReasonWaitingForTeam,
}

func (d *drainPlanner) wait(verdict admission.Verdict) {
	reason, message := cmp.Or(verdict.Reason, v1.ReasonPreChecking), cmp.Or(verdict.Message, "About to start.")
	// The verdict may be older than the pre-check that has just been made.
	switch held := d.Status.Outlook == v1.OutlookHeld; {
	case held && !slices.Contains(outranksQuestion, reason):
		reason, message = v1.ReasonNeedsDecision, "Request "+d.Request.Name+" needs a decision. "+wording.Obstacles(d.check.Obstacles())
	case reason == v1.ReasonNeedsDecision:
		reason, message = v1.ReasonPreChecking, "Decided, and back in the queue."
	case reason == v1.ReasonPreChecking && reasons.Of(d.Status.Reason).BehindOthers && d.Status.UpdateState() == "":
		// It still has no slot, and the report that it lacks takes a moment. To say so would be two more writes for every node.
		return
	}
	d.setReason(reason, "%s", message)
	if reason == v1.ReasonGoesLast && d.stored.Status.Reason != reason {
		d.emit(v1.EventDrainBlocked, &d.check.Result, wording.GoesLast(d.NodeDrain, d.check.Result, d.Now))
	}
	if reasons.Of(reason).HasClock(d.Source == model.FromTrigger) {
		d.runClock()
	} else {
		d.Status.Wait = nil
	}
}

// runBeforeDrain holds the drain's slot while the hook runs.
func (d *drainPlanner) runBeforeDrain() result {
	if d.hasStarted() || d.IsRushed(d.Now) || d.runHook(v1.HookBeforeDrain) == proceed {
		return proceed
	}
	if d.Status.Slot == nil {
		d.Status.Slot, d.Status.Wait = new(d.Verdicts[d.Name].Slot), nil
	}
	d.runClock()
	return stop
}

// start cordons the node. The baseline is stored with the phase, before the first eviction.
func (d *drainPlanner) start() result {
	slot := d.Verdicts[d.Name].Slot
	d.choosePart()
	d.enter(v1.PhaseDraining)
	d.Status.Slot, d.Status.Domain = &slot, slot.Domain
	if d.Status.StartedAt == nil {
		// The node may have been relabelled since the slot was granted. After beforeDrain it is too late to change pools.
		if granting := d.pools.Named(slot.Pool); granting != nil && d.stored.Status.Slot == nil {
			d.Status.Pool = granting.Name
		}
		d.recordStart()
	}
	// Not even an empty node is drained in this step: its pods count only as seen after the cordon.
	d.keepCordon()
	d.runPrecheck()
	d.evict()
	d.emit(v1.EventDrainStarted, &d.check.Result, wording.Started(d.NodeDrain, d.check.Result))
	return stop
}

// maxRevision is the longest that a pool's revision can be.
const maxRevision = 63

func (d *drainPlanner) recordStart() {
	status, since := &d.Status, d.timestamp()
	if d.hold != nil {
		since = d.hold.Since
	}
	status.StartedAt, status.Wait, status.YieldedTo = &since, &v1.Wait{Since: since}, ""
	status.Baseline = recovery.NewBaseline(d.Snapshot, d.Node)
	// After a crash the cordon is older than this snapshot, and the node may have been Ready then.
	status.Baseline.NotReady = !d.Node.Ready && d.hold == nil
	status.Baseline.Triggered = d.pools.Of(d.Node).Matching(d.Node) != nil
	status.Phase, status.Pool = cmp.Or(status.Phase, v1.PhaseQueued), cmp.Or(status.Pool, d.Pool.Name)
	// From here on the drain keeps this pool.
	d.Pool = d.pools.OfDrain(d.NodeDrain, d.Node)
	d.countReadyNodes()
	if d.Source == model.FromRevision {
		status.PreviousRevision = v1.WithoutRound(text.Line(d.Node.Annotations[v1.RevisionAnnotation], maxRevision))
	}
}
