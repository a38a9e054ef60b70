package explain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (e *explainer) isRetiring() bool { return e.drain != nil && e.drain.Spec.Mode == v1.ModeRetire }

func isRetiringTaint(taint corev1.Taint) bool { return taint.Key == v1.RetiringTaint }

// retiringTaint says whose the taint is, since that decides who can lift it.
func (e *explainer) retiringTaint() []Cause {
	if !slices.ContainsFunc(e.node.Taints, isRetiringTaint) {
		return nil
	}
	cause := Cause{Reason: reasonRetiring, Message: "the taint " + v1.RetiringTaint + " keeps new pods off it"}
	switch {
	case slices.ContainsFunc(e.node.Taints, provider.IsGroupTaint):
		cause.Message += ", and comes from its node group"
		cause.Remedy = "to keep the node, remove the taint from the group, at the provider"
	case nodestate.MarksOf(e.node).Tainted:
		cause.Message += ", since it is being retired"
		cause.Remedy, cause.Command = "to keep the node after all", e.command("uncordon", "")
	default:
		cause.Message += ", and nodedrain did not set it"
		cause.Remedy, cause.Command = "to remove it", "kubectl taint node "+e.node.Name+" "+v1.RetiringTaint+"-"
	}
	return []Cause{cause}
}

// ages tells how long the oldest of the pods have run, and when they have to end.
func (e *explainer) ages(plans []precheck.Plan) []Cause {
	plans = slices.DeleteFunc(plans, func(plan precheck.Plan) bool { return plan.Pod.Started.IsZero() })
	slices.SortStableFunc(plans, func(a, b precheck.Plan) int { return a.Pod.Started.Compare(b.Pod.Started) })
	var causes []Cause
	for _, plan := range plans[:min(mostRoots, len(plans))] {
		message := fmt.Sprintf("pod %s has run for %s", plan.Pod, text.Duration(e.now.Sub(plan.Pod.Started)))
		if !plan.Until.IsZero() {
			message += ", and has at most " + text.Duration(plan.Until.Sub(e.now)) + " left"
		}
		causes = append(causes, Cause{Reason: string(v1.PodFinishing), Message: message})
	}
	return causes
}
