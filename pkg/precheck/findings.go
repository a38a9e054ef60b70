package precheck

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// findings adds those about single pods to the ones found so far.
func (c *checker) findings(plans []Plan, found []v1.Finding) []v1.Finding {
	for _, plan := range plans {
		for _, cause := range c.causesOf(plan) {
			cause.Pods, cause.PodCount = []string{plan.Pod.String()}, 1
			found = append(found, c.underDeadline(cause, plan))
		}
	}
	found = findings.Merge(found)
	for i, finding := range found {
		if finding.Reason == v1.FindingNeedsDecision && finding.Subject == string(v1.KindUnmanaged) {
			found[i].Message += alsoRemoved(plans)
		}
		if finding.Reason == v1.FindingNeedsDecision && !(Result{Pods: plans}).PoolCanAnswer(v1.PodKind(finding.Subject)) {
			found[i].Remedy = "set actions." + finding.Subject + " to Evict or Skip in the request, or change the pod's annotation or the rule that says Ask"
		}
		if findings.IsAboutLocalStorage(finding) {
			found[i].Message = findings.LocalStorageMessage(c.snapshot, finding.Pods)
		}
	}
	return found
}

// alsoRemoved warns whoever answers the question about unmanaged pods of those that the question does not list.
func alsoRemoved(plans []Plan) string {
	var names []string
	for _, plan := range plans {
		if plan.YieldsToForce {
			names = append(names, plan.Pod.String())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; Evict in the request also stops " + text.List(names, 3) + ", which would otherwise be left to finish"
}

func (c *checker) causesOf(plan Plan) []v1.Finding {
	causes := c.staysDuringUpdate(plan)
	if _, valid := annotatedAction(plan.Pod); !valid && plan.Pod.Live() {
		causes = append(causes, invalidAnnotation(plan.Pod))
	}
	note := c.notes[plan.Pod.UID]
	switch {
	case note.Finding != "" && note.State == "":
		causes = append(causes, noted(note))
	case note.Finding != "" && note.State == plan.State:
		causes = append(causes, held(plan, note))
	}
	if c.request.Spec.Mode == v1.ModeRetire && plan.Pod.ToleratesRetiring && plan.Leaves() && plan.Pod.Live() && plan.State != v1.PodKeepsReturning {
		causes = append(causes, c.toleratesRetirement(plan))
	}
	switch {
	case plan.State == v1.PodNeedsDecision:
		causes = append(causes, c.questions(plan)...)
	case plan.State == v1.PodKeepsReturning:
		causes = append(causes, c.keepsReturning(plan))
	case plan.State == v1.PodFinishing && plan.stall != nil && plan.Pod.Leftover != nil:
		causes = append(causes, sidecarKeepsRunning(plan))
	case plan.State == v1.PodFinishing && plan.stall != nil:
		causes = append(causes, c.cannotStart(plan))
	case plan.Action != v1.ActionEvict || !plan.Leaves() || note.State == v1.PodSurging || note.State == v1.PodWaitsForRoom || plan.OperatorsBudget != nil:
	case len(plan.Budgets) > 1:
		causes = append(causes, *findings.BudgetsOverlap(plan.Budgets))
	case len(plan.Budgets) == 1:
		if flaw := c.flawOf(plan.Budgets[0], plan.Pod); flaw != nil {
			blocker := *flaw
			// A message names only blockers, and this is why the setting that was to help does not.
			if note.Finding != "" && note.State == "" {
				blocker.Message += "; " + note.Message
			}
			causes = append(causes, blocker)
		}
	}
	return causes
}

func (c *checker) questions(plan Plan) []v1.Finding {
	question := func(subject, message, remedy, patch string) v1.Finding {
		return v1.Finding{
			Reason: v1.FindingNeedsDecision, Severity: v1.SeverityQuestion,
			Subject: subject, Message: message, Remedy: remedy, Command: c.patchRequest(patch),
		}
	}
	if c.request.Spec.PodActions[plan.Pod.UID] == v1.ActionAsk {
		return []v1.Finding{question("podActions", "the request's podActions say Ask", "choose another action for each pod", "")}
	}
	var questions []v1.Finding
	for _, answer := range plan.Answers {
		if answer.Action == v1.ActionAsk {
			questions = append(questions, question(string(answer.Kind), findings.Stakes[answer.Kind],
				fmt.Sprintf("set actions.%s to Evict or Skip, in the request or the pool", answer.Kind),
				fmt.Sprintf(`"actions":{%q:"Evict"}`, answer.Kind)))
		}
	}
	return questions
}

func (c *checker) keepsReturning(plan Plan) v1.Finding {
	return v1.Finding{
		Reason:   v1.FindingKeepsReturning,
		Severity: v1.SeverityBlocker,
		Subject:  plan.Detail,
		Message:  plan.Detail + " keeps putting new pods on the cordoned node, so they are no longer evicted",
		Remedy:   "remove its toleration of node.kubernetes.io/unschedulable or its tie to this node, or skip the pod",
		Command:  c.patchRequest(fmt.Sprintf(`"podActions":{%q:"Skip"}`, plan.Pod.UID)),
	}
}

// toleratesRetirement is a risk, and a blocker once such a pod has landed and is left to finish: as long
// as the next one comes before the last one ends, the node is never empty.
func (c *checker) toleratesRetirement(plan Plan) v1.Finding {
	subject := "pod " + plan.Pod.String()
	if owner := plan.Pod.Owner; owner.UID != "" {
		subject = owner.Kind + " " + plan.Pod.Namespace + "/" + owner.Name
	}
	finding := v1.Finding{
		Reason:   v1.FindingToleratesRetirement,
		Severity: v1.SeverityRisk,
		Subject:  subject,
		Message:  subject + " tolerates the taint " + v1.RetiringTaint + ", so more of its pods can land on these nodes and keep them alive",
		Remedy:   "narrow its tolerations to the taints that it needs",
	}
	if began := c.request.CreationTimestamp; !began.IsZero() && plan.Pod.Started.After(began.Time) && plan.State == v1.PodFinishing {
		finding.Severity = v1.SeverityBlocker
		finding.Message = subject + " tolerates the taint " + v1.RetiringTaint + ", and landed on the node after its retirement began"
		finding.Command = c.patchRequest(fmt.Sprintf(`"podActions":{%q:"Evict"}`, plan.Pod.UID))
	}
	return finding
}

// held is the blocker for a hold that waiting will not lift.
func held(plan Plan, note v1.PodNote) v1.Finding {
	return v1.Finding{
		Reason: note.Finding, Severity: v1.SeverityBlocker, Subject: findings.WorkloadName(plan.Pod), Message: note.Message, Remedy: note.Remedy,
	}
}

func noted(note v1.PodNote) v1.Finding {
	return v1.Finding{
		Reason: note.Finding, Severity: v1.SeverityRisk, Subject: note.Message, Message: note.Message,
		Remedy: "fix that, or accept that the pods are evicted before their replacements start",
	}
}

func invalidAnnotation(pod *cluster.Pod) v1.Finding {
	value := text.Line(pod.Markers[v1.ActionAnnotation], 64)
	return v1.Finding{
		Reason:   v1.FindingInvalidAnnotation,
		Severity: v1.SeverityRisk,
		Subject:  value,
		Message:  fmt.Sprintf("the annotation %s=%q is ignored", v1.ActionAnnotation, value),
		Remedy:   "set it to Evict, Wait, Skip or Ask",
	}
}

// patchRequest returns the command that edits the request's spec, if there is a request to edit.
func (c *checker) patchRequest(fields string) string {
	if c.request.Name == "" || fields == "" {
		return ""
	}
	return fmt.Sprintf(`kubectl patch drainrequest %s --type=merge -p '{"spec":{%s}}'`, c.request.Name, fields)
}
