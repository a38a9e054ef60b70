package report

import (
	"fmt"
	"slices"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Roll is what one request for a pool's revision has done, over all of its drains.
type Roll struct {
	Request string `json:"request"`
	requests.Roll
}

// rollOf also finds a rollback that came too late for any of the request's own drains to follow it.
func rollOf(snapshot cluster.Snapshot, request *v1.DrainRequest) Roll {
	drains := snapshot.DrainsOf(request)
	roll := Roll{Request: request.Name, Roll: requests.RollOf(drains)}
	if len(roll.Withdrawn) > 0 {
		return roll
	}
	pools := snapshot.Pools()
	for _, drain := range drains {
		if wasSetBack(snapshot, pools, drain) {
			roll.Withdrawn, roll.ReplacedBy, roll.RolledBack = []string{drain.Status.Revision}, drain.Status.PreviousRevision, true
			break
		}
	}
	return roll
}

// wasSetBack reports whether the next revision for a drain's node is the one that the drain took it from.
func wasSetBack(snapshot cluster.Snapshot, pools cluster.Pools, drain *v1.NodeDrain) bool {
	status := &drain.Status
	if result := requests.ResultOf(drain); result != requests.Updated && result != requests.Incomplete ||
		status.PreviousRevision == "" || status.PreviousRevision == v1.WithoutRound(status.Revision) {
		return false
	}
	later := slices.DeleteFunc(snapshot.DrainsOn(drain.Spec.NodeName), func(other *v1.NodeDrain) bool {
		return !rollout.IsRevisionDrain(other) || other.Spec.NodeUID != drain.Spec.NodeUID || other.Status.Revision == "" ||
			!drain.CreationTimestamp.Before(&other.CreationTimestamp)
	})
	if len(later) > 0 {
		next := slices.MinFunc(later, func(a, b *v1.NodeDrain) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		return next.Status.Revision == status.PreviousRevision
	}
	pool := pools.Named(status.Pool)
	return pool != nil && v1.WithoutRound(pool.Spec.Revision) == status.PreviousRevision
}

// rollNamed returns nil for a request that is not for a revision.
func (r Report) rollNamed(request string) *Roll {
	if i := slices.IndexFunc(r.Rolls, func(roll Roll) bool { return roll.Request == request }); i >= 0 {
		return &r.Rolls[i]
	}
	return nil
}

// outcomeOf returns a request's outcome and progress. A roll's phase and count would call a withdrawn revision a success,
// and a node that was never touched done.
func (r Report) outcomeOf(request progress.Summary) (outcome, done string) {
	outcome, done = string(request.Phase), fmt.Sprintf("%d/%d", request.Succeeded, request.Nodes)
	roll := r.rollNamed(request.Name)
	if roll == nil || roll.IsPlain() {
		return outcome, done
	}
	updated := 0
	for _, count := range roll.Updated {
		updated += count
	}
	done = fmt.Sprintf("%d/%d updated", updated, request.Nodes)
	switch {
	case len(roll.Withdrawn) == 0:
		return outcome, done
	case request.Phase != v1.RequestSucceeded:
		return outcome + ", " + roll.fate(), done
	case roll.RolledBack:
		return "Rolled back", done
	default:
		return "Revision changed", done
	}
}

// fate says what became of the withdrawn revisions.
func (r *Roll) fate() string {
	if r.RolledBack {
		return "rolled back to " + r.ReplacedBy
	}
	return "withdrawn for " + r.ReplacedBy
}

// outcome is the node's phase, and for a revision's drain what it did to the node.
func (n Node) outcome() string {
	revision := n.Revision
	if n.Withdrawn {
		revision += " (withdrawn)"
	}
	result, known := map[requests.Result]string{
		requests.Updated: "got " + revision, requests.Incomplete: "did not finish " + revision,
		requests.NotUpdated: "drained and not updated", requests.Untouched: "not touched", requests.Deleted: "deleted",
	}[n.Result]
	if !known {
		return string(n.Phase)
	}
	return string(n.Phase) + ", " + result
}
