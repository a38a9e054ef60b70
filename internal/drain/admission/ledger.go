package admission

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Ledger is who holds a slot, and whose turn it is. It is a stored format: add fields, and never
// change one.
type Ledger struct {
	// Slots is keyed by NodeDrain.
	Slots map[string]Entry `json:"slots,omitempty"`
	// Turns is keyed by v1.Slot.Group.
	Turns map[string]Turn `json:"turns,omitempty"`
}

// Entry is one slot.
type Entry struct {
	Node string `json:"node"`
	v1.Slot
	// Copied means that the slot was not granted, but taken from a drain's status. That may have been out
	// of date, so the slot counts against the limits, and lets nothing start.
	Copied bool `json:"copied,omitempty"`
}

// Turn is the domain in which a group's last drain started. It outlasts that drain's slot, so that one
// domain is finished before the next is begun.
type Turn struct {
	Domain string      `json:"domain"`
	Since  metav1.Time `json:"since"`
}

// reconcileLedger returns the ledger without the slots that are no longer needed, and with those that drains
// say they hold. The second part rebuilds a ledger that someone has deleted.
func reconcileLedger(snapshot cluster.Snapshot, pools cluster.Pools, stored Ledger) (settled Ledger, dropped []string) {
	settled = Ledger{Slots: map[string]Entry{}, Turns: map[string]Turn{}}
	for name, entry := range stored.Slots {
		if isNeeded(snapshot, name, entry) {
			settled.Slots[name] = entry
		} else {
			dropped = append(dropped, name)
		}
	}
	for _, drain := range snapshot.DrainsUnderWay() {
		entry, known := stored.Slots[drain.Name]
		settled.Slots[drain.Name] = Entry{Node: drain.Spec.NodeName, Slot: *drain.Status.Slot, Copied: entry.Copied || !known}
		if slot, since := drain.Status.Slot, drain.Status.StartedAt; slot.Group != "" && since != nil {
			// The stored turn, if there is one, replaces this below.
			settled.Turns[slot.Group] = Turn{Domain: slot.Domain, Since: *since}
		}
	}

	groups := map[string]bool{groupOf(pools.Default()): true}
	for _, pool := range pools {
		groups[groupOf(pool)] = true
	}
	maps.Copy(settled.Turns, stored.Turns)
	maps.DeleteFunc(settled.Turns, func(group string, _ Turn) bool { return !groups[group] })
	slices.Sort(dropped)
	return settled, dropped
}

// lastTurns works out whose turn it is from the drains that have started, for a preview that may not read
// the ledger.
func lastTurns(snapshot cluster.Snapshot) map[string]Turn {
	pools, turns := snapshot.Pools(), map[string]Turn{}
	for _, drain := range snapshot.Drains() {
		group, started := groupOf(pools.InChargeOf(drain, snapshot.Node(drain.Spec.NodeName))), drain.Status.StartedAt
		if group != "" && started != nil && started.After(turns[group].Since.Time) {
			turns[group] = Turn{Domain: drain.Status.Domain, Since: *started}
		}
	}
	return turns
}

func isNeeded(snapshot cluster.Snapshot, name string, entry Entry) bool {
	drain := snapshot.Drain(name)
	// A release writes the Node first and the ledger last. Only a drain that waits for jobs keeps its cordon without a slot.
	mayGoWithout := drain != nil && drain.Status.StartedAt != nil && (drain.Spec.Mode == v1.ModeRetire || closing.StandsAside(drain))
	if node := snapshot.Node(entry.Node); node != nil && !mayGoWithout {
		if hasSlotsHold(node, name) {
			return true
		}
		// A cordon may be on its way for as long as the Node names the drain, even one that has vanished.
		if drain == nil && node.Annotations[v1.DrainAnnotation] == name {
			return true
		}
	}
	return drain != nil && (drain.Status.Slot != nil || IsQueued(drain) && !entry.Copied && drain.Status.Outlook != v1.OutlookHeld)
}

// hasSlotsHold reports whether a Node has a hold of the kind that a drain needs a slot for.
func hasSlotsHold(node *cluster.Node, drain string) bool {
	hold := nodestate.MarksOf(node).HoldOf(drain)
	return hold != nil && !hold.OutlivesDrain
}

// IsQueued is true also of a drain that has no status yet.
func IsQueued(drain *v1.NodeDrain) bool {
	return cmp.Or(drain.Status.Phase, v1.PhaseQueued) == v1.PhaseQueued
}

// SlotFor returns the slot that a drain of this node would take.
func SlotFor(node *cluster.Node, pool *cluster.Pool) v1.Slot {
	return v1.Slot{Pool: pool.Name, Domain: pool.DomainOf(node), Group: groupOf(pool), ControlPlane: node.ControlPlane}
}

// groupOf names the pools that take turns by domain together, or is empty if the pool takes no turns.
func groupOf(pool *cluster.Pool) string {
	switch domains := pool.Spec.FailureDomain; {
	case domains.Policy != v1.OneDomain:
		return ""
	case domains.Scope == v1.ScopePool:
		return pool.Name + ":" + string(domains.Label)
	default:
		return string(domains.Label)
	}
}
