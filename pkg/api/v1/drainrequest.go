package v1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// SourceLabel says which part of nodedrain created a DrainRequest, and is copied to its NodeDrains.
// Only requests that carry it are pruned, since a GitOps tool would create any other again.
const SourceLabel = "nodedrain.dev/source"

// The values of SourceLabel.
const (
	SourceAnnotation = "annotation"
	SourceCLI        = "cli"
	SourceOutside    = "outside"
	SourceRevision   = "revision"
	SourceTrigger    = "trigger"
)

// PoolAnnotation names the pool whose revision brought a DrainRequest about. On an Event, it names the node's pool.
const PoolAnnotation = "nodedrain.dev/pool"

const (
	// MaxNodes is the most nodes that a DrainRequest covers.
	MaxNodes = 5000
	// MaxMessageLength is the most bytes in a status's message. It is what events.k8s.io lets a note hold.
	MaxMessageLength = 1024
)

// HandshakeAnnotation is HandshakeOpenShift on a DrainRequest that answers OpenShift's annotation. Such a
// request asks no question about pods with local storage or without a controller.
const (
	HandshakeAnnotation = "nodedrain.dev/handshake"
	HandshakeOpenShift  = "openshift"
)

// Finalizer keeps an unfinished DrainRequest or NodeDrain until its nodes are restored.
const Finalizer = "nodedrain.dev/restore"

// DrainRequest asks for nodes to be emptied. The coordinator makes one NodeDrain for each node, and
// starts them as their pools allow. Deleting an unfinished request cancels it and restores its nodes;
// deleting a finished one changes no node.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule=`!has(self.spec.completeBy) || has(oldSelf.spec.completeBy) && oldSelf.spec.completeBy == self.spec.completeBy || !has(oldSelf.status) || !has(oldSelf.status.conditions) || oldSelf.status.conditions.all(c, c.lastTransitionTime - duration('1m') <= self.spec.completeBy)`,message="spec.completeBy is in the past; check its time zone"
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name="Done",type=integer,JSONPath=`.status.succeeded`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Why",type=string,JSONPath=`.spec.reason`,priority=1
type DrainRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which nodes to drain, and how.
	Spec DrainRequestSpec `json:"spec"`

	// Where the request stands.
	//
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status DrainRequestStatus `json:"status,omitzero"`
}

// IsPartial reports whether the request is for only some of its nodes' pods. It may be nil.
func (r *DrainRequest) IsPartial() bool {
	return r != nil && (r.Spec.PodSelector != nil || r.Spec.PodResource != "")
}

// StartsAt returns the request's notBefore, or zero. The request may be nil.
func (r *DrainRequest) StartsAt() time.Time {
	if r == nil || r.Spec.NotBefore == nil {
		return time.Time{}
	}
	return r.Spec.NotBefore.UTC()
}

