package placement

import (
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// A catalogue remembers which nodes could take which pods, so that a trial need not go through them all.
type catalogue struct {
	// open are the nodes that could run a new pod, in order of name. A cordon is one of their taints.
	open      []*host
	permitted map[*constraint]*permitted
	choices   map[*shape]*choices
	// labelled has the open nodes by a label's key and value, for the keys that volumes go by.
	labelled map[string]map[string][]*host
}

func newCatalogue() catalogue {
	return catalogue{permitted: map[*constraint]*permitted{}, choices: map[*shape]*choices{}, labelled: map[string]map[string][]*host{}}
}

// permitted are the open nodes that a constraint selects, and those of them whose taints it tolerates.
type permitted struct{ selected, tolerated []*host }

// choices are the open nodes for a shape.
type choices struct {
	*permitted
	shape *shape
	// roomy are the tolerated nodes that have room as the cluster is, as far as any search has had to look.
	roomy, unseen []*host
	// next is where in roomy the last search succeeded. Going on from there keeps searches short.
	next int
}

func (c *catalogue) choicesFor(s *shape) *choices {
	if c.choices[s] == nil {
		nodes := c.permittedBy(s.constraint)
		c.choices[s] = &choices{permitted: nodes, shape: s, unseen: nodes.tolerated}
	}
	return c.choices[s]
}

func (c *catalogue) permittedBy(rule *constraint) *permitted {
	if known := c.permitted[rule]; known != nil {
		return known
	}
	nodes := &permitted{}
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
	c.permitted[rule] = nodes
	return nodes
}

// around returns groups of open nodes, which between them have every one that can reach a volume.
func (c *catalogue) around(v *volume) [][]*host {
	if v.pin == nil {
		return [][]*host{c.open}
	}
	byValue := c.labelled[v.pin.Key]
	if byValue == nil {
		byValue = map[string][]*host{}
		for _, node := range c.open {
			value := node.Labels[v.pin.Key]
			byValue[value] = append(byValue[value], node)
		}
		c.labelled[v.pin.Key] = byValue
	}
	var groups [][]*host
	for _, value := range v.pin.Values {
		groups = append(groups, byValue[value])
	}
	return groups
}

// find returns a roomy node that suits, or nil.
func (c *choices) find(suits func(*host) bool) *host {
	for at := c.next; at < len(c.roomy) || c.lookFurther(); at++ {
		if suits(c.roomy[at]) {
			c.next = at
			return c.roomy[at]
		}
	}
	for at, node := range c.roomy[:c.next] {
		if suits(node) {
			c.next = at
			return node
		}
	}
	return nil
}

// lookFurther adds one node to roomy, if there is another.
func (c *choices) lookFurther() (found bool) {
	for !found && len(c.unseen) > 0 {
		if found = c.shape.fitsIn(c.unseen[0].idle); found {
			c.roomy = append(c.roomy, c.unseen[0])
		}
		c.unseen = c.unseen[1:]
	}
	return found
}

func (c *constraint) untolerated(node *host) (taint corev1.Taint, found bool) {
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
