package cluster

import (
	"slices"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// NodeConstraints is what a pod's selector, affinity and volumes ask of a node. It is empty if they allow any.
type NodeConstraints []func(*corev1.Node) (bool, error)

// scratchNodes saves allocating a kilobyte for each match. The matchers take a whole Node, and read only its name and labels.
var scratchNodes = sync.Pool{New: func() any { return &corev1.Node{} }}

// Allow reports whether a node meets them all.
func (c NodeConstraints) Allow(node *Node) bool {
	candidate := scratchNodes.Get().(*corev1.Node)
	defer scratchNodes.Put(candidate)
	candidate.Name, candidate.Labels = node.Name, node.Labels
	for _, matches := range c {
		// The scheduler, too, takes a term that it cannot read to match nothing.
		if ok, err := matches(candidate); err != nil || !ok {
			return false
		}
	}
	return true
}

// NodeConstraintsOf returns a pod's constraints, which for one that has a node are those of its replacement.
func (s Snapshot) NodeConstraintsOf(pod *Pod) (constraints NodeConstraints) {
	if pod.unscheduled == nil {
		if needs := s.NeedsOf(pod); restrictsNodes(needs) {
			constraints = append(constraints, nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *needs}).Match)
		}
	} else if pod.unscheduled.affinity != nil {
		constraints = append(constraints, pod.unscheduled.affinity.Match)
	}
	for _, volume := range s.confiningVolumes(pod) {
		constraints = append(constraints, volume.nodeAffinity.Match)
	}
	return constraints
}

func (s Snapshot) confiningVolumes(pod *Pod) (confining []*Volume) {
	for _, claim := range pod.Claims {
		// An ephemeral volume is its pod's own, and the replacement gets another.
		isLeftBehind := pod.unscheduled == nil && pod.OwnsClaim(claim)
		if bound := s.VolumeOf(pod.Namespace, claim); bound != nil && bound.nodeAffinity != nil && !isLeftBehind {
			confining = append(confining, bound)
		}
	}
	return confining
}

// Suits reports whether an unscheduled pod could run on a node but for its cordon, going by its selector,
// affinity, volumes and tolerations.
func (s Snapshot) Suits(node *Node, pod *Pod) bool {
	isNoCordon := func(taint *corev1.Taint) bool { return taint.Key != corev1.TaintNodeUnschedulable }
	return pod.Tolerates(node, isNoCordon) && s.NodeConstraintsOf(pod).Allow(node)
}

// Tolerates reports whether an unscheduled pod tolerates each of a node's hard taints that counts.
func (p *Pod) Tolerates(node *Node, counts func(*corev1.Taint) bool) bool {
	return p.unscheduled != nil && p.unscheduled.tolerate(node, counts)
}

func (u *unscheduled) tolerate(node *Node, counts func(*corev1.Taint) bool) bool {
	_, isRepelled := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Taints, u.tolerations, func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && counts(taint)
	}, true)
	return !isRepelled
}

// PinnedTo returns the only node that a pod's selector, affinity and volumes allow. It returns nil if they allow several
// or none, or if the pod has no such constraints.
func (s Snapshot) PinnedTo(pod *Pod) *Node {
	constraints := s.NodeConstraintsOf(pod)
	if len(constraints) == 0 {
		return nil
	}
	nodes := s.candidatesFor(pod)
	if i := slices.IndexFunc(nodes, constraints.Allow); i >= 0 && !slices.ContainsFunc(nodes[i+1:], constraints.Allow) {
		return nodes[i]
	}
	return nil
}

// candidatesFor returns a list that has every node within reach of a pod's volumes. Without this shortcut, a check of a cluster
// with local volumes would match each such pod against each node.
func (s Snapshot) candidatesFor(pod *Pod) []*Node {
	var reach *corev1.NodeSelector
	if volumes := s.confiningVolumes(pod); len(volumes) > 0 {
		reach = volumes[0].Reach
	}
	return s.NodesAround(reach)
}

// nodesByLabel is a key of a snapshot's memo.
type nodesByLabel string

// NodesAround returns a list that has every node that a selector matches, and for the usual selector, which lists the values
// of a label, few others. The selector may be nil. The list may be shared, so nothing may modify it.
func (s Snapshot) NodesAround(selector *corev1.NodeSelector) (nodes []*Node) {
	// No node has a label without a key, so this requirement finds all of them.
	in := corev1.NodeSelectorRequirement{Values: []string{""}}
	if selector != nil && len(selector.NodeSelectorTerms) == 1 {
		for _, each := range selector.NodeSelectorTerms[0].MatchExpressions {
			if each.Operator == corev1.NodeSelectorOpIn && in.Key != corev1.LabelHostname {
				in = each
			}
		}
	}
	byValue := memoize(s, nodesByLabel(in.Key), func() map[string][]*Node {
		byValue := map[string][]*Node{}
		for _, node := range s.Nodes() {
			byValue[node.Labels[in.Key]] = append(byValue[node.Labels[in.Key]], node)
		}
		return byValue
	})
	if len(in.Values) == 1 {
		return byValue[in.Values[0]]
	}
	for value := range sets.New(in.Values...) {
		nodes = append(nodes, byValue[value]...)
	}
	return nodes
}
