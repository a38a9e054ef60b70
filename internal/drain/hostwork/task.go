package hostwork

import (
	"cmp"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// State is how far a Task has come.
type State int

// The states. A task that has succeeded needs none: its node then runs the revision, or is released.
const (
	// Waiting means that the host has not been touched, so the drain may still be cancelled.
	Waiting State = iota
	// Running means that the host may be changing, so a cancel has to wait for the outcome. A reboot is part of it.
	Running
	Failed
)

// Task is work on a drained node's host, whoever runs it and however that stores its progress.
type Task struct {
	State State
	// Name completes "until ... has an outcome".
	Name string
	// Reason and Message say where it stands, or why it has failed.
	Reason  v1.Reason
	Message string
	// Revision is the one that it applies, if it says so itself.
	Revision string
	// Hook is set where the coordinator runs the task, as a Job.
	Hook v1.HookPoint
	// OutlivesCordon means that it goes on, and can give an outcome, after its node has been uncordoned or deleted.
	OutlivesCordon bool
	// Orphaned says why it would fail, if whoever ran it has gone away. They may come back for as long as the node stays out.
	Orphaned string
	// ChangesAt is when time alone changes it, or zero.
	ChangesAt time.Time
}

// runners has an adapter for each way to update a host. Each returns nil where it has nothing to do with the drain. The first
// task speaks for the drain, so work that has begun comes before work that could.
var runners = []func(model.Drain, time.Time) *Task{reportedFailure, command, agent, hookJob, outsideUpdater}

// TasksOf returns the work on a drain's host.
func TasksOf(drain model.Drain, now time.Time) (tasks []Task) {
	if !drain.IsMaintenance() {
		return nil
	}
	for _, adapt := range runners {
		if task := adapt(drain, now); task != nil {
			task.Reason = cmp.Or(task.Reason, v1.ReasonUpdating)
			tasks = append(tasks, *task)
		}
	}
	return tasks
}

// reportedFailure reads spec.fail, which a roll's plugin or any other updater may set. Once the node is released it comes too
// late, unless the drain is Returning only because someone took the node from under a command.
func reportedFailure(drain model.Drain, _ time.Time) *Task {
	isCommandOpen := hasCommandBegun(drain.NodeDrain) && (drain.Annotations[DoneAnnotation] == "" || !drain.Spec.Release)
	if drain.Spec.Fail == "" || drain.Status.Phase == v1.PhaseReturning && !isCommandOpen {
		return nil
	}
	return &Task{State: Failed, Message: drain.Spec.Fail}
}

// command reads what roll --exec stores in annotations.
func command(drain model.Drain, now time.Time) *Task {
	if !RunsCommand(drain.NodeDrain) {
		return nil
	}
	lease := LeaseOf(drain.Request)
	isAttended := lease.IsHeld(now)
	// If the plugin left while it waited for a reboot, and that has come since, nothing is left to wait for.
	hasEnded := !isAttended && hasSucceeded(drain.NodeDrain, drain.Request) && HasRebooted(drain.NodeDrain, drain.Node)
	isRunning := InProgress(drain.NodeDrain) && !hasEnded
	if !isRunning && !NeedsLease(drain.Request) {
		return nil
	}
	task := &Task{Name: "its command", OutlivesCordon: true, ChangesAt: lease.Expiry()}
	if isRunning {
		task.State = Running
	}
	switch holder, again := text.Line(lease.Holder, 128), "Run the same roll again, or cancel request "+drain.Spec.Request; {
	case !isAttended && isRunning:
		task.Reason = v1.ReasonUnattended
		task.Message = "The roll has stopped before its command had an outcome. " + again + ", which fails this node."
		task.Orphaned = "its command has no outcome, and the roll that ran it has stopped. The command may have been cut short, or may still run"
	case !isAttended:
		task.Reason, task.Message = v1.ReasonUnattended, "The roll has stopped, so nobody runs its command. "+again+"."
	case isRunning && drain.Annotations[DoneAnnotation] != "":
		task.Message = "The command has succeeded, and " + holder + " waits for the node to reboot."
	default:
		// The same words serve before the command and during it, which saves two writes for each node.
		task.Message = "Waiting for the command that " + holder + " runs."
	}
	return task
}

// agent reads the agent's report, of its own update hook or of a reboot for a sentinel file.
func agent(drain model.Drain, _ time.Time) *Task {
	state := drain.Status.UpdateState()
	if !UsesAgent(drain.NodeDrain) || state == "" || drain.Status.Phase == v1.PhaseReturning {
		return nil
	}
	switch update := drain.Status.Report.Update; {
	case state == v1.UpdateFailed:
		return &Task{State: Failed, Revision: update.Revision, Message: cmp.Or(update.Message, "its agent gave no reason")}
	case !InProgress(drain.NodeDrain):
		return nil
	case state == v1.UpdateApplying:
		return &Task{State: Running, Message: "Its agent is applying revision " + update.Revision + "."}
	default:
		return &Task{State: Running, Message: "It was told to reboot. Waiting for it to come back."}
	}
}

// hookJob reads the runs of the hooks update and beforeReturn.
func hookJob(drain model.Drain, _ time.Time) *Task {
	if run := drain.Status.ActiveHook(); run != nil && run.Hook.IsOnHost() {
		return new(TaskOfHook(run))
	}
	run := drain.Status.Hook(v1.HookUpdate)
	hasApplied := run.Is(v1.HookSucceeded) && run.Revision == drain.Status.Revision
	if drain.Source != model.FromRevision || !hasApplied && drain.CronJobFor(v1.HookUpdate) == "" {
		return nil
	}
	return &Task{Hook: v1.HookUpdate}
}

// TaskOfHook describes a run that is under way or has failed, on the host or not.
func TaskOfHook(run *v1.HookRun) Task {
	task := Task{
		State: Running, Name: "hook " + string(run.Hook), Reason: hooks.Reason(run.Hook), Message: hooks.Describe(run),
		Revision: run.Revision, Hook: run.Hook, OutlivesCordon: true,
	}
	if run.State == v1.HookFailed {
		task.State, task.Message = Failed, run.Message
	}
	return task
}

// outsideUpdater is whoever watches the Node's desired revision. It never says that it has begun.
func outsideUpdater(drain model.Drain, _ time.Time) *Task {
	if drain.Source != model.FromRevision {
		return nil
	}
	return &Task{Message: "Waiting for an updater to set " + v1.RevisionAnnotation + "=" + drain.Status.Revision + "."}
}
