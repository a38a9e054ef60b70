package admission

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Cache keeps each drain's Demand from one cycle to the next, because to pre-check thousands of queued nodes
// takes seconds. The zero Cache is empty. It is not safe for concurrent use.
type Cache struct {
	demands map[string]cachedDemand
	// budgets are the last cycle's, by namespace/name.
	budgets map[string]*cluster.Budget
}

type cachedDemand struct {
	Demand
	inputs    demandInputs
	pods      []*cluster.Pod
	notes     []v1.PodNote
	changesAt time.Time
}

// demandInputs is what a Demand depends on besides the pods, their notes and the PDBs' specs. The outlook stands
// for all else that can make a blocker come or go.
type demandInputs struct {
	drain, pool                       types.UID
	poolGeneration, requestGeneration int64
	outlook                           v1.Outlook
}

// For returns the Workloads of a snapshot, for one cycle.
func (c *Cache) For(snapshot cluster.Snapshot, now time.Time) Workloads {
	edited := c.followBudgets(snapshot)
	earlier := c.demands
	if edited.Len() > 0 {
		maps.DeleteFunc(earlier, func(_ string, cached cachedDemand) bool {
			return slices.ContainsFunc(cached.pods, func(pod *cluster.Pod) bool { return edited.Has(pod.Namespace) })
		})
	}
	// What this cycle does not ask for is forgotten.
	c.demands = make(map[string]cachedDemand, len(earlier))
	w := &liveWorkloads{Cache: c, earlier: earlier, snapshot: snapshot, pools: snapshot.Pools(), now: now, moved: map[string][]v1.MovedWorkload{}}
	for _, drain := range snapshot.DrainsUnderWay() {
		w.noteMoved(drain.Status.Baseline)
	}
	return w
}

// followBudgets returns the namespaces in which a PDB has come, gone or been edited.
func (c *Cache) followBudgets(snapshot cluster.Snapshot) sets.Set[string] {
	edited, earlier := sets.New[string](), c.budgets
	c.budgets = make(map[string]*cluster.Budget, len(earlier))
	for _, budget := range snapshot.Budgets() {
		name := budget.String()
		if old := earlier[name]; old == nil || old.UID != budget.UID || old.Generation != budget.Generation {
			edited.Insert(budget.Namespace)
		}
		c.budgets[name] = budget
		delete(earlier, name)
	}
	for _, gone := range earlier {
		edited.Insert(gone.Namespace)
	}
	return edited
}

type liveWorkloads struct {
	*Cache
	earlier  map[string]cachedDemand
	snapshot cluster.Snapshot
	pools    cluster.Pools
	now      time.Time
	// moved has the workloads that the drains under way have moved, by PDB.
	moved map[string][]v1.MovedWorkload
}

func (w *liveWorkloads) noteMoved(baseline *v1.Baseline) {
	if baseline == nil {
		return
	}
	for _, moved := range baseline.Workloads {
		budget := moved.Namespace + "/" + moved.Budget
		if moved.Budget != "" && !slices.ContainsFunc(w.moved[budget], func(other v1.MovedWorkload) bool { return other.UID == moved.UID }) {
			w.moved[budget] = append(w.moved[budget], moved)
		}
	}
}

func (w *liveWorkloads) DemandOf(drain *v1.NodeDrain, node *cluster.Node) Demand {
	pool, pods := w.pools.OfDrain(drain, node), w.snapshot.PodsOn(node.Name)
	inputs := demandInputs{drain: drain.UID, pool: pool.UID, poolGeneration: pool.Generation, outlook: drain.Status.Outlook}
	if request := w.snapshot.RequestOf(drain); request != nil {
		inputs.requestGeneration = request.Generation
	}
	cached, found := w.demands[drain.Name]
	if !found {
		cached, found = w.earlier[drain.Name]
	}
	if !found || cached.inputs != inputs || !slices.Equal(cached.pods, pods) || !slices.Equal(cached.notes, drain.Status.Notes) ||
		!cached.changesAt.IsZero() && !w.now.Before(cached.changesAt) {
		policy := precheck.PolicyOf(w.snapshot, node, drain)
		result := precheck.Check(w.snapshot, node, policy, w.now)
		cached = cachedDemand{Demand: DemandOf(result, policy, w.now), inputs: inputs, pods: pods, notes: drain.Status.Notes, changesAt: result.ChangesAt}
	}
	w.demands[drain.Name] = cached
	return cached.Demand
}

func (w *liveWorkloads) SizeOf(budget string) int32 { return SizeOf(w.budgets[budget]) }

// RoomIn counts the pods too, since a PDB's status may not show an eviction yet.
func (w *liveWorkloads) RoomIn(name string) Room {
	var missing int32
	for _, moved := range w.moved[name] {
		missing += recovery.Missing(w.snapshot, moved)
	}
	budget := w.budgets[name]
	return Room{Free: min(budget.DisruptionsAllowed(), SizeOf(budget)-missing), Recovering: missing > 0}
}

// SizeOf returns how many of a PDB's pods may be down at once while all are healthy.
func SizeOf(budget *cluster.Budget) int32 { return max(0, budget.ExpectedPods-budget.DesiredHealthy) }
