package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// DefaultPool is the pool of every node that no other pool selects.
const DefaultPool = "default"

// DrainPool says how a set of nodes is drained: how many at once, in which order, what happens to
// their pods, and how long a drain may take before it raises an alarm. The pool named "default" takes
// every node that no other pool selects.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule=`self.metadata.name == 'default' || has(self.spec) && has(self.spec.nodeSelector)`,message="spec.nodeSelector is required, except in the pool named default"
// +kubebuilder:validation:XValidation:rule=`self.metadata.name != 'default' || !has(self.spec) || !has(self.spec.nodeSelector) || !has(self.spec.nodeSelector.matchLabels) && !has(self.spec.nodeSelector.matchExpressions)`,message="the pool named default takes every node that no other pool selects, so it has no spec.nodeSelector"
// +kubebuilder:validation:XValidation:rule=`!has(self.spec) || !has(self.spec.repeatEvery) || self.spec.repeatEvery.matches('[1-9]')`,message="spec.repeatEvery must be longer than 0; to repeat nothing, leave it out"
// +kubebuilder:validation:XValidation:rule=`!has(self.spec) || !has(self.spec.repeatEvery) || !has(self.spec.revision) || size(self.spec.revision) <= 46`,message="with spec.repeatEvery, spec.revision has at most 46 characters, since each round adds 17"
// +kubebuilder:validation:XValidation:rule=`!has(self.spec) || !has(self.spec.revision) || !self.spec.revision.matches('(^|[.])r[0-9]{8}-[0-9]{6}$')`,message="spec.revision names a round of repeatEvery; leave out its last part, the r and the time"
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.spec.revision`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.ready`
// +kubebuilder:printcolumn:name="Queued",type=integer,JSONPath=`.status.queued`
// +kubebuilder:printcolumn:name="Draining",type=integer,JSONPath=`.status.draining`
// +kubebuilder:printcolumn:name="Degraded",type=integer,JSONPath=`.status.degraded`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
type DrainPool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// How the pool's nodes are drained.
	//
	// +optional
	// +kubebuilder:default={}
	Spec DrainPoolSpec `json:"spec"`

	// Where the pool stands.
	//
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status DrainPoolStatus `json:"status,omitzero"`
}

