package admission

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// This file chooses the queued nodes that are closed to new pods. See package closing for why. A closed node has the trait closed,
// and so a line of its own kind, which the start checks hold while it has jobs and put first afterwards.

// opensNodes has the waits in which a closed node would sit idle for nobody knows how long. A gate or another node's failure often
// passes within minutes, and to open the nodes for that would throw away days of waiting.
var opensNodes = []v1.Reason{v1.ReasonOutsideWindow, v1.ReasonWaitingForTeam, v1.ReasonNeedsDecision, v1.ReasonNodeBeingLost, v1.ReasonWaitingForPool}

// closer is the state of one round of closing.
type closer struct {
	*cycle
	// free are the lines that only other drains could hold back, in order of start.
	free []*line
	// idle and count add up each pool's closed nodes.
	idle  map[string]closing.Share
	count map[string]int
	// byGang has the candidates of the free lines.
	byGang map[string][]*candidate
	// needed are the nodes that a service's pod waits for.
	needed sets.Set[string]
}

// closeAhead opens and closes nodes, and returns the lines as they are then.
func (s *cycle) closeAhead() []*line {
	lines := s.queue.sortedLines()
	if !slices.ContainsFunc(lines, func(l *line) bool { return l.is(closable | closed | early) }) {
		return lines
	}
	k := &closer{cycle: s, idle: s.idleAside(), count: map[string]int{}, byGang: map[string][]*candidate{}, needed: sets.New[string]()}
	s.noteControlPlaneRolls(lines)
	s.findUnits(lines)
	var scheduled []*line
	var closedEarly []*candidate
	for _, l := range lines {
		if hasOwnTime(l) {
			scheduled = append(scheduled, l)
		}
		if hasOwnTime(l) && l.is(closed) {
			closedEarly = append(closedEarly, l.byName...)
		}
	}
	kept := k.sortOut(slices.DeleteFunc(lines, hasOwnTime))
	s.rivals = s.countRivals(k.free)
	k.findNeeded(slices.Concat(kept, closedEarly))
	k.keep(kept)
	k.closeForStart(scheduled)
	s.closingIn = k.chooseDomains(kept)
	for _, l := range k.free {
		if l.is(closable) && !l.is(closed) {
			k.closeLine(l)
		}
	}
	lines = s.queue.sortedLines()
	s.closedLines = slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return !l.is(closed) })
	s.HasClosed = len(s.closedLines) > 0
	return lines
}

// sortOut finds the free lines, and opens the nodes of those that are stopped. It returns the other closed nodes.
func (k *closer) sortOut(lines []*line) (kept []*candidate) {
	for _, l := range lines {
		l.next = 0
		isStopped, _ := k.firstCheck(l.head(), stopped, stopped)
		_, hold := k.firstCheck(l.head(), blocked, blocked)
		if isStopped == nil && hold.Reason == "" && (l.is(controlPlane) || !k.controlPlaneRolls.Has(l.roll)) {
			k.free = append(k.free, l)
		}
		switch {
		case !l.is(closed):
		case isStopped != nil || slices.Contains(opensNodes, hold.Reason):
			for _, c := range slices.Clone(l.byName) {
				k.setClosed(c, false)
			}
		default:
			kept = append(kept, l.byName...)
		}
	}
	slices.SortStableFunc(k.free, headOrder)
	for _, l := range k.free {
		for _, c := range l.byName {
			for _, gang := range c.demand.Work.Gangs {
				k.byGang[gang] = append(k.byGang[gang], c)
			}
		}
	}
	return kept
}

// maxPending bounds the pods for which closed nodes are tried in one cycle. The others follow once those are placed.
const maxPending = 20

// findNeeded picks a node to open for each service's pod that finds none. A service must not be down for as long as a job runs.
func (k *closer) findNeeded(kept []*candidate) {
	pending := slices.DeleteFunc(k.snapshot.UnschedulablePods(), func(pod *cluster.Pod) bool { return !isService(pod) || k.snapshot.IsExpendable(pod) })
	if len(pending) == 0 {
		return
	}
	// One that has just been opened comes first, so that it is not closed again before the pod has landed.
	var nodes []*candidate
	for _, l := range k.free {
		if l.is(reopened) && !l.is(closed) {
			nodes = append(nodes, l.byName...)
		}
	}
	nodes = append(nodes, kept...)
	// A pod that fits nowhere, opened or not, must not keep the newer ones from being tried.
	slices.SortStableFunc(pending, func(a, b *cluster.Pod) int { return b.UnschedulableSince().Compare(a.UnschedulableSince()) })
	for _, pod := range pending[:min(len(pending), maxPending)] {
		if i := slices.IndexFunc(nodes, func(c *candidate) bool {
			return !k.needed.Has(c.node.Name) && c.demand.WouldTake(k.snapshot, c.node, pod)
		}); i >= 0 {
			k.needed.Insert(nodes[i].node.Name)
			if !k.hasPassed(pod.UnschedulableSince().Add(landingTime)) {
				k.landing.Insert(nodes[i].name)
			}
		}
	}
}

