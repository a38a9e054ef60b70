package precheck

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// flawOf says why a budget can never let the pod go, and what would fix it. It returns nil for a
// budget that is open, or only closed for now.
func (c *checker) flawOf(budget *cluster.Budget, pod *cluster.Pod) *v1.Finding {
	if budget.DisruptionsAllowed() > 0 {
		return nil
	}
	if budget.StatusIsCurrent && budget.ExpectedPods == 0 && budget.Failure == "" && pod.Owner.UID == "" && needsScale(budget) {
		return findings.BudgetBroken(budget, "counts only pods that have a controller, and these have none")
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
		return findings.BudgetBroken(budget, "cannot be worked out ("+text.Line(budget.Failure, 300)+")")
	case maximum != nil && scaled(maximum, 1) == 0:
		return findings.BudgetNeverAllows(budget, "has maxUnavailable "+maximum.String(), "raise maxUnavailable to 1", `"maxUnavailable":1`)
	case maximum != nil:
		return nil
	case minimum == nil:
		return findings.BudgetNeverAllows(budget, "sets neither minAvailable nor maxUnavailable", "set maxUnavailable to 1", `"maxUnavailable":1`)
	case !budget.StatusIsCurrent || budget.ExpectedPods == 0:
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
	return findings.BudgetNeverAllows(budget,
		fmt.Sprintf("has minAvailable %d and covers %s", minimum, text.Count(pods, "pod")),
		fmt.Sprintf("add %s, or lower minAvailable to %d", more, pods-1),
		fmt.Sprintf(`"minAvailable":%d`, pods-1))
}

func percentageTooHigh(budget *cluster.Budget) *v1.Finding {
	pods, percent := budget.ExpectedPods, scaled(budget.MinAvailable, 100)
	if pods > scaled(budget.MinAvailable, pods) {
		return nil
	}
	workable := 100 * (pods - 1) / pods
	remedy := fmt.Sprintf("lower minAvailable to %d%%", workable)
	if spare := 100 - percent; spare > 0 {
		remedy = fmt.Sprintf("scale up to %d replicas, or %s", (100+spare-1)/spare, remedy)
	}
	return findings.BudgetNeverAllows(budget,
		fmt.Sprintf("has minAvailable %d%%, which rounds up to %d of %s", percent, pods, text.Count(pods, "pod")),
		remedy, fmt.Sprintf(`"minAvailable":"%d%%"`, workable))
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
