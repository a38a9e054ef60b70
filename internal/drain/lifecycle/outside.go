package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// followOutside is the step of a drain that another program carries out. It never changes the Node, removes no pod and runs no hook.
//
//	Queued     only under outsideDrains: Queue
//	Draining   while the program evicts, and then until what it moved has recovered
//	Drained    the same wait, where it has emptied the node
//	Returning  the same wait, where that node is back in service or deleted
func (d *drainPlanner) followOutside() result {
	d.step.Outside = true
	return run(d.stopFollowing, d.noteAsks, d.awaitOutsideTurn, d.followEvictions, d.awaitMovedWorkloads, d.endOutside)
}

func (d *drainPlanner) caller() string { return d.Request.Outside().By }

// stopFollowing lets a person, or a drain of our own, take the node over.
func (d *drainPlanner) stopFollowing() result {
	others := d.otherDrains()
	switch own := slices.IndexFunc(others, model.NeedsCordon); {
	case d.Cancellation() != "":
		return d.finishOutside(v1.PhaseCancelled, v1.ReasonCancelled,
			"The other program's drain of node %s is no longer followed or delayed: %s.", d.NodeName, d.Cancellation())
	case own >= 0 && d.Node != nil && d.Status.DrainedAt == nil:
		return d.finishOutside(v1.PhaseCancelled, v1.ReasonTakenOver,
			"Request %s has taken the drain of node %s over from %s.", others[own].Spec.Request, d.NodeName, d.caller())
	default:
		return proceed
	}
}

// noteAsks shows the webhook that the leader is at work. It clears no pod until a later step has.
func (d *drainPlanner) noteAsks() result {
	stored := cmp.Or(d.Status.Outside, &v1.OutsideStatus{})
	d.Status.Outside = &v1.OutsideStatus{LastAskedAt: d.Request.Outside().LastAskedAt, IdleSince: stored.IdleSince}
	return proceed
}

// awaitOutsideTurn proceeds once the drain has started. One that does not queue is under way already, so it takes a slot unasked,
// and the ledger copies that from its status.
func (d *drainPlanner) awaitOutsideTurn() result {
	verdict, judged := d.Verdicts[d.Name]
	switch queues := d.OutsideDrains() == v1.OutsideQueue; {
	case d.hasStarted() || d.Node == nil:
		return proceed
	case queues && !d.Node.IsClosed(), queues && d.hasFallenSilent():
		return d.endOutside()
	case !queues || outside.PolicyFor(d.Node, d.Pool) != v1.OutsideQueue || !outside.MayHoldPods(d.Snapshot, d.Node, d.Now):
		d.step.tookSlot = true
		return d.startOutside(admission.SlotFor(d.Node, d.Pool))
	case verdict.Granted && !admission.IsStopped(d.Snapshot, d.Pool, d.Request, d.Now):
		return d.startOutside(verdict.Slot)
	case d.joinQueue() == proceed && judged:
		d.wait(verdict)
		// No agent is woken, so the coordinator reports.
		d.step.Awake = true
	}
	return stop
}

func (d *drainPlanner) startOutside(slot v1.Slot) result {
	d.enter(v1.PhaseDraining)
	d.Status.Slot, d.Status.Pool, d.Status.Domain = &slot, slot.Pool, slot.Domain
	d.recordStart()
	d.emit(v1.EventDrainStarted, nil, wording.StartedOutside(d.NodeDrain, d.Request))
	return proceed
}

