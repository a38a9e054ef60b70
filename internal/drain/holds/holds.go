// Package holds keeps a pod where it is while its eviction would take away something that cannot come back. It is pure.
//
// Start at Check. Each hold takes the plans of a pre-check, and returns notes for the next one. The coordinator stores those,
// so that the agent and explain see what it acts on. The command check calls Check beforehand.
//
// Whether a pod could be created again is read from the snapshot, not asked with a dry run. That would take the right to create pods
// in every namespace, and put a webhook's latency before each eviction. What the snapshot cannot foresee shows as a failed
// replacement, while the last Ready pod stays.
package holds

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Input is all that the holds on one node depend on.
type Input struct {
	Snapshot cluster.Snapshot
	Node     *cluster.Node
	Policy   precheck.Policy
	// Pods and Findings are from the node's pre-check under Policy. Check fills them in.
	Pods     []precheck.Plan
	Findings []v1.Finding
	// Baseline is nil before the drain has started.
	Baseline *v1.Baseline
	// Leaving maps each pod that a drain is about to remove to its node. It may be nil.
	Leaving map[types.UID]string
	// Removed has the pods whose eviction has been accepted. The snapshot may still show them as Ready.
	Removed sets.Set[types.UID]
	Now     time.Time
}

// isTaken is true of a pod that has been evicted, or that another node's drain is about to remove.
func (in Input) isTaken(pod *cluster.Pod) bool {
	return in.Removed.Has(pod.UID) || in.Leaving[pod.UID] != "" && in.Leaving[pod.UID] != in.Node.Name
}

// mayBeHeld is true of a service's pod that the drain will remove once its PDB and its wave allow. Only a person's
// Delete for that very pod passes a hold: an answer for a whole kind of pod was given without knowing of it.
func mayBeHeld(plan precheck.Plan) bool {
	return plan.IsDue() && plan.IsService() && plan.Pod.Owner.UID != "" && !plan.IsDeletedByName && !plan.OutOfTime
}

// Merge adds notes to earlier ones. Where a pod has one in each, the later counts, unless only the earlier holds the pod.
func Merge(earlier, later []v1.PodNote) []v1.PodNote {
	merged := slices.Clone(earlier)
	for _, note := range later {
		switch i := slices.IndexFunc(merged, func(other v1.PodNote) bool { return other.UID == note.UID }); {
		case i < 0:
			merged = append(merged, note)
		case note.State != "" || merged[i].State == "":
			merged[i] = note
		}
	}
	return merged
}
