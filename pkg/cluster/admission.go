package cluster

import (
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// admission is the part of a pod's spec by which the API server could refuse another pod like it. As with Needs, it is
// kept encoded, and once for all the pods that have the same.
//
// It is read from the pod and not from its template, because mutating webhooks have their say before the checks do.
type admission struct{ encoded unique.Handle[string] }

func admissionFrom(spec *corev1.PodSpec) admission {
	kept := corev1.PodSpec{
		ServiceAccountName: spec.ServiceAccountName, PriorityClassName: spec.PriorityClassName, Resources: spec.Resources,
		HostNetwork: spec.HostNetwork, HostPID: spec.HostPID, HostIPC: spec.HostIPC, HostUsers: spec.HostUsers, OS: spec.OS,
		SecurityContext: spec.SecurityContext, InitContainers: pareForAdmission(spec.InitContainers), Containers: pareForAdmission(spec.Containers),
	}
	for _, volume := range spec.Volumes {
		if volume.HostPath != nil || volume.NFS != nil {
			kept.Volumes = append(kept.Volumes, volume)
		}
	}
	return admission{unique.Make(string(must(kept.Marshal())))}
}

func pareForAdmission(containers []corev1.Container) []corev1.Container {
	pared := make([]corev1.Container, len(containers))
	for i := range containers {
		whole := &containers[i]
		pared[i] = corev1.Container{Name: whole.Name, Ports: whole.Ports, Resources: whole.Resources, SecurityContext: whole.SecurityContext}
	}
	return pared
}

// AdmissionOf returns what admission would see of a pod's replacement. It is shared, so nothing may modify it.
func (s Snapshot) AdmissionOf(pod *Pod) *corev1.PodSpec {
	if pod.admission == (admission{}) {
		return &corev1.PodSpec{}
	}
	return s.decoded(pod.admission.encoded)
}
