// Package events words, paces and delivers every Event that nodedrain puts on a Node. Waiting is told as
// progress: a Warning means that a timeout has passed, or that something is broken.
package events

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Event is something to tell about a Node.
type Event struct {
	Type    string
	Reason  string
	Message string
	// Annotations hold the message's facts for programs. docs/reference/events.md has their keys.
	Annotations map[string]string
}

func event(reason string, sentences ...string) Event {
	kind := wording.EventKinds[slices.IndexFunc(wording.EventKinds, func(kind wording.EventKind) bool { return kind.Reason == reason })]
	return Event{Type: kind.Type, Reason: reason, Message: text.Line(strings.Join(sentences, " "), v1.MaxMessageLength)}
}

// Queued tells that a node has joined the queue.
func Queued(drain *v1.NodeDrain, request *v1.DrainRequest) Event {
	why := ""
	if request.Spec.Reason != "" {
		why = text.Sentence("Reason: " + text.Line(request.Spec.Reason, 400))
	}
	return about(drain, v1.EventDrainQueued,
		fmt.Sprintf("Node %s is queued in pool %s by request %s (mode %s).", drain.Spec.NodeName, drain.Status.Pool, request.Name, drain.Spec.Mode), why)
}

// Joined is Queued for a node that came to a pool after its retirement began. commands are the provider's,
// for tainting the node's group.
func Joined(drain *v1.NodeDrain, commands []string) Event {
	remedy := "Only a taint on its node group stops an autoscaler from adding more"
	if len(commands) > 0 {
		remedy += ": " + strings.Join(commands, " && ")
	}
	return about(drain, v1.EventDrainQueued,
		fmt.Sprintf("Node %s joined a pool that request %s is retiring, and is tainted and queued too.", drain.Spec.NodeName, drain.Spec.Request), remedy)
}

// Started tells that a node is cordoned.
func Started(drain *v1.NodeDrain, result precheck.Result) Event {
	pods := len(result.Remaining())
	if drain.Spec.Mode == v1.ModeRetire {
		finishing := len(result.In(v1.PodFinishing))
		return about(drain, v1.EventDrainStarted, fmt.Sprintf("Cordoned node %s to retire it: %s to move, and %d left to finish.",
			drain.Spec.NodeName, text.Count(pods-finishing, "pod"), finishing)).remaining(pods)
	}
	return about(drain, v1.EventDrainStarted, fmt.Sprintf("Cordoned node %s: %s to leave (%s).",
		drain.Spec.NodeName, text.Count(pods, "pod"), timeoutOf(drain.Status.Wait))).remaining(pods)
}

// Drained tells that a node is empty.
func Drained(drain *v1.NodeDrain, now time.Time) Event {
	return about(drain, v1.EventDrained,
		fmt.Sprintf("Drained node %s in %s.", drain.Spec.NodeName, text.Duration(now.Sub(drain.Status.StartedAt.Time))),
		Exceptions(drain.Status.Exceptions)).remaining(0)
}

// Returned tells that a drain has handed its node back.
func Returned(drain *v1.NodeDrain) Event {
	return about(drain, v1.EventNodeReturned, drain.Status.Message)
}

// Cancelled tells that a drain was stopped.
func Cancelled(drain *v1.NodeDrain) Event {
	return about(drain, v1.EventDrainCancelled, drain.Status.Message)
}

// Failed tells that a drain gave up.
func Failed(drain *v1.NodeDrain) Event {
	return about(drain, v1.EventDrainFailed, drain.Status.Message)
}

// Error tells that an error has lasted too long to be a passing one.
func Error(drain *v1.NodeDrain, now time.Time) Event {
	return about(drain, v1.EventDrainError, fmt.Sprintf("The drain of node %s has been failing for %s: %s",
		drain.Spec.NodeName, text.Duration(now.Sub(drain.Status.Error.Since.Time)), drain.Status.Error.Message))
}

// ForceDeleted tells that onTimeout: Force has deleted a pod.
func ForceDeleted(drain *v1.NodeDrain, pod *cluster.Pod) Event {
	return about(drain, v1.EventPodForceDeleted, fmt.Sprintf(
		"Deleted pod %s without regard to its budget: the drain of node %s passed its %s, and pool %s has onTimeout: Force.",
		pod, drain.Spec.NodeName, timeoutOf(drain.Status.Wait), drain.Status.Pool))
}

// Invalid tells that a Node's desired annotation has a value that means nothing.
func Invalid(annotation, value string) Event {
	return event(v1.EventInvalidDrainRequest, fmt.Sprintf(
		"Ignoring %s=%q. The valid values are drain, drain-<id>, uncordon and uncordon-<id>, of at most 253 bytes.",
		annotation, text.Line(value, 100)))
}

func blocked(drain *v1.NodeDrain, obstacles []v1.Finding) Event {
	lead := fmt.Sprintf("The drain of node %s cannot finish as things are.", drain.Spec.NodeName)
	if drain.Status.Phase == v1.PhaseQueued && drain.Status.Outlook == v1.OutlookHeld {
		lead = fmt.Sprintf("Node %s stays uncordoned until request %s has a decision.", drain.Spec.NodeName, drain.Spec.Request)
	}
	return about(drain, v1.EventDrainBlocked, lead, Obstacles(obstacles))
}

func progressing(drain *v1.NodeDrain, result precheck.Result, now time.Time) Event {
	wait := drain.Status.Wait
	clock := fmt.Sprintf("after %s (%s)", text.Duration(now.Sub(wait.Since.Time)), timeoutOf(wait))
	if !isEvicting(drain, result) {
		return about(drain, v1.EventDrainProgressing, fmt.Sprintf("Node %s is still waiting %s.", drain.Spec.NodeName, clock), drain.Status.Message)
	}
	return about(drain, v1.EventDrainProgressing,
		fmt.Sprintf("Draining node %s: %s remaining %s.", drain.Spec.NodeName, text.Count(len(result.Remaining()), "pod"), clock),
		waiting(result, now))
}

func timedOut(drain *v1.NodeDrain, result precheck.Result, now time.Time) Event {
	wait := drain.Status.Wait
	waited := text.Duration(now.Sub(wait.Since.Time))
	if !isEvicting(drain, result) {
		return about(drain, v1.EventDrainTimedOut,
			fmt.Sprintf("Node %s has waited for %s, past its %s.", drain.Spec.NodeName, waited, timeoutOf(wait)), drain.Status.Message)
	}
	return about(drain, v1.EventDrainTimedOut,
		fmt.Sprintf("The drain of node %s passed its %s: %s remaining after %s.",
			drain.Spec.NodeName, timeoutOf(wait), text.Count(len(result.Remaining()), "pod"), waited),
		waiting(result, now))
}

// isEvicting reports whether the wait is for the node's own pods, which the teller sees for itself.
// For any other wait it repeats the coordinator's message.
func isEvicting(drain *v1.NodeDrain, result precheck.Result) bool {
	status := drain.Status
	return status.Phase == v1.PhaseDraining && len(result.Remaining()) > 0 &&
		status.Reason != v1.ReasonWaitingForLoadBalancers && status.Reason != v1.ReasonRecovering && status.Reason != v1.ReasonError
}

func timeoutOf(wait *v1.Wait) string {
	if wait == nil || wait.Until == nil {
		return "no timeout"
	}
	return "timeout " + text.Duration(wait.Until.Sub(wait.Since.Time))
}
