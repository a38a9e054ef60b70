package v1

// The annotations that say who did something, and why. The admission policy nodedrain-users lets a user write no
// name but their own.
const (
	// RequestedByAnnotation is on a DrainRequest, and on a DrainPool for its revision.
	RequestedByAnnotation = "nodedrain.dev/requested-by"
	// RequestedThroughAnnotation is on a request that the coordinator made for someone whose name it does not know. It holds
	// the field manager that wrote the Node's annotation or the pool's revision.
	RequestedThroughAnnotation = "nodedrain.dev/requested-through"

	PausedByAnnotation    = "nodedrain.dev/paused-by"
	PauseReasonAnnotation = "nodedrain.dev/pause-reason"

	// CancelledByAnnotation and CancelReasonAnnotation are on a DrainRequest or a NodeDrain.
	CancelledByAnnotation  = "nodedrain.dev/cancelled-by"
	CancelReasonAnnotation = "nodedrain.dev/cancel-reason"
)
