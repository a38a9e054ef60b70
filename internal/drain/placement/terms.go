package placement

import (
	"fmt"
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
	// together are the terms of one affinity, if it has several. Only a pod that matches all of them counts.
	together []*term
}

func compileTerm(namespace string, source corev1.PodAffinityTerm) *term {
	// The API server has already merged matchLabelKeys into the selector.
	compiled := &term{
		topologyKey: source.TopologyKey, pods: compile(source.LabelSelector),
		namespaces: source.Namespaces, selected: compile(source.NamespaceSelector),
	}
	if source.NamespaceSelector == nil && !slices.ContainsFunc(source.Namespaces, func(name string) bool { return name != namespace }) {
		compiled.home = namespace
	}
	return compiled
}

func (inv *Inventory) termOf(key, namespace string, source corev1.PodAffinityTerm) *term {
	if inv.terms[key] == nil {
		inv.terms[key] = compileTerm(namespace, source)
		inv.selectsNamespaces = inv.selectsNamespaces || source.NamespaceSelector != nil && source.NamespaceSelector.Size() > 0
	}
	return inv.terms[key]
}

func (inv *Inventory) antiAffinityOf(pod *corev1.Pod) (terms []*term) {
	for _, each := range requiredAntiAffinity(&pod.Spec) {
		terms = append(terms, inv.termOf(pod.Namespace+"/"+encode(&each), pod.Namespace, each))
	}
	return terms
}

func requiredAntiAffinity(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func (inv *Inventory) affinityOf(pod *corev1.Pod) (terms []*term) {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAffinity == nil {
		return nil
	}
	required := pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	all := encode(&corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required})
	for i, each := range required {
		terms = append(terms, inv.termOf(fmt.Sprintf("%s %d %s", pod.Namespace, i, all), pod.Namespace, each))
	}
	if len(terms) > 1 {
		for _, t := range terms {
			t.together = terms
		}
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

func (t *term) matches(snapshot cluster.Snapshot, pod *cluster.Pod) bool {
	return t.selects(snapshot, pod) && !slices.ContainsFunc(t.together, func(other *term) bool { return !other.selects(snapshot, pod) })
}

func (t *term) selects(snapshot cluster.Snapshot, pod *cluster.Pod) bool {
	return t.pods.Matches(labels.Set(pod.Labels)) && (t.home == pod.Namespace ||
		slices.Contains(t.namespaces, pod.Namespace) || t.selected.Matches(labels.Set(snapshot.NamespaceLabels(pod.Namespace))))
}

// domain is one value of a term's topology key.
type domain struct {
	*term
	value string
}

// affinityCounts counts pods by domain, so that judging a node takes no search.
type affinityCounts struct {
	// matched counts the pods that a term selects, and antiAffine those that have it as an anti-affinity.
	matched, antiAffine map[domain]int
	matchedAnywhere     map[*term]int
}

func (n affinityCounts) count(pod *podInfo, node *nodeInfo, delta int) {
	for _, t := range pod.matchedBy {
		if value, has := node.Labels[t.topologyKey]; has {
			n.matched[domain{t, value}] += delta
			n.matchedAnywhere[t] += delta
		}
	}
	for _, t := range pod.antiAffinity {
		if value, has := node.Labels[t.topologyKey]; has {
			n.antiAffine[domain{t, value}] += delta
		}
	}
}

// violatedAntiAffinity returns an anti-affinity, the pod's own or a neighbour's, that keeps it off the node.
func (n affinityCounts) violatedAntiAffinity(pod *podInfo, node *nodeInfo) *term {
	for _, t := range pod.antiAffinity {
		if value, has := node.Labels[t.topologyKey]; has && n.matched[domain{t, value}] > 0 {
			return t
		}
	}
	for _, t := range pod.matchedBy {
		if value, has := node.Labels[t.topologyKey]; has && n.antiAffine[domain{t, value}] > 0 {
			return t
		}
	}
	return nil
}

// unmetAffinity returns an affinity of the pod that the node does not satisfy.
func (n affinityCounts) unmetAffinity(pod *podInfo, node *nodeInfo) *term {
	// As in the scheduler, a pod that matches its own affinity may go anywhere while no other pod matches it. Otherwise
	// the first pod of such a group could never start.
	isFirst := !slices.ContainsFunc(pod.affinity, func(t *term) bool { return n.matchedAnywhere[t] > 0 || !slices.Contains(pod.matchedBy, t) })
	for _, t := range pod.affinity {
		if value, has := node.Labels[t.topologyKey]; !has || n.matched[domain{t, value}] == 0 && !isFirst {
			return t
		}
	}
	return nil
}
