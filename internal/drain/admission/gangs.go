package admission

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A gang stops whole when one of its pods does. So the other nodes are updated first, the gang's nodes are then closed together, and
// the first of those to start evicts its pod, upon which the others evict theirs. The gang can restart only on nodes that are done.

// gangsOf returns the gangs that have had a pod on a drain's node since it was closed. It takes nil, the drain of a preview's candidate.
func gangsOf(drain *v1.NodeDrain) []string {
	if drain == nil || drain.Status.Closing == nil {
		return nil
	}
	return drain.Status.Closing.Gangs
}

// unitOf returns a candidate and the open nodes that share a gang with it, in any domain or pool.
func (k *closer) unitOf(c *candidate) []*candidate {
	unit := []*candidate{c}
	for _, gang := range c.demand.Work.Gangs {
		for _, peer := range k.byGang[gang] {
			if peer.is(closable) && !peer.is(closed) && !slices.Contains(unit, peer) {
				unit = append(unit, peer)
			}
		}
	}
	return unit
}

// goesBeforeGangs reports whether some node is yet to be updated that a gang could restart on. One that waits for jobs does not count,
// since that may take weeks.
func (k *closer) goesBeforeGangs(l *line) bool {
	isAhead := func(other *line) bool {
		return competes(other.slot, l.slot) && !other.is(closable|closed|stuck) && !other.isBehind(l)
	}
	return slices.ContainsFunc(k.free, isAhead) || k.hasHolderBeside(l.slot, func(drain *v1.NodeDrain) bool { return len(gangsOf(drain)) == 0 })
}

// hasHolderBeside looks among the drains that hold one of a pool's slots, and do more than wait for jobs.
func (s *cycle) hasHolderBeside(slot v1.Slot, matches func(*v1.NodeDrain) bool) bool {
	for name, entry := range s.Ledger.Slots {
		if drain := s.snapshot.Drain(name); drain != nil && entry.Pool == slot.Pool && !s.workOfHolder(name).OnlyJobs && matches(drain) {
			return true
		}
	}
	return false
}

// isStoppingGang reports whether some of a pool's nodes are closed for a gang's eviction, or have yet to be updated after it.
func (s *cycle) isStoppingGang(pool string) bool {
	for _, l := range s.queue.byKey {
		if l.slot.Pool == pool && l.is(closed) && !l.is(awaitsJobs) {
			return true
		}
	}
	return s.hasHolderBeside(v1.Slot{Pool: pool}, func(drain *v1.NodeDrain) bool { return len(gangsOf(drain)) > 0 })
}

const gangGoesLast = "Other nodes go first, so that the gang on this one is stopped only once."

// gangNotClosed holds the open nodes of a gang, unless nothing is left to wait for and they cannot be closed.
func (s *cycle) gangNotClosed(c *candidate) string {
	isAhead := func(other *line) bool {
		return competes(other.slot, c.slot) && !other.is(closable|stuck) && !other.isBehind(c.line)
	}
	isBusy := s.hasHolderBeside(c.slot, func(*v1.NodeDrain) bool { return true })
	return messageIf(isBusy || s.isStoppingGang(c.pool.Name) || slices.ContainsFunc(s.open, isAhead), gangGoesLast)
}

// otherGangsTurn stops one gang at a time, and only once all of its nodes have their taints.
func (s *cycle) otherGangsTurn(c *candidate) string {
	own := c.demand.Work.Gangs
	isOther := func(gangs []string) bool { return len(gangs) > 0 && !closing.Overlap(gangs, own) }
	isBusy := s.hasHolderBeside(c.slot, func(drain *v1.NodeDrain) bool { return isOther(gangsOf(drain)) }) ||
		slices.ContainsFunc(s.admitted, func(other *candidate) bool {
			return other.pool == c.pool && isOther(slices.Concat(other.demand.Work.Gangs, gangsOf(other.drain)))
		})
	return messageIf(isBusy || !c.is(previewed) && slices.ContainsFunc(own, s.isBeingClosed), gangGoesLast)
}

// isBeingClosed goes by the statuses, each of which is written after its Node.
func (s *cycle) isBeingClosed(gang string) bool {
	return slices.ContainsFunc(s.snapshot.PodsOfGang(gang), func(pod *cluster.Pod) bool {
		entry := s.queue.nodes[pod.Node]
		return entry != nil && slices.ContainsFunc(entry.candidates, func(c *candidate) bool { return c.is(closed) && !c.drain.Status.Closing.IsClosed() })
	})
}
