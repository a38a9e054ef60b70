package v1

// Types of condition on nodedrain's resources.
const (
	// ConditionReady is True while a pool runs its revision and needs nobody, and once a request has done what its spec asks.
	ConditionReady = "Ready"
	// ConditionReconciling is True while a pool's revision or a request is under way, and is not Stalled.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is True while a pool or a request needs a person.
	// It wins over Ready and Reconciling. A failed request keeps it once acknowledged.
	ConditionStalled = "Stalled"
	// ConditionPaused is True while a pool is paused. Its message says by whom, and why.
	ConditionPaused = "Paused"
	// ConditionProgressing is True while a drain or request is under way, however long it waits.
	ConditionProgressing = "Progressing"
	// ConditionDegraded is True when a wait has outlasted the timeout, or an error has lasted a minute.
	ConditionDegraded = "Degraded"
	// ConditionDrained is True while the node is cordoned and every pod that had to leave is gone.
	ConditionDrained = "Drained"
	// ConditionNodeChangeRefused is True once a drain has gone on without a taint, label or annotation that admission refused.
	ConditionNodeChangeRefused = "NodeChangeRefused"
	// ConditionUpdated is True while every node of a pool runs its revision, and is back in service.
	ConditionUpdated = "Updated"
	// ConditionUpdating is True while a pool's revision has drains that have not finished.
	ConditionUpdating = "Updating"
	// ConditionHalted is True while a failure keeps a pool from starting drains.
	ConditionHalted = "Halted"
	// ConditionOverlapping is True while another pool takes nodes that this pool selects.
	ConditionOverlapping = "Overlapping"
	// ConditionMisconfigured is True while a pool's failureDomain.label, nodeSelector, gate, health checks, hooks or after cannot work.
	ConditionMisconfigured = "Misconfigured"
	// ConditionGateClosed is the last answer of a pool's gate, health checks and hooks' CronJobs. It is Unknown until the first, and absent
	// without any of those.
	ConditionGateClosed = "GateClosed"
	// ConditionTooManyTriggered is True while a drain stays queued because more of a pool's nodes match a trigger than
	// maxTriggered. It is absent without triggers.
	ConditionTooManyTriggered = "TooManyTriggered"
)

// Reason says in one word why a resource is in its phase, or why a condition has its status.
type Reason string

