package lifecycle

import (
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (n *nodePlanner) nodeState() *nodestate.State {
	steps := n.stepsOnNode()
	next := nodestate.Marks{
		Holds:    n.withoutSuperseded(n.holds(n.marks.Holds, steps, func(step Step) *nodestate.Hold { return step.hold }), steps),
		Retiring: n.holds(n.marks.Retiring, steps, func(step Step) *nodestate.Hold { return step.taint }),
		Refused:  n.marks.Refused,
		Signals:  n.marks.Signals,
		Notices:  n.marks.Notices,
	}
	state := &nodestate.State{Cordoned: n.node.Cordoned, Conditions: n.nodeConditions(steps)}
	if len(next.Holds) > 0 {
		// Only a start cordons. A hold that has outlasted someone's uncordon never takes that back.
		cordons := !n.node.Cordoned && slices.ContainsFunc(steps, Step.starts)
		state.Cordoned, next.Cordoned = n.node.Cordoned || cordons, n.marks.Cordoned || cordons
	} else if n.marks.Cordoned && (len(n.marks.Holds) > 0 || slices.ContainsFunc(steps, mayHaveHeld)) {
		state.Cordoned = false
	}

	state.Annotations = n.statusAnnotations(steps)
	state.Annotations[n.Handshake.Applied] = n.applied(next.Holds)
	n.announceRevision(state, &next, steps)
	n.recordUpdate(state, steps)
	state.Apply(n.node, next, nodestate.Wishes{
		SoftTaint:        slices.ContainsFunc(steps, func(step Step) bool { return step.softTaint }),
		Closed:           slices.ContainsFunc(steps, func(step Step) bool { return step.closed }),
		Suspect:          canary.IsSuspect(n.node, n.pools.Of(n.node)) && n.reachedRevision == "",
		BlockScaleDown:   slices.ContainsFunc(steps, soaks),
		BeforeDrainLabel: slices.ContainsFunc(steps, func(step Step) bool { return hooks.NeedsLabel(n.Snapshot, n.node, step.Next) }),
	})
	return state
}

// stepsOnNode leaves out the drains of an earlier node of this name, those that the scheduler has yet to see, and other programs'.
func (n *nodePlanner) stepsOnNode() []Step {
	return slices.DeleteFunc(slices.Clone(n.plan.Steps), func(step Step) bool {
		return step.resolved.Node == nil || step.Next.Status.Phase == "" || step.resolved.Source == model.FromOutside
	})
}

// soaks keeps autoscalers off through a soak too. They would remove the node while it is still empty, and
// the next drain would bring one that is not updated.
func soaks(step Step) bool {
	drain := step.resolved
	return drain.IsMaintenance() && drain.Status.Phase == v1.PhaseReturning && drain.Pool.Soak() > 0
}

func isOrphaned(hold nodestate.Hold, steps []Step) bool {
	return !slices.ContainsFunc(steps, func(step Step) bool { return step.Drain.Name == hold.Drain })
}

func mayHaveHeld(step Step) bool {
	return model.NeedsCordon(step.Drain) || step.Drain.Status.Phase == v1.PhaseReturning || isHoldingAfterFailure(step.Drain)
}

func isHoldingAfterFailure(drain *v1.NodeDrain) bool {
	return drain.Status.Reason == v1.ReasonUpdateFailed && drain.Status.Slot != nil && drain.Status.StartedAt != nil &&
		!drain.Status.Hook(v1.HookAfterReturn).Is(v1.HookStarting, v1.HookRunning, v1.HookFailed)
}

// holds returns the drains' holds, and the latest one that has outlived its drain.
func (n *nodePlanner) holds(stored []nodestate.Hold, steps []Step, of func(Step) *nodestate.Hold) []nodestate.Hold {
	var holds, inherited []nodestate.Hold
	for _, hold := range stored {
		if hold.OutlivesDrain && n.node.Cordoned && isOrphaned(hold, steps) {
			inherited = []nodestate.Hold{hold}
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
		if over && (step.resolved.Source != model.FromAnnotation || n.desired.State == nodestate.DesiredNone || len(n.plan.Requests) > 0) {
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
		step.resolved.IsBeingLost() && (status.Phase == v1.PhaseDraining && status.Slot != nil || isWoken && n.Verdicts[step.Drain.Name].Granted),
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
