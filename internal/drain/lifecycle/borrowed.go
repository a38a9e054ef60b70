package lifecycle

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Others set the taint, the labels and the annotations below as well. Each function adds one to a node's
// state while a hold asks for it, notes in next whether that was our doing, and takes away only then.

func (n *nodePlanner) borrowTaint(state *NodeState, next *nodestate.Marks) {
	isRetiring := func(taint corev1.Taint) bool {
		return taint.Key == v1.RetiringTaint && taint.Effect == corev1.TaintEffectNoSchedule
	}
	// One with a value comes from the node's group, and has taken the place of ours.
	isOurs := func(taint corev1.Taint) bool { return n.marks.Tainted && isRetiring(taint) && taint.Value == "" }

	state.Taints = slices.Clone(n.node.Taints)
	switch {
	case len(next.Retiring) == 0:
		state.Taints = slices.DeleteFunc(state.Taints, isOurs)
	case slices.ContainsFunc(state.Taints, isRetiring):
		next.Tainted = slices.ContainsFunc(state.Taints, isOurs)
	default:
		state.Taints = append(state.Taints, corev1.Taint{Key: v1.RetiringTaint, Effect: corev1.TaintEffectNoSchedule})
		next.Tainted = true
	}
}

func (n *nodePlanner) borrowLabels(state *NodeState, next *nodestate.Marks) {
	state.Labels = map[string]string{}
	borrow := func(label string, wasOurs bool, wants func(nodestate.Hold) bool) (isOurs bool) {
		_, present := n.node.Labels[label]
		wanted := slices.ContainsFunc(next.Holds, wants)
		switch {
		case wanted && !present:
			state.Labels[label] = "true"
		case !wanted && wasOurs:
			state.Labels[label] = ""
		}
		return wanted && (wasOurs || !present)
	}
	next.Excluded = borrow(corev1.LabelNodeExcludeBalancers, n.marks.Excluded, func(hold nodestate.Hold) bool { return hold.Excludes })
	next.NoRemediation = borrow(names.NoRemediationLabel, n.marks.NoRemediation, func(hold nodestate.Hold) bool { return hold.Keeps })
}

// borrowAnnotations keeps autoscalers off through a soak too. They would remove the node while it is still empty, and
// the next drain would bring one that is not updated.
func (n *nodePlanner) borrowAnnotations(state *NodeState, next *nodestate.Marks) {
	wanted := slices.ContainsFunc(next.Holds, func(hold nodestate.Hold) bool { return hold.Keeps }) || slices.ContainsFunc(n.plan.Steps, n.soaks)
	next.Replaced = map[string]string{}
	for _, key := range names.KeepNodeAnnotations {
		current := n.node.Annotations[key]
		earlier, replaced := n.marks.Replaced[key]
		switch {
		case wanted && replaced:
			// If someone has changed it since, theirs is the last word.
			next.Replaced[key] = earlier
		case wanted && current != "true":
			state.Annotations[key], next.Replaced[key] = "true", current
		case replaced && current == "true":
			state.Annotations[key] = earlier
		}
	}
}

func (n *nodePlanner) soaks(step Step) bool {
	spec, status := step.Next.Spec, step.Next.Status
	return spec.Mode == v1.ModeMaintain && spec.NodeUID == n.node.UID && status.Phase == v1.PhaseReturning && n.pools.OfDrain(step.Next, n.node).Soak() > 0
}
