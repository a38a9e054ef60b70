package v1

// Reasons of Normal Events on a Node.
const (
	EventDrainQueued       = "DrainQueued"
	EventDrainStarted      = "DrainStarted"
	EventDrainBlocked      = "DrainBlocked"
	EventDrainProgressing  = "DrainProgressing"
	EventDrained           = "Drained"
	EventNodeReturned      = "NodeReturned"
	EventDrainCancelled    = "DrainCancelled"
	EventNodeChangeRefused = "NodeChangeRefused"
)

// Reasons of Warning Events on a Node.
const (
	EventDrainTimedOut       = "DrainTimedOut"
	EventDrainFailed         = "DrainFailed"
	EventDrainError          = "DrainError"
	EventPodForceDeleted     = "PodForceDeleted"
	EventInvalidDrainRequest = "InvalidDrainRequest"
)

// EventTooManyTriggered is the reason of a Warning on a DrainPool.
const EventTooManyTriggered = "TooManyTriggered"

// EventRevisionRegressed is the reason of a Warning on a DrainPool, and on the first of its suspect nodes.
const EventRevisionRegressed = "RevisionRegressed"

// Reasons of Normal Events on a DrainPool.
const (
	EventPoolPaused  = "PoolPaused"
	EventPoolResumed = "PoolResumed"
)

// Reasons of Normal Events on a PodDisruptionBudget or a workload, in its own namespace.
const (
	EventHoldingDrain         = "HoldingDrain"
	EventEvictedForDrain      = "EvictedForDrain"
	EventMaintenancePlanned   = "MaintenancePlanned"
	EventMaintenanceCancelled = "MaintenanceCancelled"
	EventStaysDuringUpdate    = "StaysDuringUpdate"
)

// Keys of an Event's annotations, besides PoolAnnotation and DrainAnnotation.
const (
	DomainAnnotation        = "nodedrain.dev/domain"
	RequestAnnotation       = "nodedrain.dev/request"
	ModeAnnotation          = "nodedrain.dev/mode"
	PodsRemainingAnnotation = "nodedrain.dev/pods-remaining"
)
