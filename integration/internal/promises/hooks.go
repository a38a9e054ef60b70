package promises

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// checkHooks holds each hook to its place in a drain. It goes by the hooks' pods, and not by what a drain says of them.
func (r *replay) checkHooks(before runtime.Object, change Change) {
	switch object := change.Object.(type) {
	case *corev1.Pod:
		if before == nil && object.Namespace == v1.HookNamespace {
			r.checkHookStart(object)
		}
	case *corev1.Node:
		if old, _ := before.(*corev1.Node); old != nil && old.Spec.Unschedulable != object.Spec.Unschedulable && r.byCoordinator(object) {
			r.checkNoHookRuns(object)
		}
	}
}

func (r *replay) checkHookStart(pod *corev1.Pod) {
	node, drain := pod.Annotations[v1.NodeAnnotation], r.drains[pod.Annotations[v1.DrainAnnotation]]
	switch point := v1.HookPoint(pod.Labels[v1.HookLabel]); {
	case drain == nil || r.nodes[node] == nil:
	case point == v1.HookBeforeDrain && drain.Status.Slot == nil:
		r.breach(LimitsHold, "beforeDrain began for %s without a slot", node)
	case point.IsOnHost() && (drain.Status.DrainedAt == nil || !r.believedCordoned(node)):
		r.breach(UpdatesAreAwaited, "%s began on %s, which was not drained", point, node)
	case point == v1.HookAfterReturn && r.ours[node].Has("the cordon") && r.nodes[node].Spec.Unschedulable:
		r.breach(UpdatesAreAwaited, "afterReturn began before %s was uncordoned", node)
	}
}

// checkNoHookRuns looks at the coordinator's cordon or uncordon of a node.
func (r *replay) checkNoHookRuns(node *corev1.Node) {
	for _, pod := range r.pods {
		if pod.Annotations[v1.NodeUIDAnnotation] != string(node.UID) || isFinished(pod) || r.isGivenUp(pod) {
			continue
		}
		point, drain := v1.HookPoint(pod.Labels[v1.HookLabel]), r.drains[pod.Annotations[v1.DrainAnnotation]]
		if node.Spec.Unschedulable && point == v1.HookBeforeDrain && drain != nil && !r.facts.withDeadline.Has(drain.Spec.Request) {
			r.breach(UpdatesAreAwaited, "%s was cordoned while beforeDrain ran", node.Name)
		}
		if !node.Spec.Unschedulable && point.IsOnHost() {
			r.breach(UpdatesAreAwaited, "%s was uncordoned while %s ran on it", node.Name, point)
		}
	}
}

// isGivenUp is true of a pod whose Job is bound to fail. On a dead node the pod never ends, so the Job never says more.
func (r *replay) isGivenUp(pod *corev1.Pod) bool {
	wholePast := window{changes: r.record.Changes[:r.position]}
	return ever(wholePast, func(job *batchv1.Job) bool {
		return metav1.IsControlledBy(pod, job) && slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
			return (c.Type == batchv1.JobFailureTarget || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
		})
	})
}
