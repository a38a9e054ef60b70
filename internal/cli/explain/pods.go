package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// podCauses are why the pods that have to leave are still there. On a node that nobody drains, they are
// what a drain would wait for.
func (e *explainer) podCauses() []Cause {
	if e.drain != nil && e.phase() == v1.PhaseReturning {
		return nil
	}
	causes := slices.Concat(e.budgetCauses(), e.obstacles(), e.finalizers(), e.denials())
	// Pods that only wait their turn are no news until something removes pods.
	if e.drain != nil && closing.AwaitsJobs(e.drain) && !e.node.Cordoned {
		jobs := inState(v1.PodFinishing, wording.PodNames(e.plan.In(v1.PodFinishing)))
		jobs.Because, jobs.Remedy, jobs.Command = e.ages(e.plan.In(v1.PodFinishing)), "wait; or, to lose the work so far", e.answer(e.evictFinishing())
		return append(causes, jobs)
	}
	if !e.node.Cordoned && e.outside() == nil {
		return causes
	}
	return slices.Concat(causes, e.heldForReplacements(), e.shuttingDown(), e.advised(), e.waiting())
}

// inState returns the cause for some pods in one state: "2 pods are shutting down".
func inState(state v1.PodState, pods []string) Cause {
	return about(state, pods, wording.PodState(state, len(pods)))
}

// about is inState for what explain knows beyond the state.
func about(state v1.PodState, pods []string, predicate string) Cause {
	return Cause{Reason: string(state), Pods: pods, Message: text.Count(len(pods), "pod") + " " + predicate}
}

func (e *explainer) obstacles() []Cause {
	var causes []Cause
	for _, finding := range e.plan.Obstacles() {
		root := Cause{Reason: string(finding.Reason), Message: finding.Message, Remedy: finding.Remedy}
		var cause Cause
		switch finding.Reason {
		case v1.FindingNeedsDecision:
			cause = inState(v1.PodNeedsDecision, finding.Pods)
			root.Remedy, root.Command = "answer Evict to accept that, or Skip to leave them on the node", e.answer("--action "+finding.Subject+"=Evict")
			if findings.IsAboutLocalStorage(finding) && e.plan.PoolCanAnswer(v1.KindLocalStorage) {
				root.Remedy = "set actions.localStorage in pool " + e.policy.Pool.Name + " for every drain; or for this one, " + root.Remedy
			}
			if finding.Subject == "podActions" {
				root.Command = e.answer("--pod-action " + finding.Pods[0] + "=Evict")
			}
		case v1.FindingKeepsReturning:
			cause = inState(v1.PodKeepsReturning, finding.Pods)
			root.Command = e.answer("--pod-action " + finding.Pods[0] + "=Skip")
		case v1.FindingCannotStart:
			cause = inState(v1.PodFinishing, finding.Pods)
			cause.Message += ", but cannot start"
			root.Command, root.Because = finding.Command, e.unready(e.Snapshot.PodsNamed(finding.Pods))
		case v1.FindingSidecarKeepsRunning:
			cause = about(v1.PodFinishing, finding.Pods, text.Plural(len(finding.Pods), "runs", "run")+" nothing but sidecars")
			root.Command = finding.Command
		case v1.FindingCannotBeReplaced, v1.FindingCannotMoveAlone:
			cause = about(v1.PodNoReplacement, finding.Pods, text.Plural(len(finding.Pods), "stays, as it", "stay, as they")+" could not come back")
			root.Remedy, root.Command = root.Remedy+"; or, to accept the outage", e.answer("--pod-action "+finding.Pods[0]+"=Delete")
		case v1.FindingSkippedPastBudget:
			cause = inState(v1.PodSkipped, finding.Pods)
			root.Command = e.answer("--pod-action " + strings.Join(finding.Pods, "=Skip --pod-action ") + "=Skip")
		case v1.FindingToleratesRetirement:
			cause = about(v1.PodFinishing, finding.Pods, text.Plural(len(finding.Pods), "keeps", "keep")+" the node from being retired")
			root.Remedy, root.Command = root.Remedy+"; to evict this one", e.answer("--pod-action "+finding.Pods[0]+"=Evict")
		default:
			continue
		}
		cause.Blocked, cause.Because = true, []Cause{root}
		causes = append(causes, cause)
	}
	return causes
}

func (e *explainer) denials() []Cause {
	var causes []Cause
	for _, plan := range e.plan.In(v1.PodDenied) {
		cause := inState(v1.PodDenied, []string{plan.Pod.String()})
		cause.Because = []Cause{{Reason: string(v1.PodDenied), Message: plan.Detail}}
		causes = append(causes, cause)
	}
	return causes
}

