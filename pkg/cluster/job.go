package cluster

import (
	"math"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/when"
)

// Job is what draining needs to know of a Job.
type Job struct {
	Meta
	// Deadline is when Kubernetes will stop it, or zero.
	Deadline time.Time
}

func jobFrom(object *batchv1.Job) *Job {
	job := &Job{Meta: metaFrom(object)}
	if lifetime := seconds(object.Spec.ActiveDeadlineSeconds); lifetime > 0 && object.Status.StartTime != nil {
		job.Deadline = object.Status.StartTime.Add(lifetime)
	}
	return job
}

func seconds(count *int64) time.Duration {
	return time.Duration(min(ptr.Deref(count, 0), math.MaxInt32)) * time.Second
}

// DeadlineOf returns when Kubernetes will stop a pod, by its own deadline or its Job's, or zero.
func (s Snapshot) DeadlineOf(pod *Pod) time.Time {
	var deadline time.Time
	if pod.lifetime > 0 && !pod.Started.IsZero() {
		deadline = pod.Started.Add(pod.lifetime)
	}
	if job := first[Job](s, jobs, byID, pod.Namespace+"/"+pod.Owner.Name); job != nil && job.UID == pod.Owner.UID {
		return when.Earliest(deadline, job.Deadline)
	}
	return deadline
}
