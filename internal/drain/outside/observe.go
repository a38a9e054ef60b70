package outside

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Observed returns the request for a drain that shows in what has happened to a node's pods, or nil. evicted are the pods that
// others have evicted of late, which may be gone by now.
func Observed(snapshot cluster.Snapshot, node *cluster.Node, evicted []*cluster.Pod) *v1.DrainRequest {
	if !node.IsClosed() || IsOurs(snapshot, node) || isCalledOff(snapshot, node) {
		return nil
	}
	if len(evicted) == 0 && !hasEvictedPod(snapshot, node) && !isStuckInRemoval(snapshot, node) {
		return nil
	}
	existing, _, name := current(snapshot, node)
	if existing != nil {
		return nil
	}
	return newRequest(node, name, actors.Actor{Manager: cmp.Or(node.CordonedBy, callerOf(node).name)})
}

// IsOurs reports whether a drain of our own holds a node, so that its evicted pods say nothing of other programs. The Node may show
// that when the NodeDrain does not yet, or no longer does.
func IsOurs(snapshot cluster.Snapshot, node *cluster.Node) bool {
	return ownDrain(snapshot, node) != nil || slices.ContainsFunc(nodestate.MarksOf(node).Holds, func(hold nodestate.Hold) bool { return !hold.OutlivesDrain })
}

// IsEvidence reports whether an evicted pod says that its node is being drained. We evict a surged pod ourselves when such a drain ends.
func IsEvidence(pod *cluster.Pod) bool {
	return pod.Evicted && !pod.OfDaemonSet() && !pod.Placeholder && pod.Markers[surge.Annotation] == ""
}

// IsAccountedFor reports whether an eviction that was seen at some time belongs to a drain that has ended since, or to one of our own.
func IsAccountedFor(snapshot cluster.Snapshot, node string, at time.Time) bool {
	return slices.ContainsFunc(snapshot.DrainsOn(node), func(drain *v1.NodeDrain) bool {
		return model.NeedsCordon(drain) || (model.IsOutside(drain) || drain.Status.StartedAt != nil) && hasEndedSince(drain, at.Truncate(time.Second))
	})
}

// hasEvictedPod is for evictions that no leader was there to see. It leaves out those from before the cordon, and an earlier drain's.
func hasEvictedPod(snapshot cluster.Snapshot, node *cluster.Node) bool {
	if len(nodestate.MarksOf(node).Holds) > 0 {
		// The cordon is the result of a drain of our own, whose NodeDrain may be gone before its pods are.
		return false
	}
	return slices.ContainsFunc(snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool {
		at := pod.StopBy.Add(-pod.StopGrace)
		isAccountedFor := func(drain *v1.NodeDrain) bool {
			return hasEndedSince(drain, at) || drain.Status.Phase == v1.PhaseReturning
		}
		return pod.Terminating && !pod.Finished() && IsEvidence(pod) && !at.Before(node.ClosedAt) && !slices.ContainsFunc(drainsOn(snapshot, node), isAccountedFor)
	})
}

// isStuckInRemoval finds an autoscaler's drain in which a PDB has refused every eviction. Karpenter taints a node long before it
// evicts, which it does once the Node is deleted. A cordon says too little for this, and where drains queue the webhook sees them.
func isStuckInRemoval(snapshot cluster.Snapshot, node *cluster.Node) bool {
	isEvicting := node.HasTaint(names.AutoscalerTaint) || node.HasTaint(names.KarpenterTaint) && node.Deleting
	wasFollowed := func(drain *v1.NodeDrain) bool { return model.IsOutside(drain) && hasEndedSince(drain, node.ClosedAt) }
	if !isEvicting || snapshot.OutsideDrains(snapshot.Pools().Of(node)) == v1.OutsideQueue || slices.ContainsFunc(drainsOn(snapshot, node), wasFollowed) {
		return false
	}
	isClosed := func(budget *cluster.Budget) bool { return budget.DisruptionsAllowed() <= 0 }
	return slices.ContainsFunc(snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool {
		return pod.Serving() && !pod.OfDaemonSet() && slices.ContainsFunc(snapshot.BudgetsOver(pod), isClosed)
	})
}
