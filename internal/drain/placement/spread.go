package placement

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// spread is a topology spread constraint with DoNotSchedule, compiled once for all the pods that have it.
type spread struct {
	namespace, topologyKey       string
	pods                         labels.Selector
	maxSkew, minDomains          int
	honorsAffinity, honorsTaints bool
}

func (inv *Inventory) spreadsOf(pod *corev1.Pod) (rules []*spread) {
	for _, each := range pod.Spec.TopologySpreadConstraints {
		if each.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}
		// Older API servers leave matchLabelKeys to the scheduler. Merging them twice does no harm.
		own := labels.Set{}
		for _, key := range each.MatchLabelKeys {
			if value, has := pod.Labels[key]; has {
				own[key] = value
			}
		}
		key := pod.Namespace + "/" + own.String() + "/" + encode(&each)
		if inv.spreads[key] == nil {
			more, _ := labels.SelectorFromSet(own).Requirements()
			inv.spreads[key] = &spread{
				namespace: pod.Namespace, topologyKey: each.TopologyKey, pods: compile(each.LabelSelector).Add(more...),
				maxSkew: int(each.MaxSkew), minDomains: int(ptr.Deref(each.MinDomains, 1)), honorsTaints: honorsTaints(each),
				honorsAffinity: ptr.Deref(each.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor,
			}
		}
		rules = append(rules, inv.spreads[key])
	}
	return rules
}

func honorsTaints(source corev1.TopologySpreadConstraint) bool {
	return ptr.Deref(source.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor
}

// counts follows the scheduler, which counts no pod for an empty selector.
func (r *spread) counts(pod *cluster.Pod) bool {
	return !r.pods.Empty() && r.pods.Matches(labels.Set(pod.Labels))
}

// topology is the nodes that a spread constraint counts. A node that takes no pods is among them, unless a
// policy leaves it out: that is how a cordoned node comes to hold the minimum down.
type topology struct {
	domainOf map[*nodeInfo]string
	nodesIn  map[string]int
}

type topologyKey struct {
	*constraint
	// allKeys are those of all the pod's constraints. A node counts only if it has each.
	key, allKeys                 string
	honorsAffinity, honorsTaints bool
}

func (p *Planner) topologyOf(pod *podInfo, rule *spread) *topology {
	keys := make([]string, len(pod.spreads))
	for i, each := range pod.spreads {
		keys[i] = each.topologyKey
	}
	id := topologyKey{pod.constraint, rule.topologyKey, strings.Join(keys, ","), rule.honorsAffinity, rule.honorsTaints}
	if known := p.topologies[id]; known != nil {
		return known
	}
	found := &topology{domainOf: map[*nodeInfo]string{}, nodesIn: map[string]int{}}
	required := nodeaffinity.NewRequiredNodeAffinity(pod.spec.NodeSelector, pod.spec.Affinity)
	for _, node := range p.nodeInfos {
		selected, _ := required.Match(node.Node)
		_, barred := pod.untolerated(node)
		if rule.honorsAffinity && !selected || rule.honorsTaints && barred ||
			slices.ContainsFunc(keys, func(key string) bool { return !labels.Set(node.Labels).Has(key) }) {
			continue
		}
		found.domainOf[node] = node.Labels[rule.topologyKey]
		found.nodesIn[found.domainOf[node]]++
	}
	p.topologies[id] = found
	return found
}

// domainsLost returns how many domains consist of nothing but the nodes that are drained.
func (t *trial) domainsLost(of *topology) int {
	if lost, known := t.lost[of]; known {
		return lost
	}
	drained, lost := map[string]int{}, sets.New[string]()
	for name := range t.from {
		if value, counted := of.domainOf[t.nodeInfos[name]]; counted {
			if drained[value]++; drained[value] == of.nodesIn[value] {
				lost.Insert(value)
			}
		}
	}
	t.lost[of] = lost.Len()
	return lost.Len()
}

// skew is where one spread constraint stands for one pod.
type skew struct {
	*spread
	podsIn map[string]int
	// most is how many pods a domain may have, and still take this one.
	most int
}

// skewsOf counts again, which takes one step for each node that has a selected pod.
func (t *trial) skewsOf(pod *podInfo, alwaysHonorTaints bool) []skew {
	var skews []skew
	for _, own := range pod.spreads {
		rule := *own
		rule.honorsTaints = rule.honorsTaints || alwaysHonorTaints
		nodes, skipsDrained := t.topologyOf(pod, &rule), rule.honorsTaints && !pod.ToleratesCordon
		each := skew{spread: own, podsIn: map[string]int{}, most: rule.maxSkew}
		for node, pods := range t.spreadOver[own] {
			if value, counted := nodes.domainOf[node]; counted && (!skipsDrained || !t.from.Has(node.Name)) {
				each.podsIn[value] += pods
			}
		}
		domains := len(nodes.nodesIn)
		if skipsDrained {
			domains -= t.domainsLost(nodes)
		}
		// The global minimum is zero if a domain has no pod, or if there are fewer domains than minDomains.
		if len(each.podsIn) == domains && domains >= max(1, rule.minDomains) {
			each.most += slices.Min(slices.Collect(maps.Values(each.podsIn)))
		}
		if rule.pods.Matches(labels.Set(pod.Labels)) {
			each.most--
		}
		skews = append(skews, each)
	}
	return skews
}

// violatedSpread returns a constraint that keeps the pod off the node.
func violatedSpread(skews []skew, node *nodeInfo) *spread {
	for _, each := range skews {
		if value, has := node.Labels[each.topologyKey]; !has || each.podsIn[value] > each.most {
			return each.spread
		}
	}
	return nil
}
