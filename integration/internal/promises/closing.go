package promises

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// ClosingIsBounded is that nodes are closed ahead only for a roll that can go on, and within its pool's limits.
const ClosingIsBounded Promise = "closing ahead is bounded"

// excessTime is how long more capacity than maxUnavailable may be idle on closed nodes.
const excessTime = time.Minute

// closings judges by how long something lasts, since a node that was closed on stale news is opened again at no cost to any pod.
type closings struct {
	*replay
	// due has each thing that is wrong now, and when it has to be over.
	due map[string]time.Time
}

func (r *replay) checkClosings() rule {
	c := &closings{replay: r}
	return func(runtime.Object, Change) {
		c.update()
		// Nothing changes before the next change.
		until := r.record.End
		if next := r.position + 1; next < len(r.record.Changes) {
			until = r.record.Changes[next].At
		}
		for _, wrong := range slices.Sorted(maps.Keys(c.due)) {
			if until.After(c.due[wrong]) {
				r.breach(ClosingIsBounded, "%s", wrong)
			}
		}
	}
}

func (c *closings) update() {
	due := map[string]time.Time{}
	note := func(allowed time.Duration, format string, args ...any) {
		wrong := fmt.Sprintf(format, args...)
		if due[wrong] = c.due[wrong]; due[wrong].IsZero() {
			due[wrong] = c.now.Add(allowed + reactionTime)
		}
	}
	count, idle := map[*v1.DrainPool]int{}, map[*v1.DrainPool]float64{}
	for name, node := range c.nodes {
		if !hasTaint(node, v1.ClosedTaint) || c.poolOf(node) == nil || c.urgent(name) || slices.ContainsFunc(c.drainsOf(name), holdsSlot) {
			continue
		}
		pool := c.poolOf(node)
		if why := c.whyOpen(node, pool); why != "" {
			note(0, "%s stayed closed %s", name, why)
		}
		if count[pool]++; !slices.ContainsFunc(c.drainsOf(name), isClosedForGang) {
			idle[pool] += c.idleShare(node)
		}
	}
	for pool := range count {
		if count[pool] > c.closeAheadOf(pool) {
			note(0, "more nodes of pool %s stayed closed than its closeAhead", pool.Name)
		}
		if idle[pool] > float64(c.limitOf(pool)) {
			note(excessTime, "more than the maxUnavailable of pool %s stayed idle on closed nodes", pool.Name)
		}
	}
	c.due = due
}

// whyOpen says why a node should not be closed, or is empty.
func (r *replay) whyOpen(node *corev1.Node, pool *v1.DrainPool) string {
	queued := slices.DeleteFunc(r.drainsOf(node.Name), func(drain *v1.NodeDrain) bool {
		return drain.Status.Phase != v1.PhaseQueued || drain.Spec.Cancel
	})
	mayGoOn := func(drain *v1.NodeDrain) bool {
		roll := rolloutOf(pool, drain)
		return roll.StoppedAt == nil && roll.Phase != v1.RolloutBaking
	}
	switch {
	case len(queued) == 0:
		return "with no drain in the queue"
	case isControlPlane(node):
		return "in the control plane"
	case pool.Spec.Paused:
		return "in a paused pool"
	case pool.Status.HaltedBy != "":
		return "in a halted pool"
	case !slices.ContainsFunc(queued, mayGoOn):
		return "while its roll was baking or had stopped"
	}
	return ""
}

func isClosedForGang(drain *v1.NodeDrain) bool {
	return drain.Status.Closing != nil && len(drain.Status.Closing.Gangs) > 0
}

func (r *replay) closeAheadOf(pool *v1.DrainPool) int {
	switch value := pool.Spec.CloseAhead; {
	case value == nil:
		return len(r.nodes)
	case value.String() == "0", value.String() == "0%":
		return 0
	default:
		return r.shareOf(pool, value)
	}
}

// idleShare is the least part of any resource that a node has to spare. It is 0 unless each of its pods would fit once more.
func (r *replay) idleShare(node *corev1.Node) float64 {
	used, largest, isEmpty := map[corev1.ResourceName]float64{}, map[corev1.ResourceName]float64{}, true
	for _, pod := range r.pods {
		if pod.Spec.NodeName != node.Name || isFinished(pod) {
			continue
		}
		owner := metav1.GetControllerOf(pod)
		isEmpty = isEmpty && owner != nil && owner.Kind == "DaemonSet"
		for name, amount := range requestsOf(pod) {
			used[name], largest[name] = used[name]+amount, max(largest[name], amount)
		}
	}
	if isEmpty {
		return 1
	}
	share := 1.0
	for name, amount := range used {
		all := node.Status.Allocatable[name]
		free := all.AsApproximateFloat64() - amount
		if free < largest[name] {
			return 0
		}
		if amount > 0 {
			share = min(share, free/(free+amount))
		}
	}
	return share
}

func requestsOf(pod *corev1.Pod) map[corev1.ResourceName]float64 {
	requests := map[corev1.ResourceName]float64{corev1.ResourcePods: 1}
	for _, container := range pod.Spec.Containers {
		for name, quantity := range container.Resources.Requests {
			requests[name] += quantity.AsApproximateFloat64()
		}
	}
	return requests
}