// followEvictions stops for as long as the other program has pods to evict, and shows signs of life.
func (d *drainPlanner) followEvictions() result {
	if d.Node == nil {
		return proceed
	}
	if d.Status.Phase != v1.PhaseDraining && d.Node.IsClosed() && d.hasPodsLeft() {
		d.enter(v1.PhaseDraining)
	}
	d.runPrecheck()
	recovery.RecordEvicted(d.Snapshot, d.Status.Baseline, d.check.Pods, d.Evicted, d.Now)
	d.step.Evicted = d.Evicted
	if !d.Node.IsClosed() || !d.hasPodsLeft() || d.trackIdleness() {
		return proceed
	}
	if d.protects() {
		d.protect()
	}
	if !slices.ContainsFunc(d.remaining(), d.isHeld) {
		reason, message := d.describeUnheld()
		d.setReason(reason, "%s", message)
		return d.waitWithoutTimeout()
	}
	reason, message := d.describeRemaining(v1.ReasonEvicting)
	return d.await(reason, "Being drained by %s. %s", d.caller(), message)
}

func (d *drainPlanner) hasPodsLeft() bool {
	d.runPrecheck()
	return len(d.remaining())+len(d.check.Exceptions()) > 0
}

// isHeld is false of a pod that is free to go, or is within its grace period.
func (d *drainPlanner) isHeld(plan precheck.Plan) bool {
	if plan.State != v1.PodShuttingDown {
		return plan.State != v1.PodNext
	}
	overdue := plan.Pod.StopBy.Add(time.Minute)
	d.requeueAt(overdue)
	return !d.Now.Before(overdue)
}

func (d *drainPlanner) describeUnheld() (v1.Reason, string) {
	if len(d.remaining()) == 0 {
		return v1.ReasonWaitingForCaller, fmt.Sprintf("Being drained by %s, which has not evicted %s.", d.caller(), text.List(wording.PodNames(d.check.Exceptions()), 3))
	}
	_, message := d.describeRemaining(v1.ReasonEvicting)
	return v1.ReasonEvicting, "Being drained by " + d.caller() + ". " + message
}

// waitWithoutTimeout has progress Events, and never a Warning.
func (d *drainPlanner) waitWithoutTimeout() result {
	d.Status.Wait, d.step.Awake = &v1.Wait{Since: *d.Status.StartedAt}, true
	return stop
}

func (d *drainPlanner) protects() bool {
	return d.OutsideDrains() != v1.OutsideObserve && outside.MayHoldPods(d.Snapshot, d.Node, d.Now)
}

// checkOutside is runPrecheck's last step. The leader's own pod is not kept, since its peer answers the webhook too.
func (d *drainPlanner) checkOutside(in holds.Input) holds.Result {
	in.Policy.Notes = nil
	if !d.protects() {
		return holds.Result{Result: precheck.Check(d.Snapshot, d.Node, in.Policy, d.Now)}
	}
	options := d.holdOptions(in.Policy)
	options.Leader = types.NamespacedName{}
	return holds.Check(in, options)
}

// protect surges and asks for room as a drain of our own would, and clears the pods that such a drain would evict now.
func (d *drainPlanner) protect() {
	d.step.Evict = true
	d.recordHolds()
	for _, plan := range d.remaining() {
		if plan.Pod.Live() && !outside.Holds(d.Snapshot, plan.Pod, plan.State) {
			d.Status.Outside.Cleared = append(d.Status.Outside.Cleared, plan.Pod.UID)
		}
	}
}

// trackIdleness reports whether the other program has fallen silent. Without the webhook, nothing shows that it still asks for a pod
// whose PDB is closed, so it is taken to.
func (d *drainPlanner) trackIdleness() (isSilent bool) {
	status := d.Status.Outside
	isBusy := len(d.Evicted) > 0 || slices.ContainsFunc(d.remaining(), func(plan precheck.Plan) bool {
		return plan.Pod.Terminating || status.LastAskedAt == nil && plan.State == v1.PodWaitsForBudget
	})
	if status.IdleSince = cmp.Or(status.IdleSince, new(d.timestamp())); isBusy {
		status.IdleSince = nil
		d.requeueAt(d.Now.Add(outside.Silence(d.Snapshot, d.Drain)))
	}
	return !isBusy && d.hasFallenSilent()
}

