package lifecycle

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A phase that wants a hook calls awaitsHook in every step. The first call stores the run as Starting, and later ones ask
// for its Job until the snapshot has that. A run that is Starting, and that no phase asks for any more, is taken back.

// awaitsHook gets a hook under way, and reports whether the drain has to wait for it.
func (d *drainPlanner) awaitsHook(point v1.HookPoint) bool {
	run, cronJob := d.status.Hook(point), d.cronJobFor(point)
	switch other := d.otherHostWork(); {
	case run.Is(v1.HookRunning):
	case run.Is(v1.HookStarting):
		if run.CronJob == cronJob && run.Revision == d.status.Revision {
			d.confirmDrain(d.Drain.Name)
			d.StartHook = new(*run)
		}
	case run.Is(v1.HookSucceeded, v1.HookSkipped, v1.HookFailed) && (point != v1.HookUpdate || run.Revision == d.status.Revision):
		return false
	case cronJob == "":
		d.skipHook(point, "the pool no longer has this hook")
		return false
	case other != "":
		d.setWaitingReason(v1.ReasonNodeBusy, "Waiting for "+other+", another drain of this node, before hook "+string(point)+".")
		return true
	case d.awaitsEarlierPod(point):
		return true
	default:
		run = d.nextAttempt(point)
		run.State, run.CronJob, run.Revision = v1.HookStarting, cronJob, d.status.Revision
		run.Job = hooks.JobName(d.Drain, run)
	}
	d.describeHook(run)
	return true
}

// awaitsEarlierPod reports whether the drain has to wait at this point for the pod of an earlier hook to stop.
func (d *drainPlanner) awaitsEarlierPod(point v1.HookPoint) bool {
	pod := hooks.EarlierPod(d.Snapshot, d.Node, point)
	if pod == nil {
		return false
	}
	d.setWaitingReason(reasonOfHook(point), "Waiting for pod "+pod.String()+", of an earlier hook, to stop.")
	d.requeueAt(d.Now.Add(hookPodPoll))
	return true
}

// cronJobFor is empty for a node that is being lost, unless an earlier beforeDrain has to be undone, or the drain is for
// a revision and could not end without its update.
func (d *drainPlanner) cronJobFor(point v1.HookPoint) string {
	isNeeded := point == v1.HookAfterReturn && d.status.Hook(v1.HookBeforeDrain) != nil || point.IsOnHost() && rollout.IsRevisionDrain(d.Drain)
	if d.spec.CompleteBy != nil && !isNeeded {
		return ""
	}
	return d.pool.Spec.Hooks.At(point)
}

// nextAttempt returns a hook's run as Pending. One that never got a Job stays the same attempt.
func (d *drainPlanner) nextAttempt(point v1.HookPoint) *v1.HookRun {
	switch run := d.status.Hook(point); {
	case run == nil:
		d.status.Hooks = append(d.status.Hooks, v1.HookRun{Hook: point, State: v1.HookPending})
	case run.State != v1.HookPending:
		*run = v1.HookRun{Hook: point, State: v1.HookPending, Retries: run.Retries + 1}
	}
	return d.status.Hook(point)
}

func (d *drainPlanner) skipHook(point v1.HookPoint, why string) {
	if run := d.status.Hook(point); run.Is(v1.HookPending) {
		run.State, run.Message = v1.HookSkipped, why
	}
}

func (d *drainPlanner) describeHook(run *v1.HookRun) {
	message := hooks.Describe(run)
	if run.Hook.IsOnHost() && d.cancellation() != "" {
		message += " The drain is cancelled once that has an outcome."
	}
	d.setWaitingReason(reasonOfHook(run.Hook), message)
}

func reasonOfHook(point v1.HookPoint) v1.Reason {
	if point == v1.HookUpdate {
		return v1.ReasonUpdating
	}
	return v1.ReasonRunningHook
}

// setWaitingReason leaves a finished drain with the reason why it ended.
func (d *drainPlanner) setWaitingReason(reason v1.Reason, message string) {
	if !d.status.Phase.Finished() {
		d.setReason(reason, "%s", message)
	}
}

// otherDrains returns the node's other drains, as far as they are planned.
func (d *drainPlanner) otherDrains() []*v1.NodeDrain {
	var others []*v1.NodeDrain
	for _, drain := range d.Snapshot.DrainsOn(d.Node) {
		if i := slices.IndexFunc(d.plan.Steps, func(step Step) bool { return step.Drain.Name == drain.Name }); i >= 0 {
			drain = d.plan.Steps[i].Next
		}
		if drain.Name != d.Drain.Name && drain.Spec.NodeUID == d.Drain.Spec.NodeUID {
			others = append(others, drain)
		}
	}
	return others
}

