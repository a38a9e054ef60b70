package v1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RequestLabel holds the UID of the DrainRequest that a NodeDrain belongs to.
const RequestLabel = "nodedrain.dev/request-uid"

// NodeDrain is one node's part in one DrainRequest. The coordinator creates it. Its status always says
// what the drain is waiting for.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Node",type=string,JSONPath=`.spec.nodeName`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Degraded",type=string,JSONPath=`.status.conditions[?(@.type=="Degraded")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Request",type=string,JSONPath=`.spec.request`,priority=1
// +kubebuilder:printcolumn:name="Pool",type=string,JSONPath=`.status.pool`,priority=1
// +kubebuilder:printcolumn:name="Domain",type=string,JSONPath=`.status.domain`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
type NodeDrain struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which node, for which request.
	Spec NodeDrainSpec `json:"spec"`

	// Where the drain stands, and why.
	//
	// +optional
	Status NodeDrainStatus `json:"status,omitzero"`
}

// NodeDrainSpec ties a node to a request.
//
// +kubebuilder:validation:XValidation:rule=`self.nodeName == oldSelf.nodeName && self.nodeUID == oldSelf.nodeUID && self.request == oldSelf.request && self.mode == oldSelf.mode`,message="nodeName, nodeUID, request and mode are immutable"
type NodeDrainSpec struct {
	// The Node's name.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	NodeName string `json:"nodeName"`

	// The Node's UID.
	//
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	NodeUID types.UID `json:"nodeUID"`

	// The DrainRequest's name.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Request string `json:"request"`

	// The request's mode.
	Mode Mode `json:"mode"`

	// Whether the node came to match a Retire's selector after the request was made.
	//
	// +optional
	Late bool `json:"late,omitempty"`

	// Hand the node back. Before the node is drained, this cancels its drain.
	//
	// +optional
	Release bool `json:"release,omitempty"`

	// Stop this node's drain and restore the node. The request's other nodes go on.
	//
	// +optional
	Cancel bool `json:"cancel,omitempty"`

	// Say that the node's maintenance has failed, and why. The node stays cordoned and keeps its slot, and
	// its pool halts. For mode Maintain.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Fail string `json:"fail,omitempty"`

	// Put the node back in its pool's roll, after this drain for a revision was cancelled or timed out. The node gets a new drain, and this
	// one stays on record. "kubectl nodedrain resume" sets it.
	//
	// +optional
	Retry bool `json:"retry,omitempty"`

	// The request's acceptUnconfirmed, for this node alone.
	//
	// +optional
	AcceptUnconfirmed bool `json:"acceptUnconfirmed,omitempty"`

	// The request's acceptUnrecovered, for this node alone.
	//
	// +optional
	AcceptUnrecovered bool `json:"acceptUnrecovered,omitempty"`

	// The request's acceptNodeChanges, for this node alone.
	//
	// +optional
	AcceptNodeChanges bool `json:"acceptNodeChanges,omitempty"`
}

// Phase is where a NodeDrain stands.
type Phase string

// The phases of a NodeDrain.
const (
	PhaseQueued    Phase = "Queued"
	PhaseDraining  Phase = "Draining"
	PhaseDrained   Phase = "Drained"
	PhaseReturning Phase = "Returning"
	PhaseCompleted Phase = "Completed"
	PhaseCancelled Phase = "Cancelled"
	PhaseFailed    Phase = "Failed"
)

// Finished reports whether the drain has ended. Only a hook's failure, or its retry, changes such a phase.
func (p Phase) Finished() bool {
	return p == PhaseCompleted || p == PhaseCancelled || p == PhaseFailed
}

// Outlook is what the pre-check expects of a queued drain.
type Outlook string

// The outlooks.
const (
	// OutlookClear means that there is nothing to wait for.
	OutlookClear Outlook = "Clear"
	// OutlookSlow means that the drain will wait for a job or a blocker.
	OutlookSlow Outlook = "Slow"
	// OutlookHeld means that the drain cannot start until someone decides about a pod.
	OutlookHeld Outlook = "Held"
)

