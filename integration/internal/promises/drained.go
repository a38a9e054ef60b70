package promises

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// checkDrained holds each claim that a node is drained against its pods: when
// the claim is made, and for as long as it stands.
func (r *replay) checkDrained(before runtime.Object, change Change) {
	node := nodeOf(change.Object)
	r.checkWithdrawn(node, r.now)

	claimed := r.nodes[node] != nil && (claimsDrained(r.nodes[node]) ||
		slices.ContainsFunc(r.drainsOf(node), func(drain *v1.NodeDrain) bool { return claimsDrained(drain) }))
	if !claimed {
		delete(r.untrueSince, node)
		return
	}

	pods := r.podsThatMustLeave(node, r.facts.isException)
	if (r.cordoned(node) || r.isBeingRemoved(r.nodes[node])) && len(pods) == 0 && !r.nodeClaimsTooMuch(node) {
		delete(r.untrueSince, node)
	} else if _, known := r.untrueSince[node]; !known {
		r.untrueSince[node] = r.now
	}

	if r.isOurUncordon(before, change) {
		r.breach(DrainedIsTrue, "nodedrain uncordoned %s while it still called it drained", node)
	}
	if claimsDrained(before) || !claimsDrained(change.Object) {
		return
	}
	if !r.believedCordoned(node) && !r.isBeingRemoved(r.nodes[node]) {
		r.breach(DrainedIsTrue, "%s was called drained while it was not cordoned", node)
	}
	if _, isNode := change.Object.(*corev1.Node); isNode {
		pods = r.podsThatMustLeave(node, r.staysOnDrainedNode)
	}
	for _, pod := range pods {
		// A pod that came after the cordon may have come after nodedrain last looked.
		if r.cordoned(node) && !r.latecomers.Has(pod.UID) {
			r.breach(DrainedIsTrue, "%s was called drained while %s was on it", node, nameOf(pod))
		}
	}
}

// staysOnDrainedNode is true of an exception to a drain of the whole node. That of a drain for some pods says nothing about the Node.
func (r *replay) staysOnDrainedNode(pod *corev1.Pod) bool {
	return r.facts.exceptions[pod.UID].Difference(r.facts.partial).Len() > 0
}

// nodeClaimsTooMuch is true while the Node says Drained of a part of its pods, or while a later drain removes an earlier one's exception.
func (r *replay) nodeClaimsTooMuch(node string) bool {
	isDraining := slices.ContainsFunc(r.drainsOf(node), func(drain *v1.NodeDrain) bool { return drain.Status.Phase == v1.PhaseDraining })
	// The claim of a Maintain for the whole node stands all the same, since work on the host goes by it.
	isMaintained := slices.ContainsFunc(r.drainsOf(node), func(drain *v1.NodeDrain) bool {
		return drain.Spec.Mode == v1.ModeMaintain && claimsDrained(drain) && !r.facts.partial.Has(drain.Spec.Request)
	})
	stays := func(pod *corev1.Pod) bool {
		return r.staysOnDrainedNode(pod) && (!isDraining || isMaintained || !r.facts.removed(pod))
	}
	return claimsDrained(r.nodes[node]) && len(r.podsThatMustLeave(node, stays)) > 0
}

func (r *replay) isOurUncordon(before runtime.Object, change Change) bool {
	was, isNode := before.(*corev1.Node)
	return isNode && was.Spec.Unschedulable && !r.cordoned(was.Name) && r.byCoordinator(change.Object.(*corev1.Node))
}

func (r *replay) checkWithdrawn(node string, now time.Time) {
	if since, untrue := r.untrueSince[node]; untrue && now.Sub(since) > reactionTime {
		r.breach(DrainedIsTrue, "%s was still called drained %s after that stopped being true, at %s",
			node, reactionTime, since.Format(time.TimeOnly))
	}
}

func claimsDrained(object runtime.Object) bool {
	switch object := object.(type) {
	case *v1.NodeDrain:
		return meta.IsStatusConditionTrue(object.Status.Conditions, v1.ConditionDrained)
	case *corev1.Node:
		return strings.HasPrefix(object.Annotations[v1.AppliedAnnotation], "drain") ||
			slices.ContainsFunc(object.Status.Conditions, func(c corev1.NodeCondition) bool {
				return c.Type == v1.NodeDrained && c.Status == corev1.ConditionTrue && isSigned(c)
			})
	}
	return false
}

func (r *replay) podsThatMustLeave(node string, stays func(*corev1.Pod) bool) (pods []*corev1.Pod) {
	for _, pod := range r.pods {
		if pod.Spec.NodeName != node {
			continue
		}
		owner := metav1.GetControllerOf(pod)
		switch {
		case isFinished(pod):
		case owner != nil && owner.Kind == "DaemonSet", pod.Annotations[corev1.MirrorPodAnnotationKey] != "":
		case pod.Namespace == v1.HookNamespace && pod.Annotations[v1.NodeAnnotation] == node:
		case stays(pod):
		case r.facts.acceptUnconfirmed && pod.DeletionTimestamp != nil && !hasCondition(r.nodes[node], corev1.NodeReady):
		default:
			pods = append(pods, pod)
		}
	}
	return pods
}

func hasCondition(node *corev1.Node, kind corev1.NodeConditionType) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

// nodeOf returns the node that an object concerns, if any.
func nodeOf(object runtime.Object) string {
	switch object := object.(type) {
	case *corev1.Node:
		return object.Name
	case *corev1.Pod:
		return object.Spec.NodeName
	case *v1.NodeDrain:
		return object.Spec.NodeName
	}
	return ""
}

func nameOf(pod *corev1.Pod) string { return fmt.Sprintf("%s/%s", pod.Namespace, pod.Name) }
