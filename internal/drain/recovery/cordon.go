package recovery

import (
	"slices"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Nothing says what a DaemonSet's pod depends on, so these bound how long a cordon waits for one while it
// keeps another pod from running.
const (
	// likelyDependency is for a pod from the same namespace, or a system-critical one: its operator, perhaps.
	likelyDependency = 30 * time.Second
	// anyDependency leaves a driver time to load before the pods that use it arrive.
	anyDependency = 5 * time.Minute
)

// CordonTimeout returns how long the cordon of a Ready node may wait for its own pods. That is for good,
// and bounded is false, unless a pod that they may need finds no node and could run on this one.
func CordonTimeout(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) (patience time.Duration, bounded bool) {
	unhealthy := podProblems(snapshot, node, baseline, node.Name)
	for _, pod := range snapshot.UnschedulablePods() {
		if !snapshot.Suits(node, pod) {
			continue
		}
		isNeighbour := slices.ContainsFunc(unhealthy, func(each Problem) bool { return each.namespace == pod.Namespace })
		// A large cluster always has some Pending pod, and most have nothing to do with this node.
		if isKeptOut := Find(snapshot, baseline.Workloads, pod) != nil || hasNoOtherNode(snapshot, node, pod); isNeighbour || isKeptOut && pod.SystemCritical {
			return likelyDependency, true
		} else if isKeptOut {
			bounded = true
		}
	}
	return anyDependency, bounded
}

func hasNoOtherNode(snapshot cluster.Snapshot, node *cluster.Node, pod *cluster.Pod) bool {
	return !slices.ContainsFunc(snapshot.Nodes(), func(other *cluster.Node) bool {
		return other.Name != node.Name && other.Ready && !other.Cordoned && snapshot.Suits(other, pod)
	})
}

// UpSince returns since when a Ready node's pods have had the chance to start.
func UpSince(node *cluster.Node, baseline *v1.Baseline, released time.Time) time.Time {
	if baseline.Boot != nil && baseline.Boot.RebootedAt != nil {
		return latest(released, node.ReadySince, baseline.Boot.RebootedAt.Time)
	}
	return latest(released, node.ReadySince)
}
