package closing

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A Share is a part of one node's capacity, in thousandths.
type Share int64

// Whole is all of a node.
const Whole Share = 1000

// amounts are in each resource's own unit, but for CPU, which is in thousandths.
type amounts map[corev1.ResourceName]int64

func amountsOf(list corev1.ResourceList) amounts {
	found := amounts{}
	for name, quantity := range list {
		if found[name] = quantity.Value(); name == corev1.ResourceCPU {
			found[name] = quantity.MilliValue()
		}
	}
	return found
}

func requestsOf(snapshot cluster.Snapshot, pod *cluster.Pod) amounts {
	requests := amountsOf(resource.PodRequests(&corev1.Pod{Spec: *snapshot.NeedsOf(pod)}, resource.PodResourcesOptions{}))
	requests[corev1.ResourcePods] = 1
	return requests
}

func (a amounts) subtract(other amounts) {
	for name, amount := range other {
		a[name] -= amount
	}
}

func (a amounts) covers(requests amounts) bool {
	for name, amount := range requests {
		if amount > 0 && amount > a[name] {
			return false
		}
	}
	return true
}

// Capacity is what closing a node takes away.
type Capacity struct {
	// Idle goes by the resource that the node has least of to spare. A node is full once it has no room for another pod like one of
	// its own, since what is left over was of no use before either. It is wholly idle only when it has no such pod at all.
	Idle Share
	free amounts
}

// CapacityOf leaves out what DaemonSets and static pods take.
func CapacityOf(snapshot cluster.Snapshot, node *cluster.Node) Capacity {
	free, usable := amountsOf(node.Allocatable), amountsOf(node.Allocatable)
	var own []amounts
	for _, pod := range snapshot.PodsOn(node.Name) {
		if pod.Finished() {
			continue
		}
		requests := requestsOf(snapshot, pod)
		if free.subtract(requests); pod.OfDaemonSet() || pod.Static {
			usable.subtract(requests)
		} else {
			own = append(own, requests)
		}
	}
	if len(own) == 0 {
		return Capacity{Whole, free}
	}
	if !slices.ContainsFunc(own, free.covers) {
		return Capacity{0, free}
	}
	idle := Whole - 1
	for name, amount := range usable {
		if amount > 0 {
			idle = min(idle, Share(float64(Whole)*float64(max(0, free[name]))/float64(amount)))
		}
	}
	return Capacity{idle, free}
}

// WouldTake reports whether an unscheduled pod could run on the node if that were open.
func (c Capacity) WouldTake(snapshot cluster.Snapshot, node *cluster.Node, pod *cluster.Pod) bool {
	counts := func(taint *corev1.Taint) bool { return taint.Key != v1.ClosedTaint }
	return c.free.covers(requestsOf(snapshot, pod)) && !node.Cordoned && pod.Tolerates(node, counts) && snapshot.NodeConstraintsOf(pod).Allow(node)
}
