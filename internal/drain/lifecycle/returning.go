package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// returning lifts the cordon before it waits for recovery, since a pod may have nowhere else to go.
func (d *drainPlanner) returning() {
	d.status.Exceptions, d.status.Notes = nil, nil
	maintain := d.Drain.Spec.Mode == v1.ModeMaintain
	cordoned := d.hold != nil && d.node.Cordoned || d.isCordonUnclaimed() && (hostwork.RunsHook(d.Next) || !slices.ContainsFunc(d.otherDrains(), isHolding))
	// Once the node is drained for its next revision, it is for that drain to verify the node and to return it.
	cordoned = cordoned && (hostwork.RunsHook(d.Next) || !d.isTakenOver())
	d.hold = nil

	problem := d.problem()
	unhealthy, notRecovered := cmp.Or(d.sickness(), problem.Message), d.notRecovered()
	d.trackSoak(maintain && unhealthy == "" && !cordoned)
	switch hook := d.status.ActiveHook(); {
	case hook.Is(v1.HookRunning) && hook.Hook.IsOnHost():
		if cordoned {
			d.keepCordon()
		}
		d.describeHook(hook)
	case maintain && d.node.Leaving:
		if cordoned {
			d.keepCordon()
		}
		d.setReason(v1.ReasonWaitingForNode, "Released, but the node is being removed from the cluster.")
	case cordoned && maintain && !d.node.Ready:
		d.keepCordon()
		d.setReason(v1.ReasonWaitingForNode, "Released. The node is uncordoned once it is Ready.")
	case cordoned && maintain && d.sickness() != "":
		d.keepCordon()
		d.setReason(v1.ReasonWaitingForNode, "Released. The node stays cordoned while %s.", d.sickness())
	case cordoned && maintain && problem.Kind > recovery.Changed && d.awaitsOwnPods():
		d.keepCordon()
		d.requeueAt(when.Earliest(d.Now.Add(dependencyPoll), d.ownPodsTimeOutAt()))
		d.setReason(v1.ReasonWaitingForNode, "Released. The node stays cordoned while %s.", unhealthy)
	case cordoned && maintain && d.awaitsBeforeReturn():
		d.keepCordon()
	case cordoned && d.status.Slot != nil:
		// Recovery is judged in the next step, when no pod is excused for being pinned to this node.
		d.setReason(v1.ReasonRecovering, "Released, and being uncordoned.")
	case d.awaitsAfterReturn():
	case maintain && problem.Kind == recovery.Changed && d.sickness() == "":
		d.setReason(v1.ReasonWaitingForNode, "Released, but %s. %s", unhealthy, d.howToAcceptChanges())
	case maintain && unhealthy != "":
		d.setReason(v1.ReasonWaitingForNode, "Released, but %s.", unhealthy)
	case notRecovered != "":
		d.setReason(v1.ReasonRecovering, "Released. %s", notRecovered)
	case d.isSoaking():
		d.setReason(v1.ReasonSoaking, "Back in service. It keeps its slot until it has been healthy for %s.", text.Duration(d.pool.Soak()))
	default:
		d.complete()
		return
	}
	d.markWaiting()
	d.Awake = true
}

func (d *drainPlanner) howToAcceptChanges() string {
	return "If that is meant, set acceptNodeChanges on request " + d.Drain.Spec.Request + ", which covers all of its nodes."
}

// problem returns what the node cannot do that it could before the drain.
func (d *drainPlanner) problem() recovery.Problem {
	problem := recovery.ProblemOf(d.Snapshot, d.node, d.status.Baseline, d.Node)
	if d.spec.AcceptNodeChanges {
		return problem.UnlessChanged()
	}
	return problem
}

// isTakenOver reports whether the node was updated under this drain, and is already held for a later revision.
func (d *drainPlanner) isTakenOver() bool {
	return d.status.Updated && slices.ContainsFunc(d.otherDrains(), func(other *v1.NodeDrain) bool {
		return rollout.IsRevisionDrain(other) && isHolding(other) && d.marks.HoldOf(other.Name) != nil
	})
}

// dependencyPoll is how often a cordon looks for a pod that it keeps from running. Such a pod is on no node,
// so nothing else wakes this one for it.
const dependencyPoll = 10 * time.Second

// awaitsOwnPods keeps pods from landing before the network and device plugins are up, unless those may be
// waiting for a pod that the cordon keeps out.
func (d *drainPlanner) awaitsOwnPods() bool {
	until := d.ownPodsTimeOutAt()
	return until.IsZero() || d.Now.Before(until)
}

// ownPodsTimeOutAt returns zero where the wait has no limit.
func (d *drainPlanner) ownPodsTimeOutAt() time.Time {
	limit, bounded := recovery.CordonTimeout(d.Snapshot, d.node, d.status.Baseline)
	if !bounded {
		return when.Never
	}
	if timeout := d.pool.WaitTimeout(d.spec); timeout > 0 {
		limit = min(limit, timeout/2)
	}
	released := d.Now
	if d.status.Wait != nil {
		released = d.status.Wait.Since.Time
	}
	return recovery.UpSince(d.node, d.status.Baseline, released).Add(limit)
}

// trackSoak keeps the soak's clock, which starts again whenever the node is unhealthy.
func (d *drainPlanner) trackSoak(healthy bool) {
	if healthy && d.pool.Soak() > 0 {
		d.status.HealthySince = cmp.Or(d.status.HealthySince, new(d.timestamp()))
	} else {
		d.status.HealthySince = nil
	}
}

func (d *drainPlanner) isSoaking() bool { return d.Now.Before(d.soakEndsAt()) }

func (d *drainPlanner) soakEndsAt() time.Time {
	if d.status.HealthySince == nil {
		return when.Never
	}
	return d.status.HealthySince.Add(d.pool.Soak() + time.Second)
}

func (d *drainPlanner) complete() {
	if d.staysCordoned() {
		d.finish(v1.PhaseCompleted, v1.ReasonReturned, "Node %s is handed back. It stays cordoned, since that is not this drain's doing alone.", d.node.Name)
	} else {
		d.finish(v1.PhaseCompleted, v1.ReasonReturned, "Node %s is back in service.", d.node.Name)
	}
	d.emit(v1.EventNodeReturned, d.status.Message)
}

// staysCordoned reports whether the node is cordoned for some reason besides this drain.
func (d *drainPlanner) staysCordoned() bool {
	others := len(d.marks.Holds)
	if d.marks.HoldOf(d.Drain.Name) != nil {
		others--
	}
	return d.node.Cordoned && (!d.marks.Cordoned || others > 0)
}
