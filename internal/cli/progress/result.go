package progress

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// RollResult says what a roll's command has done for each node. Each list is in the order of the nodes given.
type RollResult struct {
	// Done had the command succeed, and are still there. Deleted had it succeed, and are gone.
	Done, Deleted []string
	// Vanished were deleted before their command began.
	Vanished []string
	// Acknowledged had the command fail. That was acknowledged, and they are not held for it any more.
	Acknowledged []string
	// Ended were cancelled or failed, so they need a new request. Pending can go on in this one.
	Ended, Pending []string
	// Out are those of the Pending that are cordoned.
	Out []string
}

// NotDone names the nodes that still need the command, in order of name.
func (r RollResult) NotDone() []string {
	return slices.Sorted(slices.Values(slices.Concat(r.Ended, r.Pending)))
}

// ResultOf sorts some of a request's nodes by how far its command has got.
func ResultOf(request *v1.DrainRequest, drains []*v1.NodeDrain, nodes []string) RollResult {
	byNode := map[string]*v1.NodeDrain{}
	for _, drain := range drains {
		byNode[drain.Spec.NodeName] = drain
	}
	var result RollResult
	for _, node := range nodes {
		list := result.listFor(request, byNode[node])
		*list = append(*list, node)
		if drain := byNode[node]; list == &result.Pending && drain != nil && drain.Status.StartedAt != nil {
			result.Out = append(result.Out, node)
		}
	}
	return result
}

func (r *RollResult) listFor(request *v1.DrainRequest, drain *v1.NodeDrain) *[]string {
	isOver := request.Spec.Cancel || request.DeletionTimestamp != nil || request.Status.Phase.Finished()
	switch {
	case drain == nil && !isOver && (request.Status.Phase == "" || len(request.Status.Targets) > 0):
		return &r.Pending
	case drain == nil:
		return &r.Ended
	}
	status := drain.Status
	_, begun := drain.Annotations[hostwork.BootIDAnnotation]
	// Where the node's reboot was all that a lost run showed of its success, earlier releases noted no more.
	completed := status.Phase == v1.PhaseCompleted && begun
	switch {
	case status.Reason == v1.ReasonUpdateFailed && status.Acknowledged && status.Slot == nil:
		return &r.Acknowledged
	case status.Phase == v1.PhaseFailed:
		return &r.Ended
	case status.Reason == v1.ReasonNodeDeleted && completed:
		return &r.Deleted
	case status.Reason == v1.ReasonNodeDeleted:
		return &r.Vanished
	case completed || hostwork.CommandIsDone(drain):
		return &r.Done
	case status.Phase.Finished() || isOver || drain.Spec.Fail != "":
		return &r.Ended
	default:
		return &r.Pending
	}
}
