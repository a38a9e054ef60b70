package lifecycle

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// NodeState is our part of a Node, as it should be.
type NodeState struct {
	Cordoned bool
	// Annotations and Labels have those that the coordinator has a say in. An empty one is to be absent.
	Annotations, Labels map[string]string
	// Taints is the whole list, other people's too.
	Taints []corev1.Taint
	// Conditions are all that are to be ours.
	Conditions []corev1.NodeCondition
}

func (n *nodePlanner) nodeState() *NodeState {
	steps := slices.DeleteFunc(slices.Clone(n.plan.Steps), func(step Step) bool {
		return step.Drain.Spec.NodeUID != n.node.UID || step.Next.Status.Phase == ""
	})
	next := nodestate.Marks{
		Holds:    n.withoutSuperseded(n.holds(n.marks.Holds, steps, func(step Step) *nodestate.Hold { return step.hold }), steps),
		Retiring: n.holds(n.marks.Retiring, steps, func(step Step) *nodestate.Hold { return step.taint }),
		Refused:  n.marks.Refused,
		Signals:  n.marks.Signals,
	}
	state := &NodeState{Cordoned: n.node.Cordoned, Conditions: n.nodeConditions(steps)}
	if len(next.Holds) > 0 {
		// Only a start cordons. A hold that has outlasted someone's uncordon never takes that back.
		cordons := !n.node.Cordoned && n.plan.Confirm.Slot != ""
		state.Cordoned, next.Cordoned = n.node.Cordoned || cordons, n.marks.Cordoned || cordons
	} else if n.marks.Cordoned && (len(n.marks.Holds) > 0 || slices.ContainsFunc(steps, mayHaveHeld)) {
		state.Cordoned = false
	}

	state.Annotations = n.statusAnnotations(steps)
	state.Annotations[n.Handshake.Applied] = n.applied(next.Holds)
	n.announceRevision(state, &next, steps)
	n.borrowTaint(state, &next)
	setUpcomingTaint(state, slices.ContainsFunc(steps, func(step Step) bool { return step.steers }))
	n.borrowLabels(state, &next)
	n.borrowAnnotations(state, &next)
	state.Annotations[nodestate.Annotation] = next.Encode()
	// The status alone is not enough: another leader may have withdrawn its Drained, for a pod that we have not seen.
	n.plan.Confirm.Pods = n.plan.Confirm.Pods || n.newlySaysDrained(state)
	return state
}

// newlySaysDrained reports whether a state adds any of the ways in which a Node says that it is drained.
func (n *nodePlanner) newlySaysDrained(state *NodeState) bool {
	isNew := func(key string) bool {
		return state.Annotations[key] != "" && state.Annotations[key] != n.node.Annotations[key]
	}
	return saysDrained(state.Conditions) && !saysDrained(n.node.Conditions) ||
		n.desired.State == nodestate.DesiredDrain && isNew(n.Handshake.Applied) || isNew(v1.DesiredRevisionAnnotation)
}

func saysDrained(conditions []corev1.NodeCondition) bool {
	return slices.ContainsFunc(conditions, func(c corev1.NodeCondition) bool { return c.Type == v1.NodeDrained && c.Status == corev1.ConditionTrue })
}

// isServing reports whether a drain in this phase still does what it was asked for.
func isServing(phase v1.Phase) bool { return !phase.Finished() && phase != v1.PhaseReturning }

// isHolding reports whether a drain's status says that it needs the cordon.
func isHolding(drain *v1.NodeDrain) bool {
	return drain.Status.StartedAt != nil && isServing(drain.Status.Phase)
}

func mayHaveHeld(step Step) bool {
	return isHolding(step.Drain) || step.Drain.Status.Phase == v1.PhaseReturning || isHoldingAfterFailure(step.Drain)
}

func isHoldingAfterFailure(drain *v1.NodeDrain) bool {
	return drain.Status.Reason == v1.ReasonUpdateFailed && drain.Status.Slot != nil && drain.Status.StartedAt != nil &&
		!drain.Status.Hook(v1.HookAfterReturn).Is(v1.HookStarting, v1.HookRunning, v1.HookFailed)
}

