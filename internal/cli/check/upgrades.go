package check

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// overrun is some pods of one node that may outlast its provider's limit.
type overrun struct {
	v1.Finding
	pods []*cluster.Pod
	// atMost is zero for pods that never leave.
	atMost time.Duration
}

// assessUpgrade judges the drain that each node's provider would make of it in an upgrade.
func (c *checker) assessUpgrade() {
	evictions := plan.NewEvictions(c.Snapshot)
	var overruns []overrun
	for _, t := range c.targets {
		if limit := provider.DrainLimitOf(t.Node); limit.Limit > 0 {
			overruns = append(overruns, c.overrunsOn(t, findings.Upgrade(limit), evictions)...)
		}
	}
	// Risks are merged under the first one's words, so the slowest node comes first.
	slices.SortStableFunc(overruns, func(a, b overrun) int { return cmp.Compare(b.atMost, a.atMost) })
	for _, each := range overruns {
		for _, pod := range each.pods {
			each.Pods, each.PodCount = append(each.Pods, pod.String()), each.PodCount+1
		}
		c.record(each.Finding, each.pods[0].Node)
	}
}

func (c *checker) overrunsOn(t target, upgrade findings.Upgrade, evictions plan.Evictions) (overruns []overrun) {
	if len(AnswerFlags(c.request.Spec)) > 0 {
		// The provider knows nothing of this request's flags.
		t.Forecast = c.forecaster.Check(t.Node, precheck.Policy{Pool: t.pool, Request: &v1.DrainRequest{}})
	}
	leaving, surged := make([]precheck.Plan, 0, len(t.Pods)), sets.New[types.UID]()
	for _, each := range t.Pods {
		switch pod := each.Pod; {
		case !pod.Live() || pod.Static || pod.OfDaemonSet() || c.endsWithin(pod, upgrade.Limit):
		case !each.Is(v1.KindStrictBudget):
			leaving = append(leaving, each)
		case !t.Surging.Has(pod.UID):
			overruns = append(overruns, overrun{Finding: upgrade.NeverEvicted(each.Budgets), pods: []*cluster.Pod{pod}})
		case c.Snapshot.OutsideDrains(t.pool) == v1.OutsideObserve:
			overruns = append(overruns, overrun{Finding: upgrade.NotSurged(each.Budgets[0]), pods: []*cluster.Pod{pod}})
		default:
			leaving = append(leaving, each)
			surged.Insert(pod.UID)
		}
	}
	for _, delay := range evictions.Over(upgrade.Limit, leaving, surged) {
		overruns = append(overruns, overrun{Finding: c.describeDelay(upgrade, delay), pods: delay.Pods, atMost: delay.AtMost})
	}
	return overruns
}

// endsWithin is true of a pod whose own deadline, or its Job's, stops it in time.
func (c *checker) endsWithin(pod *cluster.Pod, limit time.Duration) bool {
	deadline := c.Snapshot.DeadlineOf(pod)
	return !deadline.IsZero() && deadline.Add(pod.GracePeriod).Before(c.now.Add(limit))
}

func (c *checker) describeDelay(upgrade findings.Upgrade, delay plan.Delay) v1.Finding {
	switch {
	case delay.Budget != nil:
		return upgrade.SlowTurns(delay.Budget, len(delay.Pods), delay.AtOnce, delay.Expected, delay.AtMost)
	case delay.Surged:
		return upgrade.SlowSurge(c.workloadOf(delay.Pods[0]), delay.Expected, delay.AtMost)
	default:
		return upgrade.SlowStop(c.workloadOf(delay.Pods[0]), delay.AtMost)
	}
}
