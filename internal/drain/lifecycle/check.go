package lifecycle

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// runPrecheck makes the pre-check again, with all that only the coordinator knows. It leaves those notes in
// the status, so that the agent comes to the same result.
func (d *drainPlanner) runPrecheck() {
	if d.checked {
		return
	}
	d.recordNotice()
	policy := precheck.PolicyOf(d.Snapshot, d.Node, d.NodeDrain)
	policy.Notes, policy.ForceAt = nil, d.onTimeoutAt(v1.OnTimeoutForce)
	if baseline := d.Status.Baseline; baseline != nil {
		policy.Notes = slices.Concat(d.Attempts[d.Name].Denials, recovery.Arrivals(d.Snapshot, d.Node, baseline))
	}
	in := holds.Input{Snapshot: d.Snapshot, Node: d.Node, Policy: policy, Baseline: d.Status.Baseline, Leaving: d.Leaving, Removed: d.Removed, Now: d.Now}
	if d.step.Outside {
		d.check = d.checkOutside(in)
	} else {
		d.check = holds.Check(in, d.holdOptions(policy))
	}
	d.Status.Notes, d.checked = slices.Concat(d.check.Notes, d.check.JobNotes()), true
	d.requeueAt(d.check.RequeueAt)
	d.noteWarmUps(d.check.WarmUps)
}

// recordNotice is for a completeBy that is set or moved in the middle of a drain. Counted from the cordon, the turns of its
// replicas would all be in the past, and they would go together.
func (d *drainPlanner) recordNotice() {
	baseline, lost := d.Status.Baseline, d.Asked.CompleteBy
	switch {
	case baseline == nil:
	case lost == nil:
		baseline.Notice = nil
	case baseline.Notice == nil || !baseline.Notice.CompleteBy.Equal(lost):
		baseline.Notice = &v1.Notice{CompleteBy: *lost, Since: d.timestamp()}
	}
}

func (d *drainPlanner) holdOptions(policy precheck.Policy) holds.Options {
	options := holds.Options{Stage: holds.Waiting, Leader: d.Leader.Pod, Throttled: d.Throttled(), Teams: d.forTeams()}
	if d.Status.Phase == v1.PhaseDraining {
		options.Stage, options.WarmUps = holds.Evicting, warmup.Applies(d.Snapshot, d.Drain, d.Now)
	}
	// An exception that Drained was reported with stays one, whoever leads now.
	for _, earlier := range d.stored.Status.Notes {
		if earlier.State == v1.PodLeaderStays && d.Status.DrainedAt != nil {
			options.LeaderStays = earlier.UID
		}
	}
	surging := surge.Policy{
		When: d.Pool.Surge(d.Asked), Timeout: d.Pool.KeepOneReady(), Moved: policy.Moved, Refused: d.Attempts[d.Name].RefusedSurges,
	}
	roomFor := func(plans []precheck.Plan, surges surge.Outcome) room.Input {
		return room.Input{
			Snapshot: d.Snapshot, Drain: d.stored, Policy: policy, Pods: plans, Surges: surges.Holds, Surged: surges.Wanted,
			Leaving: d.Leaving, TriedAt: d.Attempts[d.Name].RoomTriedAt, Now: d.Now,
		}
	}
	options.Surge = func(plans []precheck.Plan) surge.Outcome { return surge.Plan(d.Snapshot, plans, surging, d.Now) }
	options.Room = func(plans []precheck.Plan, surges surge.Outcome) room.Outcome {
		return room.Plan(roomFor(plans, surges))
	}
	options.Speed = func(plans []precheck.Plan, surges surge.Outcome) surge.Outcome {
		return room.ForSpeed(roomFor(plans, surges), surge.PlanSpeed(d.Snapshot, plans, surging, surges, d.Now))
	}
	return options
}

