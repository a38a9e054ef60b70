// Package hooks makes a hook's Job from its CronJob, reads how that is doing, and says which Jobs can go. It is pure.
//
// A hook is stored as Starting before its Job is created. The Job's name comes from the drain's UID, the hook, the revision and the
// attempt. So a second leader's create finds the same Job.
//
// A hook names a CronJob, so that no nodedrain resource carries a command, and retries and time limits are the Job's own. The Job
// has no owner and no TTL, because either could delete it before its outcome is stored.
//
// A hook's pod is pinned by affinity, not by nodeName. It then waits for the node's devices and volumes, where the kubelet would
// refuse it.
package hooks

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// JobName is the same for every coordinator that starts this attempt, so the attempt gets one Job.
func JobName(drain *v1.NodeDrain, run *v1.HookRun) string {
	return run.CronJob + "-" + names.Digest(string(drain.UID), string(run.Hook), run.Revision, strconv.Itoa(int(run.Retries)))
}

// Mistake says why a hook cannot use a CronJob, or is empty. cronJob is nil if it does not exist.
func Mistake(point v1.HookPoint, name string, cronJob *batchv1.CronJob) string {
	subject := fmt.Sprintf("hook %s names CronJob %s/%s", point, v1.HookNamespace, name)
	switch {
	case cronJob == nil:
		return subject + ", which does not exist"
	case !ptr.Deref(cronJob.Spec.Suspend, false):
		return subject + ", which is not suspended, and so would also run on its schedule"
	default:
		return ""
	}
}

// Job returns the Job for one attempt at a hook.
//
// Unlike kubectl's, it has no owner and no ttlSecondsAfterFinished. Either would have Kubernetes delete it, perhaps before
// its outcome is stored.
func Job(snapshot cluster.Snapshot, cronJob *batchv1.CronJob, drain *v1.NodeDrain, run *v1.HookRun) *batchv1.Job {
	template := cronJob.Spec.JobTemplate.DeepCopy()
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: v1.HookNamespace, Name: run.Job, Labels: template.Labels, Annotations: template.Annotations},
		Spec:       template.Spec,
	}
	job.Spec.TTLSecondsAfterFinished = nil
	for _, object := range []*metav1.ObjectMeta{&job.ObjectMeta, &job.Spec.Template.ObjectMeta} {
		object.Labels = labels.Merge(object.Labels, labels.Set{v1.HookLabel: string(run.Hook), v1.CronJobLabel: run.CronJob})
		object.Annotations = labels.Merge(object.Annotations, labels.Set{
			v1.DrainAnnotation: drain.Name, v1.NodeAnnotation: drain.Spec.NodeName, v1.NodeUIDAnnotation: string(drain.Spec.NodeUID),
		})
	}

	pod := &job.Spec.Template.Spec
	environment := []corev1.EnvVar{{Name: "NODE", Value: drain.Spec.NodeName}, {Name: "REVISION", Value: run.Revision}, {Name: "DRAIN", Value: drain.Name}}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			prepare(&containers[i], environment)
		}
	}
	place(snapshot, pod, run.Hook, drain.Spec.NodeName)
	return job
}

// prepare puts our variables first, so that the container's own can refer to them.
func prepare(container *corev1.Container, environment []corev1.EnvVar) {
	own := slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool {
		return slices.ContainsFunc(environment, func(ours corev1.EnvVar) bool { return ours.Name == variable.Name })
	})
	container.Env = slices.Concat(environment, own)
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
}
