package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// hostPortsOf includes those of sidecars, which run for as long as the pod.
func hostPortsOf(spec *corev1.PodSpec) (ports []corev1.ContainerPort) {
	add := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				port.HostIP, port.Protocol = cmp.Or(port.HostIP, anyAddress), cmp.Or(port.Protocol, corev1.ProtocolTCP)
				ports = append(ports, port)
			}
		}
	}
	for i := range spec.InitContainers {
		if ptr.Deref(spec.InitContainers[i].RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			add(&spec.InitContainers[i])
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	return ports
}

const anyAddress = "0.0.0.0"

// takenPort returns one of the pod's host ports that is in use on the node.
func takenPort(pod *podInfo, node *nodeInfo) (corev1.ContainerPort, bool) {
	for _, port := range pod.ports {
		clashes := func(other corev1.ContainerPort) bool {
			return other.HostPort == port.HostPort && other.Protocol == port.Protocol &&
				(other.HostIP == port.HostIP || other.HostIP == anyAddress || port.HostIP == anyAddress)
		}
		if slices.ContainsFunc(node.pods, func(other *podInfo) bool { return slices.ContainsFunc(other.ports, clashes) }) {
			return port, true
		}
	}
	return corev1.ContainerPort{}, false
}
