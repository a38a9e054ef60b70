package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (d *drainPlanner) draining() result {
	return run(d.returnIfDone, d.passOverIfLost, d.followPoolRevision, d.queueAfterJobs, d.awaitLoss, d.awaitStep,
		d.becomeDrainedIfEmpty, d.failAtTimeout, d.continueDraining)
}

func (d *drainPlanner) becomeDrainedIfEmpty() result {
	d.runPrecheck()
	if !d.isEmpty() || d.awaitsLoadBalancers() {
		return proceed
	}
	// A pod that tolerates the cordon may be about to land on the empty node.
	if baseline := d.Status.Baseline; recovery.MayReturn(d.Snapshot, baseline) {
		baseline.EmptyAt = cmp.Or(baseline.EmptyAt, new(d.timestamp()))
		if d.Now.Before(d.returnWindowEndsAt()) {
			return proceed
		}
	}
	d.enter(v1.PhaseDrained)
	d.Status.DrainedAt = cmp.Or(d.Status.DrainedAt, new(d.timestamp()))
	d.stayDrained()
	d.emit(v1.EventDrained, nil, wording.Drained(d.NodeDrain, d.Now))
	return stop
}

// returnWindow is the longest that Drained waits to see where a pod that tolerates the cordon lands.
const returnWindow = 5 * time.Second

func (d *drainPlanner) returnWindowEndsAt() time.Time {
	if baseline := d.Status.Baseline; baseline != nil && baseline.EmptyAt != nil {
		return baseline.EmptyAt.Add(returnWindow)
	}
	return when.Never
}

func (d *drainPlanner) failAtTimeout() result {
	if at := d.onTimeoutAt(v1.OnTimeoutFail); at.IsZero() || d.Now.Before(at) || d.isEmpty() {
		return proceed
	}
	return d.timeOut()
}

// continueDraining is for a drain that is not done yet.
func (d *drainPlanner) continueDraining() result {
	d.keepCordon()
	d.runPrecheck()
	d.Status.Exceptions = nil
	if len(d.remaining()) > 0 {
		d.Status.Baseline.EmptyAt = nil
	}
	return run(d.restBetweenParts, d.letJobsFinish, d.queueForSlot, d.evict)
}

// letJobsFinish is for a Retire, or a drain that stands aside, with nothing to move. It gives up its slot once what it moved has recovered.
func (d *drainPlanner) letJobsFinish() result {
	if !d.mayGoWithoutSlot() || slices.ContainsFunc(d.check.Pods, precheck.Plan.NeedsSlot) || d.awaitsLoadBalancers() {
		return proceed
	}
	if d.awaitMovedServices() == stop {
		return stop
	}
	d.Status.Slot = nil
	reason, message := d.describeRemaining(v1.ReasonWaitingForJobs)
	if reason != v1.ReasonWaitingForJobs {
		return d.await(reason, "%s", message)
	}
	// The agent sleeps too. A whole pool's watches, for weeks, would tell nothing new.
	d.setReason(reason, "%s", message)
	d.Status.Wait = &v1.Wait{Since: *d.Status.StartedAt, Until: d.PendingDeadline()}
	return stop
}

// awaitMovedServices comes before a node that is not empty gives up its slot.
func (d *drainPlanner) awaitMovedServices() result {
	recovery.RecordVolumes(d.Snapshot, d.Status.Baseline, d.check.Pods)
	if lagging := d.recovery().Workloads(); lagging != "" {
		return d.await(v1.ReasonRecovering, "Its services have left. %s", lagging)
	}
	return proceed
}

// queueForSlot is for a drain that has given up its slot, since no pod is removed without one.
func (d *drainPlanner) queueForSlot() result {
	if d.Status.Slot != nil {
		return proceed
	}
	d.enter(v1.PhaseQueued)
	d.setReason(v1.ReasonPreChecking, "Queued again, for %s.", text.List(wording.PodNames(d.remaining()), 3))
	return stop
}

func (d *drainPlanner) evict() result {
	// A pod may leave without our doing while we wait below, and its volumes count all the same.
	recovery.RecordVolumes(d.Snapshot, d.Status.Baseline, d.check.Pods)
	if d.evicting != "" {
		return d.await(v1.ReasonNodeBusy, "Waiting for %s, another drain of this node.", d.evicting)
	}
	d.evicting = d.Name
	if d.awaitsLoadBalancers() {
		return d.await(v1.ReasonWaitingForLoadBalancers,
			"Giving load balancers %s to stop sending traffic to the node (loadBalancerDelay).", text.Duration(d.Pool.LoadBalancerDelay()))
	}
	if d.awaitsPeers() {
		return d.await(v1.ReasonWaitingTogether, "Waiting for the request's other nodes to be cordoned.")
	}
	d.step.Evict = true
	recovery.Record(d.Snapshot, d.Status.Baseline, d.check.Pods, d.Now)
	d.recordHolds()
	reason, message := d.describeRemaining(v1.ReasonEvicting)
	return d.await(reason, "%s", message)
}

func (d *drainPlanner) awaitsLoadBalancers() bool {
	isLate := slices.ContainsFunc(d.check.Pods, func(plan precheck.Plan) bool { return plan.Late })
	return d.Now.Before(d.LoadBalancersDoneAt()) && !isLate
}

// noteRepair is for a rollback whose node turns out to be broken only once it has its slot.
func (d *drainPlanner) noteRepair() {
	if slot := d.Status.Slot; slot != nil && !slot.Repair && d.Status.Phase == v1.PhaseDraining && d.Node != nil {
		diagnosis := (&rollout.Diagnoser{Snapshot: d.Snapshot, Now: d.Now}).Diagnose(d.stored, d.Node, d.Pool)
		slot.Repair = diagnosis.Broken
		d.requeueAt(diagnosis.RequeueAt)
	}
}
