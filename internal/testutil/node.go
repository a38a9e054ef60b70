package testutil

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// NodeBuilder builds a Node.
type NodeBuilder struct{ *corev1.Node }

// Node starts a Ready, schedulable node with no labels.
func Node(name string) NodeBuilder {
	return NodeBuilder{&corev1.Node{ObjectMeta: named("", name)}}.Readiness(corev1.ConditionTrue)
}

// Readiness sets the Ready condition, which is the first.
func (b NodeBuilder) Readiness(status corev1.ConditionStatus) NodeBuilder {
	others := b.Status.Conditions[min(1, len(b.Status.Conditions)):]
	b.Status.Conditions = append([]corev1.NodeCondition{{Type: corev1.NodeReady, Status: status}}, others...)
	return b
}

// NotReady makes the kubelet report trouble.
func (b NodeBuilder) NotReady() NodeBuilder { return b.Readiness(corev1.ConditionFalse) }

// Unreachable makes the kubelet fall silent.
func (b NodeBuilder) Unreachable() NodeBuilder { return b.Readiness(corev1.ConditionUnknown) }

// Condition sets a condition of someone else's.
func (b NodeBuilder) Condition(name string, status corev1.ConditionStatus) NodeBuilder {
	b.Status.Conditions = slices.DeleteFunc(b.Status.Conditions, func(old corev1.NodeCondition) bool { return string(old.Type) == name })
	b.Status.Conditions = append(b.Status.Conditions, corev1.NodeCondition{Type: corev1.NodeConditionType(name), Status: status})
	return b
}

// SaysDrained gives the node nodedrain's own Drained=True.
func (b NodeBuilder) SaysDrained() NodeBuilder {
	b.Status.Conditions = append(b.Status.Conditions, DrainedCondition)
	return b
}

// DrainedCondition is what SaysDrained adds.
var DrainedCondition = corev1.NodeCondition{Type: v1.NodeDrained, Status: corev1.ConditionTrue, Message: names.ConditionMark + "r-n1."}

// Deadlocked gives the node the condition that KernelTrigger matches.
func (b NodeBuilder) Deadlocked() NodeBuilder {
	return b.Condition("KernelDeadlock", corev1.ConditionTrue)
}

// Label sets a label.
func (b NodeBuilder) Label(key, value string) NodeBuilder {
	metav1.SetMetaDataLabel(&b.ObjectMeta, key, value)
	return b
}

// Annotate sets an annotation.
func (b NodeBuilder) Annotate(key, value string) NodeBuilder {
	metav1.SetMetaDataAnnotation(&b.ObjectMeta, key, value)
	return b
}

// Zone puts the node in a zone.
func (b NodeBuilder) Zone(zone string) NodeBuilder { return b.Label(corev1.LabelTopologyZone, zone) }

// ControlPlane makes the node part of the control plane.
func (b NodeBuilder) ControlPlane() NodeBuilder {
	return b.Label("node-role.kubernetes.io/control-plane", "")
}

// Taint adds a NoSchedule taint.
func (b NodeBuilder) Taint(key string) NodeBuilder {
	b.Spec.Taints = append(b.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
	return b
}

// Cordoned cordons the node as someone else would.
func (b NodeBuilder) Cordoned() NodeBuilder {
	b.Spec.Unschedulable = true
	return b
}

// CordonedBy cordons the node, and records the field manager as the API server would.
func (b NodeBuilder) CordonedBy(manager string) NodeBuilder {
	b.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: manager, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:unschedulable":{}}}`)}}
	return b.Cordoned()
}

// HeldBy cordons the node as nodedrain would.
func (b NodeBuilder) HeldBy(holds ...nodestate.Hold) NodeBuilder {
	return b.Cordoned().Annotate(nodestate.Annotation, nodestate.Marks{Cordoned: true, Holds: holds}.Encode())
}
