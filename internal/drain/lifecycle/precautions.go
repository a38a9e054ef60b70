package lifecycle

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// planPrecautions returns notes for the pods that could go, but whose workloads would be hurt if they went
// now. A queued drain has its surges noted too, so that no budget which they will open is called a blocker.
func (d *drainPlanner) planPrecautions() []v1.PodNote {
	var moved []v1.MovedWorkload
	if d.status.Baseline != nil {
		moved = d.status.Baseline.Workloads
	}
	d.surges = surge.Plan(d.Snapshot, d.Check.Pods, surge.Policy{
		When: d.pool.Surge(d.spec), Allowed: d.CanSurge, Timeout: d.pool.KeepOneReady(), Moved: moved,
	}, d.Now)
	d.requeueAt(d.surges.RequeueAt)
	notes := d.surges.Notes
	if d.status.Phase != v1.PhaseDraining {
		return notes
	}

	notes = d.planRoom(notes)
	free := slices.DeleteFunc(d.Check.Remaining(), func(plan precheck.Plan) bool {
		return !plan.IsImminent() || d.surges.Holds(plan) || d.Room.Holds(plan.Pod.UID)
	})
	goesElsewhere := func(pod types.UID) bool { return d.Leaving[pod] != "" && d.Leaving[pod] != d.node.Name }
	for _, pod := range recovery.LastReady(d.Snapshot, free, moved, goesElsewhere) {
		since := d.timestamp()
		if workload := recovery.Find(d.Snapshot, moved, pod); workload != nil && workload.KeptAt != nil {
			since = *workload.KeptAt
		}
		// Its siblings cannot be replaced while they wait for the rate limit.
		if until := after(since, d.plusThrottled(d.pool.KeepOneReady())); until != nil && d.Now.Before(until.Time) {
			d.requeueAt(until.Time)
			notes = slices.DeleteFunc(notes, func(note v1.PodNote) bool { return note.UID == pod.UID })
			notes = append(notes, v1.PodNote{UID: pod.UID, State: v1.PodKeptReady})
		}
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
