package canary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// LoadingTime is how long the node that gives a step its load has to hand its pods over. One whose PDB is slow or closed must
	// not hold the whole roll, so the step then goes by the pods that have come.
	LoadingTime = 2 * time.Minute
	// bootTime is how long an autoscaler has to replace a step's deleted nodes, once pods need that.
	bootTime = 15 * time.Minute
	// A step settles for a settlingShare of the time that a node's update took, and for no less than leastSettling.
	settlingShare = 3
	leastSettling = 2 * time.Second
)

// settlingTime stands in for a bake where a pod has no readiness probe. Such a pod is Ready as soon as it has started, even if it is
// about to crash. The time goes by the roll's own pace, so that it is a small part of any roll.
func (j *judge) settlingTime() time.Duration {
	return min(max(j.Census().longestUpdate/settlingShare, leastSettling), cluster.CrashAtStart)
}

func (j *judge) hasPodWithoutProbe(nodes []*cluster.Node) bool {
	return slices.ContainsFunc(nodes, func(node *cluster.Node) bool {
		return slices.ContainsFunc(j.snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool {
			return (isLoad(pod) || pod.Live() && pod.OfDaemonSet()) && !pod.HasReadinessProbe && !pod.RunsToCompletion
		})
	})
}

// WantsLoad is true from when the last of a step's nodes is being updated until they all have their pods.
func (r *Roll) WantsLoad() bool {
	if r.Step() == nil || r.Phase != v1.RolloutUpdating && r.Phase != v1.RolloutLoading {
		return false
	}
	out := r.Census().Done
	for _, drain := range r.Census().Pending {
		if drain.Status.DrainedAt != nil {
			out++
		}
	}
	return out >= r.target()
}

// takeSteps passes every step that can be passed.
func (j *judge) takeSteps() {
	for j.Step() != nil {
		if !j.passStep() {
			return
		}
		j.Passed, j.BakingSince = j.Passed+1, nil
	}
	if j.enter(v1.RolloutUpdating, "%s", j.caveat()); j.request == nil && j.Census().isOver() {
		j.Phase, j.AlreadyDown = v1.RolloutCompleted, nil
	}
}

func (j *judge) isStored() bool {
	stored := j.Pool.RolloutOf(j.Request)
	return stored != nil && stored.Revision == j.Revision
}

func (j *judge) caveat() string {
	if j.Unloaded {
		return "No pod landed on the first nodes, so they were judged by their DaemonSets alone."
	}
	return ""
}

// passStep says what the present step waits for, unless it is passed.
func (j *judge) passStep() bool {
	step, census := *j.Step(), j.Census()
	name := fmt.Sprintf("Step %d of %d (%s)", j.Passed+1, len(j.Steps()), text.Count(j.target(), "node"))
	nodes, bake := j.inService(), cluster.BakeOf(step)
	if census.Done < max(1, j.target()) || census.Returning > 0 && j.BakingSince == nil {
		j.BakingSince = nil
		j.enter(v1.RolloutUpdating, "%s is being updated.", name)
		return false
	}
	if len(nodes) == 0 && len(census.Updated) > 0 {
		j.BakingSince = nil
		j.enter(v1.RolloutLoading, "%s cannot be judged, because no updated node is in service: %s.",
			name, text.List(slices.Sorted(maps.Keys(census.Updated)), 3))
		return false
	}

	if j.BakingSince == nil {
		if awaited := cmp.Or(j.awaitedLoad(), j.awaitedStart(nodes)); awaited != "" {
			j.enter(v1.RolloutLoading, "%s waits for %s.", name, awaited)
			return false
		}
		j.Unloaded = len(j.loadOn(nodes)) == 0
		if bake > 0 || j.hasPodWithoutProbe(nodes) {
			j.BakingSince = new(metav1.NewTime(j.now.Truncate(time.Second)))
		}
	}
	if j.BakingSince != nil {
		// The start is stored in whole seconds, so the bake may have begun almost a second after it.
		if ends := j.BakingSince.Add(max(bake+time.Second, j.settlingTime())); !j.hasPassed(ends) {
			j.enter(v1.RolloutBaking, "%s bakes until %s. %s", name, ends.UTC().Format(time.RFC3339), j.caveat())
			return false
		}
		if awaited := j.awaitedLatecomer(nodes, bake); awaited != "" {
			j.enter(v1.RolloutBaking, "%s waits for %s.", name, awaited)
			return false
		}
	}
	if step.Pause {
		j.stop()
		j.enter(v1.RolloutPaused, "%s is passed, and the roll is paused. %s To go on: kubectl nodedrain resume %s", name, j.caveat(), j.Pool.Name)
	}
	return !step.Pause
}

