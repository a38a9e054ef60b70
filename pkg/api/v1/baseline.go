package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Baseline is what a drain found before it removed anything. It is stored before the first eviction,
// so that any coordinator can tell later whether all is as it was.
type Baseline struct {
	// The workloads whose pods the drain moves.
	//
	// +optional
	// +listType=atomic
	Workloads []MovedWorkload `json:"workloads,omitempty"`

	// The DaemonSets whose pods were Ready on the node.
	//
	// +optional
	// +listType=atomic
	DaemonSets []types.UID `json:"daemonSets,omitempty"`

	// The static pods that were Ready on the node, as namespace/name.
	//
	// +optional
	// +listType=atomic
	StaticPods []string `json:"staticPods,omitempty"`

	// The PersistentVolumes of the pods that have to leave. The node is not drained while one is attached.
	//
	// +optional
	// +listType=atomic
	Volumes []string `json:"volumes,omitempty"`

	// When the node was seen empty while a workload that tolerates the cordon could still come back.
	//
	// +optional
	EmptyAt *metav1.Time `json:"emptyAt,omitempty"`
}

// MovedWorkload is a controller with pods that have to leave the node.
type MovedWorkload struct {
	// The controller's API version.
	APIVersion string `json:"apiVersion"`

	// The controller's kind. For a ReplicaSet that belongs to a Deployment, the Deployment stands here.
	Kind string `json:"kind"`

	// The controller's namespace.
	Namespace string `json:"namespace"`

	// The controller's name.
	Name string `json:"name"`

	// The controller's UID.
	UID types.UID `json:"uid"`

	// How many of its pods were Ready, on any node.
	Ready int32 `json:"ready"`

	// Its pods that the drain may remove.
	//
	// +optional
	// +listType=atomic
	Pods []types.UID `json:"pods,omitempty"`

	// Whether its pods tolerate a cordon.
	//
	// +optional
	ToleratesCordon bool `json:"toleratesCordon,omitempty"`

	// How many of its new pods landed on the node after the cordon, and were removed in turn.
	//
	// +optional
	Returns int32 `json:"returns,omitempty"`

	// When its last Ready pod began to wait for a sibling's replacement.
	//
	// +optional
	KeptAt *metav1.Time `json:"keptAt,omitempty"`

	// The last surge that was given up.
	//
	// +optional
	FailedSurge *FailedSurge `json:"failedSurge,omitempty"`
}

// FailedSurge is a replacement that could not start.
type FailedSurge struct {
	// Why not.
	Message string `json:"message"`

	// When the surge was undone.
	At metav1.Time `json:"at"`
}
