package v1

// Types of condition on nodedrain's resources.
const (
	// ConditionProgressing is True while a drain or request is under way, however long it waits.
	ConditionProgressing = "Progressing"
	// ConditionDegraded is True when a wait has outlasted the timeout, or an error has lasted a minute.
	ConditionDegraded = "Degraded"
	// ConditionDrained is True while the node is cordoned and every pod that had to leave is gone.
	ConditionDrained = "Drained"
	// ConditionHalted is True while a failure keeps a pool from starting drains.
	ConditionHalted = "Halted"
	// ConditionOverlapping is True while another pool takes nodes that this pool selects.
	ConditionOverlapping = "Overlapping"
)

// Reason says in one word why a resource is in its phase, or why a condition has its status.
type Reason string

// Why a drain is Queued.
const (
	ReasonPreChecking      Reason = "PreChecking"
	ReasonNeedsDecision    Reason = "NeedsDecision"
	ReasonPaused           Reason = "Paused"
	ReasonHalted           Reason = "Halted"
	ReasonNodeBusy         Reason = "NodeBusy"
	ReasonWaitingForSlot   Reason = "WaitingForSlot"
	ReasonWaitingForDomain Reason = "WaitingForDomain"
	ReasonOutsideFailures  Reason = "OutsideFailures"
	// ReasonControlPlaneBusy means that another control-plane node holds a slot.
	ReasonControlPlaneBusy Reason = "ControlPlaneBusy"
	// ReasonControlPlaneUnhealthy means that another control-plane node, or a static pod on it, is not Ready.
	ReasonControlPlaneUnhealthy Reason = "ControlPlaneUnhealthy"
)

// Why a drain is Draining. ReasonNeedsDecision, ReasonNodeBusy and ReasonRecovering occur here too.
const (
	ReasonEvicting    Reason = "Evicting"
	ReasonBlocked     Reason = "Blocked"
	ReasonUnconfirmed Reason = "Unconfirmed"
	// ReasonWaitingForLoadBalancers is the pool's loadBalancerDelay.
	ReasonWaitingForLoadBalancers Reason = "WaitingForLoadBalancers"
	// ReasonDetaching means that the pods are gone, and some of their volumes are still attached.
	ReasonDetaching Reason = "Detaching"
	// ReasonWaitingForJobs means that a retiring node has only pods that are left to finish.
	ReasonWaitingForJobs Reason = "WaitingForJobs"
)

// Why a drain is Drained or Returning. The first two are also the reasons of Drained=True.
const (
	ReasonEmpty           Reason = "Empty"
	ReasonWithExceptions  Reason = "WithExceptions"
	ReasonRecovering      Reason = "Recovering"
	ReasonAwaitingRelease Reason = "AwaitingRelease"
	ReasonWaitingForNode  Reason = "WaitingForNode"
)

// Why a drain finished.
const (
	ReasonReturned    Reason = "Returned"
	ReasonNodeDeleted Reason = "NodeDeleted"
	// ReasonRequestDeleted means that a drained node stays cordoned after its finished request has gone.
	ReasonRequestDeleted Reason = "RequestDeleted"
	ReasonCancelled      Reason = "Cancelled"
	// ReasonUncordoned means that someone else uncordoned the node in mid-drain.
	ReasonUncordoned Reason = "Uncordoned"
	// ReasonTimedOut is also a reason of Degraded=True.
	ReasonTimedOut Reason = "TimedOut"
)

// The other reasons of Degraded.
const (
	// ReasonError is also a drain's reason, in any phase, for as long as status.error is set.
	ReasonError      Reason = "Error"
	ReasonAsExpected Reason = "AsExpected"
)

// Why a request failed before it touched anything. Otherwise its reason is that of the drain which
// best explains its phase.
const (
	ReasonNodeNotFound   Reason = "NodeNotFound"
	ReasonNoNodesMatched Reason = "NoNodesMatched"
	ReasonTooManyNodes   Reason = "TooManyNodes"
)

// ReasonSelectedTwice is the reason of a pool's Overlapping=True.
const ReasonSelectedTwice Reason = "SelectedTwice"

// Reasons of Normal Events on a Node.
const (
	EventDrainQueued      = "DrainQueued"
	EventDrainStarted     = "DrainStarted"
	EventDrainBlocked     = "DrainBlocked"
	EventDrainProgressing = "DrainProgressing"
	EventDrained          = "Drained"
	EventNodeReturned     = "NodeReturned"
	EventDrainCancelled   = "DrainCancelled"
)

// Reasons of Warning Events on a Node.
const (
	EventDrainTimedOut       = "DrainTimedOut"
	EventDrainFailed         = "DrainFailed"
	EventDrainError          = "DrainError"
	EventPodForceDeleted     = "PodForceDeleted"
	EventInvalidDrainRequest = "InvalidDrainRequest"
)
