package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// ApplyTakes is how long after one pool the others of the same apply may come.
const ApplyTakes = 5 * time.Second

// Order is what a pool's after says about its revision. With the zero Order, that may roll.
type Order struct {
	// Mistake names a cycle or an unknown pool.
	Mistake string
	// WaitsFor names a pool that is not Updated.
	WaitsFor string
	// Differs names a pool that has another revision.
	Differs string
}

// OrderOf follows after through every pool that it leads to. Otherwise a pool with nothing to do would let the pools
// on either side of it roll together.
func OrderOf(pools cluster.Pools, pool *cluster.Pool) Order {
	var order Order
	done := sets.New[string]()
	var visit func(current *cluster.Pool, path []string)
	visit = func(current *cluster.Pool, path []string) {
		for _, name := range current.Spec.After {
			switch earlier, chain := pools.Named(name), append(slices.Clip(path), name); {
			case order.Mistake != "" || done.Has(name):
			case earlier == nil:
				order.Mistake = fmt.Sprintf("No revision of pool %s rolls, because pool %s comes after %q, and there is no such pool.",
					pool.Name, current.Name, text.Line(name, 253))
			case slices.Contains(path, name):
				mistake := "No revision of pool " + pool.Name + " rolls, because its after leads to a cycle: " + strings.Join(chain, " after ")
				order.Mistake = text.Line(mistake+".", v1.MaxMessageLength/2)
			default:
				visit(earlier, chain)
				done.Insert(name)
				if earlier.Spec.Revision != "" && earlier.Spec.Revision != pool.Spec.Revision {
					order.Differs = name
				}
				if order.WaitsFor == "" && !IsUpdated(earlier) {
					order.WaitsFor = name
				}
			}
		}
	}
	visit(pool, []string{pool.Name})
	return order
}

// IsUpdated does not believe a status about an earlier spec, nor the one that begins a round, whose conditions are about the last.
func IsUpdated(pool *cluster.Pool) bool {
	if roll := pool.RevisionRollout(); pool.Round != nil && (roll == nil || roll.Revision != pool.Round.Revision) {
		return false
	}
	return pool.Status.ObservedGeneration == pool.Generation && meta.IsStatusConditionTrue(pool.Status.Conditions, v1.ConditionUpdated)
}