// DrainPoolSpec says how a pool's nodes are drained.
type DrainPoolSpec struct {
	// The pool's nodes. Where several pools select a node, the first by name takes it.
	//
	// +optional
	NodeSelector *Selector `json:"nodeSelector,omitempty"`

	// How long a drain may take, from its cordon, before onTimeout applies; and how long any other
	// wait may last before it raises Degraded. Days are accepted (17d). "0s" means no limit.
	//
	// +optional
	// +kubebuilder:default="1h"
	Timeout Duration `json:"timeout,omitempty"`

	// What happens when a drain passes its timeout. Alert raises Degraded and keeps trying. Fail gives
	// up and restores the node. Force deletes the pods that still wait for eviction, past their PDBs.
	//
	// +optional
	// +kubebuilder:default=Alert
	OnTimeout TimeoutPolicy `json:"onTimeout,omitempty"`

	// What a failed drain does to the others. Halt starts nothing in the pool until the failed
	// request is acknowledged or deleted. Continue goes on.
	//
	// +optional
	// +kubebuilder:default=Halt
	OnFailure FailurePolicy `json:"onFailure,omitempty"`

	// How many of the pool's nodes may be out of service at once: a number, or a percentage, which is
	// rounded down but is at least 1.
	//
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 1 && self <= 1000000 : size(self) <= 7 && self.matches('^(([1-9][0-9]?|100)%|[1-9][0-9]{0,5})$')`,message="must be a number from 1, or a percentage from 1% to 100%; to start no drains, set paused"
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// How many queued nodes may be closed to new pods while their jobs finish, so that they wait without a slot: a number, or a
	// percentage, which is rounded down but is at least 1. The capacity that is idle on them stays within maxUnavailable. With 0, each
	// node waits for its jobs in its slot, and a gang's nodes do not go together.
	//
	// +optional
	// +kubebuilder:default="100%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 0 && self <= 1000000 : size(self) <= 7 && self.matches('^(([1-9]?[0-9]|100)%|0|[1-9][0-9]{0,5})$')`,message="must be a number from 0, or a percentage from 0% to 100%"
	CloseAhead *intstr.IntOrString `json:"closeAhead,omitempty"`

	// Whether nodes that are NotReady, that match a trigger, or that someone else cordoned use up maxUnavailable, and
	// hold their failure domain's turn while a workload misses them. Those with the label nodedrain.dev/parked=true never do.
	//
	// +optional
	// +kubebuilder:default=true
	CountOutsideFailures *bool `json:"countOutsideFailures,omitempty"`

	// How drains are spread over zones, racks or other failure domains.
	//
	// +optional
	// +kubebuilder:default={}
	FailureDomain FailureDomain `json:"failureDomain,omitzero"`

	// The action for each kind of pod, such as {localStorage: Evict}. The kinds and their defaults are
	// daemonSet (Skip), strictBudget (Evict), localStorage (Ask), unmanaged (Ask; Wait in a Retire), job (Wait),
	// protected (Wait where that can end, else Ask) and other (Evict).
	//
	// +optional
	Actions Actions `json:"actions,omitempty"`

	// Actions, waves and waits for particular pods. The first rule that matches a pod applies. Rules come
	// before the pod's own annotation and the pool's actions, and never move a DaemonSet's pod.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	Rules []Rule `json:"rules,omitempty"`

	// How long a pod that is left to finish may hold a node, from its cordon or its closing, before it is evicted.
	// "0s" means no limit.
	//
	// +optional
	// +kubebuilder:default="0s"
	MaxWait Duration `json:"maxWait,omitempty"`

	// Caps each pod's own grace period. "0s" means no cap. A request's gracePeriodSeconds comes first.
	//
	// +optional
	// +kubebuilder:default="0s"
	MaxGracePeriod Duration `json:"maxGracePeriod,omitempty"`

	// When to start a Deployment pod's replacement before the pod is evicted. WhenNeeded does so for a
	// Deployment's only Ready pod, and for a pod that would otherwise wait for its PDB. It does only what
	// the Deployment's own rollout would, so nothing under Recreate or maxSurge 0, and nothing beyond maxSurge.
	//
	// +optional
	// +kubebuilder:default=WhenNeeded
	Surge Surge `json:"surge,omitempty"`

	// How long the last Ready pod of a workload with no PDB waits for a sibling's replacement that can run only once
	// the node is back. For any other it waits with no limit. It is also how long a surge's replacement may find no node. "0s" turns all of that off.
	//
	// +optional
	// +kubebuilder:default="2m"
	KeepOneReady Duration `json:"keepOneReady,omitempty"`

	// How long a Ready pod that fits on no other node stays while an autoscaler adds one. With "0s" it is
	// evicted at once. It does not apply to mode Retire, in which such a pod stays until there is room.
	//
	// +optional
	// +kubebuilder:default="5m"
	WaitForRoom Duration `json:"waitForRoom,omitempty"`

	// Above 0: exclude the node from external load balancers with the cordon, and wait this long before
	// the first eviction.
	//
	// +optional
	// +kubebuilder:default="0s"
	LoadBalancerDelay Duration `json:"loadBalancerDelay,omitempty"`

	// How long a node that returns from maintenance must stay healthy before its slot is freed.
	//
	// +optional
	// +kubebuilder:default="0s"
	Soak Duration `json:"soak,omitempty"`

	// If there are any, drains start only inside one. Running drains go on past its end.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Windows []Window `json:"windows,omitempty"`

	// No drain starts during one of these, as outside the windows.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Freezes []Freeze `json:"freezes,omitempty"`

	// How long DrainPolicies may keep a node queued, from when one first holds it. With "0s" they are ignored.
	//
	// +optional
	// +kubebuilder:default="7d"
	MaxTeamDelay Duration `json:"maxTeamDelay,omitempty"`

	// A PromQL query. Nothing starts while it returns a series or a warning, or cannot be answered. It needs the
	// coordinator's --prometheus-url.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Gate string `json:"gate,omitempty"`

	// Nothing starts unless each of these is true, of at least one object and of all that it matches.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	HealthChecks []HealthCheck `json:"healthChecks,omitempty"`

	// Jobs to run around each drain. They need the component "hooks".
	//
	// +optional
	Hooks Hooks `json:"hooks,omitzero"`

	// The pools that must be Updated for this pool's revision to roll. So must those that they come after.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	After []string `json:"after,omitempty"`

	// The configuration that the nodes should run. Each node whose annotation nodedrain.dev/revision
	// differs is drained in turn, and returns when an updater or the update hook has written the annotation.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([A-Za-z0-9._][A-Za-z0-9._+-]*)?$')`,message="must be letters, digits, dots, underscores, plus signs and hyphens, and start with neither of the last two"
	Revision string `json:"revision,omitempty"`

	// A node is out of date this long after its last update, and the pool's updater gets it again, as for a new revision.
	// Each round begins early enough that no node is late. Without it, a revision is rolled once.
	//
	// +optional
	RepeatEvery Duration `json:"repeatEvery,omitempty"`

	// The steps in which the revision, or a roll --exec, reaches the nodes, and what happens if it harms their workloads.
	//
	// +optional
	// +kubebuilder:default={}
	Rollout Rollout `json:"rollout,omitzero"`

	// Conditions and taints on which a node is drained, and then returned once they are gone.
	//
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Triggers []Trigger `json:"triggers,omitempty"`

	// While more of the pool's nodes than this match a trigger, no triggered drain starts unless its deadline is near: a
	// number, or a percentage, which is rounded down but is at least 1. Nodes that have a notice, or are down for a planned
	// maintenance, do not count.
	//
	// +optional
	// +kubebuilder:default="20%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 1 && self <= 1000000 : size(self) <= 7 && self.matches('^(([1-9][0-9]?|100)%|[1-9][0-9]{0,5})$')`,message="must be a number from 1, or a percentage from 1% to 100%"
	MaxTriggered *intstr.IntOrString `json:"maxTriggered,omitempty"`

	// What to do when another program, such as kubectl, Karpenter or a cloud's upgrade, evicts pods from a node that is cordoned or
	// tainted for removal. Observe records that as a drain, which counts against the limits. Protect also delays an eviction while the
	// pod is surged, waits for room or is its workload's last Ready one. Queue also makes the evictions wait for a slot, a turn, a
	// pause, a halt, a window and the gates, however long that takes. Without the component "webhook", each is Observe.
	//
	// +optional
	// +kubebuilder:default=Protect
	OutsideDrains OutsideDrains `json:"outsideDrains,omitempty"`

	// How long another program's eviction of one pod may be delayed for that pod's sake. It is less where the program is known to
	// give up sooner. With "0s" no such eviction is delayed. A wait in the queue does not count.
	//
	// +optional
	// +kubebuilder:default="10m"
	MaxHold Duration `json:"maxHold,omitempty"`

	// While true, no drain starts unless it is urgent. Running drains go on.
	//
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// Surge is when a pod's replacement is started before the pod is evicted.
//
// +kubebuilder:validation:Enum=Never;WhenNeeded;Always
type Surge string

// The values of surge.
const (
	SurgeNever      Surge = "Never"
	SurgeWhenNeeded Surge = "WhenNeeded"
	SurgeAlways     Surge = "Always"
)

// TimeoutPolicy is what happens when a drain passes its deadline.
//
// +kubebuilder:validation:Enum=Alert;Fail;Force
type TimeoutPolicy string

// The values of onTimeout.
const (
	OnTimeoutAlert TimeoutPolicy = "Alert"
	OnTimeoutFail  TimeoutPolicy = "Fail"
	OnTimeoutForce TimeoutPolicy = "Force"
)

// FailurePolicy is what a failed drain does to its pool.
//
// +kubebuilder:validation:Enum=Halt;Continue
type FailurePolicy string

// The values of onFailure.
const (
	OnFailureHalt     FailurePolicy = "Halt"
	OnFailureContinue FailurePolicy = "Continue"
)

// FailureDomain says which nodes fail together, and how drains are spread over them.
type FailureDomain struct {
	// The node label whose value names the domain. Nodes without it share one domain. If it is not the
	// default, and none of the pool's nodes has it, no drain starts unless it is urgent.
	//
	// +optional
	// +kubebuilder:default="topology.kubernetes.io/zone"
	Label LabelKey `json:"label,omitempty"`

	// OneDomain drains in one domain at a time. OnePerDomain drains at most one node in each domain.
	// None ignores domains. maxUnavailable holds in every case.
	//
	// +optional
	// +kubebuilder:default=OneDomain
	Policy DomainPolicy `json:"policy,omitempty"`

	// Cluster makes OneDomain hold across all pools with this label, policy and scope. Pool makes it
	// hold within this pool alone.
	//
	// +optional
	// +kubebuilder:default=Cluster
	Scope DomainScope `json:"scope,omitempty"`
}

// DomainPolicy is how drains are spread over failure domains.
//
// +kubebuilder:validation:Enum=OneDomain;OnePerDomain;None
type DomainPolicy string

// The values of failureDomain.policy.
const (
	OneDomain    DomainPolicy = "OneDomain"
	OnePerDomain DomainPolicy = "OnePerDomain"
	NoDomains    DomainPolicy = "None"
)

// DomainScope is how far OneDomain reaches.
//
// +kubebuilder:validation:Enum=Cluster;Pool
type DomainScope string

// The values of failureDomain.scope.
const (
	ScopeCluster DomainScope = "Cluster"
	ScopePool    DomainScope = "Pool"
)

// DrainPoolList is a list of DrainPools.
//
// +kubebuilder:object:root=true
type DrainPoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DrainPool `json:"items"`
}
