package recovery

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// LastReady returns one pod of each workload that has no budget, and would have no Ready pod if all of
// going were evicted, along with those that go elsewhere. A workload of one pod is left out: no sibling's
// replacement could take over from it.
func LastReady(snapshot cluster.Snapshot, going []precheck.Plan, moved []v1.MovedWorkload, goesElsewhere func(types.UID) bool) []*cluster.Pod {
	goes := sets.New[types.UID]()
	for _, plan := range going {
		goes.Insert(plan.Pod.UID)
	}
	var last []*cluster.Pod
	seen := sets.New[types.UID]()
	for _, plan := range going {
		pod, owner := plan.Pod, snapshot.WorkloadOf(plan.Pod)
		if owner.UID == "" || !plan.IsService() || !pod.Serving() || plan.Action != v1.ActionEvict || len(plan.Budgets) > 0 || seen.Has(owner.UID) {
			continue
		}
		seen.Insert(owner.UID)

		// A virtual machine keeps the pods that it has migrated from.
		siblings := slices.DeleteFunc(snapshot.PodsOf(owner.UID), func(sibling *cluster.Pod) bool { return sibling.Phase == corev1.PodSucceeded })
		size, known := snapshot.Replicas(owner)
		if !known {
			size = int32(len(siblings))
			if before := Find(snapshot, moved, pod); before != nil {
				size = max(size, before.Ready)
			}
		}
		if size > 1 && !slices.ContainsFunc(siblings, func(sibling *cluster.Pod) bool {
			return sibling.Serving() && !goes.Has(sibling.UID) && !goesElsewhere(sibling.UID)
		}) {
			// The first by name stays, as a StatefulSet may start no later pod while an earlier one is down.
			last = append(last, pod)
		}
	}
	return last
}
