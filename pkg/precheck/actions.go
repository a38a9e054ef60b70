package precheck

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// precedence settles a pod whose kinds have different answers: leaving it alone beats asking, and
// asking beats removing. Delete beats Evict, or strictBudget: Delete would do nothing for a pod that is
// of a second kind too.
var precedence = []v1.Action{v1.ActionSkip, v1.ActionWait, v1.ActionAsk, v1.ActionDelete, v1.ActionEvict}

// answers replaces each kind's default with the first answer that someone has given.
func (c *checker) answers(plan Plan, kinds []Answer, rule v1.Rule) []Answer {
	own, _ := annotatedAction(plan.Pod)
	for i, answer := range kinds {
		ruled := rule.Action
		if answer.Kind == v1.KindDaemonSet {
			ruled = ""
		}
		requested, pooled := c.request.Spec.Actions[answer.Kind], c.policy.Pool.Spec.Actions[answer.Kind]
		if answer.Kind == v1.KindStrictBudget {
			requested, pooled = c.onceSettled(requested, plan.Budgets), c.onceSettled(pooled, plan.Budgets)
		}
		given := cmp.Or(requested, ruled, own)
		kinds[i].Action, kinds[i].OutranksPool = cmp.Or(given, pooled, answer.Action), given != ""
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

// waitLimit returns when maxWait ends the wait for a pod, or zero. An answer for that very pod stands.
func (c *checker) waitLimit(plan Plan, rule v1.Rule) time.Time {
	_, decided := c.request.Spec.PodActions[plan.Pod.UID]
	maxWait := c.policy.Pool.MaxWait(rule)
	if plan.Action != v1.ActionWait || decided || maxWait == 0 {
		return time.Time{}
	}
	if c.policy.waitsSince().IsZero() {
		return c.now.Add(maxWait)
	}
	// The cordon's time is stored in whole seconds, so it may have come almost a second later.
	return c.policy.waitsSince().Add(maxWait + time.Second)
}

// gracePeriodOf rounds a cap up, since a grace period of 0 does not wait for the pod to stop at all.
func (c *checker) gracePeriodOf(pod *cluster.Pod) *int64 {
	limit := c.policy.Pool.MaxGracePeriod()
	if c.request.Spec.GracePeriodSeconds != nil || limit == 0 || pod.GracePeriod <= limit {
		return c.request.Spec.GracePeriodSeconds
	}
	return new(int64(math.Ceil(limit.Seconds())))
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
