package metrics

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func (g gauges) readPools(pools cluster.Pools) {
	for _, pool := range pools {
		status := pool.Status
		g.add(poolNodes, float64(status.Nodes), pool.Name)
		g.add(poolReady, float64(status.Ready), pool.Name)
		g.add(poolUpdated, float64(status.Updated), pool.Name)
		g.add(poolSlots, float64(pool.Limit(int(status.Nodes))), pool.Name)
		g.add(poolSlotsHeld, float64(status.Draining), pool.Name)
		g.add(queueAge, 0, pool.Name)
		g.flag(poolPaused, pool.Spec.Paused, pool.Name)
		g.flag(poolHalted, status.HaltedBy != "", pool.Name)
		if len(pool.Triggers) > 0 {
			g.add(poolTriggered, float64(status.Triggered), pool.Name)
			g.flag(poolTooManyTriggered, meta.IsStatusConditionTrue(status.Conditions, v1.ConditionTooManyTriggered), pool.Name)
		}
		if status.Repeat != nil {
			g.add(poolOverdue, float64(status.Repeat.Overdue), pool.Name)
		}
		if pool.Spec.Revision != "" {
			g.flag(poolRevision, true, pool.Name, pool.Spec.Revision)
		}
		for _, roll := range status.Rollouts {
			if roll.Regression != nil {
				g.flag(poolRegressed, true, pool.Name, roll.Revision, string(roll.Phase))
			}
		}
	}
}

func (g gauges) readDrains(all []*v1.NodeDrain, now time.Time) {
	for _, drain := range all {
		node, status := drain.Spec.NodeName, &drain.Status
		g.readErrors(drain, now)
		if status.Phase != "" && !status.Phase.Finished() {
			g.add(drains, 1, status.Pool, string(status.Phase), string(status.Reason))
		}
		switch status.Phase {
		case v1.PhaseQueued:
			g.raise(queueAge, now.Sub(drain.CreationTimestamp.Time).Seconds(), status.Pool)
			g.readBlockers(status)
		case v1.PhaseDraining:
			g.readRemaining(node, status)
			g.readBlockers(status)
		}
		if status.StartedAt != nil && (status.Slot != nil || status.Phase == v1.PhaseDraining) {
			g.raise(startedAt, float64(status.StartedAt.Unix()), node, status.Pool)
			if status.Wait != nil && status.Wait.Until != nil {
				g.raise(waitsUntil, float64(status.Wait.Until.Unix()), node, status.Pool)
			}
		}
	}
}

// readOverdueJobs gives a request whose closed nodes have timed out one series, that of the first such node, and so one alert.
func (g gauges) readOverdueJobs(snapshot cluster.Snapshot) {
	for _, request := range snapshot.Requests() {
		if requests.JobsOverdue(&request.Status) == "" {
			continue
		}
		if closed := slices.DeleteFunc(snapshot.DrainsOf(request), func(drain *v1.NodeDrain) bool { return !closing.AwaitsJobs(drain) }); len(closed) > 0 {
			first := slices.MinFunc(closed, func(a, b *v1.NodeDrain) int { return a.Status.Closing.Since.Compare(b.Status.Closing.Since.Time) })
			g.flag(degraded, true, first.Spec.NodeName, first.Status.Pool, string(v1.ReasonTimedOut))
		}
	}
}

// readErrors reads the clock as well as the condition, so that an agent sees a timeout pass when there
// is no coordinator to say so.
func (g gauges) readErrors(drain *v1.NodeDrain, now time.Time) {
	node, status, reason := drain.Spec.NodeName, &drain.Status, v1.ReasonTimedOut
	if condition := meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded); condition != nil && condition.Status == metav1.ConditionTrue {
		reason = v1.Reason(condition.Reason)
	} else if !status.Wait.IsOverdue(now) {
		return
	}
	g.flag(degraded, true, node, status.Pool, string(reason))
	if reason != v1.ReasonError && awaitsReturn(drain) {
		g.flag(notReturned, true, node, status.Pool)
	}
}

// awaitsReturn is true once all that keeps a drain's slot is that its node is not back in service.
func awaitsReturn(drain *v1.NodeDrain) bool {
	phase := drain.Status.Phase
	return drain.Status.Slot != nil &&
		(phase == v1.PhaseReturning || phase.Finished() || phase == v1.PhaseDrained && drain.Spec.Mode == v1.ModeMaintain)
}

// An agent writes the report, and the schema lets it use any word. Only these become labels.
var (
	podStates = []v1.PodState{
		v1.PodNext, v1.PodShuttingDown, v1.PodUnconfirmed, v1.PodWaitsForBudget, v1.PodWaitsForWave, v1.PodFinishing,
		v1.PodNeedsDecision, v1.PodDenied, v1.PodSurging, v1.PodKeptReady, v1.PodKeepsReturning, v1.PodLeaderWaits, v1.PodServesNode,
		v1.PodWaitsForRoom, v1.PodWaitsForWarmUp, v1.PodWaitsForTeam,
	}
	obstacles = []v1.FindingReason{
		v1.FindingBudgetNeverAllows, v1.FindingBudgetBroken, v1.FindingBudgetsOverlap, v1.FindingKeepsReturning,
		v1.FindingNeedsDecision, v1.FindingToleratesRetirement,
	}
)

const other = "Other"

func oneOf[Word ~string](known []Word, word Word) string {
	if slices.Contains(known, word) {
		return string(word)
	}
	return other
}

func (g gauges) readRemaining(node string, status *v1.NodeDrainStatus) {
	if status.Report == nil {
		return
	}
	remaining, counts := status.Report.Remaining, map[string]int{}
	for _, pod := range remaining.Pods {
		counts[oneOf(podStates, pod.State)]++
	}
	if unlisted := int(remaining.Count) - len(remaining.Pods); unlisted > 0 {
		counts[other] += unlisted
	}
	for reason, count := range counts {
		// Two drains of one node report the same pods.
		g.raise(podsRemaining, float64(count), node, status.Pool, reason)
	}
}

func (g gauges) readBlockers(status *v1.NodeDrainStatus) {
	if status.Report == nil {
		return
	}
	reasons := sets.New[string]()
	for _, finding := range status.Report.Findings {
		if finding.Severity != v1.SeverityRisk {
			reasons.Insert(oneOf(obstacles, finding.Reason))
		}
	}
	for reason := range reasons {
		g.add(blocked, 1, status.Pool, reason)
	}
}
