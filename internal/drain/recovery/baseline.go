package recovery

import (
	"slices"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// maxReturns is how many of a workload's new pods are removed from the cordoned node before it counts
// as a blocker. A pod that tolerates the cordon may land there once or twice by chance.
const maxReturns = 2

// NewBaseline records what the node can do, and its own pods that are Ready.
func NewBaseline(snapshot cluster.Snapshot, node *cluster.Node) *v1.Baseline {
	baseline := &v1.Baseline{Node: &v1.NodeBaseline{Taints: repellingTaints(node), Devices: devicesOf(node)}}
	for _, pod := range snapshot.PodsOn(node.Name) {
		switch {
		case !pod.Serving():
		case pod.Static:
			baseline.StaticPods = append(baseline.StaticPods, pod.String())
		case pod.OfDaemonSet():
			baseline.DaemonSets = append(baseline.DaemonSets, pod.Owner.UID)
		}
	}
	FollowBoot(snapshot, node, baseline, time.Time{})
	return baseline
}

// Record adds the pods that the drain is about to move or to expose to work on the host, and their workloads, to the baseline.
func Record(snapshot cluster.Snapshot, baseline *v1.Baseline, plans []precheck.Plan, now time.Time) {
	RecordVolumes(snapshot, baseline, plans)
	for _, plan := range plans {
		pod := plan.Pod
		if !plan.Moves() && !plan.Exposed || plan.State == v1.PodKeepsReturning || pod.Owner.UID == "" {
			continue
		}
		switch moved := Find(snapshot, baseline.Workloads, pod); {
		case moved == nil:
			baseline.Workloads = append(baseline.Workloads, newMovedWorkload(snapshot, plan, plans, now))
		case pod.Live() && !slices.Contains(moved.Pods, pod.UID):
			moved.Pods = append(moved.Pods, pod.UID)
			moved.Returns++
		}
	}
}

func newMovedWorkload(snapshot cluster.Snapshot, first precheck.Plan, plans []precheck.Plan, now time.Time) v1.MovedWorkload {
	pod, owner := first.Pod, snapshot.WorkloadOf(first.Pod)
	moved := v1.MovedWorkload{
		APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name, UID: owner.UID,
		ToleratesCordon: pod.ToleratesCordon && !pod.OfDaemonSet() && first.Moves(),
	}
	// Nobody waits for a job to be Ready again, and a pod that belongs to its node does not move elsewhere.
	if first.IsService() {
		moved.Ready = cluster.CountServing(snapshot.PodsOf(owner.UID))
		if budgets := snapshot.BudgetsOver(pod); len(budgets) == 1 {
			moved.Budget = budgets[0].Name
		}
	}
	// List the pods that are not moving yet too. One that awaits a decision would otherwise count as a new arrival later.
	for _, plan := range plans {
		if snapshot.WorkloadOf(plan.Pod).UID == owner.UID {
			moved.Pods = append(moved.Pods, plan.Pod.UID)
			moved.WasFailing = moved.WasFailing || plan.Pod.TemplateHash() == pod.TemplateHash() && plan.Pod.HasJustFailed(now)
		}
	}
	if first.IsService() && (moved.WasFailing || pod.HasStarted(now)) {
		moved.Template = pod.TemplateHash()
	}
	return moved
}

// Arrivals returns a note for each pod that landed on the cordoned node and is not to be removed.
func Arrivals(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) []v1.PodNote {
	var notes []v1.PodNote
	for _, pod := range snapshot.PodsOn(node.Name) {
		switch moved := Find(snapshot, baseline.Workloads, pod); {
		case moved == nil || !pod.Live() || slices.Contains(moved.Pods, pod.UID):
		case pod.OfDaemonSet():
			// To evict a DaemonSet's pod is to restart it. The new one belongs here.
			notes = append(notes, v1.PodNote{UID: pod.UID, State: v1.PodResident})
		case moved.Returns >= maxReturns:
			notes = append(notes, v1.PodNote{UID: pod.UID, State: v1.PodKeepsReturning, Message: nameOf(*moved)})
		}
	}
	return notes
}

// MayReturn reports whether a workload that tolerates the cordon has a replacement still to place, which
// could land on the node a moment after it was called drained.
func MayReturn(snapshot cluster.Snapshot, baseline *v1.Baseline) bool {
	return slices.ContainsFunc(baseline.Workloads, func(moved v1.MovedWorkload) bool {
		if !moved.ToleratesCordon {
			return false
		}
		missing, known := snapshot.Replicas(ownerOf(moved))
		if !known {
			missing = max(1, moved.Ready)
		}
		for _, pod := range snapshot.PodsOf(moved.UID) {
			if pod.Live() && (pod.Node != "" || pod.Unschedulable) {
				missing--
			}
		}
		return missing > 0
	})
}

// Find returns the entry of a pod's workload, or nil.
func Find(snapshot cluster.Snapshot, workloads []v1.MovedWorkload, pod *cluster.Pod) *v1.MovedWorkload {
	owner := snapshot.WorkloadOf(pod)
	if i := slices.IndexFunc(workloads, func(moved v1.MovedWorkload) bool { return moved.UID == owner.UID }); i >= 0 {
		return &workloads[i]
	}
	return nil
}

// RecordEvicted is Record for pods that another program evicts, which may have gone before the drain first looks. evicted are those
// pods as they were, and count as Ready if they were so.
func RecordEvicted(snapshot cluster.Snapshot, baseline *v1.Baseline, plans []precheck.Plan, evicted []*cluster.Pod, now time.Time) {
	plans, known := slices.Clone(plans), len(baseline.Workloads)
	for _, pod := range evicted {
		gone := precheck.Plan{Pod: pod, Action: v1.ActionEvict, State: v1.PodShuttingDown}
		if pod.RunsToCompletion {
			gone.Answers = []precheck.Answer{{Kind: v1.KindJob}}
		}
		plans = append(slices.DeleteFunc(plans, func(plan precheck.Plan) bool { return plan.Pod.UID == pod.UID }), gone)
	}
	Record(snapshot, baseline, plans, now)
	for _, plan := range plans {
		present := snapshot.Pod(plan.Pod.Namespace, plan.Pod.Name)
		wasCounted := present != nil && present.UID == plan.Pod.UID && present.Serving()
		if moved := Find(snapshot, baseline.Workloads[known:], plan.Pod); moved != nil && plan.IsService() && plan.Pod.Ready && !wasCounted {
			moved.Ready++
		}
	}
}
