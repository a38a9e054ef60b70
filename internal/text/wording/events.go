package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Queued is the message for a node that has joined the queue.
func Queued(drain *v1.NodeDrain, request *v1.DrainRequest) string {
	return fmt.Sprintf("Node %s is queued in pool %s by request %s (mode %s).%s", drain.Spec.NodeName, drain.Status.Pool, request.Name, drain.Spec.Mode, reasonOf(request))
}

// Joined is Queued for a node that came to a pool after its retirement began. commands taint its node group.
func Joined(drain *v1.NodeDrain, commands []string) string {
	message := fmt.Sprintf("Node %s joined a pool that request %s is retiring, and is tainted and queued too. "+
		"Only a taint on its node group stops an autoscaler from adding more", drain.Spec.NodeName, drain.Spec.Request)
	if len(commands) == 0 {
		return message + "."
	}
	return message + ": " + strings.Join(commands, " && ")
}

// Started is the message for a node that has been cordoned.
func Started(drain *v1.NodeDrain, result precheck.Result) string {
	pods, finishing := len(result.Remaining()), len(result.In(v1.PodFinishing))
	if drain.Spec.Mode == v1.ModeRetire {
		return fmt.Sprintf("Cordoned node %s to retire it: %s to move, and %d left to finish.", drain.Spec.NodeName, text.Count(pods-finishing, "pod"), finishing)
	}
	return fmt.Sprintf("Cordoned node %s: %s to leave (%s).", drain.Spec.NodeName, text.Count(pods, "pod"), limitOf(drain, result))
}

// Drained is the message for a node that is empty.
func Drained(drain *v1.NodeDrain, now time.Time) string {
	return fmt.Sprintf("Drained node %s in %s. %s", drain.Spec.NodeName, text.Duration(now.Sub(drain.Status.StartedAt.Time)), Exceptions(drain.Status.Exceptions))
}

// StartedOutside is Started for another program's drain.
func StartedOutside(drain *v1.NodeDrain, request *v1.DrainRequest) string {
	by := request.Outside().By
	if user := request.Annotations[v1.RequestedByAnnotation]; user != "" {
		by += ", as user " + text.Line(user, 253)
	}
	return fmt.Sprintf("Node %s is being drained by %s. Request %s follows that.", drain.Spec.NodeName, by, request.Name)
}

// DrainedOutside is Drained for another program's drain.
func DrainedOutside(drain *v1.NodeDrain, request *v1.DrainRequest, now time.Time) string {
	return fmt.Sprintf("Node %s was drained by %s in %s.", drain.Spec.NodeName, request.Outside().By, text.Duration(now.Sub(drain.Status.StartedAt.Time)))
}

// LastingError is the message for an error that has lasted too long to be a passing one.
func LastingError(drain *v1.NodeDrain, now time.Time) string {
	return fmt.Sprintf("The drain of node %s has been failing for %s: %s",
		drain.Spec.NodeName, text.Duration(now.Sub(drain.Status.Error.Since.Time)), drain.Status.Error.Message)
}

// LostAt says what a completeBy means for the pods that are left.
func LostAt(completeBy time.Time) string {
	return "The node will be lost at " + clockTime(completeBy) + ". Each pod goes before that, if need be past its PDB or with less grace."
}

