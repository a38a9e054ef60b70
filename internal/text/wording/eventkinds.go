package wording

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// An EventKind is what a reason promises. A reason keeps its type from release to release, and a message may change.
type EventKind struct {
	Reason, Type string
	// FromAgent is true of what the node's agent records, and the coordinator only in its place.
	FromAgent bool
	When      string
}

// EventKinds has every reason. An Event takes its type from here.
var EventKinds = []EventKind{
	{v1.EventDrainQueued, corev1.EventTypeNormal, false, "the node joins the queue"},
	{v1.EventDrainBlocked, corev1.EventTypeNormal, true, "something needs a change or a decision; the message gives the remedy. The coordinator also emits it for a node that goes last"},
	{v1.EventDrainStarted, corev1.EventTypeNormal, false, "the node is cordoned"},
	{v1.EventDrainProgressing, corev1.EventTypeNormal, true,
		"within 10 s of a wait's start, then every `--progress-interval`; ever less often for a retiring node's jobs"},
	{v1.EventDrained, corev1.EventTypeNormal, false, "every pod that had to leave is gone"},
	{v1.EventNodeReturned, corev1.EventTypeNormal, false, "the node is handed back"},
	{v1.EventDrainCancelled, corev1.EventTypeNormal, false, "the drain is cancelled, or someone else uncordons the node in mid-drain"},
	{v1.EventNodeChangeRefused, corev1.EventTypeNormal, false, "admission refuses a taint, label or annotation, and the drain goes on without it"},
	{v1.EventPoolPaused, corev1.EventTypeNormal, false, "a pool is paused; the message says by whom and why. It is on the DrainPool, and has only the pool's annotation"},
	{v1.EventPoolResumed, corev1.EventTypeNormal, false, "a pool is no longer paused. It is on the DrainPool too"},
	{v1.EventHoldingDrain, corev1.EventTypeNormal, false,
		"a PDB can never open, or is still closed 10 s into a drain. It is on the PDB, at most every 10 minutes however many nodes wait"},
	{v1.EventEvictedForDrain, corev1.EventTypeNormal, false, "a drain has removed a pod. It is on the pod's workload, at most every 10 minutes for each reason given"},
	{v1.EventMaintenancePlanned, corev1.EventTypeNormal, false, "a drain waits for its `notBefore` or its pool's window. It is on each workload that will have to leave, every hour, and gives the earliest time"},
	{v1.EventMaintenanceCancelled, corev1.EventTypeNormal, false, "a drain is cancelled before its `notBefore`. It is on each workload that would have had to leave"},
	{v1.EventStaysDuringUpdate, corev1.EventTypeNormal, false,
		"a node is drained for maintenance while a skipped pod runs on it. It is on the pod's workload, at most every hour for each node"},
	{v1.EventDrainTimedOut, corev1.EventTypeWarning, true,
		"a wait has outlasted the timeout; repeated every `--progress-interval` while it lasts, or every 30 minutes far back in the queue. For nodes that are closed ahead, the coordinator sends one, on their DrainRequest"},
	{v1.EventDrainError, corev1.EventTypeWarning, false, "an error has lasted a minute, such as a missing right, a replacement that is refused or keeps crashing, or a node that came back broken"},
	{v1.EventDrainFailed, corev1.EventTypeWarning, false,
		"`onTimeout: Fail` gives up, or an update fails; or, on the DrainRequest, a request fails before it has a node"},
	{v1.EventPodForceDeleted, corev1.EventTypeWarning, false, "`onTimeout: Force` has deleted a pod, or `completeBy` has deleted one past its PDB; one for each"},
	{v1.EventTooManyTriggered, corev1.EventTypeWarning, false, "a pool's `maxTriggered` keeps a drain queued. It is on the DrainPool, and has only the pool's annotation"},
	{v1.EventRevisionRegressed, corev1.EventTypeWarning, false,
		"workloads do worse on a roll's updated nodes than on the others. It is on the DrainPool and on up to ten of those nodes, and has only the pool's annotation"},
	{v1.EventInvalidDrainRequest, corev1.EventTypeWarning, false, "the Node's `desired` annotation has a value that means nothing"},
}

// An EventAnnotation describes one annotation of Events.
type EventAnnotation struct{ Key, Value, Absent string }

// EventAnnotations has every annotation. An Event about no drain or request has none.
var EventAnnotations = []EventAnnotation{
	{v1.PoolAnnotation, "the node's DrainPool", "if the drain ended before it was queued, or a failed request halts no pool"},
	{v1.DomainAnnotation, "the node's failure domain", "if the node has none"},
	{v1.RequestAnnotation, "the DrainRequest's name", ""},
	{v1.DrainAnnotation, "the NodeDrain's name", "on a DrainRequest"},
	{v1.ModeAnnotation, "`Drain`, `Maintain` or `Retire`", ""},
	{v1.PodsRemainingAnnotation, "how many pods still have to leave, in decimal", "before the first pre-check is reported, and once the node is released"},
}
