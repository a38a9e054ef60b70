package hooks

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// RunningPod returns a pod of the Job that still runs or is about to, or nil. A pod on a node that is not Ready does not
// count: no kubelet may ever report that it has stopped, so to wait for it could be to wait for good.
func RunningPod(snapshot cluster.Snapshot, job *cluster.Job) *cluster.Pod {
	for _, pod := range snapshot.PodsOf(job.UID) {
		if isRunning(snapshot, pod) {
			return pod
		}
	}
	return nil
}

// IsDeletionStuck is true of a deleted Job that remains only because its pods are on nodes that are not Ready.
func IsDeletionStuck(snapshot cluster.Snapshot, job *cluster.Job) bool {
	isStuck := func(pod *cluster.Pod) bool { return pod.Terminating && !pod.Finished() }
	return job.Hook.Terminating && slices.ContainsFunc(snapshot.PodsOf(job.UID), isStuck) && RunningPod(snapshot, job) == nil
}

// EarlierPod returns a pod of one of a node's earlier hooks that this hook must not start beside, or nil. Such a pod outlives
// its hook's outcome if its Job was deleted, or if its node was down at the time.
//
// A hook on the host also waits for a pod there while the node is not Ready. Its own pod would be bound to the node at
// once, and the kubelet would start it on its return, while the earlier one is still stopping.
func EarlierPod(snapshot cluster.Snapshot, node string, point v1.HookPoint) *cluster.Pod {
	for _, pod := range snapshot.PodsIn(v1.HookNamespace) {
		sharesHost := point.IsOnHost() && pod.Node == node && !pod.Finished()
		if pod.HookOf() == node && (sharesHost || isRunning(snapshot, pod)) {
			return pod
		}
	}
	return nil
}

func isRunning(snapshot cluster.Snapshot, pod *cluster.Pod) bool {
	if pod.Node == "" {
		return pod.Live()
	}
	node := snapshot.Node(pod.Node)
	return !pod.Finished() && node != nil && node.Ready
}
