package room

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/placement"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// simulation lists the pods to place. This node's come after all others that want the same room, so it never counts on their room.
func (p *planner) simulation(coming []*cluster.Pod) placement.Simulation {
	simulation := placement.Simulation{Pending: coming, Placeholders: map[types.UID]*cluster.Pod{}}
	for _, node := range sets.List(sets.New(slices.Collect(maps.Values(p.Leaving))...).Delete(p.Drain.Spec.NodeName)) {
		for _, pod := range p.Snapshot.PodsOn(node) {
			if p.Leaving[pod.UID] != "" && pod.Live() && !p.isOverdue {
				simulation.Leaving = append(simulation.Leaving, pod)
			}
		}
	}
	for _, drain := range p.Snapshot.DrainsUnderWay() {
		for _, placeholder := range Placeholders(p.Snapshot, drain) {
			namespace, name, _ := strings.Cut(placeholder.Markers[forAnnotation], "/")
			if pod := p.Snapshot.Pod(namespace, name); pod != nil && placeholder.Node != "" {
				simulation.Placeholders[pod.UID] = placeholder
			}
		}
	}

	// A pod that will not wait takes its room in any case. Large ones go early, and one that follows another goes last.
	type ranked struct {
		pod  *cluster.Pod
		rank []int64
	}
	var own []ranked
	for _, plan := range p.movers {
		needs := plan.Pod.Needs.Spec()
		requests, follows := requestsOf(needs), needs.Affinity != nil && needs.Affinity.PodAffinity != nil
		own = append(own, ranked{plan.Pod, []int64{
			first(p.isNext(plan)), first(!hasServiceToLose(plan)), first(!follows), first(p.isBound(plan)),
			-requests.Memory().Value(), -requests.Cpu().MilliValue(),
		}})
	}
	slices.SortStableFunc(own, func(a, b ranked) int { return slices.Compare(a.rank, b.rank) })
	for _, each := range own {
		simulation.Leaving = append(simulation.Leaving, each.pod)
	}
	return simulation
}

func first(goesFirst bool) int64 {
	if goesFirst {
		return 0
	}
	return 1
}

// comingPods returns a pod to stand for each replacement that a drain has caused, and that has no node yet.
// allKnown is false if a workload has no pod at all just now, so that nothing says what its replacement will need.
func comingPods(snapshot cluster.Snapshot) (coming []*cluster.Pod, allKnown bool) {
	moving, workloads := map[types.UID][]types.UID{}, []v1.MovedWorkload{}
	for _, drain := range snapshot.DrainsUnderWay() {
		for _, moved := range drain.Status.Baseline.Moved() {
			if moving[moved.UID] == nil && moved.Ready > 0 {
				workloads = append(workloads, moved)
			}
			moving[moved.UID] = append(moving[moved.UID], moved.Pods...)
		}
	}
	allKnown = true
	for _, moved := range workloads {
		pods, unplaced, removed := snapshot.PodsOf(moved.UID), int(recovery.Wanted(snapshot, moved)), len(moving[moved.UID])
		for _, pod := range pods {
			if isPlaced(pod) {
				unplaced--
				if slices.Contains(moving[moved.UID], pod.UID) {
					removed--
				}
			}
		}
		// To know what a replacement needs, prefer the pending replacement itself, then the pod that it replaces, then any sibling.
		slices.SortStableFunc(pods, func(a, b *cluster.Pod) int {
			return cmp.Or(cmp.Compare(first(a.Node == ""), first(b.Node == "")), cmp.Compare(first(!isPlaced(a)), first(!isPlaced(b))))
		})
		for i := range min(unplaced, removed) {
			if len(pods) == 0 {
				allKnown = false
				break
			}
			coming = append(coming, pods[i%len(pods)])
		}
	}
	return coming, allKnown
}

func isPlaced(pod *cluster.Pod) bool { return pod.Live() && pod.Node != "" && !surge.IsSurged(pod) }

// mayNeverCome is true of one of comingPods that may never take any room: the scheduler has refused it, or it is only a
// sibling that stands for a replacement which has not been created.
func mayNeverCome(pod *cluster.Pod) bool { return pod.Unschedulable || isPlaced(pod) }
