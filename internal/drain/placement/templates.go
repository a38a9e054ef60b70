package placement

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// template is what a workload's template says, and its running pods no longer show.
type template struct {
	// node is the one that its pods are bound to without a scheduler, and gate one of their scheduling gates.
	node, gate string
	// ignoringTaints are its hard spread constraints that count cordoned nodes.
	ignoringTaints []SpreadRef
}

// SpreadRef names one of a template's topologySpreadConstraints.
type SpreadRef struct {
	Index       int
	TopologyKey string
}

// antiAffinityTerm is a workload whose anti-affinity reaches beyond its pods' own nodes.
type antiAffinityTerm struct{ pods, avoids labels.Selector }

func (inv *Inventory) addTemplate(workload metav1.Object, source *corev1.PodTemplateSpec, pods int32) {
	if source == nil {
		return
	}
	own := template{node: source.Spec.NodeName}
	if gates := source.Spec.SchedulingGates; len(gates) > 0 {
		own.gate = gates[0].Name
	}
	for i, each := range source.Spec.TopologySpreadConstraints {
		if each.WhenUnsatisfiable == corev1.DoNotSchedule && !honorsTaints(each) {
			own.ignoringTaints = append(own.ignoringTaints, SpreadRef{Index: i, TopologyKey: each.TopologyKey})
		}
	}
	if own.node != "" || own.gate != "" || len(own.ignoringTaints) > 0 {
		inv.templates[workload.GetUID()] = new(own)
	}
	for _, each := range requiredAntiAffinity(&source.Spec) {
		if namespace := workload.GetNamespace(); pods > 0 && each.TopologyKey != corev1.LabelHostname {
			inv.antiAffinities[namespace] = append(inv.antiAffinities[namespace],
				antiAffinityTerm{pods: labels.SelectorFromSet(source.Labels), avoids: compile(each.LabelSelector)})
		}
	}
}

// SpreadsIgnoringTaints returns the hard spread constraints of a workload that count cordoned nodes.
func (inv *Inventory) SpreadsIgnoringTaints(workload types.UID) []SpreadRef {
	if own := inv.templates[workload]; own != nil {
		return own.ignoringTaints
	}
	return nil
}
