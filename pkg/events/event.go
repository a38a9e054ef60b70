// Package events paces and delivers the Events of a drain. Waiting is reported as progress: a Warning means that
// a timeout has passed, or that something is broken.
//
// Events are created one by one. client-go's recorders drop an object's Events after the 25th, or keep the first one's text.
package events

import (
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Event is something to report about an object, most often a Node.
type Event struct {
	Type    string
	Reason  string
	Message string
	// Annotations hold the message's facts for programs. docs/reference/events.md has their keys.
	Annotations map[string]string
}

// New returns an Event of the type that its reason always has. A reason that is not nodedrain's is Normal.
func New(reason, message string) Event {
	event := Event{Type: corev1.EventTypeNormal, Reason: reason, Message: text.Line(message, v1.MaxMessageLength)}
	for _, kind := range wording.EventKinds {
		if kind.Reason == reason {
			event.Type = kind.Type
		}
	}
	return event
}

// ForDrain is New with a drain's annotations. It counts pods by the fresh pre-check, or by the drain's last
// report if that is nil.
func ForDrain(drain *v1.NodeDrain, fresh *precheck.Result, reason, message string) Event {
	event := New(reason, message)
	event.Annotations = map[string]string{
		v1.PoolAnnotation:    drain.Status.Pool,
		v1.DomainAnnotation:  drain.Status.Domain,
		v1.RequestAnnotation: drain.Spec.Request,
		v1.DrainAnnotation:   drain.Name,
		v1.ModeAnnotation:    string(drain.Spec.Mode),
	}
	maps.DeleteFunc(event.Annotations, func(_, value string) bool { return value == "" })
	switch report := drain.Status.Report; {
	case isReleased(drain):
	case reason == v1.EventDrained:
		event.Annotations[v1.PodsRemainingAnnotation] = "0"
	case fresh != nil:
		event.Annotations[v1.PodsRemainingAnnotation] = strconv.Itoa(len(fresh.Remaining()))
	case report != nil:
		event.Annotations[v1.PodsRemainingAnnotation] = strconv.Itoa(int(report.Remaining.Count))
	}
	return event
}

// isReleased is true once a drained node is handed back. The pods on it then have no need to leave.
func isReleased(drain *v1.NodeDrain) bool {
	status := drain.Status
	return status.Phase == v1.PhaseReturning || status.Phase.Finished() && status.DrainedAt != nil
}
