package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// occupancy is what is out of service, as one cycle sees it. It counts nodes, not slots: two drains of
// one node take one node away.
type occupancy struct {
	nodes        sets.Set[string]
	controlPlane sets.Set[string]
	pools        map[string]*poolUse
	// domains counts the slots in each of a group's domains that has any.
	domains map[string]map[string]int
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
	// size leaves parked nodes out.
	size, limit int
	// noSlot is the message of the drains that wait for a slot.
	noSlot  string
	nodes   sets.Set[string]
	domains map[string]int
	// outside has the nodes that are down, sick or cordoned through no doing of ours.
	outside sets.Set[string]
	// inParts has the cordoned nodes that are emptied in parts, with a slot or without.
	inParts []string
}

func (u *poolUse) setLimit(pool string, limit int) {
	u.limit, u.noSlot = limit, fmt.Sprintf("Waiting for a slot: pool %s allows %s to be unavailable.", pool, text.Count(limit, "node"))
}

func (s *cycle) countOccupancy() {
	o := &occupancy{
		nodes: sets.New[string](), controlPlane: sets.New[string](), pools: map[string]*poolUse{},
		domains: map[string]map[string]int{}, evicting: map[string]string{}, repairs: map[string]v1.Slot{},
		unhealthyControlPlane: map[string]string{}, triggeredControlPlane: map[string]string{},
	}
	s.use = o
	sizes := map[string]int{}
	for group, count := range s.queue.groups {
		sizes[group.pool] += count.size
	}
	for name, size := range sizes {
		o.pool(name).size = size
		o.pool(name).setLimit(name, s.pools.NamedOrDefault(name).Limit(size))
	}
	for name, entry := range s.Ledger.Slots {
		for _, slot := range s.slotsOf(name, entry) {
			o.take(entry.Node, slot)
		}
		if drain := s.snapshot.Drain(name); drain != nil && isEmptying(drain) && s.emptiesRatherThan(name, o.evicting[entry.Node]) {
			o.evicting[entry.Node] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.queue.notable)) {
		node := s.queue.notable[name]
		pool := s.pools.Of(node)
		isCounted := o.nodes.Has(name) || s.waitsForeign(node, pool)
		if !isCounted && isOutsideFailure(node, pool) {
			o.pool(pool.Name).outside.Insert(name)
		}
		if node.Cordoned && slices.ContainsFunc(s.snapshot.DrainsOn(name), isInParts) {
			o.pool(pool.Name).inParts = append(o.pool(pool.Name).inParts, name)
		}
		if !isCounted && isDown(node, pool) {
			o.down = append(o.down, node)
		}
		if unhealthy := controlPlaneUnhealthyReason(s.snapshot, node); unhealthy != "" {
			o.unhealthyControlPlane[name] = unhealthy
		} else if trigger := pool.Matching(node); trigger != nil && node.ControlPlane {
			o.triggeredControlPlane[name] = "has " + trigger.Signal()
		}
	}
}

// emptiesRatherThan chooses between two drains of a node, and prefers one of our own. other may be empty.
func (s *cycle) emptiesRatherThan(name, other string) bool {
	return other == "" || cmp.Or(trueFirst(!s.isForeign(name), !s.isForeign(other)), cmp.Compare(name, other)) < 0
}

// waitsForeign is true of a healthy node that another program has cordoned, and whose evictions wait in the queue.
func (s *cycle) waitsForeign(node *cluster.Node, pool *cluster.Pool) bool {
	entry := s.queue.nodes[node.Name]
	return entry != nil && !isFaulty(node, pool) && slices.ContainsFunc(entry.candidates, func(c *candidate) bool { return c.is(foreign) })
}

func isFaulty(node *cluster.Node, pool *cluster.Pool) bool {
	return !node.Ready || pool.Matching(node) != nil || triggers.Holding(node) != ""
}

// isEmptying is false of a drain that has emptied its node, and only holds back an update. The notice's drain must not wait for that.
func isEmptying(drain *v1.NodeDrain) bool {
	return IsQueued(drain) || drain.Status.Phase == v1.PhaseDraining && drain.Status.Reason != v1.ReasonNodeBeingLost
}

// slotsOf returns where a drain's slot counts. If the node or its pool has been edited since it was granted, that is in both places.
func (s *cycle) slotsOf(name string, entry Entry) []v1.Slot {
	if node := s.snapshot.Node(entry.Node); node != nil {
		return []v1.Slot{entry.Slot, SlotFor(node, s.pools.Of(node))}
	}
	if drain := s.snapshot.Drain(name); drain != nil {
		renamed := s.pools.InChargeOf(drain, nil)
		return []v1.Slot{entry.Slot, {Pool: renamed.Name, Domain: entry.Domain, Group: groupOf(renamed)}}
	}
	return []v1.Slot{entry.Slot}
}

func (o *occupancy) pool(name string) *poolUse {
	if o.pools[name] == nil {
		o.pools[name] = &poolUse{nodes: sets.New[string](), domains: map[string]int{}, outside: sets.New[string]()}
	}
	return o.pools[name]
}

func (o *occupancy) take(node string, slot v1.Slot) {
	o.nodes.Insert(node)
	use := o.pool(slot.Pool)
	use.nodes.Insert(node)
	use.domains[slot.Domain]++
	use.outside.Delete(node)
	if o.domains[slot.Group] == nil {
		o.domains[slot.Group] = map[string]int{}
	}
	if slot.Group != "" {
		o.domains[slot.Group][slot.Domain]++
	}
	if slot.ControlPlane {
		o.controlPlane.Insert(node)
	}
}

// release undoes a take, for a preview, in which a node has only one slot.
func (o *occupancy) release(node *cluster.Node, pool *cluster.Pool, slot v1.Slot) {
	use, domains := o.pool(slot.Pool), o.domains[slot.Group]
	for _, nodes := range []sets.Set[string]{o.nodes, o.controlPlane, use.nodes} {
		nodes.Delete(node.Name)
	}
	use.domains[slot.Domain]--
	if domains[slot.Domain]--; domains[slot.Domain] <= 0 {
		delete(domains, slot.Domain)
	}
	if isOutsideFailure(node, pool) {
		use.outside.Insert(node.Name)
	}
}

func isOutOfService(node *cluster.Node) bool { return node.Cordoned || !node.Ready }

// isOutsideFailure leaves out the nodes that are meant to be out of service: those that we drained or
// retire, those that are being removed, and those that are parked. Nobody meant a node to be sick, so one that
// matches a trigger counts even once it is drained, and until its trigger has returned it.
func isOutsideFailure(node *cluster.Node, pool *cluster.Pool) bool {
	if (pool.Matching(node) != nil || triggers.Holding(node) != "") && !node.Leaving {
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
