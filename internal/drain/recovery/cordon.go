package recovery

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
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

// CordonLiftsAt returns when a released node is uncordoned although its own pods are not up, since those may be waiting for
// a pod that the cordon keeps out. It is zero where the wait has no limit.
func (p Progress) CordonLiftsAt() time.Time {
	limit := cordonLimit(p.Snapshot, p.Node, p.Status.Baseline)
	if limit == 0 {
		return when.Never
	}
	if timeout := p.Pool.WaitTimeout(p.Asked); timeout > 0 {
		limit = min(limit, timeout/2)
	}
	// Count from when the node's pods first had the chance to start: it is released, Ready, and past its reboot.
	since := p.Now
	if p.Status.Wait != nil {
		since = p.Status.Wait.Since.Time
	}
	if boot := p.Status.Baseline.Boot; boot != nil && boot.RebootedAt != nil {
		since = when.Latest(since, boot.RebootedAt.Time)
	}
	return when.Latest(since, p.Node.ReadySince).Add(limit)
}

// cordonLimit is zero unless a pod that the node's own pods may need finds no node, and could run on this one.
func cordonLimit(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) (limit time.Duration) {
	unhealthy := podProblems(snapshot, node, baseline, node.Name)
	for _, pod := range snapshot.UnschedulablePods() {
		if !snapshot.Suits(node, pod) {
			continue
		}
		isNeighbour := slices.ContainsFunc(unhealthy, func(each Problem) bool { return each.namespace == pod.Namespace })
		// A large cluster always has some Pending pod, and most have nothing to do with this node.
		switch isKeptOut := Find(snapshot, baseline.Workloads, pod) != nil || hasNoOtherNode(snapshot, node, pod); {
		case isNeighbour, isKeptOut && pod.SystemCritical:
			return likelyDependency
		case isKeptOut:
			limit = anyDependency
		}
	}
	return limit
}

func hasNoOtherNode(snapshot cluster.Snapshot, node *cluster.Node, pod *cluster.Pod) bool {
	return !slices.ContainsFunc(snapshot.Nodes(), func(other *cluster.Node) bool {
		return other.Name != node.Name && other.Ready && !other.Cordoned && snapshot.Suits(other, pod)
	})
}