// Why a drain is Queued.
const (
	// ReasonPreChecking means that the drain is next to start, once its node's report is in.
	ReasonPreChecking Reason = "PreChecking"
	// ReasonNeedsDecision means that the action for some pod is Ask.
	ReasonNeedsDecision Reason = "NeedsDecision"
	// ReasonPaused means that the pool is paused.
	ReasonPaused Reason = "Paused"
	// ReasonHalted means that a failure in the pool has not been acknowledged.
	ReasonHalted Reason = "Halted"
	// ReasonUnattended means that no roll --exec is there to run the request's command. A drained node has it too.
	// A killed plugin's lease ends after 20 s. A second roll waits for a command that still runs on the same machine, and needs
	// --take-over if that was another.
	ReasonUnattended Reason = "Unattended"
	// ReasonNodeBusy means that another drain is emptying the same node, or has it for a command.
	ReasonNodeBusy Reason = "NodeBusy"
	// ReasonWaitingForSlot means that other drains use up the pool's maxUnavailable, or that many are ahead of it in the queue.
	// In a long queue, only 20 of a pool's drains, and one of each further request, give a reason such as Paused or GateClosed. The rest
	// say this, and explain gives the real one.
	ReasonWaitingForSlot Reason = "WaitingForSlot"
	// ReasonWaitingForDomain means that it is not the turn of the node's failure domain.
	ReasonWaitingForDomain Reason = "WaitingForDomain"
	// ReasonWaitingForBudget means that other drains are using a PodDisruptionBudget that the node's pods need.
	ReasonWaitingForBudget Reason = "WaitingForBudget"
	// ReasonGoesLast means that the node has a blocker, or a job with no known end within the timeout, so other nodes go first.
	ReasonGoesLast Reason = "GoesLast"
	// ReasonWaitingForGang means that the drain would stop a gang. Its nodes go after the others, and one gang at a time.
	ReasonWaitingForGang Reason = "WaitingForGang"
	// ReasonYielded means that the drain and an older one each needed the other's node for their pods. It gives its node back until that one is done.
	// That comes after 10 minutes, or half the timeout, and only to a routine Maintain that was never Drained. It keeps its slot.
	ReasonYielded Reason = "Yielded"
	// ReasonWaitingForStep means that the roll updates no more nodes until its present step is passed. A node that has been emptied to
	// give the step's nodes their load says so too.
	ReasonWaitingForStep Reason = "WaitingForStep"
	// ReasonBaking means the same while the step bakes, which has no timeout.
	ReasonBaking Reason = "Baking"
	// ReasonStepPaused means that a step with pause: true is passed, and that the roll waits for resume.
	ReasonStepPaused Reason = "StepPaused"
	// ReasonRevisionRegressed means that the pool is halted because workloads do worse on a roll's updated nodes. It is also a reason of
	// the pool's conditions Halted and Stalled.
	ReasonRevisionRegressed Reason = "RevisionRegressed"
	// ReasonRolledBack means that onRegression takes a pool's nodes off its spec.revision. It is a reason of the pool's conditions
	// Updated and Stalled.
	ReasonRolledBack Reason = "RolledBack"
	// ReasonNodeBeingLost means that the node is about to be lost, so no work on its host begins. A roll --exec passes over it.
	ReasonNodeBeingLost Reason = "NodeBeingLost"
	// ReasonRepairHeld means that the pool's gate or a health check holds a sick node's drain, and that a pod on that very node
	// may be the cause. Waiting would not help, so the drain is Degraded at once.
	ReasonRepairHeld Reason = "RepairHeld"
	// ReasonOutsideFailures means that nodes which are NotReady, match a trigger or are cordoned by others use up maxUnavailable,
	// or leave a workload short of a pod in another failure domain.
	ReasonOutsideFailures Reason = "OutsideFailures"
	// ReasonTooManyTriggered means that more of the pool's nodes match a trigger than its maxTriggered. It is also the reason of
	// the pool's condition of that name.
	ReasonTooManyTriggered Reason = "TooManyTriggered"
	// ReasonTriggerInvalid is a reason of a pool's Misconfigured=True. One of its triggers would match healthy nodes, and is ignored.
	ReasonTriggerInvalid Reason = "TriggerInvalid"
	// ReasonScheduled means that the request's notBefore has yet to come.
	ReasonScheduled Reason = "Scheduled"
	// ReasonOutsideWindow means that none of the pool's windows is open, or that one of its freezes lasts.
	ReasonOutsideWindow Reason = "OutsideWindow"
	// ReasonWaitingForTeam means that a DrainPolicy does not let one of the node's pods move yet. The pool's maxTeamDelay ends that.
	ReasonWaitingForTeam Reason = "WaitingForTeam"
	// ReasonWaitingTogether means that a request's nodes start together. They wait while another node is out or one of them cannot start, and
	// other drains wait for them.
	ReasonWaitingTogether Reason = "WaitingTogether"
	// ReasonGateClosed means that the pool's gate returns a series or cannot be answered, that a health check is not true, or
	// that a hook cannot be run.
	ReasonGateClosed Reason = "GateClosed"
	// ReasonWaitingForPool means that the drain is for a revision, and a pool that this one comes after is not Updated.
	ReasonWaitingForPool Reason = "WaitingForPool"
	// ReasonAfterInvalid means that the pool's after leads to a cycle or to an unknown pool. It is also a reason of the pool's
	// Misconfigured=True.
	ReasonAfterInvalid Reason = "AfterInvalid"
	// ReasonRunningHook means that the drain holds a slot, and waits for its beforeDrain hook. A Returning drain has it for
	// beforeReturn and afterReturn.
	ReasonRunningHook Reason = "RunningHook"
	// ReasonDomainLabelMissing means that none of the pool's nodes has its failureDomain.label. It is also a
	// reason of the pool's Misconfigured=True.
	ReasonDomainLabelMissing Reason = "DomainLabelMissing"
	// ReasonControlPlaneBusy means that another control-plane node holds a slot, or that a worker waits for its request's control-plane nodes.
	ReasonControlPlaneBusy Reason = "ControlPlaneBusy"
	// ReasonControlPlaneUnhealthy means that another control-plane node, or a static pod on it, is not Ready, or that it matches a trigger.
	ReasonControlPlaneUnhealthy Reason = "ControlPlaneUnhealthy"
)

