package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// WarmUps is the time that a drain has given replacements for a DrainPolicy's warmUp. No timeout counts it.
type WarmUps struct {
	// How much in all. After 4 hours, or the pool's maxTeamDelay if that is shorter, the drain waits for no more warm-ups.
	//
	// +kubebuilder:validation:Minimum=0
	Seconds int32 `json:"seconds"`

	// When the latest of them ends.
	Until metav1.Time `json:"until"`

	// The replacements that it was given to. One that restarts gets no more.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Pods []types.UID `json:"pods,omitempty"`
}

// WarmUpsSoFar returns nil where there is no baseline, or no warm-up has been waited for.
func (b *Baseline) WarmUpsSoFar() *WarmUps {
	if b == nil {
		return nil
	}
	return b.WarmUps
}
