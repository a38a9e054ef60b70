package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// This is the one state machine for work on a host, whoever runs it:
//
//	Waiting  the drain says so, and may be cancelled or released
//	Running  whatever else is asked of the drain waits, so that the outcome is not lost
//	Failed   the node stays as it is, and the pool halts
//
// A success shows as a release, or as the Node's revision annotation, and returnIfDone takes it from there. The agent and
// outside updaters write that annotation themselves. For the hook update, announceRevision does.
//
// Of all runners, only a hook's Job is ours to start and to watch: see hooks.go and hookjobs.go.

func (d *drainPlanner) tasks() []hostwork.Task { return hostwork.TasksOf(d.Drain, d.Now) }

func (d *drainPlanner) followTasks() result {
	if failed := d.failedTask(); failed != nil {
		return d.failTask(*failed)
	}
	for _, task := range d.tasks() {
		if task.State == hostwork.Running && task.OutlivesCordon && d.wasNodeTaken(task) {
			return d.keepSlotFor(task)
		}
	}
	if d.Request == nil && d.isHostBusy() {
		// Without its request there is no telling which pods may go, so the drain only waits.
		d.step.Awake = true
		return stop
	}
	return proceed
}

func (d *drainPlanner) isHostBusy() bool {
	return slices.ContainsFunc(d.tasks(), func(task hostwork.Task) bool { return task.State == hostwork.Running && !d.wasNodeTaken(task) })
}

// wasNodeTaken reports whether the node was deleted or uncordoned under a task. Nothing else takes a drain to Returning while
// a task runs, but a hook may start there.
func (d *drainPlanner) wasNodeTaken(task hostwork.Task) bool {
	return d.Node == nil || d.wasUncordoned() || d.Status.Phase == v1.PhaseReturning && task.Hook == ""
}

// failedTask returns nil unless a task has failed, or the drain would wait for ever for its outcome. A new leader gives an
// orphaned task a moment, since its runner may have been cut off by the same outage.
func (d *drainPlanner) failedTask() *hostwork.Task {
	for _, task := range d.tasks() {
		if task.Orphaned != "" && (d.wasNodeTaken(task) || hostwork.IsRecalled(d.NodeDrain, d.Request)) && !d.isCatchingUp() {
			task.State, task.Message = hostwork.Failed, task.Orphaned
		}
		if task.State == hostwork.Failed {
			return &task
		}
	}
	return nil
}

// keepSlotFor keeps the next node from starting before the outcome of a task whose node was taken.
func (d *drainPlanner) keepSlotFor(task hostwork.Task) result {
	what := "Someone has uncordoned the node."
	if d.Node == nil {
		what = "The node has been deleted."
	}
	d.waitWithoutNode()
	if task.Orphaned != "" {
		// It fails in a moment, unless its runner is back by then.
		task.Reason, task.Message = v1.ReasonUpdating, ""
	}
	return d.await(task.Reason, "%s The drain keeps its slot until %s has an outcome. %s", what, task.Name, task.Message)
}

// awaitUpdate is the step of a node that is drained for work on its host.
func (d *drainPlanner) awaitUpdate() result {
	if d.Source == model.FromRevision && d.marks.Tampered {
		// After a failed update the annotation may name this very revision, and an updater could not show
		// its success by writing the same again.
		d.marks.Tampered, d.forgetRevision = false, true
	}
	switch tasks := d.tasks(); {
	case len(tasks) == 0:
		return proceed
	case tasks[0].Hook != "":
		d.runUpdateHook()
		return d.keepWaiting()
	default:
		return d.await(tasks[0].Reason, "%s %s", d.drainedMessage(), d.describeTask(tasks[0]))
	}
}

func (d *drainPlanner) describeTask(task hostwork.Task) string {
	delaysCancel := task.State == hostwork.Running && task.Orphaned == "" && (task.Hook == "" || task.Hook.IsOnHost())
	if delaysCancel && d.Cancellation() != "" {
		return task.Message + " The drain is cancelled once that has an outcome."
	}
	return task.Message
}

// failTask leaves the node as it is, since nobody knows what state its host is in. A hook's failure counts the same, on the
// host or not.
func (d *drainPlanner) failTask(task hostwork.Task) result {
	if d.Asked.Acknowledged {
		d.withdrawDrainedIfUntrue(task)
		return d.clearAcknowledgement()
	}
	what, why := "The update of node "+d.NodeName, strings.TrimSuffix(text.Plain(task.Message), ".")
	if task.Hook != "" {
		what = fmt.Sprintf("Hook %s of node %s (Job %s/%s)", task.Hook, d.NodeName, v1.HookNamespace, d.Status.Hook(task.Hook).Job)
	}
	d.Status.Acknowledged = false
	if task.Hook == v1.HookAfterReturn {
		d.finish(v1.PhaseFailed, v1.ReasonUpdateFailed, "%s failed: %s. Pool %s is halted.", what, why, d.Pool.Name)
	} else {
		// If the pool has moved on from the task's revision meanwhile, that acknowledges this failure.
		d.setRevision(cmp.Or(task.Revision, d.Status.Revision))
		d.failMaintenance(what, why)
	}
	d.emit(v1.EventDrainFailed, nil, d.Status.Message)
	return stop
}

// withdrawDrainedIfUntrue is for a step that would otherwise leave the phase as it is.
func (d *drainPlanner) withdrawDrainedIfUntrue(task hostwork.Task) {
	if d.Status.Phase != v1.PhaseDrained {
		return
	}
	if !d.wasNodeTaken(task) {
		d.runPrecheck()
	}
	if d.wasNodeTaken(task) || len(d.remaining()) > 0 {
		d.enter(v1.PhaseDraining)
	}
}

func (d *drainPlanner) failMaintenance(what, why string) {
	slot, touched, aftermath := d.Status.Slot, d.Status.StartedAt != nil, "The node stays cordoned."
	switch {
	case d.Node == nil:
		aftermath = "The node has been deleted."
	case !touched:
		aftermath = "The node was not touched."
	case !d.Node.Cordoned:
		aftermath = "Someone has uncordoned the node."
	}
	d.Status.Pool, d.Status.Updated = d.Pool.Name, false
	d.finish(v1.PhaseFailed, v1.ReasonUpdateFailed, "%s failed: %s. %s Pool %s is halted.", what, why, aftermath, d.Pool.Name)
	if d.Node == nil {
		d.Status.Slot = slot
		return
	}
	d.marks.Tampered = d.marks.Tampered || touched && d.Source == model.FromRevision
	if touched && d.Node.Cordoned {
		d.keepFailedCordon()
		d.Status.Slot, d.Status.Wait, d.step.Awake = slot, nil, false
	}
}