// Why a drain is Draining. NeedsDecision, NodeBusy and Recovering occur here too.
const (
	// ReasonEvicting means that pods are leaving, or wait for their PDBs.
	ReasonEvicting Reason = "Evicting"
	// ReasonBlocked means that a blocker keeps some pod from leaving.
	ReasonBlocked Reason = "Blocked"
	// ReasonUnconfirmed means that the node is not Ready and has not confirmed that its pods have stopped.
	// That holds at once of an unreachable node, and otherwise from 30 s after the pods' grace period.
	ReasonUnconfirmed Reason = "Unconfirmed"
	// ReasonWaitingForLoadBalancers is the pool's loadBalancerDelay.
	ReasonWaitingForLoadBalancers Reason = "WaitingForLoadBalancers"
	// ReasonDetaching means that the pods are gone, and some of their volumes are still attached.
	// Only a VolumeAttachment shows that, and a volume of a pod that stays does not count.
	ReasonDetaching Reason = "Detaching"
	// ReasonWaitingForCaller means that nothing holds the node's pods, and that the program which drains it has yet to evict them.
	ReasonWaitingForCaller Reason = "WaitingForCaller"
	// ReasonWaitingForJobs means that a node waits for pods that are left to finish, and holds no slot. A queued node that is closed to
	// new pods has it too.
	ReasonWaitingForJobs Reason = "WaitingForJobs"
)

// Why a drain is Drained or Returning. The first two are also the reasons of Drained=True.
const (
	// ReasonEmpty means that every pod which had to leave is gone.
	ReasonEmpty Reason = "Empty"
	// ReasonWithExceptions means that the node is drained but for pods that stay by choice.
	ReasonWithExceptions Reason = "WithExceptions"
	// ReasonPartlyDrained is the reason of a Node's Drained=False while it is drained of some pods only. Another program's drain
	// of some pods ends with it.
	ReasonPartlyDrained Reason = "PartlyDrained"
	// ReasonRecovering means that a moved workload has fewer Ready pods than before.
	ReasonRecovering Reason = "Recovering"
	// ReasonAwaitingRelease means that the node is drained, and nobody has handed it back yet.
	ReasonAwaitingRelease Reason = "AwaitingRelease"
	// ReasonWaitingForNode means that the node is released and is not healthy yet, or is deleted and not replaced yet.
	// After a reboot its own pods must report again, or it must be Ready for 2 minutes. It is uncordoned sooner if a Pending pod needs
	// it: after 30 s for one that is system-critical or in a plugin's namespace, and else after 5 minutes or half the timeout.
	ReasonWaitingForNode Reason = "WaitingForNode"
	// ReasonUpdating means that the node is drained for a revision, a reboot or the command of roll --exec. It
	// is also the reason of a pool's Updating=True.
	ReasonUpdating Reason = "Updating"
	// ReasonSoaking means that the node is back, and has yet to stay healthy for the pool's soak.
	ReasonSoaking Reason = "Soaking"
)

