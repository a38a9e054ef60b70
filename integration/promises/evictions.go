package promises

import (
	"bytes"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/integration/sandbox"
)

// checkCalls looks for the ways around a budget. The Eviction API itself cannot be one.
func (r *replay) checkCalls() {
	for _, call := range r.record.Calls {
		if call.User != sandbox.CoordinatorUser && call.User != sandbox.AgentUser {
			continue
		}
		reads := slices.Contains([]string{"get", "list", "watch"}, call.Verb)
		switch {
		case reads:
		case strings.HasPrefix(call.Resource, "poddisruptionbudgets"):
			r.breach(BudgetsHold, "%s tried to %s the budget %s/%s", call.User, call.Verb, call.Namespace, call.Name)
		case !removesPod(call) || !call.Succeeded():
		case call.User == sandbox.AgentUser:
			r.breach(BudgetsHold, "an agent removed %s/%s", call.Namespace, call.Name)
		case call.Resource == "pods" && !r.allowed.Deletes:
			r.breach(BudgetsHold, "%s/%s was deleted, not evicted", call.Namespace, call.Name)
		case bytes.Contains(call.Body, []byte(`"gracePeriodSeconds"`)) && !r.facts.overridesGrace:
			r.breach(BudgetsHold, "%s/%s did not get its own grace period: %s", call.Namespace, call.Name, call.Body)
		}
	}
}

func removesPod(call sandbox.Call) bool {
	return call.Resource == "pods/eviction" || call.Resource == "pods" && strings.HasPrefix(call.Verb, "delete")
}

func (r *replay) checkCordonFirst(before runtime.Object, change Change) {
	pod, ok := change.Object.(*corev1.Pod)
	old, _ := before.(*corev1.Pod)
	if !ok || old == nil || old.DeletionTimestamp != nil || pod.DeletionTimestamp == nil && !change.Deleted {
		return
	}
	if r.facts.removed.Has(nameOf(pod)) && !r.believedCordoned(pod.Spec.NodeName) {
		r.breach(CordonComesFirst, "%s was removed while %s was not cordoned", nameOf(pod), pod.Spec.NodeName)
	}
}
