package lifecycle

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// completeBy returns when an unfinished drain's node will be lost, or nil.
func completeBy(snapshot cluster.Snapshot, drain *v1.NodeDrain) *metav1.Time {
	if request := snapshot.RequestOf(drain); request != nil && isServing(drain.Status.Phase) {
		return request.Spec.CompleteBy
	}
	return nil
}

// soonerFirst lets the drain with the nearest completeBy take a node over: the first to be planned is the one that evicts.
func (n *nodePlanner) soonerFirst(a, b *v1.NodeDrain) int {
	switch first, second := completeBy(n.Snapshot, a), completeBy(n.Snapshot, b); {
	case first != nil && second != nil:
		return first.Compare(second.Time)
	case first != nil:
		return -1
	case second != nil:
		return 1
	default:
		return 0
	}
}

// notBeforeLoss keeps a timeout from passing while a drain is using the time that its node has left.
func (d *drainPlanner) notBeforeLoss(timeout *metav1.Time) *metav1.Time {
	if lost := d.spec.CompleteBy; timeout != nil && lost != nil && timeout.Before(lost) {
		return lost.DeepCopy()
	}
	return timeout
}

// hasPodOutOfTime reports whether some pod has reached its last moment.
func (s Step) hasPodOutOfTime() bool {
	return slices.ContainsFunc(s.Check.Pods, func(plan precheck.Plan) bool { return plan.OutOfTime })
}
