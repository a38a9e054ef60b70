package hooks

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Prunable returns the Jobs to delete: those that have ended, once their drains have, except each CronJob's last failure.
//
// It also has the Jobs that would run on a deleted node. Another machine may take its name, and that one is not drained.
func Prunable(snapshot cluster.Snapshot) []*cluster.Job {
	jobs, lastFailures := snapshot.HookJobs(), map[string]*cluster.Job{}
	for _, job := range jobs {
		if last := lastFailures[job.Hook.CronJob]; job.Hook.Failure != "" && (last == nil || isLater(job, last)) {
			lastFailures[job.Hook.CronJob] = job
		}
	}
	return slices.DeleteFunc(jobs, func(job *cluster.Job) bool {
		hook := job.Hook
		if !hook.Finished() {
			node := snapshot.Node(hook.Node)
			return hook.Terminating || !hook.Point.IsOnHost() || node != nil && node.UID == hook.NodeUID
		}
		return hook.Terminating || job == lastFailures[hook.CronJob] || isInUse(snapshot.Drain(hook.Drain))
	})
}

// isLater goes by the versions where two Jobs were created in the same second.
func isLater(job, other *cluster.Job) bool {
	byVersion, _ := resourceversion.CompareResourceVersion(job.ResourceVersion, other.ResourceVersion) // 0 if they have no order
	return cmp.Or(job.Hook.Created.Compare(other.Hook.Created), byVersion) > 0
}

func isInUse(drain *v1.NodeDrain) bool {
	return drain != nil && (!drain.Status.Phase.Finished() || drain.Status.ActiveHook() != nil)
}