func (e *explainer) shuttingDown() []Cause {
	plans := slices.DeleteFunc(e.plan.In(v1.PodShuttingDown), func(plan precheck.Plan) bool { return e.isHeld(plan.Pod) })
	if len(plans) == 0 {
		return nil
	}
	cause := inState(v1.PodShuttingDown, wording.PodNames(plans))
	for _, plan := range plans {
		pod, link := e.Pods[plan.Pod.UID], Cause{Reason: string(v1.PodShuttingDown)}
		if stopBy := plan.Pod.StopBy; stopBy.After(e.now) {
			link.Message = fmt.Sprintf("pod %s has %s of its grace period left", plan.Pod, text.Duration(stopBy.Sub(e.now)))
		} else {
			link.Message = fmt.Sprintf("the kubelet has not confirmed that pod %s has stopped, %s after its grace period ended", plan.Pod, text.Duration(e.now.Sub(stopBy)))
			link.Remedy, link.Command = "see its Events, and the kubelet's log", describe(plan.Pod)
		}
		if len(pod.Finalizers) > 0 {
			link.Message += ", and has the finalizer " + strings.Join(pod.Finalizers, ", ")
		}
		cause.Because = append(cause.Because, link)
	}
	cause.Because = cause.Because[:min(mostRoots, len(cause.Because))]
	return []Cause{cause}
}

// waiting covers the states that have no chain behind them.
func (e *explainer) waiting() []Cause {
	var causes []Cause
	add := func(state v1.PodState, remedy, command string) {
		if plans := slices.DeleteFunc(e.plan.In(state), hasOwnCause); len(plans) > 0 {
			cause := inState(state, wording.PodNames(plans))
			cause.Remedy, cause.Command = remedy, command
			if state == v1.PodFinishing && e.isRetiring() {
				cause.Because = e.ages(plans)
			}
			causes = append(causes, cause)
		}
	}
	confirm, accept := "if the machine is off, delete its Node", "kubectl delete node "+e.node.Name
	start, run := "", ""
	if e.drain != nil {
		confirm, accept = "if you know that the machine is off, say so", e.command("resolve", "--accept-unconfirmed")
	} else {
		start, run = "to finish the drain", e.command("run", "")
	}
	if e.drain == nil || !model.Resolve(e.Snapshot, e.drain).Asked.AcceptUnconfirmed {
		add(v1.PodUnconfirmed, confirm, accept)
	}
	add(v1.PodFinishing, "wait; or, to lose the work so far", e.answer(e.evictFinishing()))
	add(v1.PodWaitsForTeam, reasons.Of(v1.ReasonWaitingForTeam).Fix, "")
	for _, state := range []v1.PodState{v1.PodServesNode, v1.PodWaitsForDetach, v1.PodWaitsForWave, v1.PodLeaderWaits} {
		add(state, "", "")
	}
	add(v1.PodNext, start, run)
	if e.outside() == nil {
		add(v1.PodSkipped, "", "")
	}
	add(v1.PodLeaderStays, "", "")
	return causes
}

func hasOwnCause(plan precheck.Plan) bool {
	return plan.State == v1.PodFinishing && (plan.IsStalled() || plan.AdvisingBudget() != nil)
}

// advised covers the pods that are left to finish under a PDB with advice of its own. That PDB would refuse the eviction
// that is offered for other jobs.
func (e *explainer) advised() []Cause {
	pods := map[string][]string{}
	for _, plan := range e.plan.In(v1.PodFinishing) {
		if budget := plan.AdvisingBudget(); budget != nil && !plan.IsStalled() {
			pods[budget.Advice] = append(pods[budget.Advice], plan.Pod.String())
		}
	}
	var causes []Cause
	for _, advice := range slices.Sorted(maps.Keys(pods)) {
		cause := inState(v1.PodFinishing, pods[advice])
		cause.Remedy = advice
		causes = append(causes, cause)
	}
	return causes
}

// evictFinishing returns the flags that replace each answer Wait.
func (e *explainer) evictFinishing() string {
	flags := sets.New[string]()
	for _, plan := range slices.DeleteFunc(e.plan.In(v1.PodFinishing), hasOwnCause) {
		// To offer job=Evict for a forgotten pod would also stop every real job, on all of the request's nodes.
		if plan.YieldsToForce && e.drain != nil {
			flags.Insert("--pod-action " + plan.Pod.String() + "=Evict")
			continue
		}
		if request := e.policy.Request; request != nil && request.Spec.PodActions[plan.Pod.UID] == v1.ActionWait {
			flags.Insert("--pod-action " + plan.Pod.String() + "=Evict")
			continue
		}
		for _, answer := range plan.Answers {
			if answer.Action == v1.ActionWait {
				flags.Insert("--action " + string(answer.Kind) + "=Evict")
			}
		}
	}
	return strings.Join(sets.List(flags), " ")
}