// landingTime bounds the wait for a pod that the scheduler may refuse after all.
const landingTime = time.Minute

// podIsLanding keeps a node that was opened for a service from being cordoned at once, for as long as its jobs run.
func (s *cycle) podIsLanding(c *candidate) string {
	return messageIf(s.landing.Has(c.name), "The node is open again, for a pod that finds no other.")
}

// keep leaves nodes closed while the capacity that is idle on them is within the limit. Those that are nearest to
// being free come first, and a gang's nodes stay or go together.
func (k *closer) keep(kept []*candidate) {
	slices.SortFunc(kept, func(a, b *candidate) int {
		return cmp.Or(trueFirst(!a.is(closable), !b.is(closable)), cmp.Compare(b.demand.Idle, a.demand.Idle), nameOrder(a, b))
	})
	gangs := sets.New[string]()
	for _, holder := range k.snapshot.DrainsUnderWay() {
		gangs.Insert(gangsOf(holder)...)
	}
	for _, c := range kept {
		pool, its := c.pool.Name, slices.Concat(c.demand.Work.Gangs, gangsOf(c.drain))
		switch {
		case k.needed.Has(c.node.Name):
			k.setClosed(c, false)
			k.reopened.Insert(c.name)
			continue
		case k.count[pool] >= c.pool.CloseAhead(k.use.pool(pool).size):
			k.setClosed(c, false)
			continue
		case c.demand.Idle > 0 && k.idle[pool]+c.demand.Idle > k.allowance(pool) && !gangs.HasAny(its...):
			k.excess.Insert(c.name)
		default:
			gangs.Insert(its...)
		}
		k.add(c)
	}
}

func (s *cycle) allowance(pool string) closing.Share {
	return closing.Share(s.use.pool(pool).limit) * closing.Whole
}

// cost is what a closed node counts as. One that had to be opened before would otherwise be closed each time that it is full, and
// opened each time that a job ends.
func (c *candidate) cost() closing.Share {
	if c.is(reopened) {
		return max(c.demand.Idle, closing.Whole/2)
	}
	return c.demand.Idle
}

func (k *closer) add(c *candidate) {
	k.idle[c.pool.Name] += c.cost()
	k.count[c.pool.Name]++
}

// chooseDomains returns the domain whose nodes may be closed, for each group that takes turns. That is the one at work, or else
// the one whose closed nodes are about to be, or else the next in line.
func (k *closer) chooseDomains(kept []*candidate) map[string]string {
	chosen := map[string]string{}
	choose := func(slot v1.Slot) {
		if _, known := chosen[slot.Group]; !known && slot.Group != "" {
			chosen[slot.Group] = slot.Domain
		}
	}
	for _, slot := range k.atWork() {
		choose(slot)
	}
	// In each of the other two, the domain that has the turn comes first.
	for _, isInTurn := range []bool{true, false} {
		for _, c := range kept {
			if c.is(closed) && k.hasTurn(c.slot) == isInTurn && (!c.is(awaitsJobs) || !k.hasPassed(c.demand.Work.LongAt)) {
				choose(c.slot)
			}
		}
	}
	for _, isInTurn := range []bool{true, false} {
		for _, l := range k.free {
			if !l.is(closed) && !l.is(blocker) && k.hasTurn(l.slot) == isInTurn {
				choose(l.slot)
			}
		}
	}
	return chosen
}

// atWork returns where nodes are out, but for those that only wait for a long job. One that has given up its slot comes last.
func (s *cycle) atWork() (slots []v1.Slot) {
	for _, name := range slices.Sorted(maps.Keys(s.Ledger.Slots)) {
		if work := s.workOfHolder(name); !work.OnlyJobs || !s.hasPassed(work.LongAt) {
			slots = append(slots, s.Ledger.Slots[name].Slot)
		}
	}
	for _, node := range s.nodesAside() {
		for _, drain := range s.snapshot.DrainsOn(node.Name) {
			if work := s.workOfHolder(drain.Name); work.OnlyJobs && !s.hasPassed(work.LongAt) {
				slots = append(slots, SlotFor(node, s.pools.Of(node)))
			}
		}
	}
	return slots
}

func (s *cycle) hasTurn(slot v1.Slot) bool {
	turn, taken := s.turns[slot.Group]
	return taken && turn.Domain == slot.Domain
}

// hasPassed asks for another cycle at a time that has yet to come.
func (s *cycle) hasPassed(at time.Time) bool {
	if s.now.Time.Before(at) {
		s.RequeueAt = when.Earliest(s.RequeueAt, at)
		return false
	}
	return true
}

// closeLine closes the fullest nodes first, since they cost least.
func (k *closer) closeLine(l *line) {
	if l.is(stopsGang) && k.goesBeforeGangs(l) || !l.is(stopsGang) && (!k.rivals.compete(l) || !k.isClosingIn(l.slot)) {
		return
	}
	nodes := slices.SortedStableFunc(slices.Values(l.byName), func(a, b *candidate) int { return cmp.Compare(a.cost(), b.cost()) })
	for _, c := range nodes {
		// It may have been closed with its gang.
		if c.is(closed) || k.wouldSitIdle(c) {
			continue
		}
		if unit := k.unitOf(c); k.hasRoomFor(unit) {
			for _, member := range unit {
				k.setClosed(member, true)
				k.add(member)
			}
		}
	}
}

