package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/overview"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Pool explains what a pool's drains and its revision wait for.
func Pool(snapshot cluster.Snapshot, pool *cluster.Pool, now time.Time) Explanation {
	status := pool.Status
	summary := fmt.Sprintf("Pool %s has %s, with %d draining and %d queued.", pool.Name, text.Count(status.Nodes, "node"), status.Draining, status.Queued)
	if revision := pool.Spec.Revision; revision != "" {
		summary += fmt.Sprintf(" Revision %s is on %d of them.", revision, status.Updated)
	}
	causes := append([]Cause{}, poolCauses(snapshot, pool, now)...)
	return Explanation{Pool: pool.Name, Summary: summary, Causes: causes, Blocked: isAnyBlocked(causes), Gaps: []inspect.Gap{}}
}

func isAnyBlocked(causes []Cause) bool {
	return slices.ContainsFunc(causes, func(cause Cause) bool { return cause.Blocked })
}

// poolCauses has what needs a person, if anything does. Otherwise it follows the drains that the others wait for.
func poolCauses(snapshot cluster.Snapshot, pool *cluster.Pool, now time.Time) (causes []Cause) {
	for _, need := range overview.NeedsOfPool(snapshot, pool) {
		cause := Cause{Reason: string(need.Reason), Message: need.Message, Blocked: !reasons.Of(need.Reason).IsPlanned, Remedy: "to go on", Command: need.Command}
		if len(need.Ways) > 0 {
			cause = cause.withWays(need.Ways)
		}
		causes = append(causes, cause)
	}
	if len(causes) > 0 {
		return causes
	}
	drains := slices.DeleteFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool {
		return drain.Status.Pool != pool.Name || drain.Status.Slot == nil && drain.Status.Phase != v1.PhaseQueued && drain.Status.Phase != v1.PhaseDraining
	})
	slices.SortStableFunc(drains, func(a, b *v1.NodeDrain) int { return requests.Interest(b) - requests.Interest(a) })
	for i, drain := range drains[:min(len(drains), mostRoots)] {
		switch {
		case drain.Status.StartedAt != nil:
			causes = append(causes, underWay(drain))
		case i == 0:
			causes = append(causes, queued(snapshot, drain, pool, now))
		}
	}
	if message := pool.Status.Message; len(causes) == 0 && message != "" {
		return []Cause{{Reason: reasonPool, Message: message}}
	}
	return causes
}

func underWay(drain *v1.NodeDrain) Cause {
	status, node := &drain.Status, drain.Spec.NodeName
	return Cause{
		Reason: string(status.Reason), Message: fmt.Sprintf("node %s is %s for request %s. %s", node, status.Phase, drain.Spec.Request, status.Message),
		Blocked: reasons.Of(status.Reason).NeedsPerson || status.Error != nil,
		Remedy:  "see what that one waits for", Command: "kubectl nodedrain explain " + node,
	}
}

// behindPool follows a drain that waits for an earlier pool on to what holds that one. An after that has a cycle waits for none.
func behindPool(snapshot cluster.Snapshot, cause Cause, pool *cluster.Pool, now time.Time) Cause {
	order := rollout.OrderOf(snapshot.Pools(), pool)
	if order.WaitsFor == "" || order.Mistake != "" {
		return cause
	}
	cause.Because = poolCauses(snapshot, snapshot.Pools().Named(order.WaitsFor), now)
	cause.Blocked = isAnyBlocked(cause.Because)
	for i := range cause.Because {
		cause.Because[i].Blocked = false
	}
	return cause
}
