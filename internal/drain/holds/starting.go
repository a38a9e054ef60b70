package holds

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// These obstacles let a replacement past the API server, and then keep it from running.

// claimBeingDeleted finds a claim that only its pod still protects. The eviction would let it go, and its data with it.
func claimBeingDeleted(r replacement) *obstacle {
	for _, name := range r.pod.Claims {
		if claim := r.Snapshot.Prerequisite(cluster.Claim, r.pod.Namespace, name); claim != nil && claim.Terminating && !r.pod.OwnsClaim(name) {
			return &obstacle{
				why:    "its PersistentVolumeClaim " + claim.String() + " has been deleted, and goes as soon as the pod does",
				remedy: "save its data, and give the workload another claim",
			}
		}
	}
	return nil
}

func ordinalOf(pod *cluster.Pod) int32 {
	ordinal, _ := strconv.ParseInt(strings.TrimPrefix(pod.Name, pod.Owner.Name+"-"), 10, 32) // 0 for a name that a StatefulSet never gives
	return int32(ordinal)
}

// earlierPodDown finds a StatefulSet that would not create the pod again until an earlier one is Ready.
func earlierPodDown(r replacement) *obstacle {
	set := r.controller
	if set == nil || !set.Ordered {
		return nil
	}
	for ordinal := set.FirstOrdinal; ordinal < ordinalOf(r.pod); ordinal++ {
		name := fmt.Sprintf("%s-%d", set.Name, ordinal)
		earlier := r.Snapshot.Pod(set.Namespace, name)
		// To wait for one that can only run here would be to wait for our own end.
		if earlier != nil && (earlier.Serving() || r.needsNodeBack(earlier)) {
			continue
		}
		found := &obstacle{why: "its StatefulSet starts pods in order, and " + name + " is not Ready"}
		if earlier != nil && earlier.Failing() {
			found.remedy = "get " + name + " Ready"
		}
		return found
	}
	return nil
}

// newRevisionFails finds a StatefulSet whose update has stopped at a bad pod. An evicted pod would come back as one like it.
func newRevisionFails(r replacement) *obstacle {
	if r.revision() == revisionOf(r.pod) {
		return nil
	}
	updated := slices.DeleteFunc(r.Snapshot.PodsOf(r.controller.UID), func(pod *cluster.Pod) bool { return revisionOf(pod) != r.revision() })
	failing := slices.IndexFunc(updated, (*cluster.Pod).Failing)
	if failing < 0 || cluster.CountServing(updated) > 0 {
		return nil
	}
	return &obstacle{
		why:    "it would be created from its StatefulSet's new revision, on which " + updated[failing].Name + " fails",
		remedy: "fix the StatefulSet's template, or roll it back",
	}
}

// siblingCannotStart covers what no snapshot shows, such as a deleted image or Secret. A sibling is the evidence, unless a
// later one has started, or its own node may be to blame.
func siblingCannotStart(r replacement) *obstacle {
	if r.controller == nil {
		return nil
	}
	for _, failed := range r.Snapshot.UnstartedPodsOf(r.controller.UID) {
		startedLater := func(other *cluster.Pod) bool { return other.Serving() && other.Started.After(failed.Started) }
		if revisionOf(failed) != r.revision() || !r.isSound(r.Snapshot.Node(failed.Node)) || slices.ContainsFunc(r.Snapshot.PodsOf(r.controller.UID), startedLater) {
			continue
		}
		// The kubelet's own words alternate while it backs off, and a note should not.
		return &obstacle{why: "its newest pod, " + failed.Name + ", cannot pull or create a container", remedy: "fix what keeps that pod from starting"}
	}
	return nil
}

func (r replacement) isSound(node *cluster.Node) bool {
	return node != nil && node.Ready && !node.Cordoned && node.Name != r.Node.Name && !r.Snapshot.IsTriggered(node)
}

// noNodeMatches finds a pod that runs only because the labels which it selects were there when it was scheduled.
func noNodeMatches(r replacement) *obstacle {
	constraints := r.Snapshot.NodeConstraintsOf(r.pod)
	// Every real node has labels. One without stands in for a node that may not be read.
	if len(r.Node.Labels) == 0 || constraints.Allow(r.Node) || len(r.Snapshot.AutoscalerStatuses()) > 0 ||
		slices.ContainsFunc(r.Snapshot.Nodes(), func(node *cluster.Node) bool { return node.Autoscaled || constraints.Allow(node) }) {
		return nil
	}
	return &obstacle{why: "no node matches its node selector, affinity and volumes any more, not even its own", remedy: "label a node for it, or correct its template"}
}
