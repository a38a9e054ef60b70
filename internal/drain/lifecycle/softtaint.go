package lifecycle

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// needsSoftTaint is true for as long as the drain holds the cordon. Some pods tolerate that, and would otherwise prefer this
// node for being empty. In the queue it is for the scheduler to say, which leaves enough nodes untainted for pods to spread.
func (d *drainPlanner) needsSoftTaint() bool {
	switch verdict, judged := d.Verdicts[d.Drain.Name]; {
	case d.status.Phase.Finished() || !d.hasNode():
		return false
	case d.hold != nil:
		return true
	case d.status.Phase != v1.PhaseQueued:
		return false
	case judged:
		return verdict.Upcoming
	default:
		return d.node.IsUpcoming()
	}
}

func setUpcomingTaint(state *NodeState, wanted bool) {
	isUpcoming := func(taint corev1.Taint) bool { return taint.Key == v1.UpcomingTaint }
	if !wanted {
		state.Taints = slices.DeleteFunc(state.Taints, isUpcoming)
	} else if !slices.ContainsFunc(state.Taints, isUpcoming) {
		state.Taints = append(state.Taints, corev1.Taint{Key: v1.UpcomingTaint, Effect: corev1.TaintEffectPreferNoSchedule})
	}
}
