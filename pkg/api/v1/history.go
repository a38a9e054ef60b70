package v1

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// History is the record of a drain. It changes only along with something else in the status, so its times can be 3 s late.
type History struct {
	// When each phase began, and each change in what the drain mainly waited for. Past 32 entries, the shortest stretch
	// within a phase goes to the one before it.
	//
	// +optional
	// +listType=atomic
	Timeline []Stretch `json:"timeline,omitempty"`

	// The time spent so far, up to the start of current, longest first. Things that are waited for together share the time evenly.
	// Past 32 entries, the shortest lose their subjects.
	//
	// +optional
	// +listType=atomic
	Waits []WaitTotal `json:"waits,omitempty"`

	// What the drain is waiting for now.
	//
	// +optional
	Current *CurrentWait `json:"current,omitempty"`

	// The first 256 workloads whose pods have left.
	//
	// +optional
	// +listType=atomic
	Moved []MovedPods `json:"moved,omitempty"`

	// The pods that stayed on the drained node by choice. It lists the first 16.
	//
	// +optional
	Exceptions *PodList `json:"exceptions,omitempty"`

	// The pods that were deleted instead of evicted, and so without regard to their PDBs. It lists the first 16.
	//
	// +optional
	Deleted *PodList `json:"deleted,omitempty"`
}

// Stretch is a part of a drain. It lasts until the next one begins.
type Stretch struct {
	// When it began.
	Since metav1.Time `json:"since"`

	// The drain's phase.
	Phase Phase `json:"phase"`

	// What the drain mainly waited for. Absent once it waits for nothing.
	//
	// +optional
	Cause Cause `json:"cause,omitempty"`
}

// Cause is what time is spent on: the PodState of the pods that a drain waits for, or else the drain's Reason.
type Cause string

// Subject is an object in a namespace.
type Subject struct {
	// Its kind.
	//
	// +optional
	Kind string `json:"kind,omitempty"`

	// Its namespace.
	//
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Its name.
	//
	// +optional
	Name string `json:"name,omitempty"`
}

// KindBudget is the Kind of a Subject that is a PDB.
const KindBudget = "PodDisruptionBudget"

// String is empty for the zero Subject.
func (s Subject) String() string {
	switch s.Kind {
	case "":
		return ""
	case KindBudget:
		return "PDB " + s.Namespace + "/" + s.Name
	default:
		return s.Kind + " " + s.Namespace + "/" + s.Name
	}
}

// Awaited is one thing that a drain waits for. Its subject is a PDB, a DrainPolicy, a workload or a pod, or absent.
type Awaited struct {
	// A pod's state, such as WaitsForBudget, or a drain's reason, such as WaitingForSlot.
	Cause Cause `json:"cause"`

	Subject `json:",inline"`

	// For a DrainPolicy, the reason of its freeze.
	//
	// +optional
	Because string `json:"because,omitempty"`
}

// String is empty where there is no subject.
func (a Awaited) String() string {
	if a.Because == "" {
		return a.Subject.String()
	}
	return a.Subject.String() + " (" + strconv.Quote(a.Because) + ")"
}

// WaitTotal is the time spent on one thing.
type WaitTotal struct {
	Awaited `json:",inline"`

	// The time in all.
	Milliseconds int64 `json:"milliseconds"`
}

// CurrentWait is what a drain has been waiting for since its history last changed.
type CurrentWait struct {
	// When it began.
	Since metav1.Time `json:"since"`

	// Up to 16 things.
	//
	// +listType=atomic
	For []Awaited `json:"for"`
}

// MovedPods counts a workload's pods that have left the node.
type MovedPods struct {
	Subject `json:",inline"`

	// How many.
	Pods int32 `json:"pods"`
}
