// Package contract lists what nodedrain's Events promise to programs. The Events and their reference are both made from it.
package contract

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A Kind is what a reason promises. A reason keeps its type from release to release, and a message may change.
type Kind struct {
	Reason, Type string
	// FromAgent is true of what the node's agent tells, and the coordinator only in its place.
	FromAgent bool
	When      string
}

// Kinds has every reason. An Event takes its type from here.
var Kinds = []Kind{
	{v1.EventDrainQueued, corev1.EventTypeNormal, false, "the node joins the queue"},
	{v1.EventDrainBlocked, corev1.EventTypeNormal, true, "something needs a change or a decision; the message gives the remedy"},
	{v1.EventDrainStarted, corev1.EventTypeNormal, false, "the node is cordoned"},
	{v1.EventDrainProgressing, corev1.EventTypeNormal, true,
		"within 10 s of a wait's start, then every `--progress-interval`; ever less often for a retiring node's jobs"},
	{v1.EventDrained, corev1.EventTypeNormal, false, "every pod that had to leave is gone"},
	{v1.EventNodeReturned, corev1.EventTypeNormal, false, "the node is handed back"},
	{v1.EventDrainCancelled, corev1.EventTypeNormal, false, "the drain is cancelled, or someone else uncordons the node in mid-drain"},
	{v1.EventDrainTimedOut, corev1.EventTypeWarning, true,
		"a wait has outlasted the timeout; repeated every `--progress-interval` while it lasts, or every 30 minutes far back in the queue"},
	{v1.EventDrainError, corev1.EventTypeWarning, false, "an error, such as a missing right, has lasted a minute"},
	{v1.EventDrainFailed, corev1.EventTypeWarning, false,
		"`onTimeout: Fail` gives up, or an update fails; or, on the DrainRequest, a request fails before it has a node"},
	{v1.EventPodForceDeleted, corev1.EventTypeWarning, false, "`onTimeout: Force` has deleted a pod; one for each"},
	{v1.EventInvalidDrainRequest, corev1.EventTypeWarning, false, "the Node's `desired` annotation has a value that means nothing"},
}

// Keys of an Event's annotations.
const (
	PoolAnnotation          = "nodedrain.dev/pool"
	DomainAnnotation        = "nodedrain.dev/domain"
	RequestAnnotation       = "nodedrain.dev/request"
	DrainAnnotation         = v1.DrainAnnotation
	ModeAnnotation          = "nodedrain.dev/mode"
	PodsRemainingAnnotation = "nodedrain.dev/pods-remaining"
)

// A Fact is an annotation of Events.
type Fact struct{ Key, Value, Absent string }

// Facts has every annotation. An Event about no drain or request has none.
var Facts = []Fact{
	{PoolAnnotation, "the node's DrainPool", "if the drain ended before it was queued, or a failed request halts no pool"},
	{DomainAnnotation, "the node's failure domain", "if the node has none"},
	{RequestAnnotation, "the DrainRequest's name", ""},
	{DrainAnnotation, "the NodeDrain's name", "on a DrainRequest"},
	{ModeAnnotation, "`Drain`, `Maintain` or `Retire`", ""},
	{PodsRemainingAnnotation, "how many pods still have to leave, in decimal", "before the first pre-check is reported, and once the node is released"},
}
