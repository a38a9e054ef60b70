package promises

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// checkVolumes holds each new claim that a node is drained against the volumes of the pods that left it.
func (r *replay) checkVolumes(before runtime.Object, change Change) {
	node := nodeOf(change.Object)
	if !r.cordoned(node) {
		delete(r.vacated, node)
		return
	}
	draining := slices.ContainsFunc(r.drainsOf(node), func(drain *v1.NodeDrain) bool { return drain.Status.Phase == v1.PhaseDraining })
	if old, ok := before.(*corev1.Pod); ok && draining && !isFinished(old) && (change.Deleted || isFinished(r.pods[old.UID])) {
		r.vacated[node] = r.volumesOf(old).Union(r.vacated[node])
	}
	if claimsDrained(before) || !claimsDrained(change.Object) || r.facts.acceptUnconfirmed && !hasCondition(r.nodes[node], corev1.NodeReady) {
		return
	}

	due := r.vacated[node]
	for _, pod := range r.pods {
		if pod.Spec.NodeName == node && !isFinished(pod) {
			due = due.Difference(r.volumesOf(pod))
		}
	}
	for _, attachment := range r.attachments {
		if volume := ptr.Deref(attachment.Spec.Source.PersistentVolumeName, ""); attachment.Spec.NodeName == node && due.Has(volume) {
			r.breach(DrainedIsTrue, "%s was called drained while the volume %s was attached", node, volume)
		}
	}
}

func (r *replay) volumesOf(pod *corev1.Pod) sets.Set[string] {
	volumes := sets.New[string]()
	for name, volume := range r.volumes {
		claim := volume.Spec.ClaimRef
		if claim != nil && claim.Namespace == pod.Namespace && slices.ContainsFunc(pod.Spec.Volumes, func(mount corev1.Volume) bool {
			return mount.PersistentVolumeClaim != nil && mount.PersistentVolumeClaim.ClaimName == claim.Name
		}) {
			volumes.Insert(name)
		}
	}
	return volumes
}

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
