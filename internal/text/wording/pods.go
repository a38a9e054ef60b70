// Package wording turns pod states, wait reasons and the steps of a drain into words. Events, statuses, explain
// and the live view all take theirs from here, so they cannot disagree.
package wording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// namesShown is how many pods a sentence names before it counts the rest.
	namesShown = 3
	// room is what a message has left for causes after its first sentence, given the longest node name.
	room = v1.MaxMessageLength - 350
	// moreCauses is as long as the count of the causes that are left out can be.
	moreCauses = " And 100 more causes."
)

// Waiting says what a node's remaining pods are waiting for, obstacles and their remedies first. Equal
// results give equal words, so a status that holds them changes only when the facts do.
func Waiting(result precheck.Result) string { return waiting(result, when.Never) }

// waiting gives the age and the deadline of each pod that is left to finish, unless now is zero.
func waiting(result precheck.Result, now time.Time) string {
	var causes []cause
	blockedPods := map[string]bool{}
	for _, finding := range result.Obstacles() {
		causes = append(causes, obstacle(finding))
		for _, pod := range finding.Pods {
			blockedPods[pod] = true
		}
	}
	rest := slices.DeleteFunc(result.Remaining(), func(plan precheck.Plan) bool { return blockedPods[plan.Pod.String()] })
	return fit(append(causes, waits(rest, now)...))
}

// Obstacles states blockers and questions, each with its remedy.
func Obstacles(findings []v1.Finding) string {
	causes := make([]cause, len(findings))
	for i, finding := range findings {
		causes[i] = obstacle(finding)
	}
	return fit(causes)
}

// AwaitedBudgets says which PDBs keep a node from being drained although its pods have left, or is empty.
func AwaitedBudgets(result precheck.Result) string {
	if len(result.AwaitedBudgets) == 0 {
		return ""
	}
	budget := result.AwaitedBudgets[0]
	return fmt.Sprintf("Waiting until PDB %s can spare its skipped pods, which may go down with the host (%d healthy, needs %d).",
		budget, budget.CurrentHealthy, budget.DesiredHealthy)
}

// Exceptions names the pods that stay on a drained node by choice.
func Exceptions(list *v1.PodList) string {
	if list == nil {
		return ""
	}
	var names []string
	for _, pod := range list.Pods {
		names = append(names, pod.Namespace+"/"+pod.Name)
	}
	return fmt.Sprintf("%s %s: %s.", text.Count(list.Count, "pod"), PodState(v1.PodSkipped, int(list.Count)), text.ListOf(names, int(list.Count), namesShown))
}

// cause is one sentence about some pods, naming as many of them as it is told to.
type cause func(names int) string

func obstacle(finding v1.Finding) cause {
	return func(names int) string {
		what := text.Sentence(finding.Message + " (" + text.ListOf(finding.Pods, int(finding.PodCount), names) + ")")
		remedy := text.Sentence("Fix: " + finding.Remedy)
		if names == 1 {
			// Where even this is too long, it is not the remedy that gets cut.
			what = text.Line(what, room-len(remedy)-len(moreCauses)-1)
		}
		return what + " " + remedy
	}
}

// fit keeps whole causes only. It names fewer pods before it leaves out a cause.
func fit(causes []cause) string {
	var sentences []string
	for _, names := range []int{namesShown, 1} {
		sentences = sentences[:0]
		for _, each := range causes {
			sentences = append(sentences, each(names))
		}
		if whole := strings.Join(sentences, " "); len(whole) <= room {
			return whole
		}
	}
	kept, length := 1, len(sentences[0])
	for kept < len(sentences) && length+len(sentences[kept]) < room-len(moreCauses) {
		length += len(sentences[kept]) + 1
		kept++
	}
	if left := len(sentences) - kept; left > 0 {
		return strings.Join(sentences[:kept], " ") + " And " + text.Count(left, "more cause") + "."
	}
	return sentences[0]
}

// waits groups pods by what they wait for.
func waits(plans []precheck.Plan, now time.Time) []cause {
	type group struct {
		state  v1.PodState
		detail string
	}
	groups := map[group][]string{}
	for _, plan := range plans {
		key := group{state: plan.State, detail: detailOf(plan)}
		groups[key] = append(groups[key], plan.Pod.String()+ageOf(plan, now))
	}
	var causes []cause
	for _, key := range slices.SortedFunc(maps.Keys(groups), func(a, b group) int {
		return cmp.Or(rankOf(a.state)-rankOf(b.state), cmp.Compare(a.state, b.state), cmp.Compare(a.detail, b.detail))
	}) {
		pods := groups[key]
		causes = append(causes, func(names int) string {
			return fmt.Sprintf("%d %s%s: %s.", len(pods), PodState(key.state, len(pods)), key.detail, text.List(pods, names))
		})
	}
	return causes
}

func ageOf(plan precheck.Plan, now time.Time) string {
	if plan.State != v1.PodFinishing || now.IsZero() || plan.Pod.Started.IsZero() {
		return ""
	}
	age := "running for " + text.Duration(now.Sub(plan.Pod.Started))
	if !plan.Until.IsZero() {
		age += ", at most " + text.Duration(plan.Until.Sub(now)) + " more"
	}
	return " (" + age + ")"
}

func detailOf(plan precheck.Plan) string {
	switch {
	case plan.State == v1.PodWaitsForBudget && plan.OperatorsBudget != nil:
		return fmt.Sprintf(" %s (%s)", plan.OperatorsBudget, findings.OperatorOpens(plan.OperatorsBudget))
	case plan.State == v1.PodWaitsForBudget && !plan.Budgets[0].StatusIsCurrent:
		return fmt.Sprintf(" %s (its status is not yet current)", plan.Budgets[0])
	case plan.State == v1.PodWaitsForBudget && plan.IsHeldWhileUnhealthy():
		budget := plan.Budgets[0]
		return fmt.Sprintf(" %s (%d healthy, needs %d; with unhealthyPodEvictionPolicy: AlwaysAllow it would let pods go that are not Ready)", budget, budget.CurrentHealthy, budget.DesiredHealthy)
	case plan.State == v1.PodWaitsForBudget:
		budget := plan.Budgets[0]
		return fmt.Sprintf(" %s (%s)", budget, strings.TrimSuffix(
			fmt.Sprintf("%d healthy, needs %d; %s", budget.CurrentHealthy, budget.DesiredHealthy, text.Line(plan.Detail, 250)), "; "))
	case plan.Detail != "":
		return " (" + text.Line(plan.Detail, 250) + ")"
	default:
		return ""
	}
}
