package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Workloads is what admission needs to know about pods. A Cache answers for the real cluster, and the plugin's
// plan for a model of it.
type Workloads interface {
	// DemandOf returns what a drain has yet to evict.
	DemandOf(drain *v1.NodeDrain, node *cluster.Node) Demand
	// RoomIn takes a PDB's namespace/name.
	RoomIn(budget string) Room
	// SizeOf returns how many of a PDB's pods may be down at once while all are healthy.
	SizeOf(budget string) int32
}

// Room is how a PDB stands, before the evictions that are still to come.
type Room struct {
	// Free is how many evictions it would allow.
	Free int32
	// Recovering means that it misses pods which a drain under way has evicted.
	Recovering bool
}

// Demand is what draining one node takes from the PDBs.
type Demand struct {
	// Budgets are in order of name.
	Budgets []BudgetDemand
	// Stuck means that the node has a blocker, or a pod to wait for that has no known end within the timeout.
	Stuck bool
}

// BudgetDemand is a node's pods under one PDB: those to evict, and those that may go down with the host.
type BudgetDemand struct {
	// Budget is its namespace/name.
	Budget string
	Pods   int32
	// Startup is how long the quickest of them took to become Ready. The others may have been restarted since.
	Startup time.Duration
}

// DemandOf reads a pre-check that was made under this policy.
func DemandOf(result precheck.Result, policy precheck.Policy, now time.Time) Demand {
	demand := Demand{Stuck: isStuck(result, policy, now)}
	for _, plan := range result.Pods {
		if isExposed := plan.Exposed && len(plan.Budgets) == 1; !isExposed && !TakesBudget(plan, policy.Notes) {
			continue
		}
		name := plan.Budgets[0].String()
		i, found := slices.BinarySearchFunc(demand.Budgets, name, func(each BudgetDemand, name string) int { return strings.Compare(each.Budget, name) })
		if !found {
			demand.Budgets = slices.Insert(demand.Budgets, i, BudgetDemand{Budget: name})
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
