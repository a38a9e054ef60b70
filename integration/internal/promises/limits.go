package promises

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var controlPlaneRoles = []string{"control-plane", "controlplane", "etcd"}

// checkLimits looks at the moments when a node is taken: by its slot, and by its cordon.
func (r *replay) checkLimits(before runtime.Object, change Change) {
	node := r.nodes[nodeOf(change.Object)]
	if node == nil || !r.takes(before, change.Object) || r.startsUnasked(node) {
		return
	}
	var others []*corev1.Node
	for _, name := range slices.Sorted(maps.Keys(r.nodes)) {
		if name == node.Name || !slices.ContainsFunc(r.drainsOf(name), holdsSlot) {
			continue
		}
		if others = append(others, r.nodes[name]); isControlPlane(node) && isControlPlane(r.nodes[name]) {
			r.breach(LimitsHold, "control-plane node %s started while %s held a slot", node.Name, name)
		}
	}
	switch pool := r.poolOf(node); {
	case pool == nil, r.urgent(node.Name), r.hasSlotOfAnother(node, pool):
	case r.requestTogether(node.Name) != "":
		r.checkTogether(node, others)
	case r.isCordonedForRepair(change.Object):
		// The Node is written before the status that shows the slot. That write is judged next, as a repair's.
	case r.isUnderRepair(node.Name):
		r.checkRepairs(node, pool)
	case r.isHeldByIllness(node.Name, others):
		r.unblocking.Insert(node.Name)
	default:
		// A repair may have come after this node's first slot was granted, and even before the status that shows that grant.
		granted, isGrant := change.Object.(*v1.NodeDrain)
		isFirst := isGrant && !ever(r.lately(), func(drain *v1.NodeDrain) bool {
			return drain.Name != granted.Name && drain.Spec.NodeName == node.Name && holdsSlot(drain)
		})
		r.checkPool(node, pool, slices.DeleteFunc(others, func(other *corev1.Node) bool {
			hasPassed := r.isUnderRepair(other.Name) || r.unblocking.Has(other.Name)
			return r.urgent(other.Name) || r.startsUnasked(other) && !r.hasLongHeldSlot(other.Name) || hasPassed && (!isFirst || !r.hasLongHeldSlot(other.Name))
		}))
	}
}

func (r *replay) checkPool(node *corev1.Node, pool *v1.DrainPool, others []*corev1.Node) {
	inPool := []string{node.Name}
	for _, other := range others {
		r.checkDomains(node, other)
		if r.poolOf(other) == pool {
			inPool = append(inPool, other.Name)
		}
	}
	inPool = append(inPool, r.deletedHolders(pool)...)
	if len(inPool) > r.limitOf(pool) {
		r.breach(LimitsHold, "%v were out at once, but pool %s allows %d", inPool, pool.Name, r.limitOf(pool))
	}
}

// hasSlotOfAnother is true of a node that has changed pools since its grant. The new pool's limits had no say in that.
func (r *replay) hasSlotOfAnother(node *corev1.Node, pool *v1.DrainPool) bool {
	return slices.ContainsFunc(r.drainsOf(node.Name), func(drain *v1.NodeDrain) bool {
		return drain.Status.Slot != nil && drain.Status.Slot.Pool != pool.Name
	})
}

func (r *replay) hasLongHeldSlot(node string) bool {
	return always(r.lately(), func(drain *v1.NodeDrain) bool { return drain.Spec.NodeName == node && holdsSlot(drain) })
}

// deletedHolders names the nodes that are gone, and still hold one of a pool's slots.
func (r *replay) deletedHolders(pool *v1.DrainPool) []string {
	nodes := sets.New[string]()
	for _, drain := range r.drains {
		if name := drain.Spec.NodeName; holdsSlot(drain) && drain.Status.Pool == pool.Name && r.nodes[name] == nil && !r.urgent(name) && !isRepair(drain) {
			nodes.Insert(name)
		}
	}
	return sets.List(nodes)
}

func (r *replay) checkDomains(node, other *corev1.Node) {
	pool, otherPool := r.poolOf(node), r.poolOf(other)
	rule := pool.Spec.FailureDomain
	sameDomain := node.Labels[string(rule.Label)] == other.Labels[string(rule.Label)]
	takeTurns := pool == otherPool || rule.Scope == v1.ScopeCluster && otherPool != nil && otherPool.Spec.FailureDomain == rule

	if rule.Policy == v1.OneDomain && takeTurns && !sameDomain {
		r.breach(LimitsHold, "%s started while %s, in another domain, held a slot", node.Name, other.Name)
	}
	if rule.Policy == v1.OnePerDomain && pool == otherPool && sameDomain {
		r.breach(LimitsHold, "%s started while %s, in the same domain, held a slot", node.Name, other.Name)
	}
}

func (r *replay) takes(before, after runtime.Object) bool {
	switch after := after.(type) {
	case *v1.NodeDrain:
		old, _ := before.(*v1.NodeDrain)
		return holdsSlot(after) && (old == nil || !holdsSlot(old))
	case *corev1.Node:
		old, _ := before.(*corev1.Node)
		return old != nil && !old.Spec.Unschedulable && after.Spec.Unschedulable && r.byCoordinator(after)
	}
	return false
}

func holdsSlot(drain *v1.NodeDrain) bool {
	return drain.Status.Slot != nil || drain.Status.Phase == v1.PhaseDraining && !onlyWaits(drain)
}

// onlyWaits is true of a drain that lets jobs finish, or waits for a team's window. It needs no slot, as long as it removes no pod.
func onlyWaits(drain *v1.NodeDrain) bool {
	mayWait := drain.Spec.Mode == v1.ModeRetire || drain.Status.Reason == v1.ReasonWaitingForJobs || drain.Status.Reason == v1.ReasonWaitingForTeam
	return mayWait && drain.Status.Phase == v1.PhaseDraining && drain.Status.Slot == nil
}

func isControlPlane(node *corev1.Node) bool {
	return slices.ContainsFunc(controlPlaneRoles, func(role string) bool {
		_, labelled := node.Labels["node-role.kubernetes.io/"+role]
		return labelled
	})
}

func (r *replay) urgent(node string) bool {
	return slices.ContainsFunc(r.drainsOf(node), func(drain *v1.NodeDrain) bool {
		rush, hasDeadline := r.facts.rushes[drain.Spec.Request]
		return r.facts.urgent.Has(drain.Spec.Request) || hasDeadline && !r.now.Before(rush)
	})
}

func (r *replay) poolOf(node *corev1.Node) *v1.DrainPool { return poolAmong(r.pools, node) }

func poolAmong(pools map[string]*v1.DrainPool, node *corev1.Node) *v1.DrainPool {
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		selector, err := pools[name].Spec.NodeSelector.Compile()
		if name != v1.DefaultPool && err == nil && selector.Matches(labels.Set(node.Labels)) {
			return pools[name]
		}
	}
	return pools[v1.DefaultPool]
}

func (r *replay) limitOf(pool *v1.DrainPool) int { return r.shareOf(pool, pool.Spec.MaxUnavailable) }

func (r *replay) shareOf(pool *v1.DrainPool, share *intstr.IntOrString) int {
	size := 0
	for _, node := range r.nodes {
		if r.poolOf(node) == pool {
			size++
		}
	}
	// The schema also accepts a plain number in quotes.
	value := intstr.Parse(share.String())
	limit, _ := intstr.GetScaledValueFromIntOrPercent(&value, size, false) // what it cannot read counts as 1
	return max(limit, 1)
}
