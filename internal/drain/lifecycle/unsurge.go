package lifecycle

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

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
			ends = append(ends, Unsurge{Pod: pod, Evict: surge.IsReplaced(n.Snapshot, pod) && !n.hasYoungSibling(pod)})
		case !n.plan.Steps[index].surged.Has(pod.UID):
			ends = append(ends, Unsurge{Pod: pod})
		}
	}
	return ends
}
