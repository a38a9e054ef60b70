package wording

import (
	"fmt"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// HoldingDrain is the message for the owners of a PDB. blocker is zero if the PDB is only closed for now.
func HoldingDrain(drain *v1.NodeDrain, plan precheck.Plan, blocker v1.Finding, now time.Time) string {
	wait := fmt.Sprintf("The drain of node %s is put off, because pod %s could not be evicted.", drain.Spec.NodeName, plan.Pod.Name)
	if started := drain.Status.StartedAt; started != nil {
		wait = fmt.Sprintf("The drain of node %s began %s ago, and waits to evict pod %s.", drain.Spec.NodeName, text.Duration(now.Sub(started.Time)), plan.Pod.Name)
	}
	budget := plan.Budgets[0]
	why, remedy := findings.BudgetClosed(budget), findings.OpenBudget
	switch {
	case blocker.Reason != "":
		why, remedy = blocker.Message, blocker.Remedy
	case plan.OperatorsBudget != nil:
		remedy = "none unless it lasts: " + findings.OperatorOpens(plan.OperatorsBudget)
	case plan.IsHeldWhileUnhealthy():
		remedy, _ = findings.AllowUnhealthyEvictions(budget)
	}
	return wait + " " + text.Sentence(text.Line(why, 400)) + " " + text.Sentence("Fix: "+remedy)
}

// EvictedForDrain is the message for the owners of a workload whose pod has been removed.
func EvictedForDrain(drain *v1.NodeDrain, request *v1.DrainRequest, pod *cluster.Pod, deleted bool) string {
	how := "evicted"
	if deleted {
		how = "deleted, without regard to a PDB,"
	}
	return fmt.Sprintf("Pod %s was %s because node %s is being drained (request %s). Other pods may follow.%s", pod.Name, how, drain.Spec.NodeName, request.Name, reasonOf(request))
}

// MaintenancePlanned is the message for the owners of a workload whose pod will have to move.
func MaintenancePlanned(drain *v1.NodeDrain, request *v1.DrainRequest, plan precheck.Plan, earliest time.Time) string {
	fate := "will have to move then, and other pods may too"
	if plan.Action == v1.ActionWait {
		fate = "is left to finish, and holds up the drain if it is still running then"
	}
	return fmt.Sprintf("Node %s will be drained at %s at the earliest (request %s). Pod %s %s.%s",
		drain.Spec.NodeName, clockTime(earliest), request.Name, plan.Pod.Name, fate, reasonOf(request))
}

// MaintenanceCancelled takes that back. isWhole means that all of the request is cancelled.
func MaintenanceCancelled(drain *v1.NodeDrain, isWhole bool) string {
	if isWhole {
		return fmt.Sprintf("Request %s is cancelled, so neither node %s nor its other nodes will be drained as planned.", drain.Spec.Request, drain.Spec.NodeName)
	}
	return fmt.Sprintf("The planned drain of node %s (request %s) is cancelled.", drain.Spec.NodeName, drain.Spec.Request)
}

// PolicyHoldsDrain is the message for the owners of a DrainPolicy that keeps a node queued.
func PolicyHoldsDrain(drain *v1.NodeDrain, request *v1.DrainRequest, endsAt time.Time) string {
	return fmt.Sprintf("This policy holds the drain of node %s (request %s). From %s on, its pods there are moved whatever it says (the pool's maxTeamDelay).%s",
		drain.Spec.NodeName, request.Name, clockTime(endsAt), reasonOf(request))
}

// StaysDuringUpdate is the message for the owners of a pod that is skipped on a node which is drained for maintenance.
func StaysDuringUpdate(drain *v1.NodeDrain, request *v1.DrainRequest, pod *cluster.Pod) string {
	return fmt.Sprintf("Node %s is being drained for maintenance (request %s). Pod %s is skipped, so it runs on while the host is worked on, "+
		"and stops without notice if that reboots.%s", drain.Spec.NodeName, request.Name, pod.Name, reasonOf(request))
}

// reasonOf is a sentence to append, or empty.
func reasonOf(request *v1.DrainRequest) string {
	if request.Spec.Reason == "" {
		return ""
	}
	return " " + text.Sentence("Reason: "+text.Line(request.Spec.Reason, 400))
}
