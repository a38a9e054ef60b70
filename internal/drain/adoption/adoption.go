// Package adoption decides what a command of the plugin makes of the unfinished requests that earlier runs left: which it
// carries on, which it replaces, and when it has to refuse. It is pure.
package adoption

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// SameDrain returns the plugin's unfinished request for the same nodes and pods, or nil. A second request would only queue
// behind that one, so without adoption a command that is run again with an answer would hang.
//
// A drain for now is not the same as one for next week: to adopt that would either do nothing now, or call off the later one.
func SameDrain(snapshot cluster.Snapshot, spec v1.DrainRequestSpec, now time.Time) *v1.DrainRequest {
	for _, earlier := range adoptable(snapshot, spec.Mode) {
		if earlier.Spec.Together != spec.Together || earlier.StartsAt().After(now) != (spec.NotBefore != nil) {
			continue
		}
		if slices.Equal(earlier.Spec.Nodes, spec.Nodes) && equality.Semantic.DeepEqual(earlier.Spec.NodeSelector, spec.NodeSelector) &&
			PodsOf(spec).areThoseOf(earlier) {
			return earlier
		}
	}
	return nil
}

// Pods says which of its nodes' pods a request is about. The zero value is all.
type Pods struct {
	Selector *v1.Selector
	Resource string
}

// PodsOf returns a request's.
func PodsOf(spec v1.DrainRequestSpec) Pods {
	return Pods{Selector: spec.PodSelector, Resource: spec.PodResource}
}

func (p Pods) areThoseOf(request *v1.DrainRequest) bool {
	return equality.Semantic.DeepEqual(p, PodsOf(request.Spec))
}

// adoptable returns the plugin's requests that could go on.
func adoptable(snapshot cluster.Snapshot, mode v1.Mode) []*v1.DrainRequest {
	return slices.DeleteFunc(snapshot.Requests(), func(request *v1.DrainRequest) bool {
		return model.SourceOf(request) != model.FromPlugin || request.Spec.Mode != mode || isOver(request)
	})
}

func isOver(request *v1.DrainRequest) bool {
	return request.Spec.Cancel || request.DeletionTimestamp != nil || request.Status.Phase.Finished()
}

// KeepAnswers copies an earlier request's answers into a spec, wherever that has none of its own.
func KeepAnswers(spec *v1.DrainRequestSpec, earlier *v1.DrainRequest) {
	spec.Actions, spec.PodActions = earlier.Spec.Actions.With(spec.Actions), maps.Clone(earlier.Spec.PodActions)
	spec.DisableEviction = spec.DisableEviction || earlier.Spec.DisableEviction
	spec.Surge = cmp.Or(spec.Surge, earlier.Spec.Surge)
}

// Result says what a roll's command has done for each node. Each list is in the order of the nodes given.
type Result struct {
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
	// BeingLost are those of the Ended that were passed over because they were about to be lost.
	BeingLost []string
}

// NotDone names the nodes that still need the command, in order of name.
func (r Result) NotDone() []string {
	return slices.Sorted(slices.Values(slices.Concat(r.Ended, r.Pending)))
}

// ResultOf sorts some of a request's nodes by how far its command has got.
func ResultOf(request *v1.DrainRequest, drains []*v1.NodeDrain, nodes []string) Result {
	byNode := map[string]*v1.NodeDrain{}
	for _, drain := range drains {
		byNode[drain.Spec.NodeName] = drain
	}
	var result Result
	for _, node := range nodes {
		list := result.listFor(request, byNode[node])
		*list = append(*list, node)
		if drain := byNode[node]; list == &result.Pending && drain != nil && drain.Status.StartedAt != nil {
			result.Out = append(result.Out, node)
		} else if drain != nil && drain.Status.Reason == v1.ReasonNodeBeingLost && list == &result.Ended {
			result.BeingLost = append(result.BeingLost, node)
		}
	}
	return result
}

func (r *Result) listFor(request *v1.DrainRequest, drain *v1.NodeDrain) *[]string {
	switch {
	case drain == nil && !isOver(request) && (request.Status.Phase == "" || len(request.Status.Targets) > 0):
		return &r.Pending
	case drain == nil:
		return &r.Ended
	}
	status := drain.Status
	completed := hostwork.CompletedItsCommand(drain)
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
	case status.Phase.Finished() || isOver(request) || drain.Spec.Fail != "":
		return &r.Ended
	default:
		return &r.Pending
	}
}
