package recovery

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// RecordPeers notes in the baseline of a drain that holds a slot how many Ready nodes its pool has. The nodes that other drains
// have taken down or deleted count too, as they are to come back or be replaced.
func RecordPeers(snapshot cluster.Snapshot, drain *v1.NodeDrain) {
	peers, deleted := peersOf(snapshot, drain)
	baseline := drain.Status.Baseline
	baseline.ReadyNodes = int32(len(peers))
	for _, other := range deleted {
		baseline.ReadyNodes = max(baseline.ReadyNodes, other.Status.Baseline.ReadyNodes)
	}
	for _, peer := range peers {
		if newest := baseline.NewestNode; !peer.Created.IsZero() && (newest == nil || peer.Created.After(newest.Time)) {
			baseline.NewestNode = new(metav1.NewTime(peer.Created))
		}
	}
}

// isNew reports whether a node has joined since a drain started. The start is by the leader's clock, which may be ahead of
// the API server's, so it is not enough by itself.
func isNew(node *cluster.Node, status *v1.NodeDrainStatus) bool {
	newest := status.Baseline.NewestNode
	return !node.Created.Before(status.StartedAt.Time) || newest != nil && node.Created.After(newest.Time)
}

// Vacancy is what a pool still lacks after a drain's node was deleted. The zero Vacancy means that the node is replaced.
type Vacancy struct {
	// Short is how many healthy nodes the pool has fewer than before.
	Short int32
	// Newcomer names a new node that has a Problem, if there is one.
	Newcomer string
	Problem
}

// Vacancy compares a pool with a deleted node's baseline, and is zero unless the drain NeedsReplacement. Nothing says which
// node a new one replaces, so each is credited to the drain that has waited longest.
func (p Progress) Vacancy() Vacancy {
	if !p.NeedsReplacement() {
		return Vacancy{}
	}
	peers, deleted := peersOf(p.Snapshot, p.NodeDrain)
	status := &p.Status
	vacancy := Vacancy{Short: status.Baseline.ReadyNodes - int32(len(peers))}
	for _, other := range deleted {
		if cmp.Or(other.Status.StartedAt.Compare(status.StartedAt.Time), cmp.Compare(other.Name, p.Name)) > 0 {
			vacancy.Short--
		}
	}
	hasMatch := false
	for _, node := range peers {
		if !isNew(node, status) {
			continue
		}
		problem := p.problemOf(node)
		if problem.Kind > Changed || problem.Kind == Changed && !isOfKnownKind(node, peers, deleted, status) {
			vacancy.Short++
		}
		if problem.Kind > vacancy.Kind {
			vacancy.Newcomer, vacancy.Problem = node.Name, problem
		}
		hasMatch = hasMatch || problem.Kind == 0
	}
	// A pool may mix machines, so a new node with other taints or devices may be the replacement of another node.
	if vacancy.Short <= 0 && (hasMatch || vacancy.Kind != Changed) {
		return Vacancy{}
	}
	vacancy.Short = max(1, vacancy.Short)
	return vacancy
}

// isOfKnownKind reports whether a new node has the taints and devices of some node that the pool had before.
func isOfKnownKind(node *cluster.Node, peers []*cluster.Node, deleted []*v1.NodeDrain, status *v1.NodeDrainStatus) bool {
	isLike := func(other *v1.NodeBaseline) bool { return other != nil && len(nodeProblems(node, other)) == 0 }
	return slices.ContainsFunc(deleted, func(drain *v1.NodeDrain) bool { return isLike(drain.Status.Baseline.Node) }) ||
		slices.ContainsFunc(peers, func(peer *cluster.Node) bool {
			return !isNew(peer, status) && isLike(&v1.NodeBaseline{Taints: repellingTaints(peer), Devices: devicesOf(peer)})
		})
}

// peersOf returns the Ready nodes that can stand in for a drain's: those of its pool and role, other than an
// autoscaler's, which come and go. One that is down for a maintenance counts as Ready. It also returns the
// drains of the deleted ones that await a replacement.
func peersOf(snapshot cluster.Snapshot, drain *v1.NodeDrain) (peers []*cluster.Node, deleted []*v1.NodeDrain) {
	pools, isControlPlane := snapshot.Pools(), drain.Status.Slot.ControlPlane
	inCharge := func(drain *v1.NodeDrain) *cluster.Pool {
		return pools.InChargeOf(drain, snapshot.Node(drain.Spec.NodeName))
	}
	own, maintained := inCharge(drain), map[types.UID]bool{}
	for _, other := range snapshot.DrainsUnderWay() {
		status := other.Status
		if inCharge(other) != own || status.Slot.ControlPlane != isControlPlane || status.Baseline == nil || status.Baseline.NotReady {
			continue
		}
		maintained[other.Spec.NodeUID] = maintained[other.Spec.NodeUID] || other.Spec.Mode == v1.ModeMaintain
		if snapshot.NodeOf(other) == nil && awaitsReplacement(other) {
			deleted = append(deleted, other)
		}
	}
	pool := pools.OfDrain(drain, nil)
	for _, node := range snapshot.Nodes() {
		countsAsReady := node.Ready && !node.Leaving || maintained[node.UID]
		if countsAsReady && node.ControlPlane == isControlPlane && !node.Autoscaled && isMember(pools.Of(node), node, pool, drain) {
			peers = append(peers, node)
		}
	}
	return peers, deleted
}

// isMember reports whether a node, which is now in the pool present, is or would have been in a drain's pool.
func isMember(present *cluster.Pool, node *cluster.Node, pool *cluster.Pool, drain *v1.NodeDrain) bool {
	switch {
	case !pool.Deleted:
		return present.Name == pool.Name
	case pool.Name == v1.DefaultPool:
		// It had no selector. Its nodes have gone to its successor of that name, or to a pool that is newer than the drain.
		return present.Name == v1.DefaultPool || !present.CreationTimestamp.Before(drain.Status.StartedAt)
	default:
		return pool.Selects(node)
	}
}

// awaitsReplacement reports whether a new node has to make up for the drain's, should that be deleted. Only a
// maintenance is meant to leave its pool as large as it was.
func awaitsReplacement(drain *v1.NodeDrain) bool {
	status := drain.Status
	return drain.Spec.Mode == v1.ModeMaintain && status.StartedAt != nil && status.DrainedAt != nil &&
		status.Baseline != nil && status.Baseline.ReadyNodes > 0
}
