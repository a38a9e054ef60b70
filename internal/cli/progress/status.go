package progress

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Status is whether a request is worth waiting for.
type Status int

// The statuses.
const (
	// InProgress means that time will move the request on.
	InProgress Status = iota
	// Finished means that its phase is final.
	Finished
	// Stuck means that none of its nodes can go on until a person acts.
	Stuck
	// Degraded means that a node is past its timeout or keeps failing.
	Degraded
)

// StatusOf judges a request.
func StatusOf(request *v1.DrainRequest, drains []*v1.NodeDrain) Status {
	switch {
	case request.Status.Phase.Finished():
		return Finished
	case request.Spec.Cancel && !slices.ContainsFunc(drains, isOverdueUpdate):
		return InProgress
	case slices.ContainsFunc(drains, HasFailedUpdate):
		// The nodes that were out with it are seen through, or they would stay drained.
		if slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool {
			return goesOn(drain) && drain.Status.Slot != nil && !requests.IsDegraded(drain)
		}) {
			return InProgress
		}
		return Stuck
	case slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool {
		return requests.IsDegraded(drain) && drain.Status.Reason != v1.ReasonUpdateFailed
	}):
		return Degraded
	case len(request.Status.Targets) == 0 && slices.ContainsFunc(drains, needsPerson) && !slices.ContainsFunc(drains, goesOn):
		return Stuck
	default:
		return InProgress
	}
}

// HasFailedUpdate reports whether a drain's update has failed, and nobody has acknowledged that.
func HasFailedUpdate(drain *v1.NodeDrain) bool {
	return drain.Status.Reason == v1.ReasonUpdateFailed && !drain.Status.Acknowledged
}

// isOverdueUpdate is true of an update or a hook, which a cancel waits for, once that has outlasted the timeout.
func isOverdueUpdate(drain *v1.NodeDrain) bool {
	return (hostwork.InProgress(drain) || drain.Status.ActiveHook() != nil) && requests.IsDegraded(drain)
}

// IsUnattended reports whether a drain waits for a roll --exec that has stopped.
func IsUnattended(drain *v1.NodeDrain) bool { return drain.Status.Reason == v1.ReasonUnattended }

func needsPerson(drain *v1.NodeDrain) bool {
	return drain.Status.Reason == v1.ReasonNeedsDecision || drain.Status.Reason == v1.ReasonHalted
}

func goesOn(drain *v1.NodeDrain) bool {
	atItsEnd := drain.Status.Phase.Finished() || drain.Spec.Mode != v1.ModeMaintain && drain.Status.Phase == v1.PhaseDrained
	return !atItsEnd && !needsPerson(drain)
}