// holds returns the drains' holds, and the latest lasting one of a drain that is gone.
func (n *nodePlanner) holds(stored []nodestate.Hold, steps []Step, of func(Step) *nodestate.Hold) []nodestate.Hold {
	var holds, inherited []nodestate.Hold
	for _, hold := range stored {
		switch {
		case slices.ContainsFunc(steps, func(step Step) bool { return step.Drain.Name == hold.Drain }):
		case hold.Lasting && n.node.Cordoned:
			inherited = []nodestate.Hold{hold}
		case !hold.Lasting:
			// Its drain has vanished, unless it is only the snapshot that lacks it.
			n.plan.Confirm.Objects = true
		}
	}
	for _, step := range steps {
		if hold := of(step); hold != nil {
			holds = append(holds, *hold)
		}
	}
	slices.SortFunc(holds, func(a, b nodestate.Hold) int { return strings.Compare(a.Drain, b.Drain) })
	return append(inherited, holds...)
}

// statusAnnotations returns the annotations that say where the node's foremost drain stands.
func (n *nodePlanner) statusAnnotations(steps []Step) map[string]string {
	annotations := map[string]string{v1.DrainAnnotation: "", v1.StateAnnotation: "", v1.MessageAnnotation: ""}
	if front, found := n.foremost(steps); found {
		status := front.Next.Status
		annotations[v1.StateAnnotation], annotations[v1.MessageAnnotation] = string(status.Phase), status.Message
		if front.Awake || status.Phase == v1.PhaseDrained {
			annotations[v1.DrainAnnotation] = front.Drain.Name
		}
	}
	switch {
	case n.desired.State == nodestate.DesiredInvalid:
		annotations[v1.MessageAnnotation] = wording.InvalidDesired(n.Handshake.Desired, n.desired.Value)
	case n.marks.Refused != "" && !slices.ContainsFunc(steps, func(step Step) bool { return !step.Next.Status.Phase.Finished() }):
		annotations[v1.MessageAnnotation] = text.Plain(annotations[v1.MessageAnnotation] + " To drain it again, change " + n.Handshake.Desired + ".")
	}
	return annotations
}

// foremost picks the drain that the Node's annotations are about. A finished one leaves nothing there,
// unless it is the answer to a desired annotation that is still set.
func (n *nodePlanner) foremost(steps []Step) (front Step, found bool) {
	for _, step := range steps {
		status := step.Next.Status
		over := status.Phase.Finished() && status.Slot == nil
		if over && (!isFromAnnotation(step.Drain) || n.desired.State == nodestate.DesiredNone || len(n.plan.Requests) > 0) {
			continue
		}
		isLater := over && found && n.prominence(step) == n.prominence(front) && !status.FinishedAt.Before(front.Next.Status.FinishedAt)
		if !found || n.prominence(step) < n.prominence(front) || isLater {
			front, found = step, true
		}
	}
	return front, found
}

// prominence is lowest for the drain that has most need of the node's agent.
func (n *nodePlanner) prominence(step Step) int {
	status := step.Next.Status
	isWoken := status.Phase == v1.PhaseQueued && step.Awake
	return slices.Index([]bool{
		hostwork.InProgress(step.Next) && hostwork.UsesAgent(step.Next),
		completeBy(n.Snapshot, step.Drain) != nil && (status.Phase == v1.PhaseDraining && status.Slot != nil || isWoken && n.Verdicts[step.Drain.Name].Granted),
		hostwork.InProgress(step.Next) || hostwork.RunsHook(step.Next),
		status.Phase == v1.PhaseDraining && status.Slot != nil,
		isWoken && (n.Verdicts[step.Drain.Name].Granted || status.Reason == v1.ReasonPreChecking),
		status.Phase == v1.PhaseDrained && hostwork.UsesAgent(step.Next),
		status.Slot != nil,
		isWoken,
		status.Phase == v1.PhaseQueued,
		!status.Phase.Finished(),
		true,
	}, true)
}
