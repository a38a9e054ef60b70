package explain

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// podCauses are why the pods that have to leave are still there. On a node that nobody drains, they are
// what a drain would wait for.
func (e *explainer) podCauses() []Cause {
	if e.drain != nil && e.phase() == v1.PhaseReturning {
		return nil
	}
	causes := slices.Concat(e.budgetCauses(), e.missingComponent(), e.obstacles(), e.finalizers(), e.denials())
	// Pods that only wait their turn are no news until something removes pods.
	if !e.node.Cordoned {
		return causes
	}
	return slices.Concat(causes, e.heldForReplacements(), e.shuttingDown(), e.waiting())
}

// about starts a cause whose message begins with a count of pods and a verb: "2 pods wait".
func about(reason string, pods []string, one, many, rest string) Cause {
	message := text.Count(len(pods), "pod") + " " + text.Plural(len(pods), one, many) + " " + rest
	return Cause{Reason: reason, Pods: pods, Message: strings.TrimSpace(message)}
}

func (e *explainer) obstacles() []Cause {
	var causes []Cause
	for _, finding := range e.plan.Obstacles() {
		root := Cause{Reason: string(finding.Reason), Message: finding.Message, Remedy: finding.Remedy}
		var cause Cause
		switch finding.Reason {
		case v1.FindingNeedsDecision:
			cause = about(string(v1.PodNeedsDecision), finding.Pods, "needs", "need", "a decision")
			root.Remedy, root.Command = "answer Evict to accept that, or Skip to leave them on the node", e.answer("--action "+finding.Subject+"=Evict")
			if precheck.IsAboutLocalStorage(finding) {
				root.Remedy = "set actions.localStorage in pool " + e.policy.Pool.Name + " for every drain; or for this one, " + root.Remedy
			}
			if finding.Subject == "podActions" {
				root.Command = e.answer("--pod-action " + finding.Pods[0] + "=Evict")
			}
		case v1.FindingKeepsReturning:
			cause = about(string(v1.PodKeepsReturning), finding.Pods, "is", "are", "no longer evicted")
			root.Command = e.answer("--pod-action " + finding.Pods[0] + "=Skip")
		case v1.FindingCannotStart:
			cause = about(string(v1.PodFinishing), finding.Pods, "is", "are", "left to finish, but cannot start")
			root.Command, root.Because = finding.Command, e.unready(e.View.PodsNamed(finding.Pods))
		case v1.FindingToleratesRetirement:
			cause = about(string(v1.PodFinishing), finding.Pods, "keeps", "keep", "the node from being retired")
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
		cause := about(string(v1.PodDenied), []string{plan.Pod.String()}, "was", "were", "refused eviction by a webhook, which may be moving it itself")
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
	cause := about(string(v1.PodShuttingDown), precheck.Names(plans), "is", "are", "shutting down")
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
	add := func(state v1.PodState, one, many, rest, remedy, command string) {
		// One that cannot start has a cause of its own.
		if plans := slices.DeleteFunc(e.plan.In(state), isStuck); len(plans) > 0 {
			cause := about(string(state), precheck.Names(plans), one, many, rest)
			cause.Remedy, cause.Command = remedy, command
			if state == v1.PodFinishing && e.isRetiring() {
				cause.Because = e.ages(plans)
			}
			causes = append(causes, cause)
		}
	}
	confirm, accept := "if the machine is off, delete its Node", "kubectl delete node "+e.node.Name
	next, start, run := "about to be removed", "", ""
	if e.drain != nil {
		confirm, accept = "if you know that the machine is off, say so", e.command("resolve", "--accept-unconfirmed")
	} else {
		next, start, run = "free to be evicted now", "to finish the drain", e.command("run", "")
	}
	if e.policy.Request == nil || !e.policy.Request.Spec.AcceptUnconfirmed {
		add(v1.PodUnconfirmed, "is", "are", "deleted but may still run, since the node is not Ready and does not confirm that", confirm, accept)
	}
	add(v1.PodFinishing, "is", "are", "left to finish", "wait; or, to lose the work so far", e.answer(e.evictFinishing()))
	add(v1.PodServesNode, "serves the node, and stays", "serve the node, and stay", "until its other pods are done", "", "")
	add(v1.PodWaitsForWave, "goes", "go", "in a later wave, once the others are gone", "", "")
	add(v1.PodLeaderWaits, "is", "are", "the leading coordinator, which goes last, once a peer is Ready elsewhere", "", "")
	add(v1.PodNext, "is", "are", next, start, run)
	add(v1.PodSkipped, "stays", "stay", "by choice", "", "")
	add(v1.PodLeaderStays, "is", "are", "the leading coordinator, which stays because no peer can take over", "", "")
	return causes
}

func isStuck(plan precheck.Plan) bool { return plan.State == v1.PodFinishing && plan.IsStalled() }

// evictFinishing returns the flags that replace each answer Wait.
func (e *explainer) evictFinishing() string {
	flags := sets.New[string]()
	for _, plan := range e.plan.In(v1.PodFinishing) {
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
