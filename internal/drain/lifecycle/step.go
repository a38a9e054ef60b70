package lifecycle

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// drainPlanner works out one drain's Step. A method that answers a question changes nothing.
type drainPlanner struct {
	*nodePlanner
	Step

	status *v1.NodeDrainStatus
	// spec is the request's, or empty if that is gone.
	spec *v1.DrainRequestSpec
	pool *cluster.Pool
	// checked means that Check is there for the current phase.
	checked bool
}

func (n *nodePlanner) newDrainPlanner(drain *v1.NodeDrain) *drainPlanner {
	d := &drainPlanner{nodePlanner: n, Step: Step{Drain: drain, Next: drain.DeepCopy(), Request: n.Snapshot.RequestOf(drain)}}
	d.status, d.spec = &d.Next.Status, &v1.DrainRequestSpec{}
	if d.Request != nil {
		d.spec = &d.Request.Spec
	}
	d.pool = n.pools.OfDrain(drain, n.node)
	if d.hasNode() {
		d.hold = n.marks.HoldOf(drain.Name)
	}
	return d
}

// planDrain adds one drain's Step to the plan.
func (n *nodePlanner) planDrain(drain *v1.NodeDrain) {
	d := n.newDrainPlanner(drain)

	// 1. Catch up with what the status does not show yet.
	d.catchUpWithNode()
	d.updateBaseline()
	d.noteThrottling()
	d.noteRepair()
	d.forgetHalfAppliedRevision()
	failedHook := d.followHooks()

	// 2. Take one step: the phase's own, unless something interrupts the drain.
	switch {
	case failedHook != nil:
		d.failHook(failedHook)
	case d.status.Phase.Finished():
		d.afterEnd()
	case !d.handleInterruptions():
		d.runPhase()
	}

	// 3. Derive the rest from the new status.
	d.noteAfterReturnIsDue()
	d.takeBackUnwantedHook()
	d.keepPoolSettings()
	d.setConditions()
	d.setTimers()
	d.prepareUncordon()
	d.confirmBeforeReinstating()
	d.taint, d.steers = d.needForTaint(), d.needsSoftTaint()
	if !d.Evict {
		d.Room = room.Outcome{}
	}
	d.KeepFinalizer = !d.status.Phase.Finished() && !d.outlivesRequest() || d.guardsFailure() || d.needsFinalizerForHooks()
	n.plan.Steps = append(n.plan.Steps, d.Step)
}

// runPhase is the normal order of a drain. Each phase has a file of its name.
func (d *drainPlanner) runPhase() {
	d.followPoolRevision()
	switch d.status.Phase {
	case v1.PhaseDraining:
		d.draining()
	case v1.PhaseDrained:
		d.drained()
	case v1.PhaseReturning:
		d.returning()
	default:
		d.queued()
	}
}

// updateBaseline notes in the baseline what a later snapshot would no longer show.
func (d *drainPlanner) updateBaseline() {
	baseline := d.status.Baseline
	if baseline == nil || d.status.Slot == nil || d.status.StartedAt == nil {
		return
	}
	recovery.NoteReplacements(d.Snapshot, baseline, d.status.StartedAt.Time)
	if !d.hasNode() {
		return
	}
	d.requeueAt(recovery.FollowBoot(d.Snapshot, d.node, baseline, d.Now))
	d.countReadyNodes()
}

// keepPoolSettings stores what the drain would need if its pool were deleted, for as long as it has anything left to do.
func (d *drainPlanner) keepPoolSettings() {
	switch {
	case d.status.Slot == nil && (d.status.StartedAt == nil || d.status.Phase.Finished()) && !d.status.HasHooksLeft() && d.status.FailedHook() == nil:
		d.status.PoolSpec, d.status.PoolUID = nil, ""
	case !d.pool.Deleted:
		d.status.PoolSpec, d.status.PoolUID = d.pool.SettingsForDrain(), d.pool.UID
	}
}

// hasNode is false also where another node has taken the name.
func (d *drainPlanner) hasNode() bool { return d.node != nil && d.node.UID == d.Drain.Spec.NodeUID }

func (d *drainPlanner) wasUncordoned() bool {
	return (d.status.StartedAt != nil || d.hold != nil) && !d.node.Cordoned
}

// isCordonUnclaimed is true of a cordon of ours that no drain holds: someone has stripped the marks.
func (d *drainPlanner) isCordonUnclaimed() bool {
	return d.hasNode() && d.marks.Cordoned && len(d.marks.Holds) == 0
}

// isLasting reports whether the drain has reached an end that leaves the node out of service.
func (d *drainPlanner) isLasting() bool {
	return d.Drain.Spec.Mode != v1.ModeMaintain && d.status.DrainedAt != nil
}

// outlivesRequest reports whether the cordon is the result of a finished request, which stays when the
// request is deleted.
func (d *drainPlanner) outlivesRequest() bool {
	return d.isLasting() && (d.Request == nil || d.Request.Status.Phase.Finished())
}

// enter begins a phase, and with it a new wait.
func (d *drainPlanner) enter(phase v1.Phase) {
	d.status.Phase, d.status.Wait = phase, nil
	d.status.Outlook, d.checked = "", false
}

func (d *drainPlanner) setReason(reason v1.Reason, format string, args ...any) {
	d.status.Reason, d.status.Message = reason, text.Line(fmt.Sprintf(format, args...), v1.MaxMessageLength)
}

// emit queues an Event, which is sent once the status is written.
func (d *drainPlanner) emit(reason, message string) {
	d.Events = append(d.Events, events.ForDrain(d.Next, nil, reason, message))
}

// keepCordon renews the drain's hold, also where someone has stripped it from the Node.
func (d *drainPlanner) keepCordon() {
	d.hold = &nodestate.Hold{
		Drain:    d.Drain.Name,
		Since:    *d.status.StartedAt,
		Drained:  d.status.DrainedAt != nil,
		Lasting:  d.isLasting(),
		Excludes: d.pool.LoadBalancerDelay() > 0,
		// An autoscaler would see an empty node and delete it in mid-patch, and a health check would reboot it.
		Keeps: d.Drain.Spec.Mode == v1.ModeMaintain,
	}
}
