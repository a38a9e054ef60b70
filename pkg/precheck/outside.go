package precheck

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Another program decides for itself which pods go, and when. So under its drain no pod is asked about, waited for or put in a wave.

// planOutside takes a pod that the other program means to evict to be on its way, and any other to stay.
func (c *checker) planOutside(pod *cluster.Pod, outside *v1.Outside) Plan {
	plan := Plan{Pod: pod, Budgets: c.budgetsFor(pod), Action: v1.ActionSkip}
	plan.OperatorsBudget = c.operatorsBudget(plan)
	plan.Answers = c.kindsOf(plan, c.isJob(pod, v1.Rule{}))
	_, isAsked := outside.Asked[pod.UID]
	if !pod.OfDaemonSet() && (isAsked || pod.Terminating || outside.LastAskedAt == nil && c.emptiesNode()) {
		plan.Action = v1.ActionEvict
	}
	plan.State, plan.Detail = c.stateOf(plan)
	return plan
}

// seemsToEmptyNode is for a drain whose evictions no webhook has seen. A program that drains a whole node evicts all that it can at
// once. So while a pod stays that nothing protects, the drain is of some pods only, and no PDB can be said to hold it.
func (c *checker) seemsToEmptyNode() bool {
	return c.node.Leaving || !slices.ContainsFunc(c.snapshot.PodsOn(c.node.Name), func(pod *cluster.Pod) bool {
		isLeftForLater := pod.SystemCritical || pod.ToleratesCordon || c.protectionOf(pod, false).action != ""
		return pod.Live() && !pod.Static && !pod.OfDaemonSet() && !isLeftForLater && len(c.snapshot.BudgetsOver(pod)) == 0
	})
}
