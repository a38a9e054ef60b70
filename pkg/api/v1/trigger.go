package v1

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// TriggerLabel names the trigger that brought a DrainRequest about, and is copied to its NodeDrain.
const TriggerLabel = "nodedrain.dev/trigger"

// TriggerPriority is the priority of a trigger's request, which puts it ahead of routine work.
const TriggerPriority = 1_000_000_000

// Trigger drains a node for as long as it has a condition or a taint.
//
// +kubebuilder:validation:XValidation:rule=`has(self.condition) != has(self.taint)`,message="give exactly one of condition and taint"
type Trigger struct {
	// Names the trigger in requests and messages.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be lower-case letters, digits and hyphens, such as kernel-deadlock"
	Name string `json:"name"`

	// The Node condition to match.
	//
	// +optional
	Condition *TriggerCondition `json:"condition,omitempty"`

	// The key of the taint to match, whatever its value and effect.
	//
	// +optional
	// +kubebuilder:validation:XValidation:rule=`!self.startsWith('nodedrain.dev/') && self != 'node.kubernetes.io/unschedulable'`,message="a drain sets this taint itself, so the node would never return"
	Taint LabelKey `json:"taint,omitempty"`

	// How long the signal has to last before the node is drained, and to be gone before it is returned. The default
	// is 5m. With completeWithin the default is 0s, and at most half of completeWithin applies.
	//
	// +optional
	For Duration `json:"for,omitempty"`

	// Drain frees the slot once the moved workloads have recovered. Maintain keeps it until the node is back or
	// replaced, and keeps autoscalers off the node.
	//
	// +optional
	// +kubebuilder:default=Drain
	// +kubebuilder:validation:XValidation:rule=`self != 'Retire'`,message="must be Drain or Maintain"
	Mode Mode `json:"mode,omitempty"`

	// How long after the signal appears the node will be lost. It becomes the request's completeBy. A signal gets an
	// ordinary drain instead if it is older than this, was there before the trigger, or is on most of the pool's nodes and
	// is not known as a provider's notice.
	//
	// It counts from the condition's lastTransitionTime, corrected for the node's clock, or from when the taint was added. A notice that
	// is withdrawn cancels its drain unless the node is empty. The providers' notices are the AWS termination handler's three taints,
	// AKS's PreemptionScheduled unless it is an advisory, and GKE's impending-node-termination.
	//
	// +optional
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be above 0; leave it out for no deadline"
	CompleteWithin Duration `json:"completeWithin,omitempty"`
}

// TriggerCondition matches a Node condition.
type TriggerCondition struct {
	// The condition's type, such as KernelDeadlock. MaintenancePlanned and MaintenanceInProgress match only where someone other than
	// nodedrain has set them.
	//
	// +kubebuilder:validation:MaxLength=316
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_./]*$')`,message="must be a condition's type alone, such as KernelDeadlock"
	// +kubebuilder:validation:XValidation:rule=`!self.matches('^(?i)(Drained|DrainInProgress)$')`,message="a drain sets this condition itself"
	Type string `json:"type"`

	// The status that means trouble: True, False or Unknown, with or without quotes. One that healthy nodes have, such as
	// True for Ready, is refused.
	//
	// +optional
	// +kubebuilder:default="True"
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Enum="True";"False";"Unknown";"true";"false";"unknown";true;false
	Status ConditionStatus `json:"status,omitempty"`

	// The reasons to match, in any case. * stands for any text, and a vertical bar separates alternatives. The default is
	// any reason. A drained node stays out for as long as the condition keeps its status, whatever its reason becomes.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[-A-Za-z0-9_.,:*]+([|][-A-Za-z0-9_.,:*]+)*$')`,message="must be one or more reasons with no spaces, such as DockerHung or Nvidia*|Neuron*"
	Reason string `json:"reason,omitempty"`
}

// ConditionStatus is a condition's status as people write it. YAML reads True without quotes as a boolean.
type ConditionStatus string

// UnmarshalJSON implements json.Unmarshaler.
func (s *ConditionStatus) UnmarshalJSON(encoded []byte) error {
	var value any
	if err := json.Unmarshal(encoded, &value); err != nil || value == nil {
		return err
	}
	for _, status := range []corev1.ConditionStatus{corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown} {
		if strings.EqualFold(fmt.Sprint(value), string(status)) {
			*s = ConditionStatus(status)
			return nil
		}
	}
	return fmt.Errorf("a condition's status is True, False or Unknown, not %s", encoded)
}
