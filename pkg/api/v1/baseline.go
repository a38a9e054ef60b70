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

	// What the node itself was like.
	//
	// +optional
	Node *NodeBaseline `json:"node,omitempty"`

	// When the newest node of its pool was created, for a Maintain. A later one may be the node's replacement.
	//
	// +optional
	NewestNode *metav1.Time `json:"newestNode,omitempty"`

	// Whether the node was not Ready to begin with.
	//
	// +optional
	NotReady bool `json:"notReady,omitempty"`

	// Whether the node matched a trigger to begin with.
	//
	// +optional
	Triggered bool `json:"triggered,omitempty"`

	// How many Ready nodes the pool had, counting those that were down for other drains. If the node is
	// deleted during its maintenance, the slot is held until there are as many again. It is absent for an
	// autoscaler's node, which is replaced only if pods need that.
	//
	// +optional
	ReadyNodes int32 `json:"readyNodes,omitempty"`

	// What tells the statuses of the node's own pods from before a reboot from later ones.
	//
	// +optional
	Boot *Boot `json:"boot,omitempty"`

	// The PersistentVolumes of the pods that have to leave. The node is not drained while one is attached.
	//
	// +optional
	// +listType=atomic
	Volumes []string `json:"volumes,omitempty"`

	// When the node was seen empty while a workload that tolerates the cordon could still come back.
	//
	// +optional
	EmptyAt *metav1.Time `json:"emptyAt,omitempty"`

	// Whether the node has been empty while it waited for its roll's step, or for a slot after its jobs. That may take days, so it has no deadline from then on.
	//
	// +optional
	AwaitedStep bool `json:"awaitedStep,omitempty"`

	// The request's completeBy, and since when the drain has worked towards it. Replicas share out the time between the two.
	//
	// +optional
	Notice *Notice `json:"notice,omitempty"`

	// The time that the drain has given replacements to warm up.
	//
	// +optional
	WarmUps *WarmUps `json:"warmUps,omitempty"`
}

// Notice is a completeBy, and when a started drain first saw it.
type Notice struct {
	// When the node will be lost.
	CompleteBy metav1.Time `json:"completeBy"`

	// The start of the drain, unless the request got this completeBy later.
	Since metav1.Time `json:"since"`
}

// Moved returns the Workloads. It takes nil, the baseline of a drain that has not started.
func (b *Baseline) Moved() []MovedWorkload {
	if b == nil {
		return nil
	}
	return b.Workloads
}

// NodeBaseline is which pods a node could take before its drain.
type NodeBaseline struct {
	// The keys of its taints that kept pods away.
	//
	// +optional
	// +listType=atomic
	Taints []string `json:"taints,omitempty"`

	// How many it had of each extended resource, such as nvidia.com/gpu.
	//
	// +optional
	Devices map[string]int64 `json:"devices,omitempty"`
}

// Boot follows a node's reboots. After one, its pods go on saying that they are Ready until the kubelet has
// looked at them again.
type Boot struct {
	// The node's boot ID, as last seen.
	ID string `json:"id"`

	// When the last of the node's own Ready pods became so, by the node's clock.
	//
	// +optional
	LastReady *metav1.Time `json:"lastReady,omitempty"`

	// When the boot ID was last seen to change.
	//
	// +optional
	RebootedAt *metav1.Time `json:"rebootedAt,omitempty"`

	// What lastReady was before that. A pod that became Ready no later has a status from before the reboot.
	//
	// +optional
	LastReadyBefore *metav1.Time `json:"lastReadyBefore,omitempty"`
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

	// The hash of the template that its first pod here was made from, if its controller gives one. It is left out if that pod was
	// still starting, and so had yet to show whether the template works.
	//
	// +optional
	Template string `json:"template,omitempty"`

	// Whether one of its pods here was failing, or had just been restarted. A roll does not blame its update for more of that.
	//
	// +optional
	WasFailing bool `json:"wasFailing,omitempty"`

	// The PodDisruptionBudget that selects its pods, if there is just one.
	//
	// +optional
	Budget string `json:"budget,omitempty"`

	// Its pods that the drain may remove.
	//
	// +optional
	// +listType=atomic
	Pods []types.UID `json:"pods,omitempty"`

	// Whether a custom controller has been seen to replace those pods. If it has fewer pods after that, it
	// has scaled down.
	//
	// +optional
	Replaced bool `json:"replaced,omitempty"`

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

	// Whether a surged pod has waited for its replacement's warmUp. It then goes on waiting if the replacement restarts.
	//
	// +optional
	AwaitedWarmUp bool `json:"awaitedWarmUp,omitempty"`

	// When its pods began to wait for room on another node.
	//
	// +optional
	RoomAskedAt *metav1.Time `json:"roomAskedAt,omitempty"`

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
