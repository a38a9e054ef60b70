// Package oncall decides what is worth a notification. It is pure. Each item follows from one write, and so is sent once.
package oncall

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// The reasons of the items that are no Warning Events.
const (
	RequestStarted = "RequestStarted"
	RequestEnded   = "RequestEnded"
	NeedsDecision  = string(v1.ReasonNeedsDecision)
)

// Item is one thing that the person on call should hear of. Its JSON is public.
type Item struct {
	// Type and Reason are as in an Event.
	Type    string `json:"-"`
	Reason  string `json:"-"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Message string `json:"message"`
}

// OfEvent passes on a Warning. A Node's DrainTimedOut repeats, and mostly comes from an agent, so OfDrain takes that from the status.
func OfEvent(about corev1.ObjectReference, event events.Event) []Item {
	if event.Type != corev1.EventTypeWarning || event.Reason == v1.EventDrainTimedOut && about.Kind == "Node" {
		return nil
	}
	return []Item{{Type: event.Type, Reason: event.Reason, Kind: about.Kind, Name: about.Name, Message: event.Message}}
}

// OfDrain returns what follows from a change to a drain's status that has been written.
func OfDrain(before, after *v1.NodeDrain, check precheck.Result, now time.Time) (items []Item) {
	node := after.Spec.NodeName
	if hasTimedOut(after) && !hasTimedOut(before) {
		items = append(items, Item{corev1.EventTypeWarning, v1.EventDrainTimedOut, "Node", node, wording.TimedOut(after, check, now)})
	}
	if after.Status.Reason == v1.ReasonNeedsDecision && before.Status.Reason != v1.ReasonNeedsDecision {
		message := wording.Blocked(after, check.Obstacles()) + " To answer: kubectl nodedrain resolve request/" + after.Spec.Request
		items = append(items, Item{corev1.EventTypeNormal, NeedsDecision, "Node", node, message})
	}
	return items
}

func hasTimedOut(drain *v1.NodeDrain) bool {
	degraded := meta.FindStatusCondition(drain.Status.Conditions, v1.ConditionDegraded)
	return degraded != nil && degraded.Reason == string(v1.ReasonTimedOut) && drain.Status.Wait != nil
}

// OfRequest returns what follows from a request's status that has been written. One that fails before it has a node has a
// Warning instead. Other programs' drains are routine, and an autoscaler makes many.
func OfRequest(before v1.RequestPhase, request *v1.DrainRequest) []Item {
	item, status := Item{Type: corev1.EventTypeNormal, Kind: "DrainRequest", Name: request.Name}, request.Status
	switch {
	case status.Phase == before || status.Nodes == 0 || model.IsOutside(request):
		return nil
	case status.Phase == v1.RequestInProgress:
		requester := actors.Requester(request)
		requester.Reason = text.Line(request.Spec.Reason, 400)
		item.Reason, item.Message = RequestStarted, fmt.Sprintf("Request %s has started: mode %s, %s.",
			request.Name, request.Spec.Mode, text.Count(status.Nodes, "node"))
		if by := requester.By(); by != "" {
			item.Message += " It was made" + by + "."
		}
	case status.Phase.Finished():
		outcome := " as " + string(status.Phase)
		if status.Phase == v1.RequestSucceeded && model.SourceOf(request) == model.FromRevision {
			// A roll that was rolled back has this phase too. The message tells the two apart.
			outcome = ""
		}
		item.Reason, item.Message = RequestEnded, fmt.Sprintf("Request %s has ended%s after %s. %s",
			request.Name, outcome, text.Duration(status.FinishedAt.Sub(request.CreationTimestamp.Time)), status.Message)
	default:
		return nil
	}
	return []Item{item}
}
