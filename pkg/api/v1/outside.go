package v1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// OutsideDrains is what nodedrain does about the drains that other programs start.
//
// +kubebuilder:validation:Enum=Observe;Protect;Queue
type OutsideDrains string

// The values of outsideDrains.
const (
	OutsideObserve OutsideDrains = "Observe"
	OutsideProtect OutsideDrains = "Protect"
	OutsideQueue   OutsideDrains = "Queue"
)

// MaxAskedPods is the most pods whose evictions an Outside records. The eviction of any further pod passes.
const MaxAskedPods = 1000

// Outside is what is known of another program's drain.
type Outside struct {
	// The program, as far as the node's taint or the field manager of its cordon tells.
	//
	// +kubebuilder:validation:MaxLength=253
	By string `json:"by"`

	// When it first asked to evict each pod, by the pod's UID. Only the webhook sees that.
	//
	// +optional
	// +kubebuilder:validation:MaxProperties=2000
	Asked map[types.UID]AskedPod `json:"asked,omitempty"`

	// When it last asked to evict any, to within 20 s.
	//
	// +optional
	LastAskedAt *metav1.Time `json:"lastAskedAt,omitempty"`
}

// AskedPod is a pod that another program has asked to evict.
type AskedPod struct {
	// When it first did. maxHold counts from then.
	Since metav1.Time `json:"since"`
}

// OutsideStatus is the coordinator's answer to another program's evictions.
type OutsideStatus struct {
	// The request's outside.lastAskedAt, as the leader last saw it. The webhook holds nothing while this lags by over 30 s.
	//
	// +optional
	LastAskedAt *metav1.Time `json:"lastAskedAt,omitempty"`

	// The pods whose next eviction the webhook lets through.
	//
	// +optional
	// +listType=atomic
	Cleared []types.UID `json:"cleared,omitempty"`

	// Since when no pod has been leaving the node.
	//
	// +optional
	IdleSince *metav1.Time `json:"idleSince,omitempty"`
}

// Outside returns what is known of the other program's drain that the request stands for. It returns nil for any other request.
func (r *DrainRequest) Outside() *Outside {
	if r == nil || r.Labels[SourceLabel] != SourceOutside {
		return nil
	}
	return cmp.Or(r.Spec.Outside, &Outside{By: "another program"})
}
