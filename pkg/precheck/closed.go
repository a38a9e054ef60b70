package precheck

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// OperatorOpens says what is known of how an operator opens its budget.
func OperatorOpens(budget *cluster.Budget) string {
	return strings.TrimSpace("its operator opens it " + budget.Opening.When)
}

// WaitForOperator describes the wait for a plan's OperatorsBudget. It takes a view of the workload's pods on
// every node.
func WaitForOperator(view cluster.Snapshot, plan Plan) v1.Finding {
	budget := plan.OperatorsBudget
	finding := v1.Finding{
		Reason: v1.FindingOperatorOpensBudget, Severity: v1.SeverityRisk, Subject: budget.String(),
		Message: fmt.Sprintf("budget %s allows no eviction now, and %s", budget, OperatorOpens(budget)),
		Remedy:  "the drain waits for that; if it lasts, see the status of " + budget.Manager + ", and leave the budget as it is",
	}
	if budget.Opening.When == "" {
		finding.Message += ", if it reacts to a cordon or an eviction request"
	}
	if budget.Opening.Switchover && !hasStandby(view, plan.Pod) {
		finding.Reason = v1.FindingNoStandby
		finding.Message = fmt.Sprintf("budget %s allows no eviction until its operator opens it, but %s has no Ready pod on another schedulable node to switch to",
			budget, WorkloadName(plan.Pod))
		finding.Remedy = "add an instance to " + budget.Manager + ", or tell its operator that it may go down; the drain waits until then"
	}
	return finding
}

func hasStandby(view cluster.Snapshot, pod *cluster.Pod) bool {
	return slices.ContainsFunc(view.PodsOf(view.WorkloadOf(pod).UID), func(sibling *cluster.Pod) bool {
		node := view.Node(sibling.Node)
		return sibling.Serving() && sibling.Node != pod.Node && (node == nil || !node.Cordoned)
	})
}

// IsHeldWhileUnhealthy reports whether a budget keeps a pod that serves nobody. Where none of its pods is
// healthy, each then waits for the others.
func (p Plan) IsHeldWhileUnhealthy() bool {
	return !p.Pod.Ready && len(p.Budgets) == 1 && p.Budgets[0].Room() <= 0 && p.OperatorsBudget == nil
}

// AllowUnhealthyEvictions is the remedy for that.
func AllowUnhealthyEvictions(budget *cluster.Budget) (remedy, command string) {
	finding := throughManager(budget, &v1.Finding{
		Remedy:  "fix the pods, or set unhealthyPodEvictionPolicy: AlwaysAllow, so that the budget keeps only the pods that are Ready",
		Command: patchBudget(budget, `"unhealthyPodEvictionPolicy":"AlwaysAllow"`),
	})
	return finding.Remedy, finding.Command
}
