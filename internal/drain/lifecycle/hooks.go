package lifecycle

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// runHook gets a hook under way, and stops until that has an outcome. A phase that wants the hook calls it in every reconcile.
// The first call stores the run as Starting, and later ones ask for its Job until the snapshot has that. A run that is Starting,
// and that no phase asks for any more, is taken back.
func (d *drainPlanner) runHook(point v1.HookPoint) result {
	attempt, cronJob := d.Status.Hook(point), d.CronJobFor(point)
	switch other := d.otherHostWork(); {
	case attempt.Is(v1.HookRunning):
	case attempt.Is(v1.HookStarting):
		if attempt.CronJob == cronJob && attempt.Revision == d.Status.Revision {
			d.step.StartHook = new(*attempt)
		}
	case attempt.Is(v1.HookSucceeded, v1.HookSkipped, v1.HookFailed) && (point != v1.HookUpdate || attempt.Revision == d.Status.Revision):
		return proceed
	case cronJob == "":
		d.skipHook(point, "the pool no longer has this hook")
		return proceed
	case other != "":
		d.setWaitingReason(v1.ReasonNodeBusy, "Waiting for "+other+", another drain of this node, before hook "+string(point)+".")
		return stop
	case d.awaitEarlierPod(point) == stop:
		return stop
	default:
		attempt = d.nextAttempt(point)
		attempt.State, attempt.CronJob, attempt.Revision = v1.HookStarting, cronJob, d.Status.Revision
		attempt.Job = hooks.JobName(d.NodeDrain, attempt)
	}
	d.describeHook(attempt)
	return stop
}

// awaitEarlierPod stops while the pod of an earlier hook, which this point must not pass, still runs.
func (d *drainPlanner) awaitEarlierPod(point v1.HookPoint) result {
	pod := hooks.EarlierPod(d.Snapshot, d.NodeName, point)
	if pod == nil {
		return proceed
	}
	d.setWaitingReason(hooks.Reason(point), "Waiting for pod "+pod.String()+", of an earlier hook, to stop.")
	d.requeueAt(d.Now.Add(hookPodPoll))
	return stop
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

// nextAttempt returns a hook's run as Pending. One that never got a Job stays the same attempt.
func (d *drainPlanner) nextAttempt(point v1.HookPoint) *v1.HookRun {
	switch attempt := d.Status.Hook(point); {
	case attempt == nil:
		d.Status.Hooks = append(d.Status.Hooks, v1.HookRun{Hook: point, State: v1.HookPending})
	case attempt.State != v1.HookPending:
		*attempt = v1.HookRun{Hook: point, State: v1.HookPending, Retries: attempt.Retries + 1}
	}
	return d.Status.Hook(point)
}

func (d *drainPlanner) skipHook(point v1.HookPoint, why string) {
	if attempt := d.Status.Hook(point); attempt.Is(v1.HookPending) {
		attempt.State, attempt.Message = v1.HookSkipped, why
	}
}

func (d *drainPlanner) describeHook(attempt *v1.HookRun) {
	task := hostwork.TaskOfHook(attempt)
	d.setWaitingReason(task.Reason, d.describeTask(task))
}

// setWaitingReason leaves a finished drain with the reason why it ended.
func (d *drainPlanner) setWaitingReason(reason v1.Reason, message string) {
	if !d.Status.Phase.Finished() {
		d.setReason(reason, "%s", message)
	}
}

// runUpdateHook is for a node that is drained for a revision, in a pool whose hook applies that.
func (d *drainPlanner) runUpdateHook() {
	switch attempt := d.Status.Hook(v1.HookUpdate); {
	case attempt.Is(v1.HookRunning):
		d.describeHook(attempt)
	case attempt.Is(v1.HookSucceeded) && attempt.Revision == d.Status.Revision:
		d.reachedRevision = attempt.Revision
		d.setReason(v1.ReasonUpdating, "Hook update has applied revision %s.", attempt.Revision)
	case hostwork.HasUnconfirmedPods(d.NodeDrain):
		d.setReason(v1.ReasonUpdating, "Hook update starts once the node has confirmed that its pods have stopped.")
	case !hostwork.MayBegin(d.Node, d.stored, d.Request) || d.forgetRevision || d.release() != "":
		d.setReason(v1.ReasonUpdating, "The node is drained, and hook update is next.")
	default:
		d.runHook(v1.HookUpdate)
	}
}

// runAfterReturn is for a drain that no longer holds its node, whether or not it has ended.
func (d *drainPlanner) runAfterReturn() result {
	if before := d.Status.Hook(v1.HookBeforeDrain); before.IsActive() {
		// Its pods must be gone first, or they could do again what afterReturn undoes.
		d.step.StopHook = d.Snapshot.HookJob(before.Job)
		d.describeHook(before)
		return d.keepWaiting()
	}
	if slices.ContainsFunc(d.otherDrains(), func(other *v1.NodeDrain) bool { return other.Status.Hook(v1.HookAfterReturn).Is(v1.HookPending) }) {
		d.skipHook(v1.HookAfterReturn, "another drain has the node, and runs the hook when it ends")
	}
	if d.Status.Hook(v1.HookAfterReturn) == nil || d.runHook(v1.HookAfterReturn) == proceed {
		return proceed
	}
	return d.keepWaiting()
}

// noteAfterReturnIsDue has a drain that holds its node remember the hook. One that ended before the pool had it never runs it.
func (d *drainPlanner) noteAfterReturnIsDue() {
	if model.NeedsCordon(d.NodeDrain) && d.Status.Hook(v1.HookAfterReturn) == nil && d.CronJobFor(v1.HookAfterReturn) != "" {
		d.nextAttempt(v1.HookAfterReturn)
	}
}
