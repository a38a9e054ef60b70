package promises

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// OnlyChosenPods is that a request for some pods removes no other, and that no agent or hook updates a host on its word.
const OnlyChosenPods Promise = "a drain of some pods leaves the others running"

func (r *replay) checkPartial(before runtime.Object, change Change) {
	if drain, is := change.Object.(*v1.NodeDrain); is && r.facts.partial.Has(drain.Spec.Request) {
		old, _ := before.(*v1.NodeDrain)
		if updatesHost(drain) && (old == nil || !updatesHost(old)) {
			r.breach(OnlyChosenPods, "an update began under %s, which drains only some pods", drain.Name)
		}
	}
	pod := leaving(before, change)
	if pod == nil || !r.facts.removed(pod) {
		return
	}
	wantsPod := func(drain *v1.NodeDrain) bool {
		return !r.facts.partial.Has(drain.Spec.Request) ||
			slices.ContainsFunc(r.facts.requests[drain.Spec.Request], func(spec v1.DrainRequestSpec) bool { return chooses(spec, pod) })
	}
	if drains := r.drainsOf(pod.Spec.NodeName); len(drains) > 0 && !slices.ContainsFunc(drains, wantsPod) {
		r.breach(OnlyChosenPods, "%s was removed, and no drain of %s is about it", nameOf(pod), pod.Spec.NodeName)
	}
}

func updatesHost(drain *v1.NodeDrain) bool {
	return drain.Status.UpdateState() != "" || drain.Status.Hook(v1.HookUpdate).IsActive()
}

func chooses(spec v1.DrainRequestSpec, pod *corev1.Pod) bool {
	if _, named := spec.PodActions[pod.UID]; named {
		return true
	}
	if spec.PodSelector != nil {
		// The schema admits no selector that cannot be read.
		selector, _ := spec.PodSelector.Compile()
		if !selector.Matches(labels.Set(pod.Labels)) {
			return false
		}
	}
	return spec.PodResource == "" || len(pod.Spec.ResourceClaims) > 0 || pod.Status.ExtendedResourceClaimStatus != nil ||
		slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(container corev1.Container) bool {
			_, asks := container.Resources.Requests[corev1.ResourceName(spec.PodResource)]
			return asks
		})
}