// loadOn returns the workloads' pods on some nodes. Unlike a DaemonSet's, they have come there since the update.
func (j *judge) loadOn(nodes []*cluster.Node) (load []*cluster.Pod) {
	for _, node := range nodes {
		load = append(load, slices.DeleteFunc(j.snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool { return !isLoad(pod) })...)
	}
	return load
}

func isLoad(pod *cluster.Pod) bool {
	return pod.Live() && !pod.OfDaemonSet() && !pod.Static && !pod.BoundToNode && pod.HookOf() == ""
}

// awaitedLoad says what is left of giving the step's nodes their load, or is empty.
func (j *judge) awaitedLoad() string {
	census := j.Census()
	started := slices.DeleteFunc(slices.Clone(census.Pending), func(drain *v1.NodeDrain) bool {
		return drain.Status.StartedAt == nil || closing.StandsAside(drain)
	})
	if len(started) == 0 && census.Left > 0 {
		return "the next node to be drained, whose pods are to land on the updated ones"
	}
	for _, drain := range started {
		began := when.Latest(drain.Status.StartedAt.Time, model.Resolve(j.snapshot, drain).LoadBalancersDoneAt())
		if j.isHandingOver(drain) && !j.hasPassed(began.Add(LoadingTime)) {
			return "the pods of node " + drain.Spec.NodeName + " to land on the updated ones"
		}
		if len(census.Updated) == 0 && StrandsPods(j.snapshot, drain) && !j.hasPassed(began.Add(bootTime)) {
			return "a new machine to take the pods of node " + drain.Spec.NodeName
		}
	}
	return ""
}

// isHandingOver reports whether a drain has services left to move, or replacements that the scheduler has yet to see.
func (j *judge) isHandingOver(drain *v1.NodeDrain) bool {
	status := &drain.Status
	isEmptied := status.DrainedAt != nil || model.AwaitsStep(drain)
	isService := func(pod *cluster.Pod) bool { return isLoad(pod) && !pod.RunsToCompletion }
	if !isEmptied && slices.ContainsFunc(j.snapshot.PodsOn(drain.Spec.NodeName), isService) {
		return true
	}
	return slices.ContainsFunc(status.Baseline.Moved(), func(moved v1.MovedWorkload) bool {
		tried := slices.DeleteFunc(j.snapshot.PodsOf(moved.UID), func(pod *cluster.Pod) bool {
			return !pod.Live() || pod.Node == "" && !pod.Unschedulable
		})
		return len(tried) < int(min(moved.Ready, recovery.Wanted(j.snapshot, moved)))
	})
}

// StrandsPods reports whether a workload that a drain has moved has a pod which finds no node.
func StrandsPods(snapshot cluster.Snapshot, drain *v1.NodeDrain) bool {
	return slices.ContainsFunc(drain.Status.Baseline.Moved(), func(moved v1.MovedWorkload) bool {
		pods := snapshot.PodsOf(moved.UID)
		return cluster.CountServing(pods) < moved.Ready && slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return pod.Live() && pod.Unschedulable })
	})
}

// awaitedLatecomer is for a step that only settles. More nodes are emptied meanwhile, and their pods have to prove themselves too.
func (j *judge) awaitedLatecomer(nodes []*cluster.Node, bake time.Duration) string {
	if bake > 0 {
		return ""
	}
	for _, pod := range j.loadOn(nodes) {
		// In a busy pool new pods never stop coming.
		isLatecomer := pod.Started.Before(j.BakingSince.Add(2 * j.settlingTime()))
		if isLatecomer && !pod.HasReadinessProbe && !pod.RunsToCompletion && !j.hasPassed(pod.Started.Add(j.settlingTime())) {
			return "the pods of " + findings.WorkloadName(pod) + " to stay up on the updated nodes"
		}
	}
	return j.awaitedStart(nodes)
}

// awaitedStart names a workload that has yet to get its first Ready pod on the step's nodes, and whose failure to do so would be
// a regression. Any other is not worth a wait: in a busy pool some pod is always starting.
func (j *judge) awaitedStart(nodes []*cluster.Node) string {
	for _, group := range j.troubledGroups() {
		isOnStep := func(pod *cluster.Pod) bool {
			return slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return node.Name == pod.Node })
		}
		if cluster.CountServing(group.updated) == 0 && slices.ContainsFunc(group.updated, isOnStep) && j.worksElsewhere(group) {
			return "the pods of " + findings.WorkloadName(group.updated[0]) + " to be Ready on the updated nodes"
		}
	}
	return ""
}
