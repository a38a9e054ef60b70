package precheck

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// flawOf says why a budget can never let the pod go, and what would mend it. It returns nil for a
// budget that is open, or only closed for now.
func (c *checker) flawOf(budget *cluster.Budget, pod *cluster.Pod) *v1.Finding {
	if budget.Room() > 0 {
		return nil
	}
	if budget.Current && budget.Expected == 0 && budget.Failure == "" && pod.Owner.UID == "" && needsScale(budget) {
		return broken(budget, "counts only pods that have a controller, and these have none")
	}
	flaw, seen := c.flaws[budget]
	if !seen {
		flaw = c.findFlaw(budget)
		c.flaws[budget] = flaw
	}
	return flaw
}

func (c *checker) findFlaw(budget *cluster.Budget) *v1.Finding {
	minimum, maximum := budget.MinAvailable, budget.MaxUnavailable
	switch {
	case budget.Failure != "":
		return broken(budget, "cannot be worked out ("+text.Line(budget.Failure, 300)+")")
	case maximum != nil && scaled(maximum, 1) == 0:
		return neverAllows(budget, "has maxUnavailable "+maximum.String(), "raise maxUnavailable to 1", `"maxUnavailable":1`)
	case maximum != nil:
		return nil
	case minimum == nil:
		return neverAllows(budget, "sets neither minAvailable nor maxUnavailable", "set maxUnavailable to 1", `"maxUnavailable":1`)
	case !budget.Current || budget.Expected == 0:
		return nil
	case minimum.Type == intstr.String:
		return percentageTooHigh(budget)
	default:
		return minimumTooHigh(budget, c.capacity(budget))
	}
}

func minimumTooHigh(budget *cluster.Budget, pods int32) *v1.Finding {
	minimum := budget.MinAvailable.IntVal
	if pods > minimum {
		return nil
	}
	more := "a replica"
	if short := minimum + 1 - pods; short > 1 {
		more = text.Count(short, "replica")
	}
	return neverAllows(budget,
		fmt.Sprintf("has minAvailable %d and covers %s", minimum, text.Count(pods, "pod")),
		fmt.Sprintf("add %s, or lower minAvailable to %d", more, pods-1),
		fmt.Sprintf(`"minAvailable":%d`, pods-1))
}

func percentageTooHigh(budget *cluster.Budget) *v1.Finding {
	pods, percent := budget.Expected, scaled(budget.MinAvailable, 100)
	if pods > scaled(budget.MinAvailable, pods) {
		return nil
	}
	workable := 100 * (pods - 1) / pods
	remedy := fmt.Sprintf("lower minAvailable to %d%%", workable)
	if spare := 100 - percent; spare > 0 {
		remedy = fmt.Sprintf("scale up to %d replicas, or %s", (100+spare-1)/spare, remedy)
	}
	return neverAllows(budget,
		fmt.Sprintf("has minAvailable %d%%, which rounds up to %d of %s", percent, pods, text.Count(pods, "pod")),
		remedy, fmt.Sprintf(`"minAvailable":"%d%%"`, workable))
}

func neverAllows(budget *cluster.Budget, because, remedy, patch string) *v1.Finding {
	return throughManager(budget, &v1.Finding{
		Reason:   v1.FindingBudgetNeverAllows,
		Severity: v1.SeverityBlocker,
		Subject:  budget.String(),
		Message:  fmt.Sprintf("budget %s %s, so it never allows an eviction", budget, because),
		Remedy:   remedy,
		Command:  patchBudget(budget, patch),
	})
}

func patchBudget(budget *cluster.Budget, fields string) string {
	return fmt.Sprintf(`kubectl patch pdb %s -n %s --type=merge -p '{"spec":{%s}}'`, budget.Name, budget.Namespace, fields)
}

// throughManager takes the command from a remedy where someone would undo the edit, or relies on the budget.
func throughManager(budget *cluster.Budget, finding *v1.Finding) *v1.Finding {
	if budget.Manager != "" {
		finding.Remedy, finding.Command = finding.Remedy+"; do that through "+budget.Manager+", which manages the budget", ""
	}
	return finding
}

func broken(budget *cluster.Budget, because string) *v1.Finding {
	return throughManager(budget, &v1.Finding{
		Reason:   v1.FindingBudgetBroken,
		Severity: v1.SeverityBlocker,
		Subject:  budget.String(),
		Message:  fmt.Sprintf("budget %s %s, so it never allows an eviction", budget, because),
		Remedy:   "give it a whole number as minAvailable; maxUnavailable and percentages need an owner with a scale subresource",
		Command:  fmt.Sprintf("kubectl edit pdb %s -n %s", budget.Name, budget.Namespace),
	})
}

func overlap(budgets []*cluster.Budget) *v1.Finding {
	var names, unmanaged []string
	for _, budget := range budgets {
		names = append(names, budget.String())
		if budget.Manager == "" {
			unmanaged = append(unmanaged, budget.String())
		}
	}
	remedy := "delete all but one of them, or narrow their selectors"
	switch {
	case len(unmanaged) == 0:
		remedy = "have whatever manages them keep only one"
	case len(unmanaged) < len(names):
		remedy = "delete or narrow " + text.List(unmanaged, 5) + ", and leave the budget that an operator manages"
	}
	return &v1.Finding{
		Reason:   v1.FindingBudgetsOverlap,
		Severity: v1.SeverityBlocker,
		Subject:  text.List(names, 5),
		Message:  fmt.Sprintf("budgets %s select the same pods, and Kubernetes evicts no pod that has more than one", text.List(names, 5)),
		Remedy:   remedy,
		Command:  "kubectl get pdb -o wide -n " + budgets[0].Namespace,
	}
}

// needsScale reports whether Kubernetes sizes the budget by asking its pods' controllers.
func needsScale(budget *cluster.Budget) bool {
	return budget.MaxUnavailable != nil || budget.MinAvailable != nil && budget.MinAvailable.Type == intstr.String
}

// scaled rounds a percentage up, as the disruption controller does.
func scaled(value *intstr.IntOrString, of int32) int32 {
	// The API server admits only numbers and percentages.
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(of), true)
	return int32(n)
}