// NodeDrainStatus says where a drain stands. The agent writes report, and the coordinator the rest.
type NodeDrainStatus struct {
	// The generation of the spec that this status describes.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Queued, Draining, Drained, Returning, and then Completed, Cancelled or Failed.
	//
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Why the drain is in this phase, as one word.
	//
	// +optional
	Reason Reason `json:"reason,omitempty"`

	// Why the drain is in this phase, for people.
	//
	// +optional
	Message string `json:"message,omitempty"`

	// The node's pool. It is fixed once the drain starts.
	//
	// +optional
	Pool string `json:"pool,omitempty"`

	// That pool's settings, from the drain's start until it has nothing left to do. They apply if the pool is deleted
	// or renamed meanwhile, but for onTimeout: Force.
	//
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	PoolSpec *DrainPoolSpec `json:"poolSpec,omitempty"`

	// That pool's UID, for as long as there is a poolSpec. It tells the pool default from the blank one that follows its deletion.
	//
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	PoolUID types.UID `json:"poolUID,omitempty"`

	// The node's failure domain. It is fixed once the drain starts.
	//
	// +optional
	Domain string `json:"domain,omitempty"`

	// While queued: Clear if there is nothing to wait for, Slow if a job or a blocker will delay the
	// drain, Held if it needs a decision first.
	//
	// +optional
	Outlook Outlook `json:"outlook,omitempty"`

	// The drain's slot, while it holds one. The node counts against its pool's limits until then.
	//
	// +optional
	Slot *Slot `json:"slot,omitempty"`

	// Whether the node was closed to new pods while it was queued.
	//
	// +optional
	Closing *Closing `json:"closing,omitempty"`

	// How long the longest job has run that was seen on the node while the drain waited for its notBefore, rounded up.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000000
	LongestJobSeconds int64 `json:"longestJobSeconds,omitempty"`

	// How DrainPolicies have held the drain.
	//
	// +optional
	Teams *TeamWait `json:"teams,omitempty"`

	// When the node was cordoned.
	//
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`

	// startedAt plus the timeout and throttledSeconds. It moves when the timeout is edited, and is absent without one.
	//
	// +optional
	Deadline *metav1.Time `json:"deadline,omitempty"`

	// The time added to the timeout because evictions waited for the coordinator's --eviction-rate. It grows in steps of 10.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000000
	ThrottledSeconds int64 `json:"throttledSeconds,omitempty"`

	// The NodeDrain for which this one gives its node back, to end a deadlock. It starts again once that one is done.
	//
	// +optional
	YieldedTo string `json:"yieldedTo,omitempty"`

	// When the node was first drained.
	//
	// +optional
	DrainedAt *metav1.Time `json:"drainedAt,omitempty"`

	// Since when a returned node has been healthy, while it soaks.
	//
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`

	// The revision that the node is drained for, if its pool's revision brought the drain about. The
	// agent's hook gets it as an argument, so it is held to the pool's rule.
	//
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._][A-Za-z0-9._+-]{0,62}$`
	Revision string `json:"revision,omitempty"`

	// The revision that the node ran when it was cordoned, without its round.
	//
	// +optional
	PreviousRevision string `json:"previousRevision,omitempty"`

	// Who set the revision that the node is drained for. It is not the request's maker if the revision was changed in mid-roll.
	//
	// +optional
	RevisedBy string `json:"revisedBy,omitempty"`

	// Whether the node has come to run that revision.
	//
	// +optional
	Updated bool `json:"updated,omitempty"`

	// The latest attempt at each of the pool's hooks.
	//
	// +optional
	// +listType=atomic
	Hooks []HookRun `json:"hooks,omitempty"`

	// When the drain finished.
	//
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// The current wait, if it is one that the timeout applies to.
	//
	// +optional
	Wait *Wait `json:"wait,omitempty"`

	// An error that keeps the drain from going on. It raises Degraded once it has lasted a minute.
	//
	// +optional
	Error *DrainError `json:"error,omitempty"`

	// Whether this drain's failure has been acknowledged.
	//
	// +optional
	Acknowledged bool `json:"acknowledged,omitempty"`

	// The pods that stay on a drained node by choice.
	//
	// +optional
	Exceptions *PodList `json:"exceptions,omitempty"`

	// What was there before the drain, and has to come back. Once the slot is freed, only an updated node's baseline.node is left.
	//
	// +optional
	Baseline *Baseline `json:"baseline,omitempty"`

	// What the coordinator knows about single pods that cannot be seen from the node.
	//
	// +optional
	// +listType=atomic
	Notes []PodNote `json:"notes,omitempty"`

	// For another program's drain: which of its evictions may pass.
	//
	// +optional
	Outside *OutsideStatus `json:"outside,omitempty"`

	// What has happened so far, and where the time went.
	//
	// +optional
	History *History `json:"history,omitempty"`

	// What the node's agent sees.
	//
	// +optional
	Report *Report `json:"report,omitempty"`

	// Progressing, Degraded and Drained, and NodeChangeRefused if that has happened.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Slot is a drain's place within the limits.
type Slot struct {
	// The pool whose maxUnavailable the slot uses.
	Pool string `json:"pool"`

	// The failure domain that the slot makes active.
	//
	// +optional
	Domain string `json:"domain,omitempty"`

	// Names the pools that take turns by domain together. Absent unless the policy is OneDomain.
	//
	// +optional
	Group string `json:"group,omitempty"`

	// Whether the node belongs to the control plane.
	//
	// +optional
	ControlPlane bool `json:"controlPlane,omitempty"`

	// Whether the drain takes a broken node off a revision that has been withdrawn. Only other repairs count against it.
	//
	// +optional
	Repair bool `json:"repair,omitempty"`
}

// Wait is a stretch of waiting that raises Degraded if it outlasts the timeout.
type Wait struct {
	// When it began.
	Since metav1.Time `json:"since"`

	// When it will have lasted too long. Absent without a timeout.
	//
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// IsOverdue reports whether there is a wait, and it has outlasted its timeout.
func (w *Wait) IsOverdue(now time.Time) bool {
	return w != nil && w.Until != nil && !now.Before(w.Until.Time)
}

// DrainError is a fault that waiting does not explain, such as a missing right or a replacement that keeps crashing.
type DrainError struct {
	// Whether the fault is in a moved workload or in the node, and not in nodedrain or its installation.
	//
	// +optional
	InCluster bool `json:"inCluster,omitempty"`

	// What went wrong.
	Message string `json:"message"`

	// When it was first seen.
	Since metav1.Time `json:"since"`
}

// NodeDrainList is a list of NodeDrains.
//
// +kubebuilder:object:root=true
type NodeDrainList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []NodeDrain `json:"items"`
}
