package lifecycle

import (
	"fmt"
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// drainPlanner works out one drain's Step. Its Drain is a copy, whose status it changes. A method that answers a question
// changes nothing.
type drainPlanner struct {
	*nodePlanner
	model.Drain
	// stored is the drain as the snapshot has it.
	stored *v1.NodeDrain
	step   Step
	// hold is the drain's need for the cordon, or nil.
	hold *nodestate.Hold
	// check is the node's pre-check, and checked means that it is for the current phase.
	check   holds.Result
	checked bool
}

func (n *nodePlanner) newDrainPlanner(stored *v1.NodeDrain) *drainPlanner {
	d := &drainPlanner{nodePlanner: n, Drain: model.Resolve(n.Snapshot, stored.DeepCopy()), stored: stored}
	d.step = Step{Drain: stored, Next: d.NodeDrain, Request: d.Request}
	if d.Node != nil {
		d.hold = n.marks.HoldOf(d.Name)
	}
	return d
}

// planDrain adds one drain's Step to the plan.
func (n *nodePlanner) planDrain(stored *v1.NodeDrain) {
	d := n.newDrainPlanner(stored)

	// 1. Catch up with what the status does not show yet.
	d.catchUpWithNode()
	d.updateBaseline()
	d.noteThrottling()
	d.noteRepair()
	d.noteRecoveryWarmUps()
	d.forgetHalfAppliedRevision()
	failedHook := d.followHooks()

	// 2. Take one step: the phase's own, unless something interrupts the drain.
	switch {
	case failedHook != nil:
		d.failTask(hostwork.TaskOfHook(failedHook))
	case d.Status.Phase.Finished():
		d.afterEnd()
	case d.Source == model.FromOutside:
		d.followOutside()
	default:
		run(d.repeatUnwrittenStep, d.followTasks, d.interrupt, d.runPhase)
	}

	// 3. Derive the rest from the new status.
	d.noteAfterReturnIsDue()
	d.takeBackUnwantedHook()
	d.keepPoolSettings()
	d.setConditions()
	d.setTimers()
	n.plan.Steps = append(n.plan.Steps, d.finishStep())
}

// result says whether the drain goes on to the next step of a list, in the same reconcile.
type result bool

const (
	proceed result = true
	stop    result = false
)

// run takes steps in order until one stops. Every reconcile starts the list anew, so a step that is done proceeds at once.
func run(steps ...func() result) result {
	for _, step := range steps {
		if step() == stop {
			return stop
		}
	}
	return proceed
}

// interrupt waits for work on the host to end, so that its outcome is not lost.
func (d *drainPlanner) interrupt() result {
	if d.isHostBusy() {
		return proceed
	}
	return run(d.endIfDeleted, d.endIfCancelled, d.yield, d.endIfUncordoned)
}

func (d *drainPlanner) runPhase() result {
	switch d.Status.Phase {
	case v1.PhaseDraining:
		return d.draining()
	case v1.PhaseDrained:
		return d.drained()
	case v1.PhaseReturning:
		return d.returning()
	default:
		return d.queued()
	}
}

func (d *drainPlanner) finishStep() Step {
	step := d.step
	step.resolved, step.Check, step.Withdrawn = d.Drain, d.check.Result, d.withdrawal()
	step.hold, step.taint, step.softTaint = d.hold, d.retiringHold(), d.needsSoftTaint()
	step.closed = d.isClosed()
	if step.Evict {
		step.Surge, step.surged, step.Room = d.check.Surges.Start, d.check.Surges.Wanted, d.check.Room
	}
	step.KeepFinalizer = !d.Status.Phase.Finished() && !d.OutlivesRequest() || d.guardsFailure() || d.needsFinalizerForHooks()
	return step
}

// updateBaseline notes in the baseline what a later snapshot would no longer show.
func (d *drainPlanner) updateBaseline() {
	baseline := d.Status.Baseline
	if baseline == nil || d.Status.Slot == nil || d.Status.StartedAt == nil {
		return
	}
	recovery.NoteReplacements(d.Snapshot, baseline, d.Status.StartedAt.Time)
	if d.Node != nil {
		d.requeueAt(recovery.FollowBoot(d.Snapshot, d.Node, baseline, d.Now))
		d.countReadyNodes()
	}
}

// keepPoolSettings stores what the drain would need if its pool were deleted, for as long as it has anything left to do.
func (d *drainPlanner) keepPoolSettings() {
	status := &d.Status
	isIdle := status.Slot == nil && (status.StartedAt == nil || status.Phase.Finished())
	switch {
	case isIdle && !status.HasHooksLeft() && status.FailedHook() == nil:
		status.PoolSpec, status.PoolUID = nil, ""
	case !d.Pool.Deleted:
		status.PoolSpec, status.PoolUID = d.Pool.SettingsForDrain(), d.Pool.UID
	}
}

func (d *drainPlanner) recovery() recovery.Progress {
	return recovery.Progress{Drain: d.Drain, Snapshot: d.Snapshot, Now: d.Now}
}

// otherDrains returns the node's other drains, as far as they are planned.
func (d *drainPlanner) otherDrains() []*v1.NodeDrain {
	var others []*v1.NodeDrain
	for _, drain := range d.Snapshot.DrainsOn(d.NodeName) {
		if i := slices.IndexFunc(d.plan.Steps, func(step Step) bool { return step.Drain.Name == drain.Name }); i >= 0 {
			drain = d.plan.Steps[i].Next
		}
		if drain.Name != d.Name && drain.Spec.NodeUID == d.Spec.NodeUID {
			others = append(others, drain)
		}
	}
	return others
}

// enter begins a phase, and with it a new wait.
func (d *drainPlanner) enter(phase v1.Phase) {
	d.Status.Phase, d.Status.Wait = phase, nil
	d.Status.Outlook, d.checked = "", false
}

func (d *drainPlanner) setReason(reason v1.Reason, format string, args ...any) {
	d.Status.Reason, d.Status.Message = reason, text.Line(fmt.Sprintf(format, args...), v1.MaxMessageLength)
}

// await ends a step in a wait that can time out, and that the node's agent reports on.
func (d *drainPlanner) await(reason v1.Reason, format string, args ...any) result {
	d.setReason(reason, format, args...)
	return d.keepWaiting()
}

// keepWaiting is await for a drain that has its reason already.
func (d *drainPlanner) keepWaiting() result {
	d.runClock()
	d.step.Awake = true
	return stop
}

// emit queues an Event, which is sent once the status is written.
func (d *drainPlanner) emit(reason string, check *precheck.Result, message string) {
	d.step.Events = append(d.step.Events, events.ForDrain(d.NodeDrain, check, reason, message))
}
