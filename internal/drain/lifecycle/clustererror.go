package lifecycle

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// clusterError is harm that a drain has done to a workload or a node, and that waiting will not undo. It is reported as
// nodedrain's own errors are, and not as an hour of quiet waiting.
type clusterError string

func (e clusterError) Error() string { return string(e) }

// clusterError returns the harm that the drain's slot is held for, or nil.
func (d *drainPlanner) clusterError() error {
	status := d.status
	if status.Slot == nil || status.StartedAt == nil || status.Baseline == nil {
		return nil
	}
	if node, problem := d.returnedNode(); problem.Kind == recovery.Broken {
		return clusterError(fmt.Sprintf("node %s has come up broken, so no other drain gets its slot: %s", node, problem.Message))
	}
	if failure := recovery.FirstFailure(d.Snapshot, status.Baseline, status.StartedAt.Time); failure != nil && !d.spec.AcceptUnrecovered {
		return clusterError(failure.String())
	}
	return nil
}

// returnedNode names the node that is to take pods again after a maintenance, or its replacement, with its problem.
func (d *drainPlanner) returnedNode() (string, recovery.Problem) {
	switch {
	case d.status.Phase != v1.PhaseReturning || d.Drain.Spec.Mode != v1.ModeMaintain || d.status.ActiveHook() != nil:
	case d.hasNode() && !d.isTakenOver():
		return d.Node, d.problem()
	case !d.hasNode() && recovery.AwaitsReplacement(d.Next) && !d.spec.AcceptUnrecovered:
		vacancy := recovery.VacancyOf(d.Snapshot, d.Next, d.spec.AcceptNodeChanges)
		return vacancy.Newcomer, vacancy.Problem
	}
	return "", recovery.Problem{}
}
