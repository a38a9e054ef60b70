package recovery

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// RecordVolumes adds the volumes of the pods that have to leave. Once a pod is gone, nothing else says
// which they were.
func RecordVolumes(snapshot cluster.Snapshot, baseline *v1.Baseline, plans []precheck.Plan) {
	if leaving := volumesOf(snapshot, plans, precheck.Plan.Leaves); leaving.Len() > 0 {
		baseline.Volumes = sets.List(leaving.Insert(baseline.Volumes...))
	}
}

// Attached describes the recorded volumes that are still attached to the node. One that a staying pod
// uses too will never detach, and is left out.
func Attached(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline, plans []precheck.Plan) []string {
	if baseline == nil || len(baseline.Volumes) == 0 {
		return nil
	}
	staying := volumesOf(snapshot, plans, func(plan precheck.Plan) bool { return !plan.Leaves() && !plan.Pod.Finished() })
	var attached []string
	for _, attachment := range snapshot.AttachmentsOn(node.Name) {
		switch {
		case !slices.Contains(baseline.Volumes, attachment.Volume) || staying.Has(attachment.Volume):
		case attachment.DetachError != "":
			attached = append(attached, attachment.Volume+" ("+text.Line(attachment.DetachError, 200)+")")
		default:
			attached = append(attached, attachment.Volume)
		}
	}
	slices.Sort(attached)
	return attached
}

func volumesOf(snapshot cluster.Snapshot, plans []precheck.Plan, counts func(precheck.Plan) bool) sets.Set[string] {
	volumes := sets.New[string]()
	for _, plan := range plans {
		for _, claim := range plan.Pod.Claims {
			if volume := snapshot.VolumeOf(plan.Pod.Namespace, claim); volume != nil && counts(plan) {
				volumes.Insert(volume.Name)
			}
		}
	}
	return volumes
}
