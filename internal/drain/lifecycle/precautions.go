package lifecycle

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// precautions returns notes for the pods that could go, but whose workloads would be hurt if they went
// now. A queued drain has its surges noted too, so that no budget which they will open is called a blocker.
func (s *stepper) precautions() []v1.PodNote {
	var moved []v1.MovedWorkload
	if s.status.Baseline != nil {
		moved = s.status.Baseline.Workloads
	}
	s.surges = surge.Plan(s.View, s.Check.Pods, surge.Policy{
		When: s.pool.Surge(s.spec), Allowed: s.CanSurge, Patience: s.pool.KeepOneReady(), Moved: moved,
	}, s.Now)
	s.wakeAt(s.surges.Again)
	notes := s.surges.Notes
	if s.status.Phase != v1.PhaseDraining {
		return notes
	}

	free := slices.DeleteFunc(s.Check.Remaining(), func(plan precheck.Plan) bool { return !plan.IsImminent() || s.surges.Holds(plan) })
	goesElsewhere := func(pod types.UID) bool { return s.Leaving[pod] != "" && s.Leaving[pod] != s.node.Name }
	for _, pod := range recovery.LastReady(s.View, free, moved, goesElsewhere) {
		since := s.stamp()
		if workload := recovery.Find(s.View, moved, pod); workload != nil && workload.KeptAt != nil {
			since = *workload.KeptAt
		}
		// Its siblings cannot be replaced while they wait for the rate limit.
		if until := after(since, s.plusThrottled(s.pool.KeepOneReady())); until != nil && s.isBefore(until.Time) {
			notes = slices.DeleteFunc(notes, func(note v1.PodNote) bool { return note.UID == pod.UID })
			notes = append(notes, v1.PodNote{UID: pod.UID, State: v1.PodKeptReady})
		}
	}
	return notes
}

// recordPrecautions stores their clocks, so that a new leader does not start them again.
func (s *stepper) recordPrecautions() {
	moved := s.status.Baseline.Workloads
	for _, plan := range s.Check.Pods {
		workload := recovery.Find(s.View, moved, plan.Pod)
		if workload == nil {
			continue
		}
		if plan.State == v1.PodKeptReady && workload.KeptAt == nil {
			workload.KeptAt = new(s.stamp())
		}
		if why := s.surges.GaveUp[plan.Pod.UID]; why != "" {
			workload.FailedSurge = &v1.FailedSurge{Message: why, At: s.stamp()}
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

func (n *nodePass) unsurge() []Unsurge {
	index := slices.IndexFunc(n.plan.Steps, func(step Step) bool { return step.Evict })
	var ends []Unsurge
	for _, pod := range n.View.PodsOn(n.node.Name) {
		switch {
		case !surge.IsSurged(pod):
		case index < 0:
			ends = append(ends, Unsurge{Pod: pod, Evict: surge.IsReplaced(n.View, pod)})
		case !n.plan.Steps[index].surges.Wanted.Has(pod.UID):
			ends = append(ends, Unsurge{Pod: pod})
		}
	}
	return ends
}
