package inspect

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Pod is what a person, but no drain, needs to know of a pod.
type Pod struct {
	// Finalizers are those of a terminating pod.
	Finalizers []string
	// Unready names a container that is not Ready, and LastExit says how it last ended, if it has.
	Unready, LastExit string
}

func podFrom(object *corev1.Pod) Pod {
	var pod Pod
	if object.DeletionTimestamp != nil {
		pod.Finalizers = object.Finalizers
	}
	for _, container := range slices.Concat(object.Status.InitContainerStatuses, object.Status.ContainerStatuses) {
		if container.Ready {
			continue
		}
		pod.Unready = container.Name
		if last := container.LastTerminationState.Terminated; last != nil {
			pod.LastExit = fmt.Sprintf("code %d", last.ExitCode)
			if last.Reason != "" {
				pod.LastExit += " (" + last.Reason + ")"
			}
		}
		break
	}
	return pod
}
