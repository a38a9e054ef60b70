package change

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Halting returns the requests whose failures halt any of the pools.
func Halting(snapshot cluster.Snapshot, pools []string) []*v1.DrainRequest {
	return slices.DeleteFunc(snapshot.Requests(), func(request *v1.DrainRequest) bool {
		return !slices.ContainsFunc(admission.HaltedBy(snapshot, request), func(pool string) bool { return slices.Contains(pools, pool) })
	})
}

// Acknowledge lets the pools that these failures halt go on.
func (w *Writer) Acknowledge(ctx context.Context, failures []*v1.DrainRequest) error {
	for _, failure := range failures {
		if err := Patch(ctx, w.env.Conn.Requests, failure, SetSpec("acknowledged", true), w.DryRun); err != nil {
			return err
		}
		w.Done("Acknowledged the failure of request %s", failure.Name)
	}
	return nil
}

// IsRetried is true of a drain that keeps its node out of the pool's roll, and is no failure to acknowledge.
func IsRetried(drain *v1.NodeDrain, pool *cluster.Pool) bool {
	return rollout.IsSetAside(drain) && drain.Status.Pool == pool.Name && drain.Status.Reason != v1.ReasonUpdateFailed &&
		(drain.Status.Phase != v1.PhaseFailed || pool.Spec.OnFailure != v1.OnFailureHalt)
}

// RetrySetAside puts the nodes of such drains back in their pools' rolls. It only marks the drains, which stay on record: the
// coordinator then makes new ones.
func (w *Writer) RetrySetAside(ctx context.Context, snapshot cluster.Snapshot, pools cluster.Pools) error {
	var nodes []string
	for _, drain := range snapshot.Drains() {
		if !slices.ContainsFunc(pools, func(pool *cluster.Pool) bool { return IsRetried(drain, pool) }) {
			continue
		}
		nodes = append(nodes, drain.Spec.NodeName)
		if err := Patch(ctx, w.env.Conn.Drains, drain, SetSpec("retry", true), w.DryRun); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	if len(nodes) > 0 {
		w.Done("Put %s back in the roll", text.List(nodes, output.NodesNamed))
	}
	return nil
}

// WarnOfManagers says who else has set a field of a pool, and may set it back.
func (w *Writer) WarnOfManagers(pool *v1.DrainPool, field string) {
	// These managers stand for a person at a terminal. Unlike a GitOps tool, they will not set the field again.
	byHand := []string{names.Plugin, "kubectl-nodedrain", "kubectl-patch", "kubectl-edit", "kubectl-create"}
	if others := slices.DeleteFunc(actors.Managers(pool, "spec", field), func(each string) bool { return slices.Contains(byHand, each) }); len(others) > 0 {
		w.env.Out.Say(terminal.Caution, "The field manager %s owns spec.%s of pool %s, and may undo this. Change or remove the field in its source.", text.List(others, 3), field, pool.Name)
	}
}
