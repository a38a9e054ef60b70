package lifecycle

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// nodeConditions returns what the node's drains have to say in its conditions.
func (n *nodePlanner) nodeConditions(steps []Step) []corev1.NodeCondition {
	var conditions []corev1.NodeCondition
	// Of several drains, the first to say True has its way.
	set := func(conditionType corev1.NodeConditionType, status corev1.ConditionStatus, reason string, step Step) {
		next := corev1.NodeCondition{Type: conditionType, Status: status, Reason: reason, Message: names.ConditionMark + step.Drain.Name + "."}
		switch i := slices.IndexFunc(conditions, func(c corev1.NodeCondition) bool { return c.Type == conditionType }); {
		case i < 0:
			conditions = append(conditions, next)
		case conditions[i].Status != corev1.ConditionTrue && status == corev1.ConditionTrue:
			conditions[i] = next
		}
	}
	for _, step := range steps {
		status, maintain := step.Next.Status, step.Drain.Spec.Mode == v1.ModeMaintain
		phase := string(status.Phase)
		switch {
		case status.Phase.Finished():
			continue
		case status.Phase == v1.PhaseQueued && maintain:
			set(v1.NodeMaintenancePlanned, corev1.ConditionTrue, phase, step)
		case maintain:
			set(v1.NodeMaintenanceInProgress, corev1.ConditionTrue, string(v1.ModeMaintain), step)
		}
		if status.StartedAt == nil {
			continue
		}
		set(v1.NodeDrainInProgress, corev1.ConditionStatus(conditionStatus(status.Phase == v1.PhaseDraining)), phase, step)
		switch drained := meta.FindStatusCondition(status.Conditions, v1.ConditionDrained); {
		case drained.Status == metav1.ConditionFalse:
			set(v1.NodeDrained, corev1.ConditionFalse, phase, step)
		case drained.Status == metav1.ConditionTrue && isPartial(step, steps):
			set(v1.NodeDrained, corev1.ConditionFalse, string(v1.ReasonPartlyDrained), step)
		default:
			set(v1.NodeDrained, corev1.ConditionStatus(drained.Status), drained.Reason, step)
		}
	}
	return slices.DeleteFunc(conditions, n.isSomeoneElses)
}

// isPartial is true of a drained drain that has not emptied the whole node: it was for some pods only, or it has left pods
// that another drain is to remove. Whoever waits on the Node cannot tell which drain the condition is from.
//
// The claim of a Maintain for the whole node stands, since work on the host goes by it, and the other drain may be waiting for that work.
func isPartial(step Step, steps []Step) bool {
	if step.Next.Status.Exceptions == nil {
		return false
	}
	return step.Request.IsPartial() || step.Drain.Spec.Mode != v1.ModeMaintain &&
		slices.ContainsFunc(steps, func(other Step) bool {
			return other.Next.Status.Phase != v1.PhaseDrained && model.IsActive(other.Next.Status.Phase) && len(other.Check.Remaining()) > 0
		})
}

// isSomeoneElses is true of a condition about maintenance that another writer keeps on the Node. The two conditions about
// draining are ours to overwrite during a drain, because people wait on them to learn about that drain.
func (n *nodePlanner) isSomeoneElses(condition corev1.NodeCondition) bool {
	return (condition.Type == v1.NodeMaintenancePlanned || condition.Type == v1.NodeMaintenanceInProgress) &&
		slices.ContainsFunc(n.node.Signals, func(signal cluster.Signal) bool { return signal.Type == string(condition.Type) })
}
