// Package rollout works out which nodes a pool's revision still has to drain. It is pure.
//
// A request that it makes names nodes and no revision. Its drains aim at whatever the pool's revision is
// when their turn comes, so a change in mid-roll supersedes the old one without a second drain.
//
// A rollback gives a node a second drain, and leaves the first waiting. Only the first has a baseline from when the node was
// healthy.
//
// A repair needs evidence of harm, not only a changed revision. Otherwise every rollback would pass the health checks that keep a
// store's data safe between two nodes.
//
// A revision's request names nodes, and no revision. Its drains follow the pool, so a change in mid-roll needs no second drain.
package rollout

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Roll is where one pool stands with its revision. The lists are of nodes, in order of name.
type Roll struct {
	// Outdated do not run it.
	Outdated []string
	// Due are those of them that need a drain and have none.
	Due []string
	// SetAside are those of them whose drain for it was cancelled or failed.
	SetAside []string
	// Parked do not run it either, and are left alone.
	Parked []string
	// Repeating counts the Outdated that lack only the latest round.
	Repeating int
	// UnderWay counts the nodes whose drain for a revision has not finished.
	UnderWay int
}

// IsRevisionDrain reports whether a pool's revision brought the drain about.
func IsRevisionDrain(drain *v1.NodeDrain) bool {
	return model.SourceOf(drain) == model.FromRevision
}

// IsSetAside is true of a drain that ended without its node being updated. Someone or something stopped
// it, so the node is not tried again until the failure is acknowledged, the drain is retried or deleted, or the
// revision changes.
func IsSetAside(drain *v1.NodeDrain) bool {
	status := drain.Status
	return IsRevisionDrain(drain) && status.Phase.Finished() && !status.Updated && !status.Acknowledged && !IsRetried(drain) &&
		status.Reason != v1.ReasonNodeDeleted && status.Reason != v1.ReasonParked
}

// IsRetried is true of a drain that has ended, and whose node is to get another. A failed update is answered on its request instead.
func IsRetried(drain *v1.NodeDrain) bool {
	return drain.Spec.Retry && IsRevisionDrain(drain) && drain.Status.Phase.Finished() && drain.Status.Reason != v1.ReasonUpdateFailed
}

// IsCurrent reports whether a pool's revision asks nothing more of a node.
func IsCurrent(node *cluster.Node, pool *cluster.Pool) bool {
	return pool.Spec.Revision == "" || nodestate.RunsRevision(node, pool.Spec.Revision) || IsSpared(node, pool)
}

// IsSpared is true of a node that the pool's round leaves out, because it was updated a short while before, or has joined since.
func IsSpared(node *cluster.Node, pool *cluster.Pool) bool {
	return pool.Round != nil && node.FreshAt().After(pool.Round.SparesAfter.Time) && runsAskedRevision(node, pool) &&
		!nodestate.RunsRevision(node, pool.Spec.Revision)
}

// runsAskedRevision takes any revision for that of a pool which only repeats.
func runsAskedRevision(node *cluster.Node, pool *cluster.Pool) bool {
	if pool.AskedRevision() == "" {
		return !nodestate.MarksOf(node).Tampered
	}
	return nodestate.RunsRevision(node, pool.AskedRevision())
}

// IsOnItsWayOut is true of a node that is not worth an update, and does not keep its pool from being Updated.
func IsOnItsWayOut(node *cluster.Node) bool {
	return node.Leaving || len(nodestate.MarksOf(node).Retiring) > 0
}

// Survey returns the Roll of each pool that has a revision.
func Survey(snapshot cluster.Snapshot) map[string]Roll {
	pools, rolls := snapshot.Pools(), map[string]Roll{}
	for _, node := range snapshot.Nodes() {
		pool := pools.Of(node)
		if pool.Spec.Revision == "" {
			continue
		}
		roll := rolls[pool.Name]
		drains := slices.DeleteFunc(snapshot.DrainsOn(node.Name), func(drain *v1.NodeDrain) bool {
			return !IsRevisionDrain(drain) || drain.Spec.NodeUID != node.UID
		})
		if slices.ContainsFunc(drains, isUnderWay) {
			roll.UnderWay++
		}
		underWay := slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return isUnderWay(drain) && !isOvertaken(drain, pool) })
		switch {
		case IsCurrent(node, pool) || IsOnItsWayOut(node):
		case node.Parked && !underWay:
			roll.Parked = append(roll.Parked, node.Name)
		default:
			roll.Outdated = append(roll.Outdated, node.Name)
			if pool.Round != nil && runsAskedRevision(node, pool) {
				roll.Repeating++
			}
			switch {
			case underWay:
			case slices.ContainsFunc(drains, IsSetAside):
				roll.SetAside = append(roll.SetAside, node.Name)
			default:
				roll.Due = append(roll.Due, node.Name)
			}
		}
		rolls[pool.Name] = roll
	}
	return rolls
}

func isUnderWay(drain *v1.NodeDrain) bool {
	return !drain.Status.Phase.Finished() || drain.Status.ActiveHook() != nil
}

// isOvertaken is true of a drain that has applied a revision which the node's pool no longer has. It may be waiting for health that
// only the new revision can give, so the node's next drain does not wait for it. The pool default may have the node just until
// its own pool has a new name.
func isOvertaken(drain *v1.NodeDrain, pool *cluster.Pool) bool {
	status := &drain.Status
	return status.Phase == v1.PhaseReturning && status.Updated && status.Revision != pool.Spec.Revision &&
		(status.Pool == pool.Name || pool.Name != v1.DefaultPool)
}

// Requests returns a request for the due nodes of each pool. Its name is the first free one of a
// sequence, so creating it twice creates it once.
func Requests(snapshot cluster.Snapshot) []*v1.DrainRequest {
	rolls := Survey(snapshot)
	var requests []*v1.DrainRequest
	for _, pool := range snapshot.Pools() {
		due := rolls[pool.Name].Due
		if len(due) == 0 || slices.ContainsFunc(snapshot.Requests(), func(request *v1.DrainRequest) bool { return isUnfolding(request, pool) }) {
			continue
		}
		name := ""
		for attempt := 0; name == "" || snapshot.Request(name) != nil; attempt++ {
			name = names.Derive("roll-"+pool.Name, string(pool.UID), strconv.Itoa(attempt))
		}
		request := &v1.DrainRequest{
			ObjectMeta: metav1.ObjectMeta{
				Name: name, Finalizers: []string{v1.Finalizer},
				Labels: map[string]string{v1.SourceLabel: v1.SourceRevision}, Annotations: map[string]string{v1.PoolAnnotation: pool.Name},
			},
			Spec: v1.DrainRequestSpec{Nodes: due[:min(len(due), v1.MaxNodes)], Mode: v1.ModeMaintain, Reason: "the revision of pool " + pool.Name},
		}
		if pool.Round != nil {
			request.Spec.Reason = "the repeatEvery of pool " + pool.Name
		} else {
			actors.Reviser(pool.DrainPool).Annotate(request)
		}
		requests = append(requests, request)
	}
	return requests
}

// isUnfolding is true of a pool's request whose NodeDrains may not all be in the snapshot yet.
func isUnfolding(request *v1.DrainRequest, pool *cluster.Pool) bool {
	return request.Annotations[v1.PoolAnnotation] == pool.Name && (request.Status.Phase == "" || len(request.Status.Targets) > 0)
}
