package cluster

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// HookJob is what a hook's Job is for, and how it has ended.
type HookJob struct {
	Point          v1.HookPoint
	CronJob, Drain string
	Node           string
	NodeUID        types.UID
	Created        time.Time
	Succeeded      bool
	// Failure is the Job controller's word on why it has failed, or empty.
	Failure     string
	Terminating bool
}

// Finished reports whether the Job controller has decided the Job's outcome. Its pods may still be stopping.
func (h *HookJob) Finished() bool { return h.Succeeded || h.Failure != "" }

func hookFrom(job *batchv1.Job) *HookJob {
	if job.Namespace != v1.HookNamespace || job.Labels[v1.HookLabel] == "" {
		return nil
	}
	hook := &HookJob{
		Point: v1.HookPoint(job.Labels[v1.HookLabel]), CronJob: job.Labels[v1.CronJobLabel], Drain: job.Annotations[v1.DrainAnnotation],
		Node: job.Annotations[v1.NodeAnnotation], NodeUID: types.UID(job.Annotations[v1.NodeUIDAnnotation]),
		Created: job.CreationTimestamp.Time, Terminating: job.DeletionTimestamp != nil,
	}
	// From Kubernetes 1.31, Complete and Failed are set only once no pod is terminating, which on a dead node is never.
	// SuccessCriteriaMet and FailureTarget come first, and are never taken back.
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete, condition.Type == batchv1.JobSuccessCriteriaMet:
			hook.Succeeded = true
		case condition.Type == batchv1.JobFailed, condition.Type == batchv1.JobFailureTarget:
			hook.Failure = cmp.Or(condition.Message, condition.Reason, "its Job failed")
		}
	}
	return hook
}

// HookJob returns the hook's Job of this name, or nil.
func (s Snapshot) HookJob(name string) *Job {
	if job := first[Job](s, jobs, byID, v1.HookNamespace+"/"+name); job != nil && job.Hook != nil {
		return job
	}
	return nil
}

// HookJobs returns the Jobs of all hooks, in order of name.
func (s Snapshot) HookJobs() []*Job {
	return slices.DeleteFunc(all[Job](s, jobs, byPrefix, v1.HookNamespace+"/"), func(job *Job) bool { return job.Hook == nil })
}

// HookOf names the node for whose drain a hook's pod runs. It is empty for any other pod.
func (p *Pod) HookOf() string {
	if p.Namespace != v1.HookNamespace || p.Labels[v1.HookLabel] == "" {
		return ""
	}
	return p.Markers[v1.NodeAnnotation]
}

// Exit is how a container ended.
type Exit struct {
	At   time.Time
	Code int32
	// Output is its termination message, or else the end of its log.
	Output string
}

// lastFailureIn returns nil if no container has failed.
func lastFailureIn(status *corev1.PodStatus) (last *Exit) {
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		for _, ended := range []*corev1.ContainerStateTerminated{container.LastTerminationState.Terminated, container.State.Terminated} {
			if ended != nil && ended.ExitCode != 0 && (last == nil || !ended.FinishedAt.Time.Before(last.At)) {
				last = &Exit{At: ended.FinishedAt.Time, Code: ended.ExitCode, Output: ended.Message}
			}
		}
	}
	return last
}