// DrainRequestSpec says which nodes to drain, and how.
//
// +kubebuilder:validation:XValidation:rule=`has(self.nodes) != has(self.nodeSelector)`,message="give exactly one of nodes and nodeSelector"
// +kubebuilder:validation:XValidation:rule=`has(self.nodes) == has(oldSelf.nodes) && has(self.podSelector) == has(oldSelf.podSelector)`,message="nodes, nodeSelector and podSelector are immutable; make another request"
// +kubebuilder:validation:XValidation:rule=`has(self.podResource) == has(oldSelf.podResource)`,message="podResource is immutable; make another request"
// +kubebuilder:validation:XValidation:rule=`!has(self.podSelector) && !has(self.podResource) || self.mode != 'Retire'`,message="podSelector and podResource are for the modes Drain and Maintain only"
// +kubebuilder:validation:XValidation:rule=`!has(self.notBefore) || !has(self.completeBy) || self.notBefore < self.completeBy`,message="notBefore must be before completeBy"
// +kubebuilder:validation:XValidation:rule=`(has(self.together) && self.together) == (has(oldSelf.together) && oldSelf.together)`,message="together is immutable; make another request"
// +kubebuilder:validation:XValidation:rule=`!has(self.together) || !self.together || self.mode != 'Retire'`,message="together is for the modes Drain and Maintain only"
type DrainRequestSpec struct {
	// The nodes, by name. A name that does not exist fails the request before anything is touched.
	// Immutable.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=5000
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="nodes is immutable; make another request"
	Nodes []string `json:"nodes,omitempty"`

	// The nodes, by label. It is resolved once, and fails the request if it matches nothing. Immutable.
	//
	// It may match 5,000 nodes. In a Retire it goes on adding the nodes that match later, until the request is cancelled or deleted.
	//
	// +optional
	// +kubebuilder:validation:XValidation:rule=`has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0`,message="an empty nodeSelector would drain every node; name a label"
	// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="nodeSelector is immutable; make another request"
	NodeSelector *Selector `json:"nodeSelector,omitempty"`

	// Drain empties the nodes and leaves them cordoned. Maintain empties each node, waits until its
	// NodeDrain has spec.release, and returns it to service before the next one starts. Retire taints
	// the nodes at once, and with a nodeSelector every later match too; it moves their services off in
	// turn, and lets their jobs finish. Immutable.
	//
	// Maintain keeps autoscalers and NodeHealthCheck off the node, with their own annotations and label, and restores those afterwards.
	//
	// +optional
	// +kubebuilder:default=Drain
	// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="mode is immutable; make another request"
	Mode Mode `json:"mode,omitempty"`

	// Only these pods leave; the others stay, as exceptions, and the Node does not say Drained. Their PDBs are not asked, so
	// do not reboot such a node. For the modes Drain and Maintain. Immutable.
	//
	// +optional
	// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="podSelector is immutable; make another request"
	PodSelector *Selector `json:"podSelector,omitempty"`

	// Like podSelector, for the pods that request this resource, such as nvidia.com/gpu. For a name with a domain, every pod
	// with a ResourceClaim counts too. With both fields, a pod has to match both. If none of the nodes has the resource, the
	// request fails before anything is touched. Immutable.
	//
	// A node has it if its allocatable lists it or a pod requests it. A pod's claim or an earlier drain counts too, unless a node lists
	// a similar name.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$')`,message="podResource must be the name of one resource, such as nvidia.com/gpu"
	// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="podResource is immutable; make another request"
	PodResource string `json:"podResource,omitempty"`

	// Why the nodes are drained, for people. It appears in Events.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Reason string `json:"reason,omitempty"`

	// Requests with a higher priority start first.
	//
	// +optional
	// +kubebuilder:validation:Minimum=-2147483648
	// +kubebuilder:validation:Maximum=2147483647
	Priority int32 `json:"priority,omitempty"`

	// Start at once, past every limit, pause, halt, window and gate. PDBs still hold, and
	// control-plane nodes still go one at a time.
	//
	// +optional
	Urgent bool `json:"urgent,omitempty"`

	// The nodes stay queued until then, with no timeout, and their pods' owners are told now. The pools' windows and limits
	// still apply afterwards. It may be moved or removed.
	//
	// Nodes with jobs are closed ahead by the median of the longest job seen on each.
	//
	// +optional
	NotBefore *metav1.Time `json:"notBefore,omitempty"`

	// Start all of the nodes at once, across pools and domains, and past maxUnavailable and steps. The request waits until no
	// other node is out, and holds back other routine drains meanwhile. It obeys pauses, windows, gates, DrainPolicies and
	// PDBs, and control-plane nodes still go one at a time. Immutable.
	//
	// +optional
	Together bool `json:"together,omitempty"`

	// When the nodes will be lost. The pool's limits hold while there is time. The nodes that are still queued start at once,
	// as with urgent, when half of the time is left, but no more than the timeout and no less than 5 minutes. From then on no
	// question holds a pod. Each pod that is still there at its last moment is deleted, past its PDB: that is this time, less
	// its grace period and 5 s. Replicas give up some of their grace to leave in turn.
	//
	// Their last moments are spread until a quarter of the time is left, and those whose replacement has to wait for their end share the
	// time out. Where its PDB allows, a pod gets one eviction before the deletion. A pod whose action is Ask is evicted once the request
	// is rushed if it is a replica, and otherwise runs until it is late. A skipped pod stays.
	//
	// +optional
	CompleteBy *metav1.Time `json:"completeBy,omitempty"`

	// Replaces the pool's timeout. "0s" means no limit, which is the default for mode Retire.
	//
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// Replaces the pool's surge.
	//
	// +optional
	Surge Surge `json:"surge,omitempty"`

	// Replaces the pool's waitForRoom. Without it, mode Retire waits for room however long that takes.
	//
	// +optional
	WaitForRoom Duration `json:"waitForRoom,omitempty"`

	// The action for each kind of pod, such as {localStorage: Evict, unmanaged: Skip}. It comes before
	// the pool's rules and actions. The kinds are daemonSet, strictBudget, localStorage, unmanaged, job,
	// protected and other.
	//
	// +optional
	Actions Actions `json:"actions,omitempty"`

	// The action for single pods, by UID. It decides outright, and Delete also removes a pod that could not come back.
	//
	// +optional
	// +kubebuilder:validation:MaxProperties=5000
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[0-9a-f-]{36}$'))`,message="keys must be pod UIDs, not names"
	PodActions map[types.UID]Action `json:"podActions,omitempty"`

	// Turn every Evict into Delete, which bypasses PDBs, as kubectl drain's flag does.
	//
	// +optional
	DisableEviction bool `json:"disableEviction,omitempty"`

	// Replaces each pod's own grace period, and the pool's maxGracePeriod.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=31536000
	GracePeriodSeconds *int64 `json:"gracePeriodSeconds,omitempty"`

	// A deleted pod that is still there this long after its grace period stays as an exception, although it may still run.
	// With 0, the drain waits for it.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=31536000
	SkipWaitForDeleteSeconds int64 `json:"skipWaitForDeleteSeconds,omitempty"`

	// Count a node that is not Ready as drained although nothing confirms that its pods have stopped. Set
	// it only when you know that the machine is off.
	//
	// +optional
	AcceptUnconfirmed bool `json:"acceptUnconfirmed,omitempty"`

	// Free each slot without waiting for the moved workloads to be Ready elsewhere, or for a deleted node to
	// be replaced.
	//
	// Recovery never waits for Jobs, for pods that can run only on a cordoned node, or for those below priority -10 that find no node. A
	// custom controller with no pod for a minute counts as deleted.
	//
	// +optional
	AcceptUnrecovered bool `json:"acceptUnrecovered,omitempty"`

	// Count a returned node, or its replacement, as healthy although it has a new taint or fewer devices.
	//
	// +optional
	AcceptNodeChanges bool `json:"acceptNodeChanges,omitempty"`

	// Written by the coordinator, on the request with which it follows another program's drain.
	//
	// +optional
	Outside *Outside `json:"outside,omitempty"`

	// Lets a pool that this request's failure halted go on. It covers the failures so far: the
	// coordinator clears it before it records another.
	//
	// +optional
	Acknowledged bool `json:"acknowledged,omitempty"`

	// Stop an unfinished request and restore its nodes. A Retire can be cancelled after its end too.
	//
	// +optional
	Cancel bool `json:"cancel,omitempty"`
}

