package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// SelectionOf returns the test for whether a request is about a pod. The request may be nil, and is then about all.
func (s Snapshot) SelectionOf(request *v1.DrainRequest) func(*Pod) bool {
	if !request.IsPartial() {
		return func(*Pod) bool { return true }
	}
	selector, resource := Compile(request.Spec.PodSelector), corev1.ResourceName(request.Spec.PodResource)
	return func(pod *Pod) bool {
		return selector.Matches(labels.Set(pod.Labels)) && (resource == "" || s.requests(pod, resource) || pod.mayClaim(resource))
	}
}

func (s Snapshot) requests(pod *Pod, resource corev1.ResourceName) bool {
	needs := s.NeedsOf(pod)
	isIn := func(resources corev1.ResourceRequirements) bool {
		amount := resources.Requests[resource]
		return !amount.IsZero()
	}
	asks := func(container corev1.Container) bool { return isIn(container.Resources) }
	return slices.ContainsFunc(needs.Containers, asks) || slices.ContainsFunc(needs.InitContainers, asks) || needs.Resources != nil && isIn(*needs.Resources)
}

// mayClaim takes any ResourceClaim to be for the device. A claim names a DeviceClass, several classes can give out one device, and
// few say which resource they stand for. To move a pod in vain costs a restart, and to leave one breaks it when its driver goes.
func (p *Pod) mayClaim(resource corev1.ResourceName) bool {
	// Only a device's name has a domain.
	return p.claimsDevices && strings.Contains(string(resource), "/")
}

// ShowsResource reports whether one of these nodes is known to have a resource. If none is, its name is likely to be a mistake, and
// devices has the names that they do list.
func (s Snapshot) ShowsResource(nodes []string, resource corev1.ResourceName) (shown bool, devices []string) {
	isClaimed := false
	for _, name := range nodes {
		node := s.Node(name)
		if node == nil {
			continue
		}
		// An amount of zero counts, since that is what a broken driver leaves.
		if _, listed := node.Allocatable[resource]; listed {
			return true, nil
		}
		for other := range node.Allocatable {
			if strings.Contains(string(other), "/") && !slices.Contains(devices, string(other)) {
				devices = append(devices, string(other))
			}
		}
		for _, pod := range s.PodsOn(name) {
			if s.requests(pod, resource) {
				return true, nil
			}
			isClaimed = isClaimed || pod.mayClaim(resource)
		}
		// A node whose update has failed is tried again without its pods, which showed the resource the first time.
		isClaimed = isClaimed || slices.ContainsFunc(s.DrainsOn(name), func(drain *v1.NodeDrain) bool {
			earlier := s.RequestOf(drain)
			return earlier != nil && earlier.Spec.PodResource == string(resource)
		})
	}
	// A Node does not list the devices of a DRA driver, so a claim is the only sign of them. It must not cover up a slip in either
	// half of a name that is listed.
	domain, kind, _ := strings.Cut(string(resource), "/")
	isMisspelt := slices.ContainsFunc(devices, func(other string) bool {
		return strings.HasPrefix(other, domain+"/") || strings.HasSuffix(other, "/"+kind)
	})
	slices.Sort(devices)
	return isClaimed && !isMisspelt, devices
}
