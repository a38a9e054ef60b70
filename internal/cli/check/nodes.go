package check

import (
	"fmt"
	"slices"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func unreachableNodes(t *nodeCheck) {
	for _, node := range t.nodes {
		risk := v1.Finding{
			Reason:  v1.FindingNodeUnreachable,
			Message: "pods on an unreachable node cannot be confirmed to have stopped, so the drain waits",
			Remedy:  "bring the node back; or make sure that it is off, and use resolve --accept-unconfirmed",
		}
		if !node.Unreachable {
			risk.Subject, risk.Message = "NotReady", "a node that is not Ready may never confirm that its pods have stopped, and then the drain waits"
		}
		if !node.Ready {
			t.warn(risk, node.Remaining()...)
		}
	}
}

// lostQuorum judges each node alone, since control-plane nodes go one at a time.
func lostQuorum(t *nodeCheck) {
	if !slices.ContainsFunc(t.nodes, func(node target) bool { return node.ControlPlane }) {
		return
	}
	members := etcdMembers(t.Snapshot)
	for _, node := range t.nodes {
		if _, isMember := members[node.Name]; !isMember {
			continue
		}
		left, quorum := 0, len(members)/2+1
		for name, healthy := range members {
			if healthy && name != node.Name {
				left++
			}
		}
		if left >= quorum {
			continue
		}
		risk := v1.Finding{Reason: v1.FindingLosesQuorum, Severity: v1.SeverityRisk, Remedy: "bring the other members back first"}
		risk.Message = fmt.Sprintf("etcd has %s and needs %d, and without this node %d would be healthy: the cluster's API stops while the node is down",
			text.Count(len(members), "member"), quorum, left)
		if len(members) < 3 {
			risk.Remedy = "run three members; or take a snapshot of etcd, and plan for the outage"
		}
		t.record(risk, node.Name)
	}
}

// etcdMembers says whether each is healthy. They are the nodes with etcd's role, or with its static pod.
func etcdMembers(snapshot cluster.Snapshot) map[string]bool {
	members := map[string]bool{}
	for _, node := range snapshot.Nodes() {
		if node.Etcd {
			members[node.Name] = node.Ready
		}
		if !node.ControlPlane {
			continue
		}
		for _, pod := range snapshot.PodsOn(node.Name) {
			if pod.Static && !pod.Finished() && (pod.Labels["component"] == "etcd" || pod.Labels["app"] == "etcd") {
				members[node.Name] = node.Ready && pod.Ready
			}
		}
	}
	return members
}
