package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Pod is what a person, but no drain, needs to know of a pod.
type Pod struct {
	GracePeriod time.Duration
	// StopBy is when a terminating pod's grace period ends. It is zero for any other.
	StopBy     time.Time
	Finalizers []string
	// Unready names a container that is not Ready, and LastExit says how it last ended, if it has.
	Unready, LastExit string
	// IndexFailures is how often the pod's index of an Indexed Job has failed before.
	IndexFailures int32
}

// longestGracePeriod keeps a number of seconds from overflowing a Duration.
const longestGracePeriod = 100 * 365 * 24 * 60 * 60

func podFrom(object *corev1.Pod) Pod {
	seconds := ptr.Deref(object.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	// Most pods lack the annotation, and so count as 0.
	failures, _ := strconv.ParseInt(object.Annotations[batchv1.JobIndexFailureCountAnnotation], 10, 32)
	pod := Pod{GracePeriod: time.Duration(min(seconds, longestGracePeriod)) * time.Second, IndexFailures: int32(failures)}
	if object.DeletionTimestamp != nil {
		pod.StopBy, pod.Finalizers = object.DeletionTimestamp.Time, object.Finalizers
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

// Job is how much failure a Job can still take.
type Job struct {
	// Failed pods so far count against BackoffLimit.
	Failed, BackoffLimit int32
	// LimitPerIndex is nil unless each index has a limit of its own.
	LimitPerIndex *int32
	// OnEviction is what its podFailurePolicy does about an evicted pod. It is empty if that says nothing.
	OnEviction batchv1.PodFailurePolicyAction
}

const defaultBackoffLimit = 6

func jobFrom(object *batchv1.Job) Job {
	job := Job{
		Failed: object.Status.Failed, BackoffLimit: ptr.Deref(object.Spec.BackoffLimit, defaultBackoffLimit),
		LimitPerIndex: object.Spec.BackoffLimitPerIndex,
	}
	for _, rule := range ptr.Deref(object.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		if slices.ContainsFunc(rule.OnPodConditions, func(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
			return pattern.Type == corev1.DisruptionTarget && (pattern.Status == corev1.ConditionTrue || pattern.Status == "")
		}) {
			job.OnEviction = rule.Action
			break
		}
	}
	return job
}
