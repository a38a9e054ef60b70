package v1

// FindingReason names the cause of a Finding.
//
// +kubebuilder:validation:MaxLength=64
type FindingReason string

// Blockers. Waiting will not clear them.
const (
	// FindingBudgetNeverAllows is a PDB that leaves no room even when every pod is healthy.
	FindingBudgetNeverAllows FindingReason = "BudgetNeverAllows"
	// FindingBudgetBroken is a PDB that Kubernetes cannot work out.
	FindingBudgetBroken FindingReason = "BudgetBroken"
	// FindingBudgetsOverlap is a pod under several PDBs, which Kubernetes refuses to evict.
	FindingBudgetsOverlap FindingReason = "BudgetsOverlap"
	// FindingKeepsReturning is a workload whose new pods land on the cordoned node.
	FindingKeepsReturning FindingReason = "KeepsReturning"
	// FindingCannotStart is a pod that is left to finish but cannot start, and whose eviction may fail its job for good.
	// A pod counts so once the kubelet cannot pull or create a container, or after 10 minutes in Pending.
	FindingCannotStart FindingReason = "CannotStart"
	// FindingSidecarKeepsRunning is a job's pod whose work has ended while a sidecar runs on, and whose eviction may repeat that work or fail the job.
	// That counts from 5 minutes after its work ended. With Istio or Linkerd, podReplacementPolicy: Failed makes the eviction count as a
	// success.
	FindingSidecarKeepsRunning FindingReason = "SidecarKeepsRunning"
	// FindingCannotBeReplaced is a pod whose replacement could not be created or started, so that it is not evicted.
	// It is judged by webhooks, quotas without scopes, Pod Security, ServiceAccounts, PriorityClasses, claims, the order of a
	// StatefulSet, and what has become of its newest siblings.
	FindingCannotBeReplaced FindingReason = "CannotBeReplaced"
	// FindingCannotMoveAlone is a pod that shares a ReadWriteOnce volume or a device with a pod that cannot leave with it, or needs to be beside one.
	FindingCannotMoveAlone FindingReason = "CannotMoveAlone"
	// FindingSkippedPastBudget is a PDB that does not allow all of its skipped pods to be down at once, as they may be during a maintenance.
	FindingSkippedPastBudget FindingReason = "SkippedPastBudget"
)

// Blockers that only the plugin finds.
const (
	// FindingPoolMisconfigured is a pool that starts no drain, because its failureDomain.label, gate, health checks or hooks cannot work.
	// For a trigger that is ignored, it is only a risk.
	FindingPoolMisconfigured FindingReason = "PoolMisconfigured"
	// FindingBudgetDeadlock is a PDB that closes before the node is empty, because replacements find no node. It is a
	// risk where an autoscaler could add a node, or an operator opens the PDB.
	// It is only a risk if an autoscaler could help, if the pods would wait for room with no limit, or if the PDB has an owner.
	FindingBudgetDeadlock FindingReason = "BudgetDeadlock"
)

// Questions. They hold the node until someone decides.
const (
	// FindingNeedsDecision is a kind of pod whose action is Ask.
	FindingNeedsDecision FindingReason = "NeedsDecision"
)

// Risks. The drain goes ahead.
const (
	// FindingCannotSurge is a pod that was to be surged, and goes the ordinary way.
	FindingCannotSurge FindingReason = "CannotSurge"
	// FindingToleratesRetirement is a pod that lands on a retiring node despite its taint.
	FindingToleratesRetirement FindingReason = "ToleratesRetirement"
	// FindingStaysDuringUpdate is a skipped pod on a node whose host is going to be worked on.
	FindingStaysDuringUpdate FindingReason = "StaysDuringUpdate"
	// FindingInvalidAnnotation is a pod whose action annotation is ignored because it is not valid.
	FindingInvalidAnnotation FindingReason = "InvalidAnnotation"
)

// Risks that only the plugin finds. They take a view beyond one node.
const (
	// FindingBudgetClosed is a PDB that has no room until another of its pods is Ready.
	FindingBudgetClosed FindingReason = "BudgetClosed"
	// FindingOperatorOpensBudget is a PDB that has no room until its operator opens it, or moves the pod.
	FindingOperatorOpensBudget FindingReason = "OperatorOpensBudget"
	// FindingNoStandby is such a PDB whose operator has no other pod to switch to.
	FindingNoStandby FindingReason = "NoStandby"
	// FindingNoKnownEnd is a pod that is left to finish, with no deadline and no maxWait.
	FindingNoKnownEnd FindingReason = "NoKnownEnd"
	// FindingLosesQuorum is a node without which etcd has too few members to work.
	FindingLosesQuorum FindingReason = "LosesQuorum"
	// FindingAllReplicasLeave is a workload whose every Ready pod has to leave, with no PDB to keep one.
	FindingAllReplicasLeave FindingReason = "AllReplicasLeave"
	// FindingLastAttempt is a Job that fails if its pod is removed.
	FindingLastAttempt FindingReason = "LastAttempt"
	// FindingStopsGang is a pod whose removal stops the other pods of its gang, on other nodes.
	FindingStopsGang FindingReason = "StopsGang"
	// FindingLongGracePeriod is a pod that may take longer to stop than the drain's timeout, or than its completeBy allows.
	FindingLongGracePeriod FindingReason = "LongGracePeriod"
	// FindingNowhereToGo is a pod whose replacement no other node can take.
	FindingNowhereToGo FindingReason = "NowhereToGo"
	// FindingPreempts is a pod whose replacement finds a node only by preempting pods of lower priority.
	FindingPreempts FindingReason = "Preempts"
	// FindingLastWebhookBackend is a fail-closed admission webhook whose every Ready backend has to leave.
	FindingLastWebhookBackend FindingReason = "LastWebhookBackend"
	// FindingToleratesCordon is a pod that tolerates every taint, so that nothing keeps its replacement off the drained node.
	FindingToleratesCordon FindingReason = "ToleratesCordon"
	// FindingWaitsToMove is a service that could not start again yet, and stays until a job has ended or another pod has moved.
	FindingWaitsToMove FindingReason = "WaitsToMove"
	// FindingNodeUnreachable is a node that is not Ready, and whose kubelet may not confirm that pods have stopped.
	FindingNodeUnreachable FindingReason = "NodeUnreachable"
	// FindingPoolEmpty is a pool that has a revision, and no node.
	FindingPoolEmpty FindingReason = "PoolEmpty"
	// FindingRevisionHeld is a pool whose after leads to a cycle or to an unknown pool, so that no revision of it would roll.
	FindingRevisionHeld FindingReason = "RevisionHeld"
	// FindingStaysQueued is a pause, a halt, a closed gate, another drain or a failure elsewhere that keeps the drain from starting.
	FindingStaysQueued FindingReason = "StaysQueued"
	// FindingPassesLimits is a request whose completeBy makes its nodes start together, now or once time runs short.
	FindingPassesLimits FindingReason = "PassesLimits"
	// FindingNotTogether is a request with together that has several control-plane nodes.
	FindingNotTogether FindingReason = "NotTogether"
	// FindingClosingAddsNodes means that an autoscaler may add a machine for each node that is closed ahead.
	FindingClosingAddsNodes FindingReason = "ClosingAddsNodes"
	// FindingOutlastsUpgrade is a PDB or a grace period that may keep pods on a node for longer than its provider allows in a managed upgrade.
	// The limits are the defaults: 15 minutes on EKS, 30 on AKS and 60 on GKE. The provider is taken to evict all pods at once, and to
	// follow none of the pool's rules.
	FindingOutlastsUpgrade FindingReason = "OutlastsUpgrade"
)
