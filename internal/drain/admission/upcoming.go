package admission

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/canary"
)

// The soft taint sends evicted pods to nodes that are done, so that they move only once. But it outweighs every soft rule for
// spreading, and it steers all other new pods too. So the nodes that go last stay without it, until enough others are back.
//
// No more stay without it than spreading needs. They take their share of every pod that the roll evicts, and each such pod
// has to wait for its PDB a second time, at the end of the roll, when there is nothing else left to do meanwhile.
const (
	// untaintedShare is the divisor for how many nodes stay untainted, of each pool and of each of its domains.
	untaintedShare = 4
	// leastInPool lets three replicas find three nodes, and leastInDomain lets them find every domain.
	leastInPool   = 3
	leastInDomain = 1
)

// tainter hands out the soft taint.
type tainter struct {
	// spare is how many more nodes may be tainted, in each group and in each group's whole pool.
	spare   map[nodeGroup]int
	tainted sets.Set[string]
	// inLine counts those of tainted by line.
	inLine map[*line]int
}

// markUpcoming says in their verdicts which of the queued drains' nodes are to have the soft taint.
func (s *cycle) markUpcoming(lines []*line) {
	t := tainter{spare: s.queue.spareNodes(), tainted: sets.New[string](), inLine: map[*line]int{}}
	holders := slices.Concat(s.granted, s.yielded)
	// While a step gets its load, no node of its roll stays untainted. Pods that landed on one would not be tried out.
	loading := sets.New[*canary.Roll]()
	for _, c := range slices.Concat(holders, s.admitted) {
		if c.is(maintain) && s.Verdicts[c.name].Granted {
			t.taint(c)
			if roll := s.rollFor(c); roll != nil && roll.WantsLoad() {
				loading.Insert(roll)
			}
		}
	}
	wanting := slices.Clone(lines)
	for _, c := range holders {
		wanting = append(wanting, c.line)
	}
	wanting = slices.DeleteFunc(wanting, func(l *line) bool { return !l.is(cure|maintain) || l.is(early) })
	// The nodes that have the taint come early, so that a change in the queue's order is no write. Next are those that go soonest.
	open := sets.New(s.open...)
	slices.SortStableFunc(wanting, func(a, b *line) int {
		order := cmp.Or(trueFirst(a.is(cure), b.is(cure)), trueFirst(a.is(softTainted), b.is(softTainted)), trueFirst(open.Has(a), open.Has(b)))
		if order == 0 && open.Has(a) {
			return startOrder(a.byRank[0], b.byRank[0])
		}
		return order
	})
	for _, l := range wanting {
		t.taintLine(l, l.is(cure) || l.is(maintain) && len(l.byRank) > 0 && loading.Has(s.rollFor(l.byRank[0])))
	}
	s.noteUpcoming(t, holders)
}

func (s *cycle) noteUpcoming(t tainter, holders []*candidate) {
	for name := range t.tainted {
		holders = append(holders, s.queue.nodes[name].candidates...)
	}
	for name, verdict := range s.Verdicts {
		if c := s.queue.candidates[name]; c != nil && verdict != (Verdict{}) {
			holders = append(holders, c)
		}
	}
	for _, c := range holders {
		verdict := s.verdictOn(c)
		verdict.Upcoming = c.rest.Upcoming || t.tainted.Has(c.node.Name)
		s.Verdicts[c.name] = verdict
	}
}

// taintLine taints a whole line at once if it can, and otherwise its first nodes. whole means that it spares none for spreading.
func (t *tainter) taintLine(l *line, whole bool) {
	room := func() int { return min(t.spare[l.group], t.spare[l.group.wholePool()]) }
	if wanted := len(l.byRank) - t.inLine[l]; l.alone == "" && len(l.byRank) > 1 && (whole || wanted <= room()) {
		l.rest.Upcoming = true
		t.use(l.group, wanted)
		return
	}
	for _, c := range l.byRank {
		if room() <= 0 && !whole && !isOutOfService(c.node) {
			return
		}
		t.taint(c)
	}
}

func (t *tainter) taint(c *candidate) {
	if !t.tainted.Has(c.node.Name) && !isOutOfService(c.node) {
		t.use(c.group, 1)
		t.inLine[c.line]++
	}
	t.tainted.Insert(c.node.Name)
}

func (t *tainter) use(group nodeGroup, nodes int) {
	t.spare[group] -= nodes
	t.spare[group.wholePool()] -= nodes
}

func (c *census) spareNodes() map[nodeGroup]int {
	spare, poolSizes := map[nodeGroup]int{}, map[nodeGroup]int{}
	for group, count := range c.groups {
		spare[group] = count.inService - max(leastInDomain, count.size/untaintedShare)
		spare[group.wholePool()] += count.inService
		poolSizes[group.wholePool()] += count.size
	}
	for pool, size := range poolSizes {
		spare[pool] -= max(leastInPool, size/untaintedShare)
	}
	return spare
}
