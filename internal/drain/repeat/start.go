package repeat

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/when"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// A round is planned to end a marginShare of repeatEvery early, for the waits that nobody can foresee.
	marginShare = 10
	// A node is left alone for a restShare of repeatEvery before it starts a round, even if a long freeze then makes it late.
	restShare = 4
	// unknownNodeTime is what a node's update is taken to need until one has been measured.
	unknownNodeTime = 30 * time.Minute
	// lookBack bounds the search of the calendar.
	lookBack = 366 * 24 * time.Hour
)

// startOf returns the last time at which a pool's round can begin and still end in time, or zero if it has no node to repeat.
// later are the pools on whose behalf it is asked, so that a cycle in after ends.
func (p *Planner) startOf(pool *cluster.Pool, later []string) time.Time {
	period, oldest := pool.RepeatEvery(), p.oldestUpdate(pool)
	if period == 0 || oldest.IsZero() || slices.Contains(later, pool.Name) {
		return when.Never
	}
	end := oldest.Add(period - period/marginShare - min(p.teamDelay(pool), period/restShare))
	// However long the roll takes, that alone starts no round in the first half of the period.
	work := min(p.rollTime(pool), end.Sub(oldest.Add(period/2)))
	for _, other := range p.Snapshot.Pools() {
		// A pool that comes after this one must find this round done. That is not for a pool which repeats more often, or which
		// is already behind this one: it would keep this one rolling.
		isInStep := slices.Contains(other.Spec.After, pool.Name) && other.RepeatEvery() >= period &&
			oldest.Before(p.oldestUpdate(other).Add(period/restShare))
		if isInStep {
			end = when.Earliest(end, p.startOf(other, append(slices.Clip(later), pool.Name)))
		}
	}
	return latestStart(calendar.OfPool(pool), when.Latest(oldest.Add(period/restShare), end.Add(-work-lookBack)), end, work)
}

// latestStart returns the last time from which a calendar is open for as long as the work takes, before an end. If it is not open
// for that long even from the earliest time, it returns the first opening from then.
func latestStart(open calendar.Calendar, earliest, end time.Time, work time.Duration) time.Time {
	type stretch struct{ from, until time.Time }
	var stretches []stretch
	for at := earliest; at.Before(end); {
		opens, closes := open.Next(at)
		if opens.IsZero() || !opens.Before(end) {
			break
		}
		at = when.Earliest(closes, end)
		stretches = append(stretches, stretch{opens, at})
	}
	for _, each := range slices.Backward(stretches) {
		if work -= each.until.Sub(each.from); work > 0 {
			continue
		}
		if len(open.Windows) > 0 {
			// What is left of the window is more margin.
			return each.from
		}
		return each.from.Add(-work)
	}
	opens, _ := open.Next(earliest)
	return when.Latest(earliest, opens)
}

// rollTime is for how long the pool's calendar has to be open for one round. It allows half as much again as the nodes took before.
func (p *Planner) rollTime(pool *cluster.Pool) time.Duration {
	perNode := unknownNodeTime + pool.Soak()
	if measured := storedNodeSeconds(pool); measured > 0 {
		perNode = time.Duration(measured) * time.Second
	}
	nodes := p.nodesOf(pool)
	turns, bakes := 0, time.Duration(0)
	for _, step := range pool.Spec.Rollout.Steps {
		turns, bakes = turns+1, bakes+cluster.BakeOf(step)
	}
	// Failure domains go one after another, so slots beyond a domain's size are of no use.
	domains := map[string]int{}
	for _, node := range nodes {
		domains[pool.DomainOf(node)]++
	}
	slots := max(1, pool.Limit(len(nodes)))
	for _, size := range domains {
		turns += (size + slots - 1) / slots
	}
	seconds := 1.5*float64(turns)*perNode.Seconds() + bakes.Seconds()
	return time.Duration(min(seconds, pool.RepeatEvery().Seconds()) * float64(time.Second))
}

// teamDelay is the pool's maxTeamDelay if a DrainPolicy may hold one of its nodes, and else 0.
func (p *Planner) teamDelay(pool *cluster.Pool) time.Duration {
	pools := p.Snapshot.Pools()
	for _, policy := range p.Snapshot.Policies() {
		if len(policy.Spec.Windows)+len(policy.Spec.Freezes) == 0 {
			continue
		}
		for _, pod := range p.Snapshot.PodsIn(policy.Namespace) {
			if node := p.Snapshot.Node(pod.Node); node != nil && policy.Selects(pod) && pools.Of(node).Name == pool.Name {
				return pool.MaxTeamDelay()
			}
		}
	}
	return 0
}
