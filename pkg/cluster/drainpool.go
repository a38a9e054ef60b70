package cluster

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// OfDrain returns the pool whose settings a drain follows. node may be nil.
//
// Until the drain is cordoned or holds a slot, that is whichever pool selects the node. From then on it stays the
// same, even if that pool is deleted: a rename must not hand a half-done drain another pool's Force, revision or hooks.
func (ps Pools) OfDrain(drain *v1.NodeDrain, node *Node) *Pool {
	status := &drain.Status
	switch own := ps.own(status); {
	case node != nil && node.UID == drain.Spec.NodeUID && status.StartedAt == nil && status.Slot == nil:
		return ps.Of(node)
	case own != nil:
		return own
	case status.PoolSpec == nil && cmp.Or(status.Pool, v1.DefaultPool) == v1.DefaultPool:
		return ps.Default()
	default:
		return deletedPool(status)
	}
}

// own returns the pool that a status names, or nil if that is gone. A new pool of the same name takes its place, but for default,
// which the coordinator creates again with no settings.
func (ps Pools) own(status *v1.NodeDrainStatus) *Pool {
	pool := ps.Named(status.Pool)
	if pool != nil && pool.Name == v1.DefaultPool && status.PoolUID != "" && status.PoolUID != pool.UID {
		return nil
	}
	return pool
}

// deletedPool rebuilds a pool from the copy in a drain's status. It turns onTimeout: Force into Alert, because with the pool
// gone, nobody could edit that setting to keep the pods from being deleted.
func deletedPool(status *v1.NodeDrainStatus) *Pool {
	pool := poolFrom(&v1.DrainPool{ObjectMeta: metav1.ObjectMeta{Name: status.Pool}, Spec: *cmp.Or(status.PoolSpec, &v1.DrainPoolSpec{})})
	if pool.Deleted = true; pool.Spec.OnTimeout == v1.OnTimeoutForce {
		pool.Spec.OnTimeout = v1.OnTimeoutAlert
	}
	return pool
}

// SettingsForDrain returns what a started drain stores of its pool. It leaves out what only decides when drains start.
func (p *Pool) SettingsForDrain() *v1.DrainPoolSpec {
	spec := p.Spec
	spec.Paused, spec.Windows, spec.Gate, spec.HealthChecks, spec.After, spec.Triggers = false, nil, "", nil, nil, nil
	spec.MaxUnavailable, spec.MaxTriggered, spec.CountOutsideFailures, spec.Rollout, spec.Freezes = nil, nil, nil, v1.Rollout{}, nil
	spec.RepeatEvery = ""
	return &spec
}

// InChargeOf returns the existing pool that counts a drain, and that its failure halts. That is the drain's own pool or,
// once that is deleted, the one that has taken over its node. node may be nil.
func (ps Pools) InChargeOf(drain *v1.NodeDrain, node *Node) *Pool {
	if own := ps.own(&drain.Status); own != nil {
		return own
	}
	if node != nil {
		return ps.Of(node)
	}
	for _, pool := range ps {
		if kept := drain.Status.PoolSpec; kept != nil && equality.Semantic.DeepEqual(pool.Spec.NodeSelector, kept.NodeSelector) {
			return pool
		}
	}
	return ps.Default()
}
