package admission

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A request with a notBefore has its nodes closed to new pods one job's length ahead of that time, so that they are free by then.

func (*cycle) notYet(c *candidate) string {
	return "Request " + c.request.Name + " starts no node before " + calendar.Format(c.request.StartsAt()) + "."
}

// hasOwnTime is true of the lines that closeForStart opens and closes. A unit stays closed from its time until it starts.
func hasOwnTime(l *line) bool { return l.is(early | together) }

// closeForStart takes the lines that have their own time, in order of name.
func (k *closer) closeForStart(lines []*line) {
	byRequest := map[string][]*candidate{}
	for _, l := range lines {
		byRequest[l.requestName] = append(byRequest[l.requestName], l.byName...)
	}
	for _, request := range slices.Sorted(maps.Keys(byRequest)) {
		nodes := byRequest[request]
		usual, longest := jobLengths(nodes)
		// Those that are closed come first, and go by the longest job, which never shrinks. So none is opened for a new estimate.
		slices.SortStableFunc(nodes, func(a, b *candidate) int { return trueFirst(a.is(closed), b.is(closed)) })
		domains := map[string]string{}
		for _, c := range nodes {
			isDue := k.isDue(c, usual) || c.is(closed) && (!c.is(early) || k.isDue(c, longest))
			if _, chosen := domains[c.slot.Group]; !chosen {
				domains[c.slot.Group] = c.slot.Domain
			}
			k.closeIf(c, isDue && k.mayClose(c) && (c.is(together) || c.slot.Group == "" || domains[c.slot.Group] == c.slot.Domain))
		}
	}
}

// jobLengths returns the median and the greatest of the nodes' longest jobs. They are zero if no node has had a job.
func jobLengths(nodes []*candidate) (usual, longest time.Duration) {
	var lengths []time.Duration
	for _, c := range nodes {
		if c.drain != nil && c.drain.Status.LongestJobSeconds > 0 {
			lengths = append(lengths, time.Duration(c.drain.Status.LongestJobSeconds)*time.Second)
		}
	}
	if len(lengths) == 0 {
		return 0, 0
	}
	slices.Sort(lengths)
	return lengths[len(lengths)/2], lengths[len(lengths)-1]
}

func (s *cycle) isDue(c *candidate, lead time.Duration) bool {
	return lead > 0 && c.is(early) && s.hasPassed(c.request.StartsAt().Add(-lead))
}

// mayClose is false where the node would sit idle past its time, and for one that has had to be opened before.
func (k *closer) mayClose(c *candidate) bool {
	history, at := cmp.Or(c.drain.Status.Closing, &v1.Closing{}), when.Latest(k.now.Time, c.request.StartsAt())
	isStopped := IsStopped(k.snapshot, c.pool, c.request, at) || calendar.OfPool(c.pool).At(at).Closed && !c.is(atOnce)
	isHeld := !c.is(early) && k.unit.held[c.requestName] != "" || c.is(undecided)
	return !isStopped && !isHeld && !history.Futile && !history.Reopened && !isOutOfService(c.node) && c.request.Spec.Mode != v1.ModeRetire
}

// closeIf keeps the idle capacity within maxUnavailable, as it will be at the start. A unit's nodes are all going out anyway.
func (k *closer) closeIf(c *candidate, isWanted bool) {
	pool, idle := c.pool.Name, c.demand.Idle
	if isWanted && !c.is(closed) {
		idle = closing.CapacityOf(k.snapshot, c.node).Idle
	}
	isNeeded := k.needed.Has(c.node.Name) || !c.is(together) && k.idle[pool]+idle > k.allowance(pool)
	if isWanted && isNeeded && c.is(closed) {
		k.reopened.Insert(c.name)
	}
	isClosed := isWanted && !isNeeded && k.count[pool] < c.pool.CloseAhead(k.use.pool(pool).size)
	if isClosed {
		k.idle[pool], k.count[pool] = k.idle[pool]+idle, k.count[pool]+1
	}
	if isClosed != c.is(closed) {
		k.setClosed(c, isClosed)
	}
}
