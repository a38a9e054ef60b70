// Package placement tells which pods would find no node if theirs were taken away. It is pure.
//
// It follows the scheduler's filters for resources, node selectors, required affinity and anti-affinity,
// taints and volumes. It leaves out topology spread, host ports and preemption.
package placement

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Inventory is what the scheduler would go by, besides the cluster view. Pods that ask for the same share
// one record of it. It is not safe for concurrent use.
type Inventory struct {
	nodes map[string]*corev1.Node
	pods  map[types.UID]*needs
	// volumes holds, by namespace/claim, the volumes that only some nodes can reach.
	volumes map[string]*volume
	shapes  map[shapeKey]*shape
	// constraints and terms are by their encodings.
	constraints map[string]*constraint
	terms       map[string]*term
	// quotas are by namespace.
	quotas map[string][]*corev1.ResourceQuota
}

// needs is what one pod asks of a node and its neighbours.
type needs struct {
	*shape
	near, apart []*term
	// ephemeral names the claims that end with the pod, and so tie its replacement to nothing.
	ephemeral sets.Set[string]
}

// shape is what a pod asks of a node alone.
type shape struct {
	requests, limits corev1.ResourceList
	amounts          amounts
	*constraint
}

type shapeKey struct {
	*constraint
	resources string
}

// constraint is which nodes a pod may use, whatever its size. A cluster has many sizes, and few of these.
type constraint struct {
	// spec has only the node selector, the required node affinity and the tolerations.
	spec corev1.PodSpec
}

// amounts are resources in thousandths, which are quicker to add than quantities.
type amounts map[corev1.ResourceName]int64

func amountsOf(resources corev1.ResourceList) amounts {
	converted := make(amounts, len(resources))
	for name, quantity := range resources {
		if !quantity.IsZero() {
			converted[name] = quantity.MilliValue()
		}
	}
	return converted
}

type volume struct {
	name  string
	reach *nodeaffinity.LazyErrorNodeSelector
	// where is the reach, for people.
	where string
	// pin is a label that every node within reach has one of some values of, or nil.
	pin *corev1.NodeSelectorRequirement
}

// NewInventory returns an empty Inventory.
func NewInventory() *Inventory {
	return &Inventory{
		nodes: map[string]*corev1.Node{}, pods: map[types.UID]*needs{}, volumes: map[string]*volume{},
		shapes: map[shapeKey]*shape{}, constraints: map[string]*constraint{}, terms: map[string]*term{}, quotas: map[string][]*corev1.ResourceQuota{},
	}
}

// AddNode records a node.
func (inv *Inventory) AddNode(node *corev1.Node) {
	inv.nodes[node.Name] = &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels},
		Spec:       corev1.NodeSpec{Taints: node.Spec.Taints},
		Status:     corev1.NodeStatus{Allocatable: node.Status.Allocatable},
	}
}

// AddVolume records where a bound volume can be used.
func (inv *Inventory) AddVolume(object *corev1.PersistentVolume) {
	claim, affinity := object.Spec.ClaimRef, object.Spec.NodeAffinity
	if claim == nil || affinity == nil || affinity.Required == nil || object.Status.Phase == corev1.VolumeReleased {
		return
	}
	inv.volumes[claim.Namespace+"/"+claim.Name] = &volume{
		name: object.Name, reach: nodeaffinity.NewLazyErrorNodeSelector(affinity.Required), where: describe(affinity.Required), pin: pinOf(affinity.Required),
	}
}

func pinOf(selector *corev1.NodeSelector) *corev1.NodeSelectorRequirement {
	if terms := selector.NodeSelectorTerms; len(terms) == 1 {
		for _, each := range terms[0].MatchExpressions {
			if each.Operator == corev1.NodeSelectorOpIn {
				return &each
			}
		}
	}
	return nil
}

// AddPod records what a pod needs.
func (inv *Inventory) AddPod(pod *corev1.Pod) {
	own := &needs{shape: inv.shapeOf(pod)}
	if affinity := pod.Spec.Affinity; affinity != nil {
		if affinity.PodAffinity != nil {
			own.near = inv.termsOf(pod, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
		if affinity.PodAntiAffinity != nil {
			own.apart = inv.termsOf(pod, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
	}
	for _, each := range pod.Spec.Volumes {
		if each.Ephemeral != nil {
			own.ephemeral = own.ephemeral.Union(sets.New(pod.Name + "-" + each.Name))
		}
	}
	inv.pods[pod.UID] = own
}

// LooksBeyondItsNamespace reports whether pods of other namespaces have a say in where this one may go.
func (inv *Inventory) LooksBeyondItsNamespace(pod types.UID) bool {
	own := inv.pods[pod]
	return own != nil && slices.ContainsFunc(slices.Concat(own.near, own.apart), func(t *term) bool { return t.home == "" })
}

// Neighbours selects the pods that this one has to be near, or apart from.
func (inv *Inventory) Neighbours(pod types.UID) []labels.Selector {
	var selectors []labels.Selector
	if own := inv.pods[pod]; own != nil {
		for _, t := range slices.Concat(own.near, own.apart) {
			selectors = append(selectors, t.pods)
		}
	}
	return selectors
}

func (inv *Inventory) shapeOf(pod *corev1.Pod) *shape {
	requests, limits := resource.PodRequests(pod, resource.PodResourcesOptions{}), resource.PodLimits(pod, resource.PodResourcesOptions{})
	key := shapeKey{inv.constraintOf(pod), encode(&corev1.ResourceRequirements{Requests: requests, Limits: limits})}
	known := inv.shapes[key]
	if known == nil {
		known = &shape{requests: requests, limits: limits, amounts: amountsOf(requests), constraint: key.constraint}
		known.amounts[corev1.ResourcePods] = 1000
		inv.shapes[key] = known
	}
	return known
}

func (inv *Inventory) constraintOf(pod *corev1.Pod) *constraint {
	var spec corev1.PodSpec
	// A DaemonSet's pod never moves, and its affinity would make a constraint for each node.
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind != "DaemonSet" {
		spec.NodeSelector, spec.Tolerations = pod.Spec.NodeSelector, pod.Spec.Tolerations
		if required := requiredNodes(&pod.Spec); required != nil {
			spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
		}
	}
	key := encode(&spec)
	if inv.constraints[key] == nil {
		inv.constraints[key] = &constraint{spec: spec}
	}
	return inv.constraints[key]
}

// encode sorts maps, so equal values have equal encodings. It fails for none of the fields that are used here.
func encode(value interface{ Marshal() ([]byte, error) }) string {
	encoded, _ := value.Marshal()
	return string(encoded)
}

func requiredNodes(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func describe(selector *corev1.NodeSelector) string {
	var choices []string
	for _, term := range selector.NodeSelectorTerms {
		var parts []string
		for _, each := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			if each.Operator == corev1.NodeSelectorOpIn {
				parts = append(parts, each.Key+"="+strings.Join(each.Values, "|"))
			} else {
				parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %s", each.Key, each.Operator, strings.Join(each.Values, "|"))))
			}
		}
		choices = append(choices, strings.Join(parts, ", "))
	}
	return strings.Join(choices, " or ")
}
