package holds

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Drivers holds the pods that serve the node, such as a storage driver, until the other pods' volumes have detached. Without
// its driver, a volume may stay attached here, and its pod cannot start anywhere else.
func Drivers(in Input) (notes []v1.PodNote) {
	if !in.Node.Ready || !slices.ContainsFunc(in.Pods, isDriverToHold) || !in.hasVolumesToDetach() {
		return nil
	}
	for _, plan := range in.Pods {
		if isDriverToHold(plan) {
			notes = append(notes, v1.PodNote{UID: plan.Pod.UID, State: v1.PodWaitsForDetach})
		}
	}
	return notes
}

func isDriverToHold(plan precheck.Plan) bool {
	return plan.IsImminent() && plan.LeavesLast() && !plan.IsDeletedByName && !plan.OutOfTime
}

func (in Input) hasVolumesToDetach() bool {
	// The drivers' own volumes cannot detach first, so for this question they are pods that stay.
	plans := slices.Clone(in.Pods)
	for i, plan := range plans {
		if plan.LeavesLast() {
			plans[i].State = v1.PodResident
		}
	}
	return len(recovery.Attached(in.Snapshot, in.Node, in.Baseline, plans)) > 0 || slices.ContainsFunc(plans, func(plan precheck.Plan) bool {
		// One that waits for another pod may be waiting for the driver.
		return plan.Moves() && len(plan.Pod.Claims) > 0 && plan.State != v1.PodKeepsReturning && plan.State != v1.PodMovesTogether
	})
}
