package promises

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// capacity is what there was when a drain took its slot.
type capacity struct {
	// readyNodes is the pool's, or 0 for an autoscaler's node.
	readyNodes int
	// readyPods is by controller, for the services on the drain's node.
	readyPods map[types.UID]int
	// pools still tell which nodes can replace the drain's, once its pool is deleted or renamed.
	pools map[string]*v1.DrainPool
}

// checkCapacity looks at the moment when the slot of a deleted node is freed.
func (r *replay) checkCapacity() rule {
	found := map[string]capacity{}
	return func(before runtime.Object, change Change) {
		drain, ok := change.Object.(*v1.NodeDrain)
		old, _ := before.(*v1.NodeDrain)
		if !ok || change.Deleted || old == nil || holdsSlot(old) == holdsSlot(drain) {
			return
		}
		switch node := r.nodeOf(drain); {
		case holdsSlot(drain) && node != nil:
			found[drain.Name] = r.capacityAround(node)
		case node == nil && !r.facts.acceptUnrecovered:
			r.checkMadeGood(drain, found[drain.Name])
		}
	}
}

func (r *replay) checkMadeGood(drain *v1.NodeDrain, had capacity) {
	for owner, ready := range had.readyPods {
		if now := r.readyPodsOf(owner); now < ready {
			r.breach(LossMadeGood, "deleted node %s gave up its slot while a workload had %d of %d pods Ready", drain.Spec.NodeName, now, ready)
		}
	}
	if drain.Spec.Mode != v1.ModeMaintain || drain.Status.DrainedAt == nil {
		return
	}
	if now := r.nodesAccountedFor(drain, had); now < had.readyNodes {
		r.breach(LossMadeGood, "deleted node %s gave up its slot while its pool had %d of %d nodes Ready", drain.Spec.NodeName, now, had.readyNodes)
	}
}

// nodesAccountedFor counts the Ready nodes of a drain's pool, and those that other drains' slots stand for.
func (r *replay) nodesAccountedFor(drain *v1.NodeDrain, had capacity) int {
	now := max(r.readyNodesIn(r.pools, drain.Status.Pool), r.readyNodesIn(had.pools, drain.Status.Pool))
	for _, other := range r.drains {
		if node := r.nodeOf(other); holdsSlot(other) && other.Status.Pool == drain.Status.Pool && (node == nil || !isReady(node)) {
			now++
		}
	}
	return now
}

// nodeOf returns nil once a drain's Node is gone, even if another has its name.
func (r *replay) nodeOf(drain *v1.NodeDrain) *corev1.Node {
	if node := r.nodes[drain.Spec.NodeName]; node != nil && node.UID == drain.Spec.NodeUID {
		return node
	}
	return nil
}

func (r *replay) capacityAround(node *corev1.Node) capacity {
	found := capacity{readyPods: map[types.UID]int{}, pools: maps.Clone(r.pools)}
	if pool := r.poolOf(node); pool != nil && node.Labels["karpenter.sh/nodepool"] == "" {
		found.readyNodes = r.readyNodesIn(r.pools, pool.Name)
	}
	for _, pod := range r.pods {
		owner := metav1.GetControllerOf(pod)
		if pod.Spec.NodeName == node.Name && owner != nil && (owner.Kind == "ReplicaSet" || owner.Kind == "StatefulSet") {
			found.readyPods[owner.UID] = r.readyPodsOf(owner.UID)
		}
	}
	return found
}

func (r *replay) readyNodesIn(pools map[string]*v1.DrainPool, pool string) (ready int) {
	for _, node := range r.nodes {
		if in := poolAmong(pools, node); in != nil && in.Name == pool && isReady(node) {
			ready++
		}
	}
	return ready
}

func (r *replay) readyPodsOf(owner types.UID) (ready int) {
	for _, pod := range r.pods {
		controller := metav1.GetControllerOf(pod)
		if controller != nil && controller.UID == owner && isServing(pod) && r.nodes[pod.Spec.NodeName] != nil {
			ready++
		}
	}
	return ready
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func isServing(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