// Why a drain finished.
const (
	// ReasonReturned means that the node was handed back.
	ReasonReturned Reason = "Returned"
	// ReasonNodeDeleted means that the Node no longer exists.
	ReasonNodeDeleted Reason = "NodeDeleted"
	// ReasonRequestDeleted means that a drained node stays cordoned after its finished request has gone.
	ReasonRequestDeleted Reason = "RequestDeleted"
	// ReasonCancelled means that the drain or its request was cancelled or deleted.
	ReasonCancelled Reason = "Cancelled"
	// ReasonUncordoned means that someone else uncordoned the node in mid-drain.
	ReasonUncordoned Reason = "Uncordoned"
	// ReasonCallerGaveUp means that another program has stopped asking to evict pods which are still on the node.
	ReasonCallerGaveUp Reason = "CallerGaveUp"
	// ReasonTakenOver means that one of nodedrain's own drains has started on a node that another program was draining.
	ReasonTakenOver Reason = "TakenOver"
	// ReasonUpToDate means that a node turned out to run its pool's revision before it was touched.
	ReasonUpToDate Reason = "UpToDate"
	// ReasonParked means that the node was labelled as parked while it was queued for a revision.
	ReasonParked Reason = "Parked"
	// ReasonUpdateFailed means that the node's update, or one of its hooks, failed. It is also a reason of Degraded=True, while the node stays cordoned.
	ReasonUpdateFailed Reason = "UpdateFailed"
	// ReasonTimedOut means that the timeout passed. It is also a reason of Degraded=True.
	ReasonTimedOut Reason = "TimedOut"
)

// The reason of NodeChangeRefused.
const (
	// ReasonDeniedByAdmission means that an admission policy or webhook denied the change. The message quotes it.
	ReasonDeniedByAdmission Reason = "DeniedByAdmission"
)

// The other reasons of Degraded.
const (
	// ReasonError means that something is really broken, such as a missing right, a replacement that cannot start, or a returned node. It is also a drain's
	// reason, in any phase, for as long as status.error is set.
	ReasonError Reason = "Error"
	// ReasonAsExpected is the reason of Degraded=False.
	ReasonAsExpected Reason = "AsExpected"
)

// Why a request failed before it touched anything. Otherwise its reason is that of the drain which
// best explains its phase.
const (
	// ReasonNodeNotFound means that no node has one of the names.
	ReasonNodeNotFound Reason = "NodeNotFound"
	// ReasonNoNodesMatched means that the selector matches no node, or that none has the podResource. It is also a reason of
	// Misconfigured=True, for a pool with a revision.
	ReasonNoNodesMatched Reason = "NoNodesMatched"
	// ReasonDeadlinePassed means that completeBy was over a minute in the past when the request was made. It halts no pool.
	ReasonDeadlinePassed Reason = "DeadlinePassed"
	// ReasonTooManyNodes means that the selector matches more than 5,000 nodes.
	ReasonTooManyNodes Reason = "TooManyNodes"
)

// The reasons of a pool's conditions.
const (
	// ReasonOutdated is the reason of Updated=False while a node does not run the revision. NoNodesMatched and
	// UpdateFailed are the others.
	ReasonOutdated Reason = "Outdated"
	// ReasonSelectedTwice is the reason of Overlapping=True.
	ReasonSelectedTwice Reason = "SelectedTwice"
	// ReasonGateInvalid means that the gate is no query for series, or the coordinator has no --prometheus-url.
	ReasonGateInvalid Reason = "GateInvalid"
	// ReasonGateUnanswered means that Prometheus has given no answer to the gate, or one with a warning.
	ReasonGateUnanswered Reason = "GateUnanswered"
	// ReasonUnhealthy means that a health check is not true of some object, or matches none.
	ReasonUnhealthy Reason = "Unhealthy"
	// ReasonHealthCheckInvalid means that a health check does not compile, or names a kind that is not served.
	ReasonHealthCheckInvalid Reason = "HealthCheckInvalid"
	// ReasonHealthCheckForbidden means that the coordinator may not list a health check's objects.
	ReasonHealthCheckForbidden Reason = "HealthCheckForbidden"
	// ReasonHookInvalid means that a hook's CronJob is missing or not suspended, or that the component "hooks" is missing.
	ReasonHookInvalid Reason = "HookInvalid"
	// ReasonUnreadable means that the API server has not answered about a health check's objects or a hook's CronJob.
	ReasonUnreadable Reason = "Unreadable"
)
