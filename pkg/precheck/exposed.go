package precheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A skipped pod stays on its node through a maintenance, and goes down if the host is rebooted. No eviction asks its PDB
// about that, so the drain has to. A request for only some pods says that the work does not touch the others.

func (c *checker) isExposed(plan Plan) bool {
	return c.request.Spec.Mode == v1.ModeMaintain && c.isSkippedWorkload(plan) && plan.Pod.Serving() && !c.isRushed()
}

func (c *checker) isSkippedWorkload(plan Plan) bool {
	pod := plan.Pod
	return plan.Action == v1.ActionSkip && plan.State != v1.PodResident && pod.Live() && !pod.OfDaemonSet() && !pod.BoundToNode && c.selected(pod)
}

// isSkippedByItsTeam is false where the request says so too. Whoever made that has then accepted the consequences.
func (c *checker) isSkippedByItsTeam(plan Plan) bool {
	own, _ := annotatedAction(plan.Pod)
	_, decided := c.request.Spec.PodActions[plan.Pod.UID]
	return (own == v1.ActionSkip || c.protectionOf(plan.Pod, false).action == v1.ActionSkip) && !decided &&
		!slices.ContainsFunc(plan.Answers, func(answer Answer) bool { return c.request.Spec.Actions[answer.Kind] == v1.ActionSkip })
}

// budgetsOfExposed returns the PDBs that do not allow their exposed pods to go down now, and a blocker for each pod of those that never will.
func (c *checker) budgetsOfExposed(plans []Plan) (awaited []*cluster.Budget, blockers []v1.Finding) {
	var budgets []*cluster.Budget
	exposed := map[*cluster.Budget][]Plan{}
	for _, plan := range plans {
		// An operator opens its PDB only for a pod that it is asked to move.
		if plan.Exposed && len(plan.Budgets) == 1 && !isOperators(plan.Budgets[0]) {
			if exposed[plan.Budgets[0]] == nil {
				budgets = append(budgets, plan.Budgets[0])
			}
			exposed[plan.Budgets[0]] = append(exposed[plan.Budgets[0]], plan)
		}
	}
	for _, budget := range budgets {
		needed, most := int32(len(exposed[budget])), max(0, c.capacity(budget)-budget.DesiredHealthy)
		if budget.Failure != "" {
			most = 0
		}
		if !slices.ContainsFunc(exposed[budget], c.isSkippedByItsTeam) {
			// To skip them is the way past a PDB that never opens, so it is enough that the other pods are healthy.
			needed = min(needed, most)
		}
		if needed > budget.DisruptionsAllowed() {
			awaited = append(awaited, budget)
		}
		if needed > most && budget.StatusIsCurrent {
			blockers = append(blockers, c.skippedPastBudget(budget, exposed[budget], most))
		}
	}
	return awaited, blockers
}

func (c *checker) skippedPastBudget(budget *cluster.Budget, plans []Plan, most int32) v1.Finding {
	finding := v1.Finding{
		Reason: v1.FindingSkippedPastBudget, Severity: v1.SeverityBlocker, Subject: budget.String(), PodCount: int32(len(plans)),
		Message: fmt.Sprintf("PDB %s allows %d of its pods to be down, and %d would stay on the node while its host is worked on", budget, most, len(plans)),
		Remedy:  "let them be evicted, or loosen the PDB; or, to accept that they may go down, give each the action Skip in the request",
	}
	var answers []string
	for _, plan := range plans {
		finding.Pods, answers = append(finding.Pods, plan.Pod.String()), append(answers, fmt.Sprintf(`%q:"Skip"`, plan.Pod.UID))
	}
	if len(answers) <= maxPodsPerFinding {
		finding.Command = c.patchRequest(`"podActions":{` + strings.Join(answers, ",") + `}`)
	}
	return finding
}

// staysDuringUpdate is also for a team's wish in any mode, since nearly every node is drained in order to be worked on.
func (c *checker) staysDuringUpdate(plan Plan) []v1.Finding {
	if !c.isSkippedWorkload(plan) || c.request.Spec.Mode != v1.ModeMaintain && !c.isSkippedByItsTeam(plan) {
		return nil
	}
	subject := findings.WorkloadName(plan.Pod)
	return []v1.Finding{{
		Reason: v1.FindingStaysDuringUpdate, Severity: v1.SeverityRisk, Subject: subject,
		Message: subject + " is skipped, so it runs on while the host is worked on, and stops without notice if that reboots",
		Remedy:  "if it should move instead, take the action Skip away from it",
	}}
}
