package promises

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// hadDoubtfulUpdate is true of a node whose update failed, or that someone uncordoned in the middle of
// one. It looks at the whole record, since the drain may be gone by the time that it matters.
func (r *replay) hadDoubtfulUpdate(node string) bool {
	_, uncordoned := r.uncordoned[node]
	return slices.ContainsFunc(r.record.Changes, func(change Change) bool {
		drain, ok := change.Object.(*v1.NodeDrain)
		if !ok || drain.Spec.NodeName != node {
			return false
		}
		state := drain.Status.UpdateState()
		isUnverified := drain.Status.Phase == v1.PhaseCancelled && drain.Status.Revision != "" && drain.Status.DrainedAt != nil && !drain.Status.Updated
		return drain.Status.Reason == v1.ReasonUpdateFailed || isUnverified || uncordoned && (state == v1.UpdateApplying || state == v1.UpdateRebooting)
	})
}
