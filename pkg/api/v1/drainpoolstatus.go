package v1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DrainPoolStatus says where a pool stands.
type DrainPoolStatus struct {
	// The generation of the spec that this status describes. It is -1 until the coordinator has seen the pool.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// How many nodes the pool has.
	//
	// +optional
	Nodes int32 `json:"nodes"`

	// How many of its nodes run its revision. Without a revision, all do.
	//
	// +optional
	Updated int32 `json:"updated"`

	// How many of its nodes are Ready and not cordoned.
	//
	// +optional
	Ready int32 `json:"ready"`

	// How many of its nodes wait for a drain to start.
	//
	// +optional
	Queued int32 `json:"queued"`

	// How many of its nodes hold a slot.
	//
	// +optional
	Draining int32 `json:"draining"`

	// How many of its nodes have a Degraded drain.
	//
	// +optional
	Degraded int32 `json:"degraded"`

	// How many of its nodes match a trigger.
	//
	// +optional
	Triggered int32 `json:"triggered,omitempty"`

	// The request whose failure halts the pool. Acknowledge or delete it to go on.
	//
	// +optional
	HaltedBy string `json:"haltedBy,omitempty"`

	// The revision that the nodes ran before this one, which a rollback returns to. One that was withdrawn in mid-roll is never that.
	//
	// +optional
	PreviousRevision string `json:"previousRevision,omitempty"`

	// Where the roll of its revision stands, and each roll --exec of its nodes.
	//
	// +optional
	// +listType=atomic
	Rollouts []RolloutStatus `json:"rollouts,omitempty"`

	// Where repeatEvery stands.
	//
	// +optional
	Repeat *RepeatStatus `json:"repeat,omitempty"`

	// How far back the record of the whole cluster's requests reaches. Only the pool default has it.
	//
	// +optional
	Record *RecordStatus `json:"record,omitempty"`

	// When drains may next start, while no window is open or a freeze lasts.
	//
	// +optional
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`

	// One line for people.
	//
	// +optional
	Message string `json:"message,omitempty"`

	// Ready, Reconciling, Stalled, Updated, Updating, Degraded, Paused, Halted, Misconfigured, GateClosed where there is a gate, health check or hook, TooManyTriggered where there
	// are triggers, and Overlapping where another pool takes nodes that this one selects.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// DefaultKeepRequests is the default of the coordinator's --keep-requests.
const DefaultKeepRequests = 7 * 24 * time.Hour

// RecordStatus tells "kubectl nodedrain report" which requests may have been deleted for their age.
type RecordStatus struct {
	// The coordinator's --keep-requests.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=9000000000
	KeepSeconds int64 `json:"keepSeconds"`

	// Where the record began when the coordinator got that setting.
	Since metav1.Time `json:"since"`
}