// Mode is what a request wants its nodes to come to.
//
// +kubebuilder:validation:Enum=Drain;Maintain;Retire
type Mode string

// The modes.
const (
	// ModeDrain leaves each node drained and cordoned.
	ModeDrain Mode = "Drain"
	// ModeMaintain returns each node to service once it is released.
	ModeMaintain Mode = "Maintain"
	// ModeRetire taints the nodes at once, moves their services off in turn, and lets their jobs finish.
	ModeRetire Mode = "Retire"
)

// RequestPhase is where a DrainRequest stands.
type RequestPhase string

// The phases of a DrainRequest.
const (
	RequestPending    RequestPhase = "Pending"
	RequestInProgress RequestPhase = "InProgress"
	RequestSucceeded  RequestPhase = "Succeeded"
	RequestCancelled  RequestPhase = "Cancelled"
	RequestFailed     RequestPhase = "Failed"
)

// Finished reports whether every node of the request has reached its end.
func (p RequestPhase) Finished() bool {
	return p == RequestSucceeded || p == RequestCancelled || p == RequestFailed
}

// DrainRequestStatus says where a request stands.
type DrainRequestStatus struct {
	// The generation of the spec that this status describes. It is -1 until the coordinator has seen the request.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Pending until a node starts, then InProgress. Once every node has reached its end: Failed if one
	// failed, else Cancelled if one was, else Succeeded.
	//
	// +optional
	Phase RequestPhase `json:"phase,omitempty"`

	// Why the request is in this phase, as one word.
	//
	// +optional
	Reason Reason `json:"reason,omitempty"`

	// Why the request is in this phase, for people.
	//
	// +optional
	Message string `json:"message,omitempty"`

	// How many nodes the request covers.
	//
	// +optional
	Nodes int32 `json:"nodes"`

	// How many of them have reached the end that the mode asks for.
	//
	// +optional
	Succeeded int32 `json:"succeeded"`

	// How many were cancelled.
	//
	// +optional
	Cancelled int32 `json:"cancelled"`

	// How many failed.
	//
	// +optional
	Failed int32 `json:"failed"`

	// The nodes that the request resolved to, kept until each has its NodeDrain.
	//
	// +optional
	// +listType=atomic
	Targets []Target `json:"targets,omitempty"`

	// When the request finished.
	//
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// Ready, Reconciling, Stalled, Progressing, Drained while every node is, and Degraded while one of the request's drains is.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Target is one node of a request.
type Target struct {
	// The Node's name.
	Name string `json:"name"`

	// The Node's UID. A later Node of the same name is another node.
	UID types.UID `json:"uid"`

	// Whether the node came to match a Retire's selector after the request was made.
	//
	// +optional
	Late bool `json:"late,omitempty"`
}

// DrainRequestList is a list of DrainRequests.
//
// +kubebuilder:object:root=true
type DrainRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DrainRequest `json:"items"`
}
