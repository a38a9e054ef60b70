package holds

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// leader holds the pod in which this very code runs. It goes last, and only once a peer is Ready to take over.
func (c *checker) leader() []v1.PodNote {
	if c.LeaderStays != "" {
		return []v1.PodNote{{UID: c.LeaderStays, State: v1.PodLeaderStays}}
	}
	leader := c.Snapshot.Pod(c.Leader.Namespace, c.Leader.Name)
	if c.Baseline == nil || leader == nil || leader.Node != c.Node.Name {
		return nil
	}
	isLast := !slices.ContainsFunc(c.Pods, func(plan precheck.Plan) bool { return plan.Leaves() && plan.Pod.UID != leader.UID })
	// On a node that is being lost the leader goes early, so that its peer is at work by the other pods' last moments.
	isDue := isLast || !c.result.CompleteBy.IsZero()
	switch ready, possible := c.peerOf(leader); {
	case ready && isDue:
		return nil
	case ready || possible:
		return []v1.PodNote{{UID: leader.UID, State: v1.PodLeaderWaits}}
	default:
		return []v1.PodNote{{UID: leader.UID, State: v1.PodLeaderStays}}
	}
}

// peerOf reports whether another coordinator is Ready on another node, and whether one could become so.
func (in Input) peerOf(leader *cluster.Pod) (ready, possible bool) {
	workload := in.Snapshot.WorkloadOf(leader)
	wanted, _ := in.Snapshot.Replicas(workload)
	possible = wanted > 1 && slices.ContainsFunc(in.Snapshot.Nodes(), func(node *cluster.Node) bool {
		return node.Name != in.Node.Name && node.Ready && !node.Cordoned
	})
	for _, peer := range in.Snapshot.PodsOf(workload.UID) {
		ready = ready || peer.Serving() && peer.Node != in.Node.Name
		possible = possible && (!peer.Live() || !peer.Unschedulable)
	}
	return ready, possible
}
