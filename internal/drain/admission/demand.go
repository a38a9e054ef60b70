package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/policies"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Demand is what draining one node takes from the PDBs.
type Demand struct {
	// Budgets are in order of name.
	Budgets []BudgetDemand
	// Stuck means that the node has a blocker, or a pod to wait for that has no known end within the timeout.
	Stuck bool
	// Workloads counts the services that have a Ready pod to move.
	Workloads int
	// Teams is the DrainPolicies over those pods.
	Teams policies.Cover
	// Work is its jobs and gangs. Capacity is worked out only for a node that has some, or is closed.
	Work closing.Work
	closing.Capacity
}

// BudgetDemand is a node's pods under one PDB: those to evict, and those that may go down with the host.
type BudgetDemand struct {
	// Budget is its namespace/name.
	Budget string
	Pods   int32
	// Size is how many of the PDB's pods may be down at once while all are healthy.
	Size int32
	// Startup is how long the quickest of them took to become Ready. The others may have been restarted since.
	Startup time.Duration
}

// DemandOf reads a pre-check that was made under this policy.
func DemandOf(snapshot cluster.Snapshot, node *cluster.Node, result precheck.Result, policy precheck.Policy, now time.Time) Demand {
	demand := Demand{Stuck: isStuck(result, policy, now), Work: closing.WorkOf(snapshot, result, policy, now), Teams: policies.CoverOf(snapshot, result.Pods)}
	if demand.Work.HasJobs || demand.Work.StopsGang || !policy.ClosedAt.IsZero() {
		demand.Capacity = closing.CapacityOf(snapshot, node)
	}
	services := sets.New[types.UID]()
	for _, plan := range result.Pods {
		if plan.Moves() && plan.IsService() && plan.Pod.Serving() {
			demand.Workloads = services.Insert(plan.Pod.Owner.UID).Len()
		}
		if isExposed := plan.Exposed && len(plan.Budgets) == 1; !isExposed && !TakesBudget(plan, policy.Notes) {
			continue
		}
		name := plan.Budgets[0].String()
		i, found := slices.BinarySearchFunc(demand.Budgets, name, func(each BudgetDemand, name string) int { return strings.Compare(each.Budget, name) })
		if !found {
			demand.Budgets = slices.Insert(demand.Budgets, i, BudgetDemand{Budget: name, Size: sizeOf(plan.Budgets[0])})
		}
		each := &demand.Budgets[i]
		each.Pods++
		if startup, known := plan.Pod.Startup(); known && (each.Startup == 0 || startup < each.Startup) {
			each.Startup = startup
		}
	}
	return demand
}

// TakesBudget reports whether a pod's eviction will leave its PDB with less room. One that surges brings its own.
func TakesBudget(plan precheck.Plan, notes []v1.PodNote) bool {
	return plan.Moves() && plan.Action == v1.ActionEvict && plan.Pod.Serving() && len(plan.Budgets) == 1 && plan.State != v1.PodKeepsReturning &&
		!slices.ContainsFunc(notes, func(note v1.PodNote) bool { return note.UID == plan.Pod.UID && note.State == v1.PodSurging })
}

func isStuck(result precheck.Result, policy precheck.Policy, now time.Time) bool {
	spec := &cmp.Or(policy.Request, &v1.DrainRequest{}).Spec
	timeout := policy.Pool.Timeout(spec)
	outlastsTimeout := func(plan precheck.Plan) bool {
		return plan.State == v1.PodFinishing && (plan.Until.IsZero() || timeout > 0 && plan.Until.Sub(now) > timeout)
	}
	// A Retire waits for its jobs without a slot.
	return slices.ContainsFunc(result.Findings, func(finding v1.Finding) bool { return finding.Severity == v1.SeverityBlocker }) ||
		spec.Mode != v1.ModeRetire && slices.ContainsFunc(result.Pods, outlastsTimeout)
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
	isClosed                          bool
}

// demandOf returns what a drain has yet to evict. It runs the pre-check only if something that this depends on has changed.
func (s *cycle) demandOf(drain *v1.NodeDrain, node *cluster.Node) Demand {
	pool, pods, entry := s.pools.OfDrain(drain, node), s.snapshot.PodsOn(node.Name), s.queue.nodes[node.Name]
	inputs := demandInputs{drain: drain.UID, pool: pool.UID, poolGeneration: pool.Generation, outlook: drain.Status.Outlook, isClosed: drain.Status.Closing.IsClosed()}
	if request := s.snapshot.RequestOf(drain); request != nil {
		inputs.requestGeneration = request.Generation
	}
	cached, found := entry.demands[drain.Name]
	hasExpired := !cached.changesAt.IsZero() && !s.now.Time.Before(cached.changesAt)
	if !found || hasExpired || cached.inputs != inputs || !slices.Equal(cached.pods, pods) || !slices.Equal(cached.notes, drain.Status.Notes) {
		policy := precheck.PolicyOf(s.snapshot, node, drain)
		// A pod that the timeout deletes takes as much from its PDB as one that is evicted.
		policy.ForceAt = when.Never
		result := precheck.Check(s.snapshot, node, policy, s.now.Time)
		cached = cachedDemand{DemandOf(s.snapshot, node, result, policy, s.now.Time), inputs, pods, drain.Status.Notes, result.ChangesAt}
		entry.demands[drain.Name] = cached
	}
	return cached.Demand
}
