// Package repeat works out when a pool with repeatEvery is rolled again, and which nodes are overdue. It is pure.
//
// A round is a revision that the coordinator sets: it is stored in the pool's status, and the store shows it as the pool's
// revision. So requests, steps, hooks and updaters treat it as they do any other.
package repeat

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// DueAt returns when a node becomes overdue, or zero for never. No round takes a parked node, so nobody is alerted for one.
func DueAt(node *cluster.Node, pool *cluster.Pool) time.Time {
	if pool.RepeatEvery() == 0 || node.Parked {
		return when.Never
	}
	return node.FreshAt().Add(pool.RepeatEvery())
}

// IsOverdue is the one rule for the pool's status, the report and the metric.
func IsOverdue(node *cluster.Node, pool *cluster.Pool, now time.Time) bool {
	due := DueAt(node, pool)
	return !due.IsZero() && now.After(due)
}

// Roll is how far the pool's present roll has come, be it a round or not.
type Roll struct {
	// Unfinished means that it has nodes to update, or steps to pass.
	Unfinished bool
	StartedAt  time.Time
	// Updating means that one of its drains holds a slot.
	Updating bool
	// Stopped means that it waits for a person. A round must not take its place, because a new revision ends a pause between steps,
	// accepts a regression and acknowledges a failure.
	Stopped bool
}

// Planner plans the rounds of the pools in one snapshot.
type Planner struct {
	Snapshot cluster.Snapshot
	Now      time.Time
	members  map[string][]*cluster.Node
}

// Next returns a pool's next status.repeat, which is nil without repeatEvery. It also returns when time alone may change that, or zero.
func (p *Planner) Next(pool *cluster.Pool, roll Roll) (_ *v1.RepeatStatus, requeueAt time.Time) {
	if pool.RepeatEvery() == 0 {
		return nil, when.Never
	}
	status := &v1.RepeatStatus{Round: pool.Round.DeepCopy(), NodeSeconds: storedNodeSeconds(pool)}
	for _, node := range p.nodesOf(pool) {
		if IsOverdue(node, pool, p.Now) {
			status.Overdue++
		} else if due := DueAt(node, pool); !due.IsZero() {
			requeueAt = when.Earliest(requeueAt, due.Add(time.Second))
		}
	}
	if !roll.Unfinished {
		status.NodeSeconds = p.nodeSeconds(pool)
		if status.Round != nil && status.Round.FinishedAt == nil {
			status.Round.FinishedAt = stamp(p.Now)
		}
	}

	oldest := p.oldestUpdate(pool)
	if oldest.IsZero() {
		return status, requeueAt
	}
	start := when.Latest(p.startOf(pool, nil), restsUntil(pool, status.Round, roll)).Truncate(time.Second)
	switch {
	case p.Now.Before(start):
		status.NextRound, requeueAt = stamp(start), when.Earliest(requeueAt, start)
	case roll.Stopped || roll.Updating:
		status.NextRound = stamp(start)
	default:
		status.Round = p.begin(pool, oldest)
	}
	return status, requeueAt
}

// begin takes every node that is at least half as old as the oldest. Otherwise each would come due by itself, and
// have a round with no other node to compare it with.
func (p *Planner) begin(pool *cluster.Pool, oldest time.Time) *v1.Round {
	spared := min(p.Now.Sub(oldest), pool.RepeatEvery()) / 2
	return &v1.Round{
		Revision:  v1.RoundRevision(pool.AskedRevision(), p.Now),
		StartedAt: *stamp(p.Now), SparesAfter: *stamp(when.Latest(oldest, p.Now.Add(-spared))),
	}
}

// restsUntil keeps a pool whose roll takes longer than repeatEvery from rolling without a break.
func restsUntil(pool *cluster.Pool, last *v1.Round, roll Roll) (until time.Time) {
	period := pool.RepeatEvery()
	if roll.Unfinished {
		// A roll is left to finish. But one node that stays queued must not keep all the others from their next round.
		until = roll.StartedAt.Add(period / 2)
	}
	if last == nil {
		return until
	}
	if last.FinishedAt != nil {
		until = when.Latest(until, last.FinishedAt.Add(min(last.FinishedAt.Sub(last.StartedAt.Time), period/marginShare)))
	}
	// A round's name has whole seconds.
	return when.Latest(until, last.StartedAt.Add(time.Second))
}

// oldestUpdate returns the earliest time that repeatEvery counts from, or zero. It leaves out the nodes that the present roll has yet
// to update, and those that no roll takes: another round would do nothing for them.
func (p *Planner) oldestUpdate(pool *cluster.Pool) (oldest time.Time) {
	for _, node := range p.nodesOf(pool) {
		if rollout.IsCurrent(node, pool) && !node.Parked && !rollout.IsOnItsWayOut(node) {
			oldest = when.Earliest(oldest, node.FreshAt())
		}
	}
	return oldest
}

func (p *Planner) nodesOf(pool *cluster.Pool) []*cluster.Node {
	if p.members == nil {
		p.members = map[string][]*cluster.Node{}
		pools := p.Snapshot.Pools()
		for _, node := range p.Snapshot.Nodes() {
			name := pools.Of(node).Name
			p.members[name] = append(p.members[name], node)
		}
	}
	return p.members[pool.Name]
}

// nodeSeconds is the mean of the pool's updates that are still on record. Requests are seldom kept until the next round, so the last
// value stands once they are gone.
func (p *Planner) nodeSeconds(pool *cluster.Pool) int64 {
	updates := slices.DeleteFunc(p.Snapshot.Drains(), func(drain *v1.NodeDrain) bool {
		status := &drain.Status
		return status.Pool != pool.Name || !status.Updated || status.StartedAt == nil || status.FinishedAt == nil
	})
	if len(updates) == 0 {
		return storedNodeSeconds(pool)
	}
	var total float64
	for _, drain := range updates {
		total += drain.Status.FinishedAt.Sub(drain.Status.StartedAt.Time).Seconds()
	}
	return max(1, int64(total)/int64(len(updates)))
}

func storedNodeSeconds(pool *cluster.Pool) int64 {
	return cmp.Or(pool.Status.Repeat, &v1.RepeatStatus{}).NodeSeconds
}

func stamp(at time.Time) *metav1.Time { return new(metav1.NewTime(at.Truncate(time.Second))) }
