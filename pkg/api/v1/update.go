package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Update is how far an agent has got with its host. Each state is stored before the agent acts on it, so
// that one which is killed can carry on.
type Update struct {
	// Checking, Needed, Applying, Rebooting, Succeeded or Failed.
	State UpdateState `json:"state"`

	// When the state began, by the agent's clock.
	Since metav1.Time `json:"since"`

	// The revision that it is about. Absent for a reboot that a sentinel asked for.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Revision string `json:"revision,omitempty"`

	// The node's boot ID before the update. A reboot counts when that has changed.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=128
	BootID string `json:"bootID,omitempty"`

	// How often apply has been started. It is more than once where the agent was killed in between.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Attempts int32 `json:"attempts,omitempty"`

	// Why it failed.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Message string `json:"message,omitempty"`

	// The end of what the last command printed.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Output string `json:"output,omitempty"`
}

// UpdateState is where an Update stands.
//
// +kubebuilder:validation:Enum=Checking;Needed;Applying;Rebooting;Succeeded;Failed
type UpdateState string

// The states of an Update.
const (
	UpdateChecking  UpdateState = "Checking"
	UpdateNeeded    UpdateState = "Needed"
	UpdateApplying  UpdateState = "Applying"
	UpdateRebooting UpdateState = "Rebooting"
	UpdateSucceeded UpdateState = "Succeeded"
	UpdateFailed    UpdateState = "Failed"
)

// UpdateState returns the state of the drain's update, or nothing.
func (s *NodeDrainStatus) UpdateState() UpdateState {
	if s.Report == nil || s.Report.Update == nil {
		return ""
	}
	return s.Report.Update.State
}

// AwaitsUpdateCheck reports whether the drain is queued until its agent has asked the host whether it needs the update.
func (s *NodeDrainStatus) AwaitsUpdateCheck() bool {
	return s.Phase == PhaseQueued && s.UpdateState() == UpdateChecking && s.Report.Reporter == ReporterAgent
}
