package requests

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// TakesJoiners reports whether a request goes on claiming the nodes that come to match its selector.
// A Retire does so even after its end, since that is when an autoscaler grows an empty group again.
func TakesJoiners(request *v1.DrainRequest) bool {
	return request.Spec.Mode == v1.ModeRetire && request.Spec.NodeSelector != nil && request.Status.Nodes > 0 && !isCancelled(request)
}

// reopen gives a Retire its late joiners. It takes back the request's end where there is work again: a
// node to retire, taints to remove for a cancel, or a failed hook that is tried again.
func (p *Plan) reopen(snapshot cluster.Snapshot, request *v1.DrainRequest, drains []*v1.NodeDrain) {
	status := &p.Status
	// Until the snapshot has every NodeDrain that was asked for, a node without one is no joiner.
	if TakesJoiners(request) && len(status.Targets) == 0 {
		status.Targets = joiners(snapshot, request, drains)
		status.Nodes += int32(len(status.Targets))
	}
	stillTaints := slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return !drain.Status.Phase.Finished() })
	if status.Phase.Finished() && (len(status.Targets) > 0 || request.Spec.Mode == v1.ModeRetire && request.Spec.Cancel && stillTaints || isRetried(status, drains)) {
		status.Phase, status.FinishedAt = v1.RequestInProgress, nil
	}
}

func joiners(snapshot cluster.Snapshot, request *v1.DrainRequest, drains []*v1.NodeDrain) []v1.Target {
	known := sets.New[types.UID]()
	for _, drain := range drains {
		known.Insert(drain.Spec.NodeUID)
	}
	matches, _ := Targets(snapshot, request.Spec)
	var late []v1.Target
	for _, target := range matches {
		if !known.Has(target.UID) && len(drains)+len(late) < v1.MaxNodes {
			late = append(late, v1.Target{Name: target.Name, UID: target.UID, Late: true})
		}
	}
	return late
}

// isRetried reports whether a drain that the status counts as failed is under way again.
func isRetried(status *v1.DrainRequestStatus, drains []*v1.NodeDrain) bool {
	failed, retried := int32(0), false
	for _, drain := range drains {
		if drain.Status.Phase == v1.PhaseFailed {
			failed++
		} else {
			retried = retried || slices.ContainsFunc(drain.Status.Hooks, func(run v1.HookRun) bool { return run.Retries > 0 })
		}
	}
	return retried && failed < status.Failed
}
