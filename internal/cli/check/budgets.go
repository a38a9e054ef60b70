package check

import (
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const awaitBudget = "the drain waits until the PDB has room; to see why it has none"

func closedBudgets(t *nodeCheck) {
	// Risks are merged under the first one's words, so those with the better remedy come first.
	for _, plan := range t.exposed {
		if isWaiting(plan) && plan.IsHeldWhileUnhealthy() {
			risk := t.closedBudget(plan)
			risk.Remedy, risk.Command = findings.AllowUnhealthyEvictions(plan.Budgets[0])
			t.warn(risk, plan)
		}
	}
	for _, plan := range t.exposed {
		switch {
		case !isWaiting(plan) || plan.IsHeldWhileUnhealthy():
		case plan.OperatorsBudget != nil:
			t.warn(findings.WaitForOperator(t.Snapshot, plan.Pod, plan.OperatorsBudget), plan)
		default:
			t.warn(t.closedBudget(plan), plan)
		}
	}
}

// isWaiting is true of a pod whose budget is closed, and is no blocker.
func isWaiting(plan precheck.Plan) bool {
	isClosed := len(plan.Budgets) == 1 && plan.Budgets[0].DisruptionsAllowed() <= 0 && plan.Budgets[0].Failure == "" && !plan.Is(v1.KindStrictBudget)
	return plan.Action != v1.ActionDelete && (isClosed || plan.OperatorsBudget != nil)
}

func (t *nodeCheck) closedBudget(plan precheck.Plan) v1.Finding {
	budget := plan.Budgets[0]
	return v1.Finding{
		Reason: v1.FindingBudgetClosed, Subject: budget.String(), Message: whyClosed(t.Snapshot, budget),
		Remedy:  awaitBudget,
		Command: "kubectl nodedrain explain " + plan.Pod.Node,
	}
}

func whyClosed(snapshot cluster.Snapshot, budget *cluster.Budget) string {
	message := findings.BudgetClosed(budget)
	for _, pod := range snapshot.CoverageOf(budget).Pods {
		if pod.Live() && !pod.Ready {
			return message + ", and " + recovery.NotReadyMessage(pod)
		}
	}
	return message
}
