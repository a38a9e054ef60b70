package lifecycle

import (
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// returnWindow is the longest that Drained waits to see where a pod that tolerates the cordon lands.
const returnWindow = 5 * time.Second

func (d *drainPlanner) draining() {
	d.runPrecheck()
	isEmpty := len(d.remaining()) == 0 && len(d.attached()) == 0 && !d.awaitsBudgets()
	if baseline := d.status.Baseline; isEmpty && !d.awaitsLoadBalancers() && baseline.EmptyAt == nil && recovery.MayReturn(d.Snapshot, baseline) {
		baseline.EmptyAt = new(d.timestamp())
	}
	switch {
	case isEmpty && !d.awaitsLoadBalancers() && !d.awaitsReturn():
		d.plan.Confirm.Pods = true
		d.enter(v1.PhaseDrained)
		if d.status.DrainedAt == nil {
			d.status.DrainedAt = new(d.timestamp())
		}
		d.stayDrained()
		d.emit(v1.EventDrained, wording.Drained(d.Next, d.Now))
	case !isEmpty && d.mustFail():
		d.fail()
	default:
		d.continueDraining()
	}
}

// continueDraining is a step of a drain that is not done yet.
func (d *drainPlanner) continueDraining() {
	d.keepCordon()
	d.runPrecheck()
	d.status.Exceptions = nil
	if len(d.remaining()) > 0 {
		d.status.Baseline.EmptyAt = nil
	}
	switch {
	case d.Drain.Spec.Mode == v1.ModeRetire && !slices.ContainsFunc(d.Check.Pods, needsSlot) && !d.awaitsLoadBalancers():
		d.letFinish()
	case d.status.Slot == nil:
		// No pod is removed without a slot.
		d.enter(v1.PhaseQueued)
		d.setReason(v1.ReasonPreChecking, "Queued again, for %s.", text.List(wording.PodNames(d.remaining()), 3))
	default:
		d.evict()
	}
}

// evict is a step of a drain that holds a slot.
func (d *drainPlanner) evict() {
	d.markWaiting()
	d.Awake = true
	// A pod may leave without our doing while we wait below, and its volumes count all the same.
	recovery.RecordVolumes(d.Snapshot, d.status.Baseline, d.Check.Pods)
	if d.evicting != "" {
		d.setReason(v1.ReasonNodeBusy, "Waiting for %s, another drain of this node.", d.evicting)
		return
	}
	d.evicting = d.Drain.Name
	if d.awaitsLoadBalancers() {
		d.setReason(v1.ReasonWaitingForLoadBalancers, "Giving load balancers %s to stop sending traffic to the node (loadBalancerDelay).", text.Duration(d.pool.LoadBalancerDelay()))
		return
	}
	d.Evict, d.Surge = true, d.surges.Start
	d.Force = d.mustForce()
	recovery.Record(d.Snapshot, d.status.Baseline, d.Check.Pods)
	d.recordPrecautions()
	d.describeRemaining(v1.ReasonEvicting)
}

// describeRemaining gives the reason ordinary unless there is a more pressing one.
func (d *drainPlanner) describeRemaining(ordinary v1.Reason) {
	remaining, attached := d.remaining(), d.attached()
	pods := text.Count(len(d.Check.Remaining()), "pod") + " remaining. " + wording.Waiting(d.Check)
	volumes := text.Count(len(attached), "volume") + text.Plural(len(attached), " is", " are") + " still attached: " + text.List(attached, 3) + "."
	switch {
	case len(remaining)+len(attached) == 0 && d.awaitsBudgets() && len(d.Check.Obstacles()) > 0:
		d.setReason(v1.ReasonBlocked, "%s", wording.Obstacles(d.Check.Obstacles()))
	case len(remaining)+len(attached) == 0 && d.awaitsBudgets():
		d.setReason(ordinary, "%s", wording.AwaitedBudgets(d.Check))
	case len(remaining)+len(attached) == 0:
		d.setReason(v1.ReasonEvicting, "Making sure that the node stays empty.")
	case (d.node.Unreachable || !d.node.Ready && len(remaining) > 0) && !slices.ContainsFunc(remaining, func(plan precheck.Plan) bool { return plan.State != v1.PodUnconfirmed }):
		var unconfirmed []string
		if len(remaining) > 0 {
			unconfirmed = append(unconfirmed, pods)
		}
		if len(attached) > 0 {
			unconfirmed = append(unconfirmed, volumes)
		}
		d.setReason(v1.ReasonUnconfirmed, "%s If the machine is off, delete its Node, or set acceptUnconfirmed on request %s.",
			strings.Join(unconfirmed, " "), d.Drain.Spec.Request)
	case len(remaining) == 0:
		d.setReason(v1.ReasonDetaching, "The pods are gone. %s", volumes)
	case len(d.Check.In(v1.PodNeedsDecision)) > 0:
		d.setReason(v1.ReasonNeedsDecision, "%s", pods)
	case len(d.Check.Obstacles()) > 0:
		d.setReason(v1.ReasonBlocked, "%s", pods)
	case d.status.ThrottledSeconds > 0 && len(d.Check.In(v1.PodNext)) > 0:
		d.setReason(ordinary, "%s The coordinator's --eviction-rate has slowed this drain, which does not count against its timeout.", pods)
	case d.spec.CompleteBy != nil:
		d.setReason(ordinary, "%s %s", pods, wording.LostAt(d.spec.CompleteBy.Time))
	default:
		d.setReason(ordinary, "%s", pods)
	}
}

// attached describes the volumes that keep the node from being drained. A reboot would strand them.
func (d *drainPlanner) attached() []string {
	if !d.node.Ready && d.spec.AcceptUnconfirmed {
		return nil
	}
	return recovery.Attached(d.Snapshot, d.node, d.status.Baseline, d.Check.Pods)
}

// awaitsBudgets keeps the host from being touched while the pods that stay on it could not be spared. Once it has
// been, those pods may well be the reason why their PDBs are closed.
func (d *drainPlanner) awaitsBudgets() bool {
	return len(d.Check.AwaitedBudgets) > 0 && d.status.DrainedAt == nil && !d.mustForce()
}

func (d *drainPlanner) awaitsLoadBalancers() bool {
	return d.Now.Before(d.loadBalancersDoneAt()) && !d.hasPodOutOfTime()
}

func (d *drainPlanner) loadBalancersDoneAt() time.Time {
	delay := d.pool.LoadBalancerDelay()
	if delay == 0 {
		return when.Never
	}
	if lost := d.spec.CompleteBy; lost != nil {
		// The rest is for the pods to leave within their PDBs.
		delay = min(delay, lost.Sub(d.status.StartedAt.Time)/4)
	}
	// The start is stored in whole seconds, so the cordon may have come almost a second after it.
	return d.status.StartedAt.Add(delay + time.Second)
}

// awaitsReturn keeps an empty node from being called drained just before a pod lands on it.
func (d *drainPlanner) awaitsReturn() bool {
	return recovery.MayReturn(d.Snapshot, d.status.Baseline) && d.Now.Before(d.returnWindowEndsAt())
}

func (d *drainPlanner) returnWindowEndsAt() time.Time {
	if baseline := d.status.Baseline; baseline != nil && baseline.EmptyAt != nil {
		return baseline.EmptyAt.Add(returnWindow)
	}
	return when.Never
}

// noteRepair is for a rollback whose node turns out to be broken only once it has its slot.
func (d *drainPlanner) noteRepair() {
	if slot := d.status.Slot; slot != nil && !slot.Repair && d.status.Phase == v1.PhaseDraining && d.hasNode() {
		diagnosis := (&rollout.Diagnoser{Snapshot: d.Snapshot, Now: d.Now}).Diagnose(d.Drain, d.node, d.pool)
		slot.Repair = diagnosis.Broken
		d.requeueAt(diagnosis.RequeueAt)
	}
}
