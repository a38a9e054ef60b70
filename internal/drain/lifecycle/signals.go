package lifecycle

import (
	"maps"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Each spell of a trigger's signal has a mark on the Node, and gets one request. That request's drain is released
// when the mark goes.

// trackSignals brings the marks up to date, before the drains are planned.
func (n *nodePlanner) trackSignals() {
	pool, stored := n.pools.Of(n.node), n.marks.Signals
	n.marks.Signals = map[string]nodestate.Signal{}
	for name, signal := range stored {
		if next, lasts := n.followSignal(pool.Trigger(name), signal); lasts {
			n.marks.Signals[name] = next
		}
	}
	for _, trigger := range pool.Triggers {
		if _, known := n.marks.Signals[trigger.Name]; known || !trigger.Matches(n.node) {
			continue
		}
		if signal := (nodestate.Signal{Since: n.timestamp(), Request: n.orphanedRequest(trigger.Name)}); signal.Request != "" || !n.node.Parked {
			n.marks.Signals[trigger.Name] = signal
		}
	}
}

// followSignal takes nil for a trigger that the node's pool no longer has.
func (n *nodePlanner) followSignal(trigger *cluster.Trigger, signal nodestate.Signal) (next nodestate.Signal, lasts bool) {
	drain := n.startedDrainOf(signal.Request)
	if trigger != nil && trigger.Matches(n.node) {
		// An uncordon also stops the signals whose drains are still queued, which would only cordon the node again.
		signal.GoneAt, signal.Overruled = nil, signal.Overruled || signal.Request != "" && len(n.marks.Holds) > 0 && !n.node.Cordoned
		return signal, drain != nil || !n.node.Parked
	}
	switch {
	case drain == nil || drain.Status.DrainedAt == nil && completeBy(n.Snapshot, drain) != nil:
		// There is nothing to return, or a notice has been withdrawn and no further pod is to be deleted for it.
		return signal, false
	case n.pools.Of(n.node).Matching(n.node) != nil || trigger != nil && !n.node.Ready:
		// A node that has another fault now, or has died, has not healed.
		signal.GoneAt = nil
		return signal, true
	case signal.GoneAt == nil:
		signal.GoneAt = new(n.timestamp())
	}
	returnAt := triggers.Due(trigger, *signal.GoneAt)
	n.requeueAt(returnAt)
	return signal, n.Now.Before(returnAt)
}

// startedDrainOf returns a request's drain if that has cordoned this node and still needs it, and otherwise nil.
func (n *nodePlanner) startedDrainOf(request string) *v1.NodeDrain {
	for _, drain := range n.Snapshot.DrainsOn(n.Node) {
		hasStarted := drain.Status.StartedAt != nil || n.marks.HoldOf(drain.Name) != nil
		if drain.Spec.Request == request && drain.Spec.NodeUID == n.node.UID && hasStarted && isServing(drain.Status.Phase) {
			return drain
		}
	}
	return nil
}

// orphanedRequest names a trigger's request that holds the node although its mark is gone, or is empty. Someone has
// stripped the marks then, and to ask anew would cycle the node.
func (n *nodePlanner) orphanedRequest(trigger string) string {
	for _, drain := range n.Snapshot.DrainsOn(n.Node) {
		if triggers.Of(drain) == trigger && n.startedDrainOf(drain.Spec.Request) != nil && n.node.Cordoned {
			return drain.Spec.Request
		}
	}
	return ""
}

// answerSignals asks for a drain for each signal that has lasted long enough, after the drains are planned.
func (n *nodePlanner) answerSignals() {
	pool := n.pools.Of(n.node)
	for _, name := range slices.Sorted(maps.Keys(n.marks.Signals)) {
		signal, trigger := n.marks.Signals[name], pool.Trigger(name)
		own := slices.IndexFunc(n.plan.Steps, func(step Step) bool { return step.Drain.Spec.Request == signal.Request })
		switch due := triggers.Due(trigger, signal.Since); {
		case own >= 0:
			// A drain whose beforeDrain has failed goes on once that is acknowledged.
			status := &n.plan.Steps[own].Next.Status
			signal.Overruled = signal.Overruled || !isServing(status.Phase) && !status.Hook(v1.HookBeforeDrain).Is(v1.HookFailed)
		case signal.Overruled || trigger == nil:
		case signal.Request == "" && n.Now.Before(due):
			n.requeueAt(due)
		case n.Snapshot.Request(signal.Request) == nil:
			if signal.Request == "" {
				// The version tells two spells apart that begin in the same second.
				signal.Request = names.Derive(names.WithSuffix(n.node.Name, "-"+name), string(n.node.UID), n.node.ResourceVersion, n.Now.Format(time.RFC3339))
			}
			n.plan.Requests = append(n.plan.Requests, triggers.Request(n.node, trigger, signal, n.Now))
		}
		n.marks.Signals[name] = signal
	}
}

// triggerRelease says why a trigger no longer needs its drain, or is empty.
func (d *drainPlanner) triggerRelease() string {
	name := triggers.Of(d.Drain)
	switch signal := d.marks.Signals[name]; {
	case name == "":
		return ""
	case signal.Request != d.Drain.Spec.Request && d.node.Parked && d.status.StartedAt == nil:
		return "the node was parked"
	case signal.Request != d.Drain.Spec.Request:
		return "trigger " + name + " stopped matching"
	case signal.Overruled && !d.wasUncordoned():
		return "someone uncordoned the node"
	default:
		return ""
	}
}

// howTriggerReleases says when a trigger's drain returns its node.
func (d *drainPlanner) howTriggerReleases() string {
	trigger := d.pools.Of(d.node).Trigger(triggers.Of(d.Drain))
	if trigger == nil {
		return "It is returned once it matches no trigger."
	}
	if trigger.For == 0 {
		return "It is returned once " + trigger.Signal() + " is gone."
	}
	return "It is returned once " + trigger.Signal() + " has been gone for " + text.Duration(trigger.For) + "."
}

// sickness says which trigger the node matches, or is empty. A trigger's own drain that is handed back all the same
// has been overruled, and does not wait for the signal.
func (d *drainPlanner) sickness() string {
	if trigger := d.pools.Of(d.node).Matching(d.node); trigger != nil && triggers.Of(d.Drain) == "" {
		return "the node has " + trigger.Signal() + " (trigger " + trigger.Name + ")"
	}
	return ""
}
