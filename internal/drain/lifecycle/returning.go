package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// returning lifts the cordon before it waits for recovery, since a pod may have nowhere else to go. Until the step uncordon,
// the drain has a hold only if the node is still cordoned for it.
func (d *drainPlanner) returning() result {
	d.Status.Exceptions, d.Status.Notes = nil, nil
	if d.isCordonStillMine() {
		d.keepCordon()
	} else {
		d.hold = nil
	}
	d.trackSoak(d.IsMaintenance() && d.hold == nil && d.isNodeHealthy())
	return run(
		d.awaitHookOnHost, d.awaitUsableNode, d.runBeforeReturn,
		d.uncordon,
		d.runAfterReturn, d.awaitHealthyNode, d.awaitWorkloads, d.soak, d.complete,
	)
}

func (d *drainPlanner) startReturning() result {
	d.enter(v1.PhaseReturning)
	return d.returning()
}

// isCordonStillMine is false once the node is drained for its next revision. It is then for that drain to verify the node
// and to return it.
func (d *drainPlanner) isCordonStillMine() bool {
	isHeld := d.hold != nil && d.Node.Cordoned
	if hostwork.RunsHook(d.NodeDrain) {
		return isHeld || d.isCordonUnclaimed()
	}
	return (isHeld || d.isCordonUnclaimed() && !slices.ContainsFunc(d.otherDrains(), model.NeedsCordon)) && !d.isTakenOver()
}

// isTakenOver reports whether the node was updated under this drain, and is already held for a later revision.
func (d *drainPlanner) isTakenOver() bool {
	return d.Status.Updated && slices.ContainsFunc(d.otherDrains(), func(other *v1.NodeDrain) bool {
		isForLaterRevision := rollout.IsRevisionDrain(other) && other.Status.Revision != d.Status.Revision
		return isForLaterRevision && model.NeedsCordon(other) && d.marks.HoldOf(other.Name) != nil
	})
}

func (d *drainPlanner) isNodeHealthy() bool {
	return d.recovery().MatchedTrigger() == "" && d.recovery().NodeProblem().Message == ""
}

func (d *drainPlanner) awaitHookOnHost() result {
	if hook := d.Status.ActiveHook(); hook.Is(v1.HookRunning) && hook.Hook.IsOnHost() {
		d.describeHook(hook)
		return d.keepWaiting()
	}
	return proceed
}

// dependencyPoll is how often a cordon looks for a pod that it keeps from running. Such a pod is on no node,
// so nothing else wakes this one for it.
const dependencyPoll = 10 * time.Second

// awaitUsableNode keeps pods from landing before the node's network and device plugins are up.
func (d *drainPlanner) awaitUsableNode() result {
	switch progress := d.recovery(); {
	case !d.IsMaintenance():
	case d.Node.Leaving:
		return d.await(v1.ReasonWaitingForNode, "Released, but the node is being removed from the cluster.")
	case d.hold == nil:
	case !d.Node.Ready:
		return d.await(v1.ReasonWaitingForNode, "Released. The node is uncordoned once it is Ready.")
	case progress.MatchedTrigger() != "":
		return d.await(v1.ReasonWaitingForNode, "Released. The node stays cordoned while %s.", progress.MatchedTrigger())
	case progress.NodeProblem().Kind > recovery.Changed:
		if until := progress.CordonLiftsAt(); until.IsZero() || d.Now.Before(until) {
			d.requeueAt(when.Earliest(d.Now.Add(dependencyPoll), until))
			return d.await(v1.ReasonWaitingForNode, "Released. The node stays cordoned while %s.", progress.NodeProblem().Message)
		}
	}
	return proceed
}

func (d *drainPlanner) runBeforeReturn() result {
	switch {
	case d.hold == nil || !d.IsMaintenance():
	case d.Status.ActiveHook() == nil && d.otherHostWork() == "" && d.awaitEarlierPod(v1.HookBeforeReturn) == stop:
		// Whether or not the pool has the hook, no workload may land while an earlier hook's pod can still touch the host.
		return d.keepWaiting()
	case d.Cancellation() != "":
		// A run whose Job does not exist yet is not asked for, and so is taken back.
		if d.Status.Hook(v1.HookBeforeReturn).IsActive() {
			return d.keepWaiting()
		}
	case d.Status.DrainedAt != nil && d.runHook(v1.HookBeforeReturn) == stop:
		return d.keepWaiting()
	}
	return proceed
}

// uncordon stops, so that recovery is checked only after the uncordon. While the node is cordoned, pods that can run only here
// do not count, so their workloads would look recovered too early.
func (d *drainPlanner) uncordon() result {
	wasCordoned := d.hold != nil
	if d.hold = nil; wasCordoned && d.Status.Slot != nil {
		return d.await(v1.ReasonRecovering, "Released, and being uncordoned.")
	}
	return proceed
}

func (d *drainPlanner) awaitHealthyNode() result {
	if !d.IsMaintenance() {
		return proceed
	}
	progress := d.recovery()
	switch trigger, problem := progress.MatchedTrigger(), progress.NodeProblem(); {
	case trigger == "" && problem.Message == "":
		return proceed
	case trigger == "" && problem.Kind == recovery.Changed:
		return d.await(v1.ReasonWaitingForNode, "Released, but %s. %s", problem.Message, progress.HowToAcceptChanges())
	default:
		return d.await(v1.ReasonWaitingForNode, "Released, but %s.", cmp.Or(trigger, problem.Message))
	}
}

func (d *drainPlanner) awaitWorkloads() result {
	if lagging := d.recovery().Workloads(); lagging != "" {
		return d.await(v1.ReasonRecovering, "Released. %s", lagging)
	}
	return proceed
}

func (d *drainPlanner) soak() result {
	if d.isSoaking() {
		return d.await(v1.ReasonSoaking, "Back in service. It keeps its slot until it has been healthy for %s.", text.Duration(d.Pool.Soak()))
	}
	return proceed
}

// trackSoak keeps the soak's clock, which starts again whenever the node is unhealthy.
func (d *drainPlanner) trackSoak(healthy bool) {
	if healthy && d.Pool.Soak() > 0 {
		d.Status.HealthySince = cmp.Or(d.Status.HealthySince, new(d.timestamp()))
	} else {
		d.Status.HealthySince = nil
	}
}

func (d *drainPlanner) isSoaking() bool { return d.Now.Before(d.SoakEndsAt()) }

func (d *drainPlanner) complete() result {
	outcome := "is back in service"
	if d.staysCordoned() {
		outcome = "is handed back. It stays cordoned, since that is not this drain's doing alone"
	}
	d.finish(v1.PhaseCompleted, v1.ReasonReturned, "Node %s %s.", d.NodeName, outcome)
	d.emit(v1.EventNodeReturned, nil, d.Status.Message)
	return stop
}
