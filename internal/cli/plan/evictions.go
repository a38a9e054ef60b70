package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Evictions foresees another program's drain, which asks to evict all pods at once and retries those that are refused.
type Evictions struct{ startups startups }

// NewEvictions returns the Evictions for one reading of a cluster.
func NewEvictions(snapshot cluster.Snapshot) Evictions { return Evictions{startupsIn(snapshot)} }

// Delay is some pods of one node, and how long they take to leave it.
type Delay struct {
	Pods []*cluster.Pod
	// Budget is the PDB at which they take turns, AtOnce at a time. It is nil for a single pod that is slow by itself.
	Budget *cluster.Budget
	AtOnce int32
	// Surged means that the single pod first waits for its replacement.
	Surged           bool
	Expected, AtMost time.Duration
}

// Over returns the delays on a node that may be longer than limit. Each of the pods has to be one that can leave, whatever
// its plan's action. surged are those whose replacements start first.
func (e Evictions) Over(limit time.Duration, pods []precheck.Plan, surged sets.Set[types.UID]) (delays []Delay) {
	var budgets []*cluster.Budget
	turns := map[*cluster.Budget][]precheck.Plan{}
	for _, plan := range pods {
		// Only nodedrain's own evictions shorten a grace period.
		plan.GracePeriodSeconds = nil
		alone, isSurged := stopOf(plan), surged.Has(plan.Pod.UID) && plan.GracePeriod() <= limit
		if isSurged {
			alone = alone.plus(e.startups.of(plan))
		}
		switch {
		case alone[slowest] > limit:
			delays = append(delays, Delay{Pods: []*cluster.Pod{plan.Pod}, Surged: isSurged, Expected: alone[expected], AtMost: alone[slowest]})
		case !isSurged && plan.Pod.Serving() && len(plan.Budgets) == 1 && plan.OperatorsBudget == nil:
			budget := plan.Budgets[0]
			if turns[budget] == nil {
				budgets = append(budgets, budget)
			}
			turns[budget] = append(turns[budget], plan)
		}
	}
	for _, budget := range budgets {
		if delay := e.inTurns(budget, turns[budget]); delay.AtMost > limit {
			delays = append(delays, delay)
		}
	}
	return delays
}

// inTurns is zero if the PDB lets all of the pods go at once.
func (e Evictions) inTurns(budget *cluster.Budget, plans []precheck.Plan) Delay {
	g := group{size: max(1, budget.ExpectedPods-budget.DesiredHealthy)}
	if len(plans) <= int(g.size) {
		return Delay{}
	}
	var pods []*cluster.Pod
	for _, plan := range plans {
		g.add(plan.Pod, stopOf(plan), e.startups.of(plan))
		pods = append(pods, plan.Pod)
	}
	return Delay{Pods: pods, Budget: budget, AtOnce: g.atOnce(), Expected: g.goneAfter(expected), AtMost: g.goneAfter(slowest)}
}
