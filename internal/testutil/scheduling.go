package testutil

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Worker starts a node with a hostname label, 4 CPUs and room for 110 pods.
func Worker(name string) NodeBuilder {
	b := Node(name).Label(corev1.LabelHostname, name)
	b.Status.Allocatable = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourcePods: resource.MustParse("110")}
	return b
}

// CPU makes the pod's first container request this much.
func (b PodBuilder) CPU(amount string) PodBuilder { return b.Requests(corev1.ResourceCPU, amount) }

// Requests has the pod request one resource, and no other.
func (b PodBuilder) Requests(name corev1.ResourceName, amount string) PodBuilder {
	requests := corev1.ResourceList{name: resource.MustParse(amount)}
	b.container().Resources = corev1.ResourceRequirements{Requests: requests}
	return b
}

// Edit changes what no other method does.
func (b PodBuilder) Edit(edit func(*corev1.Pod)) PodBuilder {
	edit(b.Pod)
	return b
}

// Apart forbids the pod to share a domain with the pods of an app.
func (b PodBuilder) Apart(app, topologyKey string) PodBuilder {
	b.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: podTerm(app, topologyKey)}}
	return b
}

// Near requires the pod to share a domain with a pod of an app.
func (b PodBuilder) Near(app, topologyKey string) PodBuilder {
	b.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: podTerm(app, topologyKey)}}
	return b
}

func podTerm(app, topologyKey string) []corev1.PodAffinityTerm {
	return []corev1.PodAffinityTerm{{TopologyKey: topologyKey, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}}}
}

// CrashLooping leaves the pod's container waiting to restart, after it ran out of memory.
func (b PodBuilder) CrashLooping() PodBuilder {
	b.Unready().Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name:                 "main",
		RestartCount:         5,
		State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}},
	}}
	return b
}

// Offers adds a resource to a Worker.
func (b NodeBuilder) Offers(name, amount string) NodeBuilder {
	b.Status.Allocatable[corev1.ResourceName(name)] = resource.MustParse(amount)
	return b
}
