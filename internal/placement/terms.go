package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// term is a required pod affinity or anti-affinity, compiled once for all the pods that have it.
type term struct {
	topologyKey string
	pods        labels.Selector
	// home is the term's only namespace. Where it is empty, the next two say which there are.
	home       string
	namespaces []string
	selected   labels.Selector
}

func (inv *Inventory) termsOf(pod *corev1.Pod, required []corev1.PodAffinityTerm) []*term {
	var terms []*term
	for _, each := range required {
		key := pod.Namespace + "/" + each.String()
		if inv.terms[key] == nil {
			// The API server has already merged matchLabelKeys into the selector.
			compiled := &term{
				topologyKey: each.TopologyKey, pods: compile(each.LabelSelector),
				namespaces: each.Namespaces, selected: compile(each.NamespaceSelector),
			}
			if each.NamespaceSelector == nil && !slices.ContainsFunc(each.Namespaces, func(name string) bool { return name != pod.Namespace }) {
				compiled.home = pod.Namespace
			}
			inv.terms[key] = compiled
		}
		terms = append(terms, inv.terms[key])
	}
	return terms
}

func compile(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

func (t *term) matches(view cluster.Snapshot, pod *cluster.Pod) bool {
	return t.pods.Matches(labels.Set(pod.Labels)) && (t.home == pod.Namespace ||
		slices.Contains(t.namespaces, pod.Namespace) || t.selected.Matches(labels.Set(view.NamespaceLabels(pod.Namespace))))
}

// domain is one value of a term's topology key.
type domain struct {
	*term
	value string
}

// neighbours counts pods by domain, so that judging a node takes no search.
type neighbours struct {
	// matched counts the pods that a term selects, and repelling those that have it as an anti-affinity.
	matched, repelling map[domain]int
	matchedAnywhere    map[*term]int
}

func (n neighbours) count(pod *tenant, node *host, delta int) {
	for _, t := range pod.matchedBy {
		if value, has := node.Labels[t.topologyKey]; has {
			n.matched[domain{t, value}] += delta
			n.matchedAnywhere[t] += delta
		}
	}
	for _, t := range pod.apart {
		if value, has := node.Labels[t.topologyKey]; has {
			n.repelling[domain{t, value}] += delta
		}
	}
}

// repelledBy returns an anti-affinity, the pod's own or a neighbour's, that keeps it off the node.
func (n neighbours) repelledBy(pod *tenant, node *host) *term {
	for _, t := range pod.apart {
		if value, has := node.Labels[t.topologyKey]; has && n.matched[domain{t, value}] > 0 {
			return t
		}
	}
	for _, t := range pod.matchedBy {
		if value, has := node.Labels[t.topologyKey]; has && n.repelling[domain{t, value}] > 0 {
			return t
		}
	}
	return nil
}

// misses returns an affinity of the pod that the node does not satisfy.
func (n neighbours) misses(pod *tenant, node *host) *term {
	for _, t := range pod.near {
		// The first of a group that keeps to itself may start anywhere.
		isFirst := n.matchedAnywhere[t] == 0 && slices.Contains(pod.matchedBy, t)
		if value, has := node.Labels[t.topologyKey]; !has || n.matched[domain{t, value}] == 0 && !isFirst {
			return t
		}
	}
	return nil
}