// otherHostWork names another drain of the node that runs a hook or an update, or is empty. A node has one at a time.
func (d *drainPlanner) otherHostWork() string {
	for _, other := range d.otherDrains() {
		if other.Status.ActiveHook() != nil || hostwork.InProgress(other) {
			return other.Name
		}
	}
	return ""
}

// awaitsBeforeDrain is asked of a drain that could cordon its node now. It holds its slot meanwhile.
func (d *drainPlanner) awaitsBeforeDrain(slot v1.Slot) bool {
	if d.status.StartedAt != nil || d.hold != nil || d.spec.CompleteBy != nil || !d.awaitsHook(v1.HookBeforeDrain) {
		return false
	}
	if d.status.Slot == nil {
		d.plan.Confirm.Slot, d.status.Slot, d.status.Wait = d.Drain.Name, &slot, nil
	}
	d.markWaiting()
	return true
}

// awaitsUpdateHook is asked of a node that is drained for a revision. It reports false if no hook is to update it.
func (d *drainPlanner) awaitsUpdateHook() bool {
	run := d.status.Hook(v1.HookUpdate)
	switch {
	case run.Is(v1.HookRunning):
		d.describeHook(run)
	case run.Is(v1.HookSucceeded) && run.Revision == d.status.Revision:
		d.reachedRevision = run.Revision
		d.setReason(v1.ReasonUpdating, "Hook update has applied revision %s.", run.Revision)
	case !run.IsActive() && d.cronJobFor(v1.HookUpdate) == "":
		return false
	case hostwork.HasUnconfirmedPods(d.Next):
		d.setReason(v1.ReasonUpdating, "Hook update starts once the node has confirmed that its pods have stopped.")
	case !hostwork.MayBegin(d.node, d.Drain, d.Request) || d.forgetRevision || d.release() != "":
		d.setReason(v1.ReasonUpdating, "The node is drained, and hook update is next.")
	default:
		d.awaitsHook(v1.HookUpdate)
		if d.StartHook != nil {
			d.plan.Confirm.Objects, d.plan.Confirm.Pods = true, true
		}
	}
	return true
}

// awaitsBeforeReturn is asked of a node that could be uncordoned now.
func (d *drainPlanner) awaitsBeforeReturn() bool {
	// Whether or not the pool has the hook, no workload may land while an earlier hook's pod can still touch the host.
	if d.status.ActiveHook() == nil && d.otherHostWork() == "" && d.awaitsEarlierPod(v1.HookBeforeReturn) {
		return true
	}
	if d.cancellation() != "" {
		return d.status.Hook(v1.HookBeforeReturn).IsActive()
	}
	awaits := d.status.DrainedAt != nil && d.awaitsHook(v1.HookBeforeReturn)
	d.plan.Confirm.Objects = d.plan.Confirm.Objects || d.StartHook != nil
	return awaits
}

// awaitsAfterReturn is asked of a drain that no longer holds its node.
func (d *drainPlanner) awaitsAfterReturn() bool {
	if before := d.status.Hook(v1.HookBeforeDrain); before.IsActive() {
		// Its pods must be gone first, or they could do again what afterReturn undoes.
		d.StopHook = d.Snapshot.HookJob(before.Job)
		d.describeHook(before)
		return true
	}
	if slices.ContainsFunc(d.otherDrains(), func(other *v1.NodeDrain) bool { return other.Status.Hook(v1.HookAfterReturn).Is(v1.HookPending) }) {
		d.skipHook(v1.HookAfterReturn, "another drain has the node, and runs the hook when it ends")
	}
	return d.status.Hook(v1.HookAfterReturn) != nil && d.awaitsHook(v1.HookAfterReturn)
}

// noteAfterReturnIsDue has a drain that holds its node remember the hook. One that ended before the pool had it never runs it.
func (d *drainPlanner) noteAfterReturnIsDue() {
	holds := d.status.StartedAt != nil && isServing(d.status.Phase)
	if holds && d.status.Hook(v1.HookAfterReturn) == nil && d.cronJobFor(v1.HookAfterReturn) != "" {
		d.nextAttempt(v1.HookAfterReturn)
	}
}

// keepSlotForHook keeps the next node from starting before the outcome of a hook whose node someone has uncordoned.
func (d *drainPlanner) keepSlotForHook() {
	if d.status.Phase != v1.PhaseReturning {
		d.enter(v1.PhaseReturning)
	}
	d.hold, d.status.Exceptions, d.status.Notes = nil, nil, nil
	d.describeHook(d.status.ActiveHook())
	d.markWaiting()
	d.Awake = true
}
