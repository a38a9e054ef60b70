package simulation

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/surge"
)

// maxSurgeOf is Kubernetes' default of 25% of the replicas, rounded up.
func (w *world) maxSurgeOf(app string) int32 {
	for _, object := range w.workloads {
		if deployment, ok := object.(*appsv1.Deployment); ok && deployment.Name == app {
			return (*deployment.Spec.Replicas + 3) / 4
		}
	}
	return 0
}

// followSurge is what a fleet's ReplicaSet does when it loses a pod, or gets one back.
func (f *fleet) followSurge(pod *corev1.Pod) {
	switch {
	case f.appOf(pod) == nil || pod.DeletionTimestamp != nil:
	case ownerKind(pod) == "Deployment":
		f.replacePod(pod)
	case f.replaced[pod.UID]:
		// It deletes a pod with no node before one that is not Ready, and that before any other.
		worth := func(pod *corev1.Pod) int {
			if isServing(pod) {
				return 2
			}
			return min(1, len(pod.Spec.NodeName))
		}
		surplus := pod
		for _, other := range f.pods.rows {
			if f.appOf(other) == f.appOf(pod) && other.DeletionTimestamp == nil && !f.replaced[other.UID] && worth(other) < worth(surplus) {
				surplus = other
			}
		}
		delete(f.replaced, pod.UID)
		f.replaced[surplus.UID] = true
		f.pods.purge(surplus)
	}
}

// judgeHandOver holds one leader to maxSurge across all of its drains, whether or not it got the replies to its patches. Another
// leader's surges count only as far as the reconcile had seen them.
func (p *reconcile) judgeHandOver(pod *corev1.Pod) {
	if ownerKind(pod) == "ReplicaSet" {
		p.reach("a surge is ended early")
		return
	}
	p.reach("a pod is surged")
	p.judgeSurgesCause(pod)
	if strings.Contains(pod.Annotations[surge.Annotation], "forSpeed") {
		p.reach("a pod is surged for speed")
	}
	markOf := func(pod *corev1.Pod) string { return string(pod.UID) + pod.Annotations[surge.Annotation] }
	p.surges = append(p.surges, markOf(pod))
	var extra int32
	for _, other := range p.pods.rows {
		seen := p.snapshot.Pod(other.Namespace, other.Name)
		isKnown := slices.Contains(p.surges, markOf(other)) || seen != nil && seen.ResourceVersion == other.ResourceVersion
		if other.Labels["app"] == pod.Labels["app"] && ownerKind(other) == "Deployment" && other.DeletionTimestamp == nil && isKnown {
			extra++
		}
	}
	if extra > p.maxSurgeOf(pod.Labels["app"]) {
		p.breach("12: a Deployment has more surged pods than its maxSurge", pod.Name)
	}
}
