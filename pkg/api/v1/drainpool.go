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
	// A drain that has started keeps its pool's last settings if the pool is deleted, but for onTimeout: Force. It counts against the
	// limits of the pool that has its node now, and its failure halts that one. Queued drains follow the node's new pool at once.
	//
	// +optional
	NodeSelector *Selector `json:"nodeSelector,omitempty"`

	// How long a drain may take, from its cordon, before onTimeout applies; and how long any other
	// wait may last before it raises Degraded. Days are accepted (17d). "0s" means no limit.
	//
	// An edit moves the deadline. Time spent waiting for the coordinator's --eviction-rate does not count. A node that is emptied for a
	// step has no deadline. Nodes that are closed ahead time out together, on their request.
	//
	// +optional
	// +kubebuilder:default="1h"
	Timeout Duration `json:"timeout,omitempty"`

	// What happens when a drain passes its timeout. Alert raises Degraded and keeps trying. Fail gives
	// up and restores the node. Force deletes the pods that still wait for eviction, past their PDBs.
	//
	// It applies only before the node is first drained. Force gives each pod its own grace period, and also deletes pods that are kept
	// Ready or could not come back. With completeBy, Force waits for that time and Fail does not apply.
	//
	// +optional
	// +kubebuilder:default=Alert
	OnTimeout TimeoutPolicy `json:"onTimeout,omitempty"`

	// What a failed drain does to the others. Halt starts nothing in the pool until the failed
	// request is acknowledged or deleted. Continue goes on.
	//
	// A failed update or hook, and a regression, halt the pool in either case. A pause or a halt also stops a drain that has its slot
	// and no cordon yet.
	//
	// +optional
	// +kubebuilder:default=Halt
	OnFailure FailurePolicy `json:"onFailure,omitempty"`

	// How many of the pool's nodes may be out of service at once: a number, or a percentage, which is
	// rounded down but is at least 1.
	//
	// Two drains of one node count once. A cancelled or failed drain keeps its slot until its node is healthy, unless that was not Ready
	// to begin with. A deleted node keeps it until the moved workloads have recovered and, after a Maintain had drained it, until the
	// pool has as many Ready nodes as before, healthy and soaked. A new node counts only if it is of the same role and no autoscaler
	// made it, and for the drain that began first.
	//
	// A control-plane node has the role control-plane, master, controlplane or etcd, or is one of MicroK8s's. Those go one at a time
	// whatever this says, and before their request's workers.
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
	// A node is full, and so free to close, if it has no room for another pod like one of its own. If the idle capacity stays above the
	// bound for a minute, nodes are opened again, and so is one that a Pending service's pod would fit on. A closed gate opens none. A
	// node is not closed if it has a blocker or a question, is a control-plane node, lies beyond the next bake or pause, or is in a pool
	// with windows and has no deadline inside this one. A job that has run for an hour, or for the timeout if that is less, no longer
	// holds its domain's turn. A cordoned node that waits only for jobs gives up its slot when another drain wants it.
	//
	// +optional
	// +kubebuilder:default="100%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 0 && self <= 1000000 : size(self) <= 7 && self.matches('^(([1-9]?[0-9]|100)%|0|[1-9][0-9]{0,5})$')`,message="must be a number from 0, or a percentage from 0% to 100%"
	CloseAhead *intstr.IntOrString `json:"closeAhead,omitempty"`

	// Whether nodes that are NotReady, that match a trigger, or that someone else cordoned use up maxUnavailable, and
	// hold their failure domain's turn while a workload misses them. Those with the label nodedrain.dev/parked=true never do.
	//
	// Nor do nodes that nodedrain has drained, or that an autoscaler is removing; but a drained node that matches a trigger does. They
	// hold back no trigger's drain, no repair, and no drain of a node that is itself out of service. A workload misses a node if a pod
	// on it has no replacement, or if a pod that is confined to its domain finds no node. A parked control-plane node that is down still
	// holds back the others.
	//
	// +optional
	// +kubebuilder:default=true
	CountOutsideFailures *bool `json:"countOutsideFailures,omitempty"`

	// How drains are spread over zones, racks or other failure domains.
	//
	// A domain keeps its turn until a node in another starts. A request that is made more than a minute into the turn waits behind older
	// ones that could start elsewhere.
	//
	// +optional
	// +kubebuilder:default={}
	FailureDomain FailureDomain `json:"failureDomain,omitzero"`

	// The action for each kind of pod, such as {localStorage: Evict}. The kinds and their defaults are
	// daemonSet (Skip), strictBudget (Evict), localStorage (Ask), unmanaged (Ask; Wait in a Retire), job (Wait),
	// protected (Wait where that can end, else Ask) and other (Evict).
	//
	// For strictBudget, Delete waits until a PDB has been broken for 3 minutes, or has overlapped with another for 30 s, since a rollout
	// can cause either for a moment. Evicting a DaemonSet's pod only restarts it. Static and finished pods never hold a drain.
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
	// Its PDB still applies, and its markers and emptyDirs do not. A pod with Wait in the request's podActions is exempt.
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
	// A pod that is surged only for speed goes at its PDB's turn anyway. That surge starts only if the replacement fits on an existing
	// node, none of the Deployment's pods fails, and the namespace has no quota with scopes. Always surges every Ready pod of a
	// Deployment, one at a time even if it is paused or has maxSurge 0.
	//
	// The old pod goes once its replacement has been Ready for minReadySeconds. A rollout, a scale to zero or a cancel gives it back to
	// its ReplicaSet. The surge is undone if the replacement is refused, or is unschedulable for 10 s (keepOneReady with an autoscaler
	// or a closed PDB), and is tried again after 5 minutes. If the replacement runs and is not Ready, as when it needs the old pod's
	// lock, the old pod is evicted after twice its own start: 30 s to 5 minutes more than that, and 10 minutes more if no container has
	// started. If the replacement cannot pull or keeps crashing, the drain reports an error; after crashes the old pod still goes if the
	// Deployment's maxUnavailable is at least 1.
	//
	// +optional
	// +kubebuilder:default=WhenNeeded
	Surge Surge `json:"surge,omitempty"`

	// How long the last Ready pod of a workload with no PDB waits for a sibling's replacement that can run only once
	// the node is back. For any other it waits with no limit. It is also how long a surge's replacement may find no node. "0s" turns all of that off.
	//
	// It waits with no limit in a Retire too, and while another node that the replacement could use is out for maintenance. If its
	// siblings have not been Ready for 10 minutes, nor for twice its own start, that is the blocker CannotBeReplaced. A gang's last pod
	// is not kept, but a LeaderWorkerSet with several replicas keeps one whole group.
	//
	// +optional
	// +kubebuilder:default="2m"
	KeepOneReady Duration `json:"keepOneReady,omitempty"`

	// How long a Ready pod that fits on no other node stays while an autoscaler adds one. With "0s" it is
	// evicted at once. It does not apply to mode Retire, in which such a pod stays until there is room.
	//
	// These never wait: a pod that is tied to its node, a job, a bare pod, one that is not Ready or is below priority -10, and one whose
	// PDB never opens unless it is surged. One whose replacement would preempt a pod of priority 0 or more does wait. A placeholder has
	// the pod's requests, selectors, tolerations and zone.
	//
	// +optional
	// +kubebuilder:default="5m"
	WaitForRoom Duration `json:"waitForRoom,omitempty"`

	// Above 0: exclude the node from external load balancers with the cordon, and wait this long before
	// the first eviction.
	//
	// With completeBy it lasts at most a quarter of the time that is left.
	//
	// +optional
	// +kubebuilder:default="0s"
	LoadBalancerDelay Duration `json:"loadBalancerDelay,omitempty"`

	// How long a node that returns from maintenance must stay healthy before its slot is freed.
	//
	// A break starts it again. The node is empty meanwhile, so this tests the node and not its workloads.
	//
	// +optional
	// +kubebuilder:default="0s"
	Soak Duration `json:"soak,omitempty"`

	// If there are any, drains start only inside one. Running drains go on past its end.
	//
	// A start that a change of the clocks skips comes that much later, and one that it repeats opens the first time. Urgent, rushed and
	// triggered drains and repairs do not wait.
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
	// A node whose teams' windows never overlap is emptied in parts, unless it is a control-plane node, has a beforeDrain hook, starts
	// with others, or is another program's. Between its parts it
	// holds no slot and no turn, but counts against maxUnavailable, except that the other nodes always keep one slot.
	//
	// +optional
	// +kubebuilder:default="7d"
	MaxTeamDelay Duration `json:"maxTeamDelay,omitempty"`

	// A PromQL query. Nothing starts while it returns a series or a warning, or cannot be answered. It needs the
	// coordinator's --prometheus-url.
	//
	// Each start needs an answer from after its slot became free. A closed gate is asked again every 5 s, and an open one every minute
	// while nothing is queued. An answer may take 5 s. Urgent and rushed drains and repairs pass it.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Gate string `json:"gate,omitempty"`

	// Nothing starts unless each of these is true, of at least one object and of all that it matches.
	//
	// They are part of the gate, have Kubernetes' CEL libraries and cost limit, and may take 10 s in all and match 10,000 objects each.
	// A node whose failed update left it cordoned passes one that is false, and so does a sick node with no Ready pod but its
	// DaemonSets', since either may be the cause.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	HealthChecks []HealthCheck `json:"healthChecks,omitempty"`

	// Jobs to run around each drain. They need the component "hooks".
	//
	// Each attempt gets one Job, with no owner and no TTL. It is deleted when the drain ends, but for each CronJob's last failed one. A
	// hook on the node tolerates every taint, and its own selectors must match. It has its outcome once its Job has ended and none of
	// its pods runs on a Ready node. A rushed drain starts no hook but a revision's, and an afterReturn that is owed.
	//
	// A cancel deletes the Job of beforeDrain, and waits for update and beforeReturn. Deleting the Node deletes the Job, and is no
	// failure. After a failure, resume queues the node again for beforeDrain, starts a new drain for a revision's update or
	// beforeReturn, and otherwise runs the hook again. A missing CronJob is reported once the pool has had it for 10 s.
	//
	// +optional
	Hooks Hooks `json:"hooks,omitzero"`

	// The pools that must be Updated for this pool's revision to roll. So must those that they come after.
	//
	// It holds only drains for a revision that have not started, with no timeout. A pool that bakes, is paused after a step or has
	// regressed is not Updated. If an earlier pool has another revision, this one waits 5 s in case that is about to change too. After
	// that, an earlier pool that runs its own revision holds nothing back.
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
	// Parked, retiring and leaving nodes are left out. After a change in mid-roll, each node goes straight to the new revision, whose
	// steps begin anew. A node whose drain is cancelled is set aside until resume. A node whose update failed is out of date for every
	// revision. If the roll's request is deleted, another is made.
	//
	// A node's drain is a repair if its revision was withdrawn, and since its update it is unhealthy, or has a pod that fails there and
	// not on other revisions. Among themselves, repairs keep to maxUnavailable and the domain policy, plus one whose broken pods keep a
	// PDB closed for a running drain.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([A-Za-z0-9._][A-Za-z0-9._+-]*)?$')`,message="must be letters, digits, dots, underscores, plus signs and hyphens, and start with neither of the last two"
	Revision string `json:"revision,omitempty"`

	// A node is out of date this long after its last update, and the pool's updater gets it again, as for a new revision.
	// Each round begins early enough that no node is late. Without it, a revision is rolled once.
	//
	// A round is planned to end a tenth of this early. It allows for windows, freezes, maxTeamDelay and earlier pools, and for 1.5 times
	// what a node took last time, or 30 minutes. It takes the nodes that are at least half as old as the oldest. Parked nodes are never
	// due.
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
	// The drain has priority 1,000,000,000. A signal's clock is the coordinator's, and is kept on the Node. If the signal goes while the
	// drain is queued, that is cancelled. The clock of the return runs only while the node is Ready and matches no trigger. Removing a
	// trigger returns its nodes. Signals that healthy nodes have, or that a drain sets, are refused.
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
	// Such a drain gets a request with the label nodedrain.dev/source=outside. It warns at the timeout only if something holds a pod,
	// never halts a pool, and runs no hook. It ends after a minute with no eviction and no try. Without the webhook, only evictions that
	// succeed are seen. Dry runs pass at once, and so do evictions from a node that is in service, is not Ready or has a notice. On a
	// node that Karpenter removes, a surged pod gets karpenter.sh/do-not-disrupt, or Karpenter would buy room for it twice.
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
