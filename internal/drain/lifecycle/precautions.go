package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (d *drainPlanner) holdsInput() holds.Input {
	return holds.Input{
		Snapshot: d.Snapshot, Node: d.node, Pods: d.Check.Pods, Findings: d.Check.Findings,
		Baseline: d.status.Baseline, Leaving: d.Leaving, Removed: d.Removed, Forced: d.mustForce(), Now: d.Now,
	}
}

// holdForOrder returns notes for the pods that have to let others go first, or with them.
func (d *drainPlanner) holdForOrder() []v1.PodNote {
	return d.worthNoting(append(holds.Together(d.holdsInput()), holds.Drivers(d.holdsInput())...))
}

// blockerRecheck is how often a queued drain looks whether a blocker has gone. What such a blocker depends on may be anywhere
// in the cluster, and to wake thousands of queued nodes for each change there would cost more.
const blockerRecheck = time.Minute

// worthNoting keeps only the blockers of a drain that is not evicting. The other holds come and go, and each change would be a write.
func (d *drainPlanner) worthNoting(notes []v1.PodNote) []v1.PodNote {
	if d.status.Phase == v1.PhaseDraining {
		return notes
	}
	if notes = slices.DeleteFunc(notes, func(note v1.PodNote) bool { return note.Finding == "" }); len(notes) > 0 {
		d.requeueAt(d.Now.Add(blockerRecheck))
	}
	return notes
}

// planPrecautions returns notes for the pods that could go, but whose workloads would be hurt if they went
// now. A queued drain has its surges noted too, so that no budget which they will open is called a blocker.
func (d *drainPlanner) planPrecautions() []v1.PodNote {
	moved := cmp.Or(d.status.Baseline, &v1.Baseline{}).Workloads
	d.surges = surge.Plan(d.Snapshot, d.Check.Pods, surge.Policy{
		When: d.pool.Surge(d.spec), Allowed: d.CanSurge, Timeout: d.pool.KeepOneReady(), Moved: moved,
	}, d.Now)
	d.requeueAt(d.surges.RequeueAt)
	notes := d.surges.Notes
	if d.status.Phase == v1.PhaseDraining {
		notes = d.planRoom(notes)
	}
	in := d.holdsInput()
	in.Pods = slices.DeleteFunc(slices.Clone(in.Pods), func(plan precheck.Plan) bool { return d.surges.Holds(plan) || d.Room.Holds(plan.Pod.UID) })
	irreplaceable := holds.Irreplaceable(in)
	notes = holds.Merge(notes, d.worthNoting(slices.Clone(irreplaceable)))
	if d.status.Phase != v1.PhaseDraining {
		return notes
	}
	going := slices.DeleteFunc(in.Pods, func(plan precheck.Plan) bool {
		return !plan.IsImminent() || slices.ContainsFunc(irreplaceable, func(note v1.PodNote) bool { return note.UID == plan.Pod.UID })
	})
	if spared := holds.SpareForExposed(in, going); len(spared) > 0 {
		// The end of another node's maintenance does not always wake this one.
		d.requeueAt(d.Now.Add(dependencyPoll))
		notes = holds.Merge(notes, spared)
	}
	return holds.Merge(notes, d.keepOneReady(going, moved))
}

// keepOneReady holds each workload's last Ready pod.
func (d *drainPlanner) keepOneReady(going []precheck.Plan, moved []v1.MovedWorkload) (notes []v1.PodNote) {
	if d.pool.KeepOneReady() == 0 {
		return nil
	}
	in := d.holdsInput()
	for _, pod := range holds.LastReady(in, going) {
		note := v1.PodNote{UID: pod.UID, State: v1.PodKeptReady}
		if stranded, isLimited := holds.StrandedSince(in, pod); isLimited {
			since := d.timestamp()
			if workload := recovery.Find(d.Snapshot, moved, pod); workload != nil && workload.KeptAt != nil {
				since = *workload.KeptAt
			}
			if stranded.After(since.Time) {
				since.Time = stranded
			}
			// Its siblings cannot be replaced while they wait for the rate limit.
			until := after(since, d.plusThrottled(d.pool.KeepOneReady()))
			if !d.Now.Before(until.Time) {
				continue
			}
			d.requeueAt(until.Time)
			note.Message = "for at most " + text.Duration(d.pool.KeepOneReady()) + ", since a replacement can run only once this node is back"
		}
		notes = append(notes, note)
	}
	return notes
}

// planRoom puts the wait for room ahead of a pod's surge.
func (d *drainPlanner) planRoom(surges []v1.PodNote) []v1.PodNote {
	d.Room = room.Plan(room.Input{
		Snapshot: d.Snapshot, Drain: d.Drain, Policy: precheck.PolicyOf(d.Snapshot, d.node, d.Next), Pods: d.Check.Pods, Surges: d.surges.Holds,
		Leaving: d.Leaving, TriedAt: d.Attempts[d.Drain.Name].RoomTriedAt, Now: d.Now,
	})
	d.requeueAt(d.Room.RequeueAt)
	d.surges.Start = slices.DeleteFunc(d.surges.Start, func(pod *cluster.Pod) bool { return d.Room.Holds(pod.UID) })
	return append(slices.DeleteFunc(slices.Clone(surges), func(note v1.PodNote) bool { return d.Room.Holds(note.UID) }), d.Room.Notes...)
}

// recordPrecautions stores their clocks, so that a new leader does not start them again.
func (d *drainPlanner) recordPrecautions() {
	moved := d.status.Baseline.Workloads
	for _, plan := range d.Check.Pods {
		workload := recovery.Find(d.Snapshot, moved, plan.Pod)
		if workload == nil {
			continue
		}
		if plan.State == v1.PodKeptReady && workload.KeptAt == nil {
			workload.KeptAt = new(d.timestamp())
		}
		if d.Room.Fits[workload.UID] {
			workload.RoomAskedAt = nil
		} else if plan.State == v1.PodWaitsForRoom && workload.RoomAskedAt == nil {
			workload.RoomAskedAt = new(d.timestamp())
		}
		if why := d.surges.GaveUp[plan.Pod.UID]; why != "" {
			workload.FailedSurge = &v1.FailedSurge{Message: why, At: d.timestamp()}
		}
	}
}

// Unsurge ends one pod's surge early.
type Unsurge struct {
	Pod *cluster.Pod
	// Evict asks to try an eviction first. Its replacement is Ready, so if the ReplicaSet got it back, that
	// would delete a pod of its own choice, with no regard for a budget.
	Evict bool
}

func (n *nodePlanner) unsurge() []Unsurge {
	index := slices.IndexFunc(n.plan.Steps, func(step Step) bool { return step.Evict })
	var ends []Unsurge
	for _, pod := range n.Snapshot.PodsOn(n.node.Name) {
		switch {
		case !surge.IsSurged(pod):
		case index < 0:
			ends = append(ends, Unsurge{Pod: pod, Evict: surge.IsReplaced(n.Snapshot, pod)})
		case !n.plan.Steps[index].surges.Wanted.Has(pod.UID):
			ends = append(ends, Unsurge{Pod: pod})
		}
	}
	return ends
}
