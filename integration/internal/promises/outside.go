package promises

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// OnlyFollows is the promise about other programs' drains.
const OnlyFollows Promise = "another program's drain is only followed"

func isOutside(drain *v1.NodeDrain) bool { return drain.Labels[v1.SourceLabel] == v1.SourceOutside }

// checkOutside looks for what only a drain of our own may do.
func (r *replay) checkOutside(before runtime.Object, change Change) {
	name := nodeOf(change.Object)
	drains := r.drainsOf(name)
	if len(drains) == 0 || slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return !isOutside(drain) }) {
		return
	}
	switch object := change.Object.(type) {
	case *corev1.Node:
		// A trigger's clocks, and an annotation that asks for a drain, are no part of the other program's drain.
		if r.byCoordinator(object) && object.Annotations[v1.StateAnnotation] != "" {
			r.breach(OnlyFollows, "nodedrain wrote to %s, which another program drains", name)
		}
	case *v1.NodeDrain:
		if object.Status.Phase == v1.PhaseFailed || len(object.Status.Hooks) > 0 {
			r.breach(OnlyFollows, "the drain of %s failed, or ran a hook", name)
		}
	case *corev1.Pod:
		if pod := leaving(before, change); pod != nil && r.facts.removed(pod) && !IsSurged(*pod) {
			r.breach(OnlyFollows, "nodedrain removed %s", nameOf(pod))
		}
	}
}

// startsUnasked is true of a node that another program drains without waiting in the queue.
func (r *replay) startsUnasked(node *corev1.Node) bool {
	pool := r.poolOf(node)
	return slices.ContainsFunc(r.drainsOf(node.Name), func(drain *v1.NodeDrain) bool {
		isQueued := pool != nil && pool.Spec.OutsideDrains == v1.OutsideQueue && drain.Status.Outside != nil && drain.Status.Outside.LastAskedAt != nil
		return isOutside(drain) && holdsSlot(drain) && !isQueued
	})
}

// isBeingRemoved is true of a node that an autoscaler drains. That sets a taint, and no cordon.
func (r *replay) isBeingRemoved(node *corev1.Node) bool {
	return (hasTaint(node, "ToBeDeletedByClusterAutoscaler") || hasTaint(node, "karpenter.sh/disrupted")) && slices.ContainsFunc(r.drainsOf(node.Name), isOutside)
}
