package placement

import (
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// A nodeIndex caches which nodes could take which pods, so that a trial need not go through them all.
type nodeIndex struct {
	// open are the nodes that could run a new pod, in order of name. A cordon is one of their taints.
	open       []*nodeInfo
	eligible   map[*constraint]*eligible
	candidates map[*shape]*candidates
}

func newNodeIndex() nodeIndex {
	return nodeIndex{eligible: map[*constraint]*eligible{}, candidates: map[*shape]*candidates{}}
}

// eligible are the open nodes that a constraint selects, and those of them whose taints it tolerates.
type eligible struct{ selected, tolerated []*nodeInfo }

// candidates are the open nodes for a shape.
type candidates struct {
	*eligible
	shape *shape
	// fitting are the tolerated nodes that have room for the shape before any trial. It is filled from unseen, and only as
	// far as a search has had to look: in a cluster with room, the first few nodes do.
	fitting, unseen []*nodeInfo
	// next is where in fitting the last search succeeded. The next starts there, and so skips the nodes that are full.
	next int
}

func (c *nodeIndex) candidatesFor(s *shape) *candidates {
	if c.candidates[s] == nil {
		nodes := c.eligibleFor(s.constraint)
		c.candidates[s] = &candidates{eligible: nodes, shape: s, unseen: nodes.tolerated}
	}
	return c.candidates[s]
}

func (c *nodeIndex) eligibleFor(rule *constraint) *eligible {
	if known := c.eligible[rule]; known != nil {
		return known
	}
	nodes := &eligible{}
	required := nodeaffinity.NewRequiredNodeAffinity(rule.spec.NodeSelector, rule.spec.Affinity)
	for _, node := range c.open {
		// The scheduler, too, takes a term that it cannot read to match nothing.
		if matches, _ := required.Match(node.Node); !matches {
			continue
		}
		nodes.selected = append(nodes.selected, node)
		if _, barred := rule.untolerated(node); !barred {
			nodes.tolerated = append(nodes.tolerated, node)
		}
	}
	c.eligible[rule] = nodes
	return nodes
}

// find returns a fitting node that passes the test, or nil.
func (c *candidates) find(accepts func(*nodeInfo) bool) *nodeInfo {
	for at := c.next; at < len(c.fitting) || c.addFitting(); at++ {
		if accepts(c.fitting[at]) {
			c.next = at
			return c.fitting[at]
		}
	}
	for at, node := range c.fitting[:c.next] {
		if accepts(node) {
			c.next = at
			return node
		}
	}
	return nil
}

// addFitting adds one node to fitting, if there is another.
func (c *candidates) addFitting() (found bool) {
	for !found && len(c.unseen) > 0 {
		if found = c.shape.fitsIn(c.unseen[0].idle); found {
			c.fitting = append(c.fitting, c.unseen[0])
		}
		c.unseen = c.unseen[1:]
	}
	return found
}

func (c *constraint) untolerated(node *nodeInfo) (taint corev1.Taint, found bool) {
	bars := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	// A cluster that stores a toleration with Lt or Gt also honours it.
	const withComparisons = true
	return scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, c.spec.Tolerations, bars, withComparisons)
}

func (s *shape) fitsIn(free amounts) bool {
	for name, amount := range s.amounts {
		if amount > free[name] {
			return false
		}
	}
	return true
}
