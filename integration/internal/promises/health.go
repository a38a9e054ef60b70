package promises

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var pressureTaints = []string{
	corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeNetworkUnavailable,
}

// health is how a node was before its drain.
type health struct {
	taints sets.Set[string]
	// daemonSets are those whose pods were Ready on it.
	daemonSets sets.Set[types.UID]
}

// A maintenance is what checkHealth remembers of one drain.
type maintenance struct {
	had      health
	capacity capacity
	// granted and released are positions in the record.
	granted, released int
}

// checkHealth looks at the moment when a Maintain is completed, and lets the next node go.
func (r *replay) checkHealth() rule {
	found := map[string]*maintenance{}
	return func(before runtime.Object, change Change) {
		drain, ok := change.Object.(*v1.NodeDrain)
		old, _ := before.(*v1.NodeDrain)
		if !ok || change.Deleted || old == nil || drain.Spec.Mode != v1.ModeMaintain {
			return
		}
		switch m, node := found[drain.Name], r.nodeOf(drain); {
		case !holdsSlot(old) && holdsSlot(drain) && node != nil:
			found[drain.Name] = &maintenance{had: r.healthOf(node), capacity: r.capacityAround(node), granted: r.position}
		case m == nil:
		case old.Status.Baseline == nil && drain.Status.Baseline != nil && node != nil:
			// What broke between the grant and the first eviction is not the maintenance's doing.
			now := r.healthOf(node)
			m.had = health{m.had.taints.Union(now.taints), m.had.daemonSets.Intersection(now.daemonSets)}
		case old.Status.Phase != v1.PhaseReturning && drain.Status.Phase == v1.PhaseReturning:
			m.released = r.position
		case holdsSlot(old) && !holdsSlot(drain) && drain.Status.Phase == v1.PhaseCompleted && drain.Status.DrainedAt != nil && !r.isDeleted(drain):
			r.checkReturned(drain, m)
		}
	}
}

// isDeleted is true of a drain that someone has deleted, or whose request they have. That frees its slot at once.
func (r *replay) isDeleted(drain *v1.NodeDrain) bool {
	return drain.DeletionTimestamp != nil || !always(r.lately().notBefore(r.position), func(request *v1.DrainRequest) bool {
		return request.Name == drain.Spec.Request && request.DeletionTimestamp == nil
	})
}

func (r *replay) checkReturned(drain *v1.NodeDrain, m *maintenance) {
	node := r.nodeOf(drain)
	switch {
	case node == nil && !r.facts.acceptUnrecovered:
		r.checkReplacements(drain, m)
	case node == nil, slices.ContainsFunc(r.drainsOf(node.Name), holdsSlot):
		// Another drain's slot still stands for the node.
	default:
		if fault := m.had.faultOf(node, r.lately().notBefore(m.released)); fault != "" {
			r.breach(BrokenNodeStops, "%s gave up its slot while it had %s", node.Name, fault)
		}
	}
}

// checkReplacements is content if the pool has its nodes back without the broken newcomers.
func (r *replay) checkReplacements(drain *v1.NodeDrain, m *maintenance) {
	var faults []string
	for _, l := range lives[*corev1.Node](window{r.record.Changes[:r.position], m.granted}) {
		node := l.last()
		if pool := poolAmong(m.capacity.pools, node); !l.createdInside || l.deleted || !isReady(node) || pool == nil || pool.Name != drain.Status.Pool {
			continue
		}
		// Nobody can have seen a node healthy before it joined.
		if fault := m.had.faultOf(node, r.lately().notBefore(r.joined[node.Name]+1)); fault != "" {
			faults = append(faults, node.Name+" had "+fault)
		}
	}
	// Another drain that still holds its slot may be the one that a broken newcomer stands for.
	if len(faults) > 0 && r.nodesAccountedFor(drain, m.capacity)-len(faults) < m.capacity.readyNodes {
		r.breach(BrokenNodeStops, "deleted node %s gave up its slot while %v", drain.Spec.NodeName, faults)
	}
}

func (r *replay) healthOf(node *corev1.Node) health {
	found := health{sets.New[string](), sets.New[types.UID]()}
	for _, taint := range node.Spec.Taints {
		found.taints.Insert(taint.Key)
	}
	for _, pod := range r.pods {
		if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "DaemonSet" && pod.Spec.NodeName == node.Name && isServing(pod) {
			found.daemonSets.Insert(owner.UID)
		}
	}
	return found
}

// faultOf names something new that was wrong with a node throughout a window, or is empty.
func (had health) faultOf(node *corev1.Node, w window) string {
	versions := lifeOf(w, node)
	for _, key := range pressureTaints {
		if !had.taints.Has(key) && versions.always(func(version *corev1.Node) bool { return hasTaint(version, key) }) {
			return "the taint " + key
		}
	}
	for _, l := range lives[*corev1.Pod](w) {
		pod := l.last()
		owner := metav1.GetControllerOf(pod)
		if owner == nil || !had.daemonSets.Has(owner.UID) || pod.Spec.NodeName != node.Name || l.deleted || pod.DeletionTimestamp != nil {
			continue
		}
		if !ever(w, func(other *corev1.Pod) bool {
			controller := metav1.GetControllerOf(other)
			return controller != nil && controller.UID == owner.UID && other.Spec.NodeName == node.Name && isServing(other)
		}) {
			return fmt.Sprintf("no Ready pod of the DaemonSet %s/%s", pod.Namespace, owner.Name)
		}
	}
	return ""
}

func hasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == key })
}
