package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// occupancy is what is out of service, as one cycle sees it. It counts nodes, not slots: two drains of
// one node take one node away.
type occupancy struct {
	nodes        sets.Set[string]
	controlPlane sets.Set[string]
	pools        map[string]*poolUse
	// domains holds each group's domains that have a slot holder.
	domains map[string]sets.Set[string]
	// evicting maps a node to the drain that empties it, or is about to.
	evicting map[string]string
	// repairs has, by node, the repairs whose nodes are out of service or about to be.
	repairs map[string]v1.Slot
	// down are the nodes that are out of service or sick, hold no slot, and are not meant to stay away.
	down []*cluster.Node
	// These map the control-plane nodes that are down, and those that match a trigger, to what is wrong with them.
	unhealthyControlPlane, triggeredControlPlane map[string]string
}

type poolUse struct {
	size    int
	nodes   sets.Set[string]
	domains sets.Set[string]
	// outside lists the nodes that are down, sick or cordoned through no doing of ours.
	outside []string
}

func countOccupancy(snapshot cluster.Snapshot, pools cluster.Pools, ledger Ledger) *occupancy {
	o := &occupancy{
		nodes: sets.New[string](), controlPlane: sets.New[string](), pools: map[string]*poolUse{},
		domains: map[string]sets.Set[string]{}, evicting: map[string]string{}, repairs: map[string]v1.Slot{},
		unhealthyControlPlane: map[string]string{}, triggeredControlPlane: map[string]string{},
	}
	for name, entry := range ledger.Slots {
		o.take(entry.Node, entry.Slot)
		// If the node or its pool has been edited since, the slot counts in both places.
		node, drain := snapshot.Node(entry.Node), snapshot.Drain(name)
		if node != nil {
			o.take(entry.Node, SlotFor(node, pools.Of(node)))
		} else if drain != nil {
			renamed := pools.InChargeOf(drain, nil)
			o.take(entry.Node, v1.Slot{Pool: renamed.Name, Domain: entry.Domain, Group: groupOf(renamed)})
		}
		if drain != nil && (IsQueued(drain) || drain.Status.Phase == v1.PhaseDraining) {
			o.evicting[entry.Node] = min(cmp.Or(o.evicting[entry.Node], name), name)
		}
	}
	for _, node := range snapshot.Nodes() {
		pool := pools.Of(node)
		use := o.pool(pool.Name)
		// A percentage is of the nodes that are meant to run.
		if !node.Parked {
			use.size++
		}
		if !o.nodes.Has(node.Name) && isOutsideFailure(node, pool) {
			use.outside = append(use.outside, node.Name)
		}
		if !o.nodes.Has(node.Name) && isDown(node, pool) {
			o.down = append(o.down, node)
		}
		if unhealthy := controlPlaneUnhealthyReason(snapshot, node); unhealthy != "" {
			o.unhealthyControlPlane[node.Name] = unhealthy
		} else if trigger := pool.Matching(node); trigger != nil && node.ControlPlane {
			o.triggeredControlPlane[node.Name] = "has " + trigger.Signal()
		}
	}
	return o
}

func (o *occupancy) pool(name string) *poolUse {
	if o.pools[name] == nil {
		o.pools[name] = &poolUse{nodes: sets.New[string](), domains: sets.New[string]()}
	}
	return o.pools[name]
}

func (o *occupancy) take(node string, slot v1.Slot) {
	o.nodes.Insert(node)
	use := o.pool(slot.Pool)
	use.nodes.Insert(node)
	use.domains.Insert(slot.Domain)
	use.outside = slices.DeleteFunc(use.outside, func(name string) bool { return name == node })
	if slot.Group != "" {
		if o.domains[slot.Group] == nil {
			o.domains[slot.Group] = sets.New[string]()
		}
		o.domains[slot.Group].Insert(slot.Domain)
	}
	if slot.ControlPlane {
		o.controlPlane.Insert(node)
	}
}

func isOutOfService(node *cluster.Node) bool { return node.Cordoned || !node.Ready }

// isOutsideFailure leaves out the nodes that are meant to be out of service: those that we drained or
// retire, those that are being removed, and those that are parked. Nobody meant a node to be sick, so one that
// matches a trigger counts even once it is drained.
func isOutsideFailure(node *cluster.Node, pool *cluster.Pool) bool {
	if pool.Matching(node) != nil && !node.Leaving {
		return true
	}
	if !isOutOfService(node) || node.Leaving || node.Parked {
		return false
	}
	ours := nodestate.MarksOf(node)
	return len(ours.Retiring) == 0 && (!node.Cordoned || len(ours.Holds) == 0)
}

func controlPlaneUnhealthyReason(snapshot cluster.Snapshot, node *cluster.Node) string {
	if !node.ControlPlane {
		return ""
	}
	if !node.Ready {
		return "is not Ready"
	}
	for _, pod := range snapshot.PodsOn(node.Name) {
		if pod.Static && !pod.Ready && pod.Phase != corev1.PodSucceeded {
			return "has the unready static pod " + pod.String()
		}
	}
	return ""
}
