package lifecycle

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// annotationSteps returns the steps of the drains that this node's desired annotation brought about.
func (n *nodePlanner) annotationSteps() []Step {
	return slices.DeleteFunc(slices.Clone(n.plan.Steps), func(step Step) bool {
		return step.resolved.Source != model.FromAnnotation || step.Drain.Spec.NodeUID != n.node.UID
	})
}

// answerAnnotation asks for a drain where the annotation wants one, and remembers a value that is not to
// be tried again.
func (n *nodePlanner) answerAnnotation() {
	token := n.desired.Token()
	if n.marks.Refused != token || n.desired.State == nodestate.DesiredDrain && n.Handshake == nodestate.OpenShiftHandshake {
		n.marks.Refused = ""
	}
	switch {
	case n.marks.Refused != "":
	case n.desired.State == nodestate.DesiredInvalid:
		n.marks.Refused = token
		n.plan.Events = append(n.plan.Events, events.New(v1.EventInvalidDrainRequest, wording.InvalidDesired(n.Handshake.Desired, n.desired.Value)))
	case n.desired.State == nodestate.DesiredDrain:
		steps := n.annotationSteps()
		// OpenShift's daemon never changes its value to ask again. It waits until the node is drained.
		if slices.ContainsFunc(steps, n.endsWhileDesired) && n.Handshake != nodestate.OpenShiftHandshake {
			n.marks.Refused = token
		} else if !slices.ContainsFunc(steps, func(step Step) bool { return model.IsActive(step.Drain.Status.Phase) }) {
			n.askForDesired()
		}
	}
}

// endsWhileDesired is true of a drain that is cancelled, fails or is released by someone else while the
// annotation still asks for it. One that has left the Node already ended under an earlier value.
func (n *nodePlanner) endsWhileDesired(step Step) bool {
	hasLeft := step.Drain.Status.StartedAt != nil && n.marks.HoldOf(step.Drain.Name) == nil && !n.node.Cordoned
	return model.IsActive(step.Drain.Status.Phase) && !model.IsActive(step.Next.Status.Phase) && !hasLeft
}

// askForDesired adds a request to the plan, unless that exists and only lacks its NodeDrain so far. Its
// name is the first free one of a sequence, so creating it twice creates it once.
func (n *nodePlanner) askForDesired() {
	for attempt := 0; ; attempt++ {
		name := names.Derive(n.node.Name, string(n.node.UID), strconv.Itoa(attempt))
		existing := n.Snapshot.Request(name)
		if existing == nil {
			request := &v1.DrainRequest{
				ObjectMeta: metav1.ObjectMeta{
					Name: name, Labels: map[string]string{v1.SourceLabel: v1.SourceAnnotation}, Finalizers: []string{v1.Finalizer},
				},
				Spec: v1.DrainRequestSpec{
					Nodes: []string{n.node.Name}, Mode: v1.ModeMaintain, Reason: n.Handshake.Desired + "=" + text.Plain(n.desired.Value),
				},
			}
			if n.Handshake == nodestate.OpenShiftHandshake {
				request.Annotations = map[string]string{v1.HandshakeAnnotation: v1.HandshakeOpenShift}
			}
			actors.Actor{Manager: n.node.DesiredBy}.Annotate(request)
			n.plan.Requests = append(n.plan.Requests, request)
			return
		}
		if !existing.Status.Phase.Finished() && len(n.Snapshot.DrainsOf(existing)) == 0 {
			return
		}
	}
}

// applied returns the desired value if it is true of the node as planned, and otherwise nothing.
func (n *nodePlanner) applied(held []nodestate.Hold) string {
	isTrue := false
	switch n.desired.State {
	case nodestate.DesiredDrain:
		isTrue = slices.ContainsFunc(n.annotationSteps(), func(step Step) bool { return step.Next.Status.Phase == v1.PhaseDrained })
	case nodestate.DesiredUncordon:
		isTrue = !slices.ContainsFunc(held, func(hold nodestate.Hold) bool { return !hold.OutlivesDrain }) &&
			!slices.ContainsFunc(n.annotationSteps(), func(step Step) bool { return step.hold != nil })
	case nodestate.DesiredNone, nodestate.DesiredInvalid:
	}
	if isTrue {
		return n.desired.Value
	}
	return ""
}
