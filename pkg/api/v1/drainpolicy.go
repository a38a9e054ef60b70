package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MaxPolicies is how many DrainPolicies of one namespace are in effect: the first by name.
const MaxPolicies = 20

// DrainPolicy is an application team's say in when its pods are moved. A node that runs such a pod stays queued
// until the policy allows it, or the pool's maxTeamDelay has passed. Urgent requests, deadlines, triggers and
// rollbacks do not wait. Only the first 20 policies of a namespace, by name, are in effect.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.pods`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
type DrainPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which pods, and when they may move.
	//
	// +optional
	// +kubebuilder:default={}
	Spec DrainPolicySpec `json:"spec"`

	// What the policy covers now.
	//
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status DrainPolicyStatus `json:"status,omitzero"`
}

// DrainPolicySpec says when some of a namespace's pods may move. A pod under several policies needs all of them to allow it.
type DrainPolicySpec struct {
	// The pods. Without it, every pod in the namespace. An expression may have up to 64 values.
	//
	// +optional
	// +kubebuilder:validation:XValidation:rule=`!has(self.matchExpressions) || self.matchExpressions.all(e, !has(e.values) || size(e.values) <= 64)`,message="an expression may have at most 64 values"
	PodSelector *Selector `json:"podSelector,omitempty"`

	// If there are any, the drain of such a pod's node starts only inside one. Running drains go on past its end.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Windows []Window `json:"windows,omitempty"`

	// No such drain starts during one of these. Running drains go on.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Freezes []Freeze `json:"freezes,omitempty"`

	// How long a moved pod's replacement has to be Ready before it counts, at most 1h. Until then, no other pod of its workload or
	// PDB is evicted, and the drain keeps its slot.
	//
	// +optional
	// +kubebuilder:validation:XValidation:rule=`!self.contains('d') && duration(self) <= duration('1h')`,message="must be at most 1h"
	WarmUp Duration `json:"warmUp,omitempty"`
}

// DrainPolicyStatus says what a policy covers.
type DrainPolicyStatus struct {
	// The generation of the spec that this status describes. It is -1 until the coordinator has seen the policy.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// How many pods it covers.
	//
	// +optional
	Pods int32 `json:"pods"`

	// When they may next move, while they may not.
	//
	// +optional
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`

	// One line for people.
	//
	// +optional
	Message string `json:"message,omitempty"`
}

// DrainPolicyList is a list of DrainPolicies.
//
// +kubebuilder:object:root=true
type DrainPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DrainPolicy `json:"items"`
}

// TeamWait is how DrainPolicies have held a drain.
type TeamWait struct {
	// When one first did. The pool's maxTeamDelay counts from then.
	Since metav1.Time `json:"since"`

	// The policies that hold it now, or did last, as namespace/name.
	//
	// +optional
	// +listType=atomic
	Policies []string `json:"policies,omitempty"`

	// Whether the node is emptied in parts, because its teams' windows do not overlap. The pods of those policies then stay for now.
	//
	// +optional
	InParts bool `json:"inParts,omitempty"`
}

// IsInParts takes nil, the TeamWait of a drain that no policy has held.
func (w *TeamWait) IsInParts() bool { return w != nil && w.InParts }
