package explain

import (
	"cmp"
	"slices"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// heldForReplacements covers the pods that could go, and stay for their workloads' sake.
func (e *explainer) heldForReplacements() []Cause {
	var causes []Cause
	if plans := e.plan.In(v1.PodWaitsForRoom); len(plans) > 0 {
		causes = append(causes, e.waitingForRoom(plans))
	}
	if plans := e.plan.In(v1.PodSurging); len(plans) > 0 {
		cause := inState(v1.PodSurging, wording.PodNames(plans))
		cause.Because = e.unreadySiblings(plans)
		causes = append(causes, cause)
	}
	for _, plan := range e.plan.In(v1.PodWaitsForWarmUp) {
		causes = append(causes, about(v1.PodWaitsForWarmUp, []string{plan.Pod.String()}, "waits for a warm-up: "+plan.Detail))
	}
	// A pod with a PDB is never kept as its workload's last one, only for a sibling that stays on a node under maintenance.
	hasBudget := func(plan precheck.Plan) bool { return len(plan.Budgets) > 0 }
	for _, plan := range e.plan.In(v1.PodKeptReady) {
		if hasBudget(plan) {
			causes = append(causes, about(v1.PodKeptReady, []string{plan.Pod.String()}, "stays Ready, as "+plan.Detail))
		}
	}
	if plans := slices.DeleteFunc(e.plan.In(v1.PodKeptReady), hasBudget); len(plans) > 0 {
		cause := inState(v1.PodKeptReady, wording.PodNames(plans))
		if plans[0].Detail != "" {
			cause.Message += ", " + plans[0].Detail + " (keepOneReady)"
		}
		cause.Remedy, cause.Command = "get a sibling Ready; or, to accept the outage", e.answer("--pod-action "+plans[0].Pod.String()+"=Delete")
		cause.Because = e.unreadySiblings(plans)
		causes = append(causes, cause)
	}
	return slices.Concat(causes, e.heldForNow(v1.PodNoReplacement), e.heldForNow(v1.PodMovesTogether), e.awaitedBudgets())
}

// heldForNow leaves out the pods whose hold is a blocker, which has a cause of its own.
func (e *explainer) heldForNow(state v1.PodState) []Cause {
	plans := slices.DeleteFunc(e.plan.In(state), e.plan.IsBlocked)
	if len(plans) == 0 {
		return nil
	}
	cause := inState(state, wording.PodNames(plans))
	for _, plan := range plans[:min(mostRoots, len(plans))] {
		cause.Because = append(cause.Because, Cause{Reason: string(state), Message: "pod " + plan.Pod.String() + ": " + plan.Detail})
	}
	return []Cause{cause}
}

// awaitedBudgets covers the PDBs that cannot spare the pods which stay through a maintenance.
func (e *explainer) awaitedBudgets() []Cause {
	if e.drain == nil || e.drain.Status.DrainedAt != nil || len(e.plan.AwaitedBudgets) == 0 {
		return nil
	}
	return []Cause{{
		Reason: string(v1.FindingBudgetClosed), Message: wording.AwaitedBudgets(e.plan), Because: e.unready(e.Snapshot.CoverageOf(e.plan.AwaitedBudgets[0]).Pods),
	}}
}

func (e *explainer) waitingForRoom(plans []precheck.Plan) Cause {
	cause := inState(v1.PodWaitsForRoom, wording.PodNames(plans))
	if limit, unlimited := e.policy.Pool.WaitForRoom(&cmp.Or(e.policy.Request, &v1.DrainRequest{}).Spec); !unlimited {
		cause.Message += ", for at most " + text.Duration(limit) + " (waitForRoom)"
	}
	cause.Remedy, cause.Command = "wait, or add a node; or, to evict at once and leave the replacements Pending", e.answerAll("--wait-for-room 0s")
	for _, plan := range plans[:min(mostRoots, len(plans))] {
		cause.Because = append(cause.Because, Cause{Reason: string(v1.FindingNowhereToGo), Message: "pod " + plan.Pod.String() + " has nowhere to go: " + plan.Detail})
	}
	return cause
}

func (e *explainer) unreadySiblings(plans []precheck.Plan) []Cause {
	var causes []Cause
	var seen []string
	for _, plan := range plans {
		if workload := e.Snapshot.WorkloadOf(plan.Pod).UID; !slices.Contains(seen, string(workload)) {
			seen = append(seen, string(workload))
			causes = append(causes, e.unready(e.Snapshot.PodsOf(workload))...)
		}
	}
	return causes[:min(mostRoots, len(causes))]
}

// offerSurge adds surging to the remedy for a budget that it would open. Another tool's drain does not
// surge, whatever the pool says.
func (e *explainer) offerSurge(root *Cause, finding v1.Finding, evictions precheck.Result) {
	isOff := forecast.When(e.policy) == v1.SurgeNever || e.isUnsurged()
	if isOff && finding.Reason == v1.FindingBudgetNeverAllows && e.forecaster.WouldSurge(e.node, evictions).HasAll(finding.Pods...) {
		root.Remedy, root.Command = forecast.Offer(root.Remedy), e.answerAll(forecast.Flag)
	}
}

// drainingCauses are what a cordoned node waits for besides its pods.
func (e *explainer) drainingCauses() []Cause {
	status := e.drain.Status
	cause := Cause{Reason: string(status.Reason), Message: status.Message}
	switch status.Reason {
	case v1.ReasonWaitingForLoadBalancers, v1.ReasonWaitingForTeam, v1.ReasonWaitingTogether:
	case v1.ReasonWaitingForCaller:
		cause.Remedy, cause.Command = "none, if that is meant; or, to drain the rest", e.command("run", "")
	case v1.ReasonDetaching:
		root := cause
		root.Remedy, root.Command = "if that lasts, see what the storage driver says", "kubectl describe volumeattachments"
		cause.Message, cause.Because = "it is not drained until its pods' volumes have detached, since a reboot would strand them", []Cause{root}
	case v1.ReasonWaitingForJobs:
		cause.Message = "it only waits for pods to finish, so it holds no slot and keeps no other node waiting"
	case v1.ReasonWaitingForStep, v1.ReasonBaking:
		cause = e.awaitsStep()
	case v1.ReasonRecovering:
		return e.unrecovered()
	default:
		return nil
	}
	return []Cause{cause}
}
