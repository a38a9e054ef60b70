package pools

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Gate returns the condition GateClosed as the pool's status has it, or nil if the pool has no gate. That is
// how the plugin, which cannot ask Prometheus, learns the answer. One about an earlier spec counts as Unknown.
func Gate(pool *cluster.Pool) *metav1.Condition {
	if !pool.IsGated() {
		return nil
	}
	if stored := meta.FindStatusCondition(pool.Status.Conditions, v1.ConditionGateClosed); stored != nil && stored.ObservedGeneration == pool.Generation {
		return new(*stored)
	}
	return &metav1.Condition{
		Type: v1.ConditionGateClosed, Status: metav1.ConditionUnknown, Reason: string(v1.ReasonGateUnanswered),
		Message: "The coordinator has no answer from the gate of pool " + pool.Name + " yet.",
	}
}

// GateRemedy says what to do about a gate that is not known to be open.
func GateRemedy(gate *metav1.Condition) string {
	switch reason := v1.Reason(gate.Reason); {
	case gate.Status == metav1.ConditionUnknown:
		return "look again in a few seconds"
	case reason == v1.ReasonGateInvalid:
		return "give the pool a gate that selects series, and the coordinator a --prometheus-url"
	case reason == v1.ReasonHookInvalid:
		return "install the component hooks, and give each hook a CronJob with suspend: true in the namespace " + v1.HookNamespace
	case reason == v1.ReasonHealthCheckInvalid:
		return "correct the pool's healthChecks"
	case reason == v1.ReasonHealthCheckForbidden:
		return "create that role"
	case reason == v1.ReasonUnhealthy:
		return "make that object healthy, or change the pool's healthChecks"
	case reason == v1.ReasonUnreadable:
		return "see the coordinator's log"
	case reason == v1.ReasonGateUnanswered:
		return "fix Prometheus, or the coordinator's connection to it"
	default:
		return "fix what the gate's query finds, or change the pool's gate"
	}
}

func gateCondition(pool *cluster.Pool, gate admission.Gate) *metav1.Condition {
	switch {
	case !gate.Answered:
		// A new leader keeps the last one's answer until it has its own.
		return Gate(pool)
	case gate.Reason == "":
		return &metav1.Condition{Type: v1.ConditionGateClosed, Status: metav1.ConditionFalse, Reason: string(v1.ReasonAsExpected)}
	default:
		return &metav1.Condition{Type: v1.ConditionGateClosed, Status: metav1.ConditionTrue, Reason: string(gate.Reason), Message: gate.Message(pool.Name)}
	}
}

// closedGate has nothing to say of an invalid gate, which is told as a Mistake.
func closedGate(gate *metav1.Condition) string {
	if gate == nil || gate.Status != metav1.ConditionTrue || IsMistake(v1.Reason(gate.Reason)) {
		return ""
	}
	return gate.Message
}

// IsMistake is true of a gate's reasons that no wait will change.
func IsMistake(reason v1.Reason) bool {
	return slices.Contains([]v1.Reason{v1.ReasonGateInvalid, v1.ReasonHookInvalid, v1.ReasonHealthCheckInvalid, v1.ReasonHealthCheckForbidden}, reason)
}
