package nodestate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// State is our part of a Node, as it should be.
type State struct {
	Cordoned bool
	// Annotations and Labels have those that the coordinator has a say in. An empty one is to be absent.
	Annotations, Labels map[string]string
	// Taints is the whole list, other people's too.
	Taints []corev1.Taint
	// Conditions are all that are to be ours.
	Conditions []corev1.NodeCondition
}

// Wishes is what a node's drains ask of it, besides what their holds do.
type Wishes struct {
	// SoftTaint steers new pods away.
	SoftTaint bool
	// Closed keeps them off while jobs finish, and Suspect after a regression.
	Closed, Suspect bool
	// BlockScaleDown keeps autoscalers off a node that no drain holds any more.
	BlockScaleDown bool
	// BeforeDrainLabel keeps the pod of the node's beforeDrain hook off it.
	BeforeDrainLabel bool
}

// Apply completes a state with the taints, labels and annotations that the next marks ask for, and with the marks themselves.
//
// Others set the same taint, labels and annotations. So the marks say which ones we own, and only those are taken away again.
func (s *State) Apply(node *cluster.Node, next Marks, wishes Wishes) {
	stored := MarksOf(node)
	blocksScaleDown := slices.ContainsFunc(next.Holds, func(hold Hold) bool { return hold.BlocksScaleDown })
	excludes := slices.ContainsFunc(next.Holds, func(hold Hold) bool { return hold.Excludes })
	s.Taints, s.Labels = slices.Clone(node.Taints), map[string]string{}
	next.Tainted = s.setRetiringTaint(len(next.Retiring) > 0, stored.Tainted)
	s.setTaint(corev1.Taint{Key: v1.UpcomingTaint, Effect: corev1.TaintEffectPreferNoSchedule}, wishes.SoftTaint)
	s.setTaint(corev1.Taint{Key: v1.ClosedTaint, Effect: corev1.TaintEffectNoSchedule}, wishes.Closed)
	s.setTaint(corev1.Taint{Key: v1.RegressedTaint, Effect: corev1.TaintEffectNoSchedule}, wishes.Suspect)
	next.Excluded = s.setLabel(node, corev1.LabelNodeExcludeBalancers, excludes, stored.Excluded)
	next.NoRemediation = s.setLabel(node, names.NoRemediationLabel, blocksScaleDown, stored.NoRemediation)
	// Nobody else sets this label, so it needs no mark.
	hookLabel := names.BeforeDrainLabel(node.Name)
	s.setLabel(node, hookLabel, wishes.BeforeDrainLabel, node.Labels[hookLabel] != "")
	next.Replaced = s.blockScaleDown(node, blocksScaleDown || wishes.BlockScaleDown, stored.Replaced)
	s.Annotations[Annotation] = next.Encode()
}

func (s *State) setRetiringTaint(wanted, wasOurs bool) (isOurs bool) {
	isRetiring := func(taint corev1.Taint) bool {
		return taint.Key == v1.RetiringTaint && taint.Effect == corev1.TaintEffectNoSchedule
	}
	// One with a value comes from the node's group, and has taken the place of ours.
	isOurTaint := func(taint corev1.Taint) bool { return wasOurs && isRetiring(taint) && taint.Value == "" }
	switch {
	case !wanted:
		s.Taints = slices.DeleteFunc(s.Taints, isOurTaint)
		return false
	case slices.ContainsFunc(s.Taints, isRetiring):
		return slices.ContainsFunc(s.Taints, isOurTaint)
	default:
		s.Taints = append(s.Taints, corev1.Taint{Key: v1.RetiringTaint, Effect: corev1.TaintEffectNoSchedule})
		return true
	}
}

// setTaint is for a taint that nobody else sets.
func (s *State) setTaint(taint corev1.Taint, wanted bool) {
	isIt := func(other corev1.Taint) bool { return other.Key == taint.Key }
	if !wanted {
		s.Taints = slices.DeleteFunc(s.Taints, isIt)
	} else if !slices.ContainsFunc(s.Taints, isIt) {
		s.Taints = append(s.Taints, taint)
	}
}

func (s *State) setLabel(node *cluster.Node, label string, wanted, wasOurs bool) (isOurs bool) {
	_, present := node.Labels[label]
	switch {
	case wanted && !present:
		s.Labels[label] = "true"
	case !wanted && wasOurs:
		s.Labels[label] = ""
	}
	return wanted && (wasOurs || !present)
}

// blockScaleDown takes and returns the earlier values of the autoscalers' annotations that we have replaced.
func (s *State) blockScaleDown(node *cluster.Node, wanted bool, replaced map[string]string) map[string]string {
	next := map[string]string{}
	for _, key := range names.KeepNodeAnnotations {
		current := node.Annotations[key]
		switch earlier, isOurs := replaced[key]; {
		case wanted && isOurs:
			// If someone has changed it since, theirs is the last word.
			next[key] = earlier
		case wanted && current != "true":
			s.Annotations[key], next[key] = "true", current
		case isOurs && current == "true":
			s.Annotations[key] = earlier
		}
	}
	return next
}

// Restored returns a node's state as if nodedrain had never been there. It needs nothing but the Node.
func Restored(node *cluster.Node) State {
	marks := MarksOf(node)
	state := State{Cordoned: node.Cordoned && !marks.Cordoned, Annotations: map[string]string{}}
	for key := range node.Annotations {
		if strings.HasPrefix(key, v1.GroupVersion.Group+"/") {
			state.Annotations[key] = ""
		}
	}
	if len(marks.Holds) > 0 {
		// It would let the node's daemon reboot a node that is taking pods again.
		state.Annotations[OpenShiftHandshake.Applied] = ""
	}
	state.Apply(node, Marks{}, Wishes{})
	return state
}