func clockTime(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// ForceDeleted is the message for a pod that onTimeout: Force or a completeBy has deleted.
func ForceDeleted(drain *v1.NodeDrain, result precheck.Result, pod *cluster.Pod) string {
	if !result.CompleteBy.IsZero() {
		return fmt.Sprintf("Deleted pod %s without regard to its PDB, so that it can shut down before node %s is lost at %s.", pod, drain.Spec.NodeName, clockTime(result.CompleteBy))
	}
	return fmt.Sprintf("Deleted pod %s without regard to its PDB: the drain of node %s passed its %s, and pool %s has onTimeout: Force.",
		pod, drain.Spec.NodeName, timeoutOf(drain.Status.Wait), drain.Status.Pool)
}

// InvalidDesired is the message for a desired annotation whose value means nothing.
func InvalidDesired(annotation, value string) string {
	return fmt.Sprintf("Ignoring %s=%q. The valid values are drain, drain-<id>, uncordon and uncordon-<id>, of at most 253 bytes.", annotation, text.Line(value, 100))
}

// RequestFailed is the message for a request that failed before it had a node. haltedPool may be empty.
func RequestFailed(request *v1.DrainRequest, haltedPool string) string {
	if haltedPool == "" {
		return fmt.Sprintf("Request %s failed. %s", request.Name, request.Status.Message)
	}
	return fmt.Sprintf("Request %s failed. Pool %s is halted until that is acknowledged, or the request is deleted. %s", request.Name, haltedPool, request.Status.Message)
}

// Blocked is the message for a drain with blockers or open questions.
func Blocked(drain *v1.NodeDrain, obstacles []v1.Finding) string {
	if drain.Status.Phase == v1.PhaseQueued && drain.Status.Outlook == v1.OutlookHeld {
		return fmt.Sprintf("Node %s stays uncordoned until request %s has a decision. %s", drain.Spec.NodeName, drain.Spec.Request, Obstacles(obstacles))
	}
	return fmt.Sprintf("The drain of node %s cannot finish as things are. %s", drain.Spec.NodeName, Obstacles(obstacles))
}

// GoesLast is the message for a node that is put at the end of its roll.
func GoesLast(drain *v1.NodeDrain, result precheck.Result, now time.Time) string {
	why := Obstacles(result.Obstacles())
	if len(result.Obstacles()) == 0 {
		why = fit(waits(result.In(v1.PodFinishing), now))
	}
	return fmt.Sprintf("Node %s goes after the other nodes, because its drain may not finish in time. %s", drain.Spec.NodeName, why)
}

// Progressing is the message for a drain that waits within its timeout.
func Progressing(drain *v1.NodeDrain, result precheck.Result, now time.Time) string {
	wait := drain.Status.Wait
	clock := fmt.Sprintf("after %s (%s)", text.Duration(now.Sub(wait.Since.Time)), limitOf(drain, result))
	if !isEvicting(drain, result) {
		return fmt.Sprintf("Node %s is still waiting %s. %s", drain.Spec.NodeName, clock, drain.Status.Message)
	}
	return fmt.Sprintf("Draining node %s: %s remaining %s. %s", drain.Spec.NodeName, text.Count(len(result.Remaining()), "pod"), clock, waiting(result, now))
}

// TimedOut is the message for a drain that waits past its timeout.
func TimedOut(drain *v1.NodeDrain, result precheck.Result, now time.Time) string {
	wait := drain.Status.Wait
	waited := text.Duration(now.Sub(wait.Since.Time))
	if !isEvicting(drain, result) {
		return fmt.Sprintf("Node %s has waited for %s, past its %s. %s", drain.Spec.NodeName, waited, timeoutOf(wait), drain.Status.Message)
	}
	return fmt.Sprintf("The drain of node %s passed its %s: %s remaining after %s. %s",
		drain.Spec.NodeName, timeoutOf(wait), text.Count(len(result.Remaining()), "pod"), waited, waiting(result, now))
}

// isEvicting reports whether the wait is for the node's own pods, which the agent sees for itself.
// For any other wait it repeats the coordinator's message.
func isEvicting(drain *v1.NodeDrain, result precheck.Result) bool {
	status := drain.Status
	return status.Phase == v1.PhaseDraining && len(result.Remaining()) > 0 &&
		status.Reason != v1.ReasonWaitingForLoadBalancers && status.Reason != v1.ReasonRecovering && status.Reason != v1.ReasonError
}

// limitOf names what bounds a drain's wait.
func limitOf(drain *v1.NodeDrain, result precheck.Result) string {
	if drain.Status.Phase == v1.PhaseDraining && !result.CompleteBy.IsZero() {
		return "the node will be lost at " + clockTime(result.CompleteBy)
	}
	return timeoutOf(drain.Status.Wait)
}

func timeoutOf(wait *v1.Wait) string {
	if wait == nil || wait.Until == nil {
		return "no timeout"
	}
	return "timeout " + text.Duration(wait.Until.Sub(wait.Since.Time))
}
