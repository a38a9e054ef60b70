// Package canary judges a roll by its workloads: which step it is in, when that is passed, and whether pods do worse on the
// updated nodes than on the others. It is pure.
//
// Judge works out the rolls' next statuses, which the coordinator stores in the pool's. The scheduler and each node's reconcile
// only read those, and count nodes. So a status that lags can delay an update, but never lets one past a step.
//
// A step limits starts through the ledger, and updates through the phase. A node that is emptied for a step's load stays Draining,
// because every updater takes Drained as its cue. Only the pool's status passes a step, in the same write that would record a
// regression.
//
// An automatic rollback changes the pool as the store shows it, and not its spec, which Git may own. So all code that follows a
// revision follows the rollback too.
//
// A regression closes at most half of a pool. Pods need somewhere to go more than they need to avoid a doubtful node.
package canary

import (
	"cmp"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Roll is a pool's revision, or a roll --exec of some of its nodes.
type Roll struct {
	// RolloutStatus is what the pool's status says of it, or how it begins where that says nothing yet.
	v1.RolloutStatus
	Pool *cluster.Pool

	snapshot cluster.Snapshot
	// request is nil for a revision.
	request *v1.DrainRequest
	census  *Census
}

// Of returns the roll that a request's nodes in a pool are part of, or nil if it is none.
func Of(snapshot cluster.Snapshot, pool *cluster.Pool, request *v1.DrainRequest, now time.Time) *Roll {
	switch {
	case request == nil:
		return nil
	case model.SourceOf(request) == model.FromRevision:
		return OfRevision(snapshot, pool, now)
	case !runsCommand(request):
		return nil
	}
	roll := &Roll{RolloutStatus: beginning(now), Pool: pool, snapshot: snapshot, request: request}
	roll.Request = request.Name
	// A manifest may have used the name before.
	if stored := pool.RolloutOf(request.Name); stored != nil && stored.StartedAt.Equal(&request.CreationTimestamp) {
		roll.RolloutStatus = *stored.DeepCopy()
	}
	roll.StartedAt = request.CreationTimestamp
	return roll
}

// PoolOf returns the pool whose steps apply to a drain. After a rename that is the new one, which carries the roll on.
func PoolOf(pools cluster.Pools, drain *v1.NodeDrain, node *cluster.Node) *cluster.Pool {
	if pool := pools.OfDrain(drain, node); !pool.Deleted {
		return pool
	}
	return pools.InChargeOf(drain, node)
}

// OfRevision returns the roll of a pool's revision, or nil if it has none.
func OfRevision(snapshot cluster.Snapshot, pool *cluster.Pool, now time.Time) *Roll {
	if pool.TriedRevision() == "" {
		return nil
	}
	roll := &Roll{RolloutStatus: beginning(now), Pool: pool, snapshot: snapshot}
	roll.Revision, roll.GoesBack = pool.TriedRevision(), pool.TriedRevision() == pool.Status.PreviousRevision
	if stored := pool.RevisionRollout(); stored != nil && stored.Revision == roll.Revision {
		roll.RolloutStatus = *stored.DeepCopy()
	}
	return roll
}

func beginning(now time.Time) v1.RolloutStatus {
	return v1.RolloutStatus{Phase: v1.RolloutUpdating, StartedAt: metav1.NewTime(now.Truncate(time.Second))}
}

func runsCommand(request *v1.DrainRequest) bool {
	return request.Spec.Mode == v1.ModeMaintain && model.SourceOf(request) == model.FromPlugin
}

// Steps returns the steps that apply to the roll. A revision that the nodes go back to is known to work.
func (r *Roll) Steps() []v1.RolloutStep {
	if r.GoesBack || r.Phase == v1.RolloutRolledBack {
		return nil
	}
	return r.Pool.Spec.Rollout.Steps
}

// Step returns the step that is yet to be passed, or nil.
func (r *Roll) Step() *v1.RolloutStep {
	if steps := r.Steps(); int(r.Passed) < len(steps) && r.Phase != v1.RolloutCompleted {
		return &steps[r.Passed]
	}
	return nil
}

// target is how many nodes are updated when the present step ends. There must be one.
func (r *Roll) target() int { return cluster.StepSize(*r.Step(), r.Census().Size) }

// IsStopped reports whether the roll waits for a person.
func (r *Roll) IsStopped() bool { return r.Phase == v1.RolloutPaused || r.Phase == v1.RolloutRegressed }

// IsBaking is false of a step that only settles.
func (r *Roll) IsBaking() bool {
	return r.BakingSince != nil && r.Step() != nil && cluster.BakeOf(*r.Step()) > 0
}

// Turn is what a roll's next node would start as.
type Turn int

// The turns.
const (
	// NotYet means that no other node may start.
	NotYet Turn = iota
	// First is the canary. Load is emptied onto the nodes of a step that has ended, and is updated only once that is passed.
	First
	Load
	Any
)

// NextTurn takes how many of the roll's nodes have a slot, or are about to, and are not updated yet.
func (r *Roll) NextTurn(underWay func() int) Turn {
	switch step := r.Step(); {
	case r.Phase == v1.RolloutWatching:
		return NotYet
	case step == nil:
		return Any
	case r.Phase == v1.RolloutBaking && cluster.BakeOf(*step) == 0 && !step.Pause && int(r.Passed) == len(r.Steps())-1:
		// The last step only settles, and nodes can be emptied meanwhile.
		return Any
	}
	switch census, out := r.Census(), underWay(); {
	case census.Done+out == 0:
		return First
	case census.Done+out < r.target():
		return Any
	case out == 0 && census.Returning == 0:
		return Load
	default:
		return NotYet
	}
}

// MayUpdate reports whether work may begin on a node that has been emptied. If more nodes are out than the step has room for,
// as after a change of revision, those that started first are its nodes.
func (r *Roll) MayUpdate(drain *v1.NodeDrain) bool {
	if r.Phase == v1.RolloutWatching || r.IsStopped() {
		return false
	}
	if r.Step() == nil {
		return true
	}
	ahead := r.Census().Done
	for _, other := range r.Census().Pending {
		status := &other.Status
		if other.Spec.NodeName != drain.Spec.NodeName && status.StartedAt != nil && !closing.StandsAside(other) &&
			(status.DrainedAt != nil || cmp.Or(status.StartedAt.Compare(drain.Status.StartedAt.Time), cmp.Compare(other.Name, drain.Name)) < 0) {
			ahead++
		}
	}
	return ahead < r.target()
}

// Regressed returns a roll whose regression halts the pool, or nil. A change of revision ends that at once.
func Regressed(pool *cluster.Pool) *v1.RolloutStatus {
	for i, each := range pool.Status.Rollouts {
		if each.Phase == v1.RolloutRegressed && each.Regression != nil && (each.Request != "" || each.Revision == pool.Spec.Revision) {
			return &pool.Status.Rollouts[i]
		}
	}
	return nil
}

// IsSuspect reports whether a node is to take no new pods. That outlasts the regression's record for as long as the node runs
// a revision which its pool has left, or else a rollback would move pods from one broken node to the next.
func IsSuspect(node *cluster.Node, pool *cluster.Pool) bool {
	if halt := Regressed(pool); halt != nil && slices.Contains(halt.Regression.Nodes, node.Name) {
		return true
	}
	if pool.Withdrawn != "" && slices.Contains(pool.RevisionRollout().Regression.Nodes, node.Name) {
		return !nodestate.RunsRevision(node, pool.Spec.Revision)
	}
	return node.HasTaint(v1.RegressedTaint) && pool.Spec.Revision != "" && !nodestate.RunsRevision(node, pool.Spec.Revision)
}

// Unhindered returns how many more nodes can be updated before a step bakes or pauses.
func (r *Roll) Unhindered() int {
	if r.Step() != nil {
		for _, step := range r.Steps()[r.Passed:] {
			if step.Pause || cluster.BakeOf(step) > 0 {
				return max(0, cluster.StepSize(step, r.Census().Size)-r.Census().Done)
			}
		}
	}
	return math.MaxInt
}
