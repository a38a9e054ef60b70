package precheck

import (
	"cmp"
	"slices"
	"strings"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// precedence settles a pod whose kinds have different answers: leaving it alone beats asking, and
// asking beats removing. Delete beats Evict, or strictBudget: Delete would do nothing for a pod that is
// of a second kind too.
var precedence = []v1.Action{v1.ActionSkip, v1.ActionWait, v1.ActionAsk, v1.ActionDelete, v1.ActionEvict}

// answers replaces each kind's default with the first answer that someone has given.
func (c *checker) answers(pod *cluster.Pod, kinds []Answer, rule v1.Rule) []Answer {
	own, _ := annotatedAction(pod)
	for i, answer := range kinds {
		ruled := rule.Action
		if answer.Kind == v1.KindDaemonSet {
			ruled = ""
		}
		kinds[i].Action = cmp.Or(
			c.request.Spec.Actions[answer.Kind], ruled, own, c.policy.Pool.Spec.Actions[answer.Kind], answer.Action)
	}
	return kinds
}

func (c *checker) actionFor(pod *cluster.Pod, answers []Answer) v1.Action {
	if action, decided := c.request.Spec.PodActions[pod.UID]; decided {
		return action
	}
	if !c.selected(pod) {
		return v1.ActionSkip
	}
	return slices.MinFunc(answers, func(a, b Answer) int {
		return slices.Index(precedence, a.Action) - slices.Index(precedence, b.Action)
	}).Action
}

// annotatedAction returns the action that a pod asks for, if any. A pod may not ask for Delete, since
// whoever can annotate it need not have the right to bypass its budget.
func annotatedAction(pod *cluster.Pod) (action v1.Action, valid bool) {
	value := word(pod.Markers[v1.ActionAnnotation])
	for _, action := range precedence {
		if action != v1.ActionDelete && strings.EqualFold(value, string(action)) {
			return action, true
		}
	}
	return "", value == ""
}
