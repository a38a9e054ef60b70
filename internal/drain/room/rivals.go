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
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// seating puts this node's pods behind all others that want the same room.
func (p *planner) seating(coming []*cluster.Pod) placement.Seating {
	seating := placement.Seating{Coming: coming, Placeholders: map[types.UID]*cluster.Pod{}}
	for _, node := range sets.List(sets.New(slices.Collect(maps.Values(p.Leaving))...).Delete(p.Drain.Spec.NodeName)) {
		for _, pod := range p.Snapshot.PodsOn(node) {
			if p.Leaving[pod.UID] != "" && pod.Live() {
				seating.Leaving = append(seating.Leaving, pod)
			}
		}
	}
	for _, drain := range p.Snapshot.DrainsUnderWay() {
		for _, placeholder := range Placeholders(p.Snapshot, drain) {
			namespace, name, _ := strings.Cut(placeholder.Markers[forAnnotation], "/")
			if pod := p.Snapshot.Pod(namespace, name); pod != nil && placeholder.Node != "" {
				seating.Placeholders[pod.UID] = placeholder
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
			first(p.isNext(plan)), first(!hasServiceToLose(plan)), first(!follows), first(p.isBound(plan)), -requests.Memory().Value(), -requests.Cpu().MilliValue(),
		}})
	}
	slices.SortStableFunc(own, func(a, b ranked) int { return slices.Compare(a.rank, b.rank) })
	for _, each := range own {
		seating.Leaving = append(seating.Leaving, each.pod)
	}
	return seating
}

func first(goesFirst bool) int64 {
	if goesFirst {
		return 0
	}
	return 1
}

// comingPods returns a pod to stand for each replacement that a drain has caused, and that has no node yet.
// settled is false if a workload has no pod at all just now, so that nothing says what its replacement will need.
func comingPods(snapshot cluster.Snapshot) (coming []*cluster.Pod, settled bool) {
	removed, workloads := map[types.UID]int{}, []v1.MovedWorkload{}
	for _, drain := range snapshot.DrainsUnderWay() {
		for _, moved := range cmp.Or(drain.Status.Baseline, &v1.Baseline{}).Workloads {
			if _, seen := removed[moved.UID]; !seen && moved.Ready > 0 {
				workloads = append(workloads, moved)
			}
			removed[moved.UID] += len(moved.Pods)
		}
	}
	settled = true
	for _, moved := range workloads {
		pods, missing := snapshot.PodsOf(moved.UID), min(recovery.Unplaced(snapshot, moved), removed[moved.UID])
		// A replacement itself is the best likeness, and next the pod that it replaces.
		slices.SortStableFunc(pods, func(a, b *cluster.Pod) int {
			return cmp.Or(cmp.Compare(first(a.Node == ""), first(b.Node == "")), cmp.Compare(first(a.Terminating), first(b.Terminating)))
		})
		for i := range missing {
			if len(pods) == 0 {
				settled = false
				break
			}
			coming = append(coming, pods[i%len(pods)])
		}
	}
	return coming, settled
}