// recordHolds stores the holds' clocks, so that a new leader does not start them again.
func (d *drainPlanner) recordHolds() {
	for _, plan := range d.check.Pods {
		workload := recovery.Find(d.Snapshot, d.Status.Baseline.Workloads, plan.Pod)
		if workload == nil {
			continue
		}
		if plan.State == v1.PodKeptReady && workload.KeptAt == nil {
			workload.KeptAt = new(d.timestamp())
		}
		if plan.State == v1.PodWaitsForWarmUp && surge.IsSurged(plan.Pod) {
			workload.AwaitedWarmUp = true
		}
		if d.check.Room.Fits[workload.UID] {
			workload.RoomAskedAt = nil
		} else if plan.State == v1.PodWaitsForRoom && workload.RoomAskedAt == nil {
			workload.RoomAskedAt = new(d.timestamp())
		}
		if why := d.check.Surges.GaveUp[plan.Pod.UID]; why != "" {
			workload.FailedSurge = &v1.FailedSurge{Message: why, At: d.timestamp()}
		}
	}
}

// remaining returns the pods that keep the node from being drained.
func (d *drainPlanner) remaining() []precheck.Plan {
	return slices.DeleteFunc(d.check.Remaining(), func(plan precheck.Plan) bool {
		return d.Asked.AcceptUnconfirmed && plan.State == v1.PodUnconfirmed
	})
}

// attached describes the volumes that keep the node from being drained. A reboot would strand them.
func (d *drainPlanner) attached() []string {
	if !d.Node.Ready && d.Asked.AcceptUnconfirmed {
		return nil
	}
	return recovery.Attached(d.Snapshot, d.Node, d.Status.Baseline, d.check.Pods)
}

// awaitsBudgets keeps the host from being touched while the pods that stay on it could not be spared. Once it has
// been, those pods may well be the reason why their PDBs are closed.
func (d *drainPlanner) awaitsBudgets() bool {
	return len(d.check.AwaitedBudgets) > 0 && d.Status.DrainedAt == nil
}

func (d *drainPlanner) isEmpty() bool {
	return len(d.remaining()) == 0 && len(d.attached()) == 0 && !d.awaitsBudgets()
}

// describeRemaining says why the node is not drained. It gives the reason ordinary unless there is a more pressing one.
func (d *drainPlanner) describeRemaining(ordinary v1.Reason) (v1.Reason, string) {
	remaining, attached := d.remaining(), d.attached()
	pods := text.Count(len(d.check.Remaining()), "pod") + " remaining. " + wording.Waiting(d.check.Result)
	volumes := text.Count(len(attached), "volume") + text.Plural(len(attached), " is", " are") + " still attached: " + text.List(attached, 3) + "."
	isDown := d.Node.Unreachable || !d.Node.Ready && len(remaining) > 0
	mayStillMove := slices.ContainsFunc(remaining, func(plan precheck.Plan) bool { return plan.State != v1.PodUnconfirmed })
	switch isBlocked := len(d.check.Obstacles()) > 0; {
	case d.isEmpty():
		return v1.ReasonEvicting, "Making sure that the node stays empty."
	case len(remaining)+len(attached) == 0 && isBlocked:
		return v1.ReasonBlocked, wording.Obstacles(d.check.Obstacles())
	case len(remaining)+len(attached) == 0:
		return ordinary, wording.AwaitedBudgets(d.check.Result)
	case isDown && !mayStillMove:
		if len(remaining) == 0 {
			pods = ""
		}
		if len(attached) > 0 {
			pods += " " + volumes
		}
		return v1.ReasonUnconfirmed, pods + " If the machine is off, delete its Node, or set acceptUnconfirmed on request " + d.Spec.Request + "."
	case len(remaining) == 0:
		return v1.ReasonDetaching, "The pods are gone. " + volumes
	case len(d.check.In(v1.PodNeedsDecision)) > 0:
		return v1.ReasonNeedsDecision, pods
	case isBlocked:
		return v1.ReasonBlocked, pods
	case d.Throttled() > 0 && len(d.check.In(v1.PodNext)) > 0:
		return ordinary, pods + " The coordinator's --eviction-rate has slowed this drain, which does not count against its timeout."
	case d.IsBeingLost():
		return ordinary, pods + " " + wording.LostAt(d.LostAt())
	default:
		return ordinary, pods
	}
}
