package recovery

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// ReadyNodes returns the count for the baseline of a drain that takes this slot. The nodes that other drains
// have taken down or deleted are part of it, as they are to come back or be replaced.
func ReadyNodes(snapshot cluster.Snapshot, slot *v1.Slot) int32 {
	ready, deleted := countPeers(snapshot, slot)
	for _, other := range deleted {
		ready = max(ready, other.Status.Baseline.ReadyNodes)
	}
	return ready
}

// ReadyNodesFor returns the count that a deleted node's drain compares with its baseline. Nothing says which
// node a new one replaces, so each is credited to the drain that has waited longest.
func ReadyNodesFor(snapshot cluster.Snapshot, drain *v1.NodeDrain) int32 {
	ready, deleted := countPeers(snapshot, drain.Status.Slot)
	for _, other := range deleted {
		if cmp.Or(other.Status.StartedAt.Compare(drain.Status.StartedAt.Time), cmp.Compare(other.Name, drain.Name)) > 0 {
			ready++
		}
	}
	return ready
}

// countPeers counts the nodes that can stand in for a slot's: those of its pool and role, other than an
// autoscaler's, which come and go. One that is down for a maintenance counts as Ready. It also returns the
// drains of the deleted ones that await a replacement.
func countPeers(snapshot cluster.Snapshot, slot *v1.Slot) (ready int32, deleted []*v1.NodeDrain) {
	maintained := map[types.UID]bool{}
	for _, drain := range snapshot.DrainsUnderWay() {
		status := drain.Status
		if status.Slot.Pool != slot.Pool || status.Slot.ControlPlane != slot.ControlPlane || status.Baseline == nil || status.Baseline.NotReady {
			continue
		}
		maintained[drain.Spec.NodeUID] = maintained[drain.Spec.NodeUID] || drain.Spec.Mode == v1.ModeMaintain
		if node := snapshot.Node(drain.Spec.NodeName); (node == nil || node.UID != drain.Spec.NodeUID) && AwaitsReplacement(drain) {
			deleted = append(deleted, drain)
		}
	}
	pools := snapshot.Pools()
	for _, node := range snapshot.Nodes() {
		isPeer := pools.Of(node) == pools.NamedOrDefault(slot.Pool) && node.ControlPlane == slot.ControlPlane && !node.Autoscaled
		if isPeer && (node.Ready && !node.Leaving || maintained[node.UID]) {
			ready++
		}
	}
	return ready, deleted
}

// AwaitsReplacement reports whether a new node has to make up for the drain's, should that be deleted. Only a
// maintenance is meant to leave its pool as large as it was.
func AwaitsReplacement(drain *v1.NodeDrain) bool {
	status := drain.Status
	return drain.Spec.Mode == v1.ModeMaintain && status.StartedAt != nil && status.DrainedAt != nil && status.Baseline != nil && status.Baseline.ReadyNodes > 0
}