func (s *cycle) isClosingIn(slot v1.Slot) bool {
	domain, chosen := s.closingIn[slot.Group]
	return !chosen || domain == slot.Domain
}

// wouldSitIdle is true of a node that would have to wait for a window or a step once its jobs have ended.
func (k *closer) wouldSitIdle(c *candidate) bool {
	if !c.is(awaitsJobs) {
		return false
	}
	if _, closes := calendar.OfPool(c.pool).Next(k.now.Time); !closes.IsZero() && !c.is(dated) {
		// A freeze may be months away, so it rules out only the jobs that are known to run into it.
		if ends := c.demand.Work.EndsBy; ends.IsZero() && len(c.pool.Spec.Windows) > 0 || !ends.Before(closes) {
			return true
		}
	}
	return k.count[c.pool.Name]+k.use.pool(c.pool.Name).nodes.Len() >= k.unhindered(c)
}

// hasRoomFor lets a gang that is to be evicted pass the limit where no other node is closed. Otherwise it would be stopped once for each node.
func (k *closer) hasRoomFor(unit []*candidate) bool {
	idle, count := map[string]closing.Share{}, map[string]int{}
	for _, c := range unit {
		pool := c.pool.Name
		idle[pool], count[pool] = idle[pool]+c.cost(), count[pool]+1
		isWithin := k.idle[pool]+idle[pool] < k.allowance(pool) || unit[0].is(stopsGang) && !k.isStoppingGang(pool)
		if !isWithin || k.count[pool]+count[pool] > c.pool.CloseAhead(k.use.pool(pool).size) || k.needed.Has(c.node.Name) {
			return false
		}
	}
	return true
}

func (s *cycle) setClosed(c *candidate, isClosed bool) {
	s.setTraits(c, c.traits&^closed|closed.when(isClosed))
}

// setTraits moves a candidate to another line. Until its status shows the same, its node is read afresh in each cycle.
func (s *cycle) setTraits(c *candidate, has traits) {
	s.queue.remove(c)
	key := c.lineKey
	key.traits = has
	c.line = &line{lineKey: key, request: c.request, pool: c.pool, byRank: []*candidate{c}}
	s.queue.add(c)
	if !c.is(previewed) {
		s.Verdicts[c.name], s.queue.rereadAt[c.node.Name] = Verdict{}, everyCycle
	}
}

// noteClosings says in every verdict whether the node is to be closed.
func (s *cycle) noteClosings(lines []*line) {
	for _, l := range lines {
		l.rest.Closed = l.is(closed)
	}
	for name := range s.excess.Union(s.reopened).Union(sets.KeySet(s.Verdicts)) {
		c := s.queue.candidates[name]
		if c != nil && (s.Verdicts[name] != Verdict{} || s.excess.Has(name) || s.reopened.Has(name)) {
			verdict := s.verdictOn(c)
			verdict.Closed, verdict.Excess = c.is(closed), s.reopened.Has(name) || s.excess.Has(name) && !slices.Contains(s.admitted, c)
			s.Verdicts[name] = verdict
		}
	}
}

const waitsClosed = "Closed to new pods while its jobs finish. It holds no slot meanwhile."

// jobsRunning lets a closed node take a slot that nobody else wants.
func (s *cycle) jobsRunning(c *candidate) string {
	return messageIf(s.rivals.compete(c.line), waitsClosed)
}

// closingElsewhere keeps a node with jobs from taking the turn, which would have its whole domain closed too.
func (s *cycle) closingElsewhere(c *candidate) string {
	return messageIf(!s.isClosingIn(c.slot), "Waiting for the turn of %s: domains go one at a time.", domainName(c.slot.Domain))
}

// unhindered returns how many more nodes of a candidate's roll can be updated before a step bakes or pauses.
func (s *cycle) unhindered(c *candidate) int {
	if c.is(previewed) {
		return s.previewedRoom(c.pool.Name)
	}
	if roll := s.rollFor(c); roll != nil {
		return roll.Unhindered()
	}
	return math.MaxInt
}

// SetIdle says how much of a queued node is idle, now that some of its jobs have ended or been replaced.
func (p *Preview) SetIdle(node string, idle closing.Share) { p.byNode[node].demand.Idle = idle }

// OpenExcess opens the nodes that the last Admit found idle beyond the limit, as their drains would a minute later. Those whose jobs
// have all ended stay closed, since they are next for a slot.
func (p *Preview) OpenExcess() {
	s := p.cycle
	for name := range s.excess {
		if c := s.queue.candidates[name]; c != nil && c.is(awaitsJobs) {
			s.setTraits(c, c.traits&^closed|reopened)
		}
	}
	s.excess.Clear()
}
