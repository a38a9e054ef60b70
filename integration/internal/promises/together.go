package promises

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// requestTogether names the request with together that is taking a node, or is empty.
func (r *replay) requestTogether(node string) string {
	for _, drain := range r.drainsOf(node) {
		if r.facts.together.Has(drain.Spec.Request) && !drain.Status.Phase.Finished() && drain.Status.Reason != v1.ReasonScheduled {
			return drain.Spec.Request
		}
	}
	return ""
}

// checkTogether lets such a request pass the limits, but not start beside a node that has been out for some time.
func (r *replay) checkTogether(node *corev1.Node, others []*corev1.Node) {
	request := r.requestTogether(node.Name)
	for _, other := range others {
		isRoutine := !r.urgent(other.Name) && !r.startsUnasked(other) && !r.isUnderRepair(other.Name) && !r.unblocking.Has(other.Name)
		isOwn := slices.ContainsFunc(r.drainsOf(other.Name), func(drain *v1.NodeDrain) bool { return drain.Spec.Request == request })
		if isRoutine && !isOwn {
			r.breach(LimitsHold, "%s started for request %s, whose nodes go together, while %s held a slot", node.Name, request, other.Name)
		}
	}
}