// hasFallenSilent gives the program time to ask a new leader, since the webhook does not renew an ask that nobody has seen.
func (d *drainPlanner) hasFallenSilent() bool {
	since := d.Leader.Since
	for _, at := range []*metav1.Time{d.Status.Outside.LastAskedAt, d.Status.Outside.IdleSince} {
		if at != nil {
			since = when.Latest(since, at.Time)
		}
	}
	until := since.Add(outside.Silence(d.Snapshot, d.Drain))
	d.requeueAt(until)
	return !d.Now.Before(until)
}

// awaitMovedWorkloads keeps the slot until the loss is made good. A drain that did not queue gives it up at the timeout, with no
// Warning: if its node is missed, that counts as an outside failure from then on.
func (d *drainPlanner) awaitMovedWorkloads() result {
	d.enterAfterEvictions()
	lagging := d.recovery().Workloads()
	if lagging == "" {
		return proceed
	}
	d.setReason(v1.ReasonRecovering, "The evictions by %s have ended. %s", d.caller(), lagging)
	d.keepWaiting()
	if d.OutsideDrains() != v1.OutsideQueue && d.Status.Wait.IsOverdue(d.Now) {
		return proceed
	}
	return stop
}

func (d *drainPlanner) enterAfterEvictions() {
	status := &d.Status
	isClosed := d.Node != nil && d.Node.IsClosed()
	switch {
	case !d.hasStarted():
	case isClosed && status.Phase != v1.PhaseDrained && !d.hasPodsLeft():
		d.enter(v1.PhaseDrained)
		if status.DrainedAt == nil {
			status.DrainedAt = new(d.timestamp())
			d.emit(v1.EventDrained, nil, wording.DrainedOutside(d.NodeDrain, d.Request, d.Now))
		}
	case !isClosed && status.Phase != v1.PhaseReturning && (d.Node == nil || status.DrainedAt != nil):
		d.enter(v1.PhaseReturning)
	}
	status.Notes = nil
}

func (d *drainPlanner) endOutside() result {
	by := d.caller()
	switch {
	case d.Node == nil:
		return d.finishOutside(v1.PhaseCompleted, v1.ReasonNodeDeleted, "Node %s, which %s drained, has been deleted.", d.NodeName, by)
	case d.Status.DrainedAt != nil:
		return d.finishOutside(v1.PhaseCompleted, v1.ReasonEmpty, "Node %s was drained by %s.", d.NodeName, by)
	case !d.Node.IsClosed():
		return d.finishOutside(v1.PhaseCancelled, v1.ReasonUncordoned, "Node %s is back in service before %s has emptied it.", d.NodeName, by)
	}
	if d.runPrecheck(); d.Status.Outside.LastAskedAt != nil && len(d.remaining()) > 0 {
		return d.finishOutside(v1.PhaseCancelled, v1.ReasonCallerGaveUp,
			"The drain of node %s is over: %s has stopped asking to evict %s. The node stays as it is.", d.NodeName, by, text.List(wording.PodNames(d.remaining()), 3))
	}
	return d.finishOutside(v1.PhaseCompleted, v1.ReasonPartlyDrained, "Node %s was drained of some of its pods by %s.", d.NodeName, by)
}

func (d *drainPlanner) finishOutside(phase v1.Phase, reason v1.Reason, format string, args ...any) result {
	d.finish(phase, reason, format, args...)
	d.freeSlot()
	d.Status.Outside, d.step.Awake = nil, false
	if phase == v1.PhaseCancelled {
		d.emit(v1.EventDrainCancelled, nil, d.Status.Message)
	}
	return stop
}

// observeOutside asks for a request where the node's pods show that another program is draining it.
func (n *nodePlanner) observeOutside() {
	isFollowed := func(step Step) bool { return step.Outside || model.NeedsCordon(step.Next) }
	if slices.ContainsFunc(n.plan.Steps, isFollowed) {
		return
	}
	if request := outside.Observed(n.Snapshot, n.node, n.Evicted); request != nil {
		n.plan.Requests = append(n.plan.Requests, request)
	}
}
