package coordinator

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// evictedLifetime bounds how long an eviction is remembered that no drain takes note of.
const evictedLifetime = time.Minute

// evictedPods remembers the pods that other programs evict from closed nodes. Such a pod may be gone before its node's next
// reconcile. It is safe for concurrent use.
type evictedPods struct {
	mu     sync.Mutex
	byNode map[string][]evictedPod
}

type evictedPod struct {
	// pod is as it was before its eviction.
	pod *cluster.Pod
	at  time.Time
}

// noteEviction takes a change to a pod.
func (t *Term) noteEviction(snapshot cluster.Snapshot, before, after *cluster.Pod) {
	if before.Evicted || !before.Live() || !outside.IsEvidence(after) {
		return
	}
	node := snapshot.Node(after.Node)
	if node != nil && node.IsClosed() && !outside.IsOurs(snapshot, node) && !t.inFlight.load().removed.Has(after.UID) {
		t.evicted.add(before, t.clock.Now())
		t.nodes.enqueue(node.Name)
	}
}

func (e *evictedPods) add(pod *cluster.Pod, now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byNode == nil {
		e.byNode = map[string][]evictedPod{}
	}
	maps.DeleteFunc(e.byNode, func(_ string, pods []evictedPod) bool { return now.Sub(pods[len(pods)-1].at) > evictedLifetime })
	e.byNode[pod.Node] = append(e.byNode[pod.Node], evictedPod{pod, now})
}

// on first forgets the evictions that are part of a drain which has ended, or is our own. No drain will take note of those, and each
// reconcile would make another request for them.
func (e *evictedPods) on(snapshot cluster.Snapshot, node string, now time.Time) (pods []*cluster.Pod) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if known, has := e.byNode[node]; has {
		e.keep(node, slices.DeleteFunc(known, func(each evictedPod) bool { return outside.IsAccountedFor(snapshot, node, each.at) }))
	}
	for _, each := range e.byNode[node] {
		if now.Sub(each.at) <= evictedLifetime {
			pods = append(pods, each.pod)
		}
	}
	return pods
}

// forget is for the pods that a drain's stored status has taken note of.
func (e *evictedPods) forget(node string, pods []*cluster.Pod) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.keep(node, slices.DeleteFunc(e.byNode[node], func(each evictedPod) bool { return slices.Contains(pods, each.pod) }))
}

func (e *evictedPods) keep(node string, left []evictedPod) {
	if len(left) > 0 {
		e.byNode[node] = left
	} else {
		delete(e.byNode, node)
	}
}
