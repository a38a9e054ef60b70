package recovery

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// ReadyNodes returns the count for a starting drain's baseline. The nodes that other drains have taken down
// are part of it, as they are to come back or be replaced.
func ReadyNodes(view cluster.Snapshot, pool string) int32 {
	return countNodes(view, pool, func(*v1.NodeDrain) bool { return true })
}

// ReadyNodesFor returns the count that a deleted node's drain compares with its baseline. Nothing says which
// node a new one replaces, so each is credited to the drain that has waited longest.
func ReadyNodesFor(view cluster.Snapshot, drain *v1.NodeDrain) int32 {
	return countNodes(view, drain.Status.Pool, func(other *v1.NodeDrain) bool {
		return cmp.Or(other.Status.StartedAt.Compare(drain.Status.StartedAt.Time), cmp.Compare(other.Name, drain.Name)) > 0
	})
}

// countNodes adds to a pool's Ready nodes those that are down under a drain, and the deleted ones of some drains.
func countNodes(view cluster.Snapshot, pool string, countsDeleted func(*v1.NodeDrain) bool) int32 {
	pools, nodes := view.Pools(), sets.New[string]()
	pool = pools.NamedOrDefault(pool).Name
	for _, node := range view.Nodes() {
		if node.Ready && !node.Leaving && pools.Of(node).Name == pool {
			nodes.Insert(string(node.UID))
		}
	}
	for _, drain := range view.DrainsUnderWay() {
		status := drain.Status
		if status.Pool != pool || status.Baseline == nil || status.Baseline.NotReady || status.StartedAt == nil {
			continue
		}
		node := view.Node(drain.Spec.NodeName)
		exists := node != nil && node.UID == drain.Spec.NodeUID
		if exists && drain.Spec.Mode == v1.ModeMaintain || !exists && AwaitsReplacement(drain) && countsDeleted(drain) {
			nodes.Insert(string(drain.Spec.NodeUID))
		}
	}
	return int32(nodes.Len())
}

// AwaitsReplacement reports whether a new node has to make up for the drain's, should that be deleted. Only a
// maintenance is meant to leave its pool as large as it was.
func AwaitsReplacement(drain *v1.NodeDrain) bool {
	status := drain.Status
	return drain.Spec.Mode == v1.ModeMaintain && status.DrainedAt != nil && status.Baseline != nil && status.Baseline.ReadyNodes > 0
}
