package promises

import (
	"bytes"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// checkCalls looks for the ways around a budget. The Eviction API itself cannot be one.
// It comes after the replay, which finds out what a repair may delete.
func (r *replay) checkCalls() {
	for _, call := range r.record.Calls {
		if call.User != sandbox.CoordinatorUser && call.User != sandbox.AgentUser {
			continue
		}
		reads := slices.Contains([]string{"get", "list", "watch"}, call.Verb)
		switch {
		case reads, call.Resource == "jobs" && call.Namespace == v1.HookNamespace:
		case removesPod(call) && call.Namespace == v1.HookNamespace && !r.isAtLastMoment(call):
			r.breach(UpdatesAreAwaited, "the hook's pod %s was removed", call.Name)
		case strings.HasPrefix(call.Resource, "poddisruptionbudgets"):
			r.breach(BudgetsHold, "%s tried to %s the budget %s/%s", call.User, call.Verb, call.Namespace, call.Name)
		case isWorkload(call.Resource):
			r.breach(WorkloadsUntouched, "%s tried to %s the %s %s/%s", call.User, call.Verb, call.Resource, call.Namespace, call.Name)
		case !removesPod(call) || !call.Succeeded():
		case call.User == sandbox.AgentUser:
			r.breach(BudgetsHold, "an agent removed %s/%s", call.Namespace, call.Name)
		case (r.isAtLastMoment(call) || r.sharesGrace(call)) && !hasNoGrace(call):
		case call.Resource == "pods" && !r.allowed.Deletes && !slices.ContainsFunc(r.deletable, func(pod *corev1.Pod) bool { return isAbout(call, pod) }):
			r.breach(BudgetsHold, "%s/%s was deleted, not evicted", call.Namespace, call.Name)
		case bytes.Contains(call.Body, []byte(`"gracePeriodSeconds"`)) && !r.facts.overridesGrace:
			r.breach(BudgetsHold, "%s/%s did not get its own grace period: %s", call.Namespace, call.Name, call.Body)
		}
	}
}

func isWorkload(resource string) bool {
	resource, _, _ = strings.Cut(resource, "/")
	return slices.Contains([]string{"deployments", "replicasets", "statefulsets", "daemonsets", "jobs"}, resource)
}

func removesPod(call sandbox.Call) bool {
	return call.Resource == "pods/eviction" || call.Resource == "pods" && strings.HasPrefix(call.Verb, "delete") && !IsPlaceholder(call.Name)
}

// IsPlaceholder reports whether a pod of this name only asks for room.
func IsPlaceholder(name string) bool { return strings.HasPrefix(name, "nodedrain-placeholder-") }

// removed reports whether the coordinator removed this very pod. Its operator may delete the next of its name.
func (f facts) removed(pod *corev1.Pod) bool {
	return slices.ContainsFunc(f.removals[nameOf(pod)], func(call sandbox.Call) bool { return isAbout(call, pod) })
}

func isAbout(call sandbox.Call, pod *corev1.Pod) bool {
	return call.Namespace == pod.Namespace && call.Name == pod.Name &&
		(!bytes.Contains(call.Body, []byte(`"uid"`)) || bytes.Contains(call.Body, []byte(pod.UID)))
}

// leaving returns a pod as it last was, if this change begins its removal.
func leaving(before runtime.Object, change Change) *corev1.Pod {
	pod, ok := change.Object.(*corev1.Pod)
	old, _ := before.(*corev1.Pod)
	if !ok || old == nil || old.DeletionTimestamp != nil || pod.DeletionTimestamp == nil && !change.Deleted {
		return nil
	}
	return old
}

// checkRemoval looks at the moment when the coordinator takes a pod away.
func (r *replay) checkRemoval(before runtime.Object, change Change) {
	pod := leaving(before, change)
	if pod == nil {
		return
	}
	if r.repairMayDelete(pod) {
		r.deletable = append(r.deletable, pod)
	}
	switch drains := r.drainsOf(pod.Spec.NodeName); {
	case !r.facts.removed(pod), IsSurged(*pod) && slices.ContainsFunc(drains, isOutside):
	case r.followsItsGang(pod):
	case !r.believedCordoned(pod.Spec.NodeName):
		r.breach(CordonComesFirst, "%s was removed while %s was not cordoned", nameOf(pod), pod.Spec.NodeName)
	case slices.ContainsFunc(drains, onlyWaits) && !slices.ContainsFunc(drains, holdsSlot):
		r.breach(LimitsHold, "%s was removed while %s held no slot", nameOf(pod), pod.Spec.NodeName)
	}
}

// followsItsGang is true of a pod on a closed node whose gang has a pod on a cordoned one, or has just had.
func (r *replay) followsItsGang(pod *corev1.Pod) bool {
	const mark = "training.kubeflow.org/job-name"
	node := r.nodes[pod.Spec.NodeName]
	return pod.Labels[mark] != "" && node != nil && hasTaint(node, v1.ClosedTaint) && ever(r.lately(), func(member *corev1.Pod) bool {
		return member.Labels[mark] == pod.Labels[mark] && r.believedCordoned(member.Spec.NodeName)
	})
}
