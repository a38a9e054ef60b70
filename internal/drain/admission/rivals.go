package admission

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/canary"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// rivals counts the drains that have a slot or could use one, to tell whether a node's slot is wanted by another.
type rivals struct {
	// spare is how many slots each pool would have left. inDomain counts by pool and domain.
	spare    map[string]int
	inDomain map[[2]string]int
	// domains has those of each group.
	domains map[string]sets.Set[string]
	// inStep has the pools in which a step lets fewer nodes go than there are.
	inStep sets.Set[string]
}

func (s *cycle) countRivals(free []*line) rivals {
	r := rivals{spare: map[string]int{}, inDomain: map[[2]string]int{}, domains: map[string]sets.Set[string]{}, inStep: sets.New[string]()}
	inPool := map[string]int{}
	count := func(slot v1.Slot, nodes int) {
		inPool[slot.Pool] += nodes
		r.inDomain[[2]string{slot.Pool, slot.Domain}] += nodes
		r.domains[slot.Group] = sets.New(slot.Domain).Union(r.domains[slot.Group])
	}
	for _, entry := range s.Ledger.Slots {
		count(entry.Slot, 1)
	}
	for _, l := range free {
		count(l.slot, len(l.byName))
	}
	for _, l := range free {
		pool, head := l.slot.Pool, l.byName[0]
		r.spare[pool] = s.use.pool(pool).limit - inPool[pool] - s.outsideFailuresFor(head)
		if l.is(closable) && l.is(maintain) && inPool[pool] > 1 && s.turnOf(head) != canary.Any {
			r.inStep.Insert(pool)
		}
	}
	return r
}

// compete reports whether another drain would wait if one of a line's nodes took a slot.
func (r rivals) compete(l *line) bool {
	slot := l.slot
	return r.spare[slot.Pool] < 0 || r.inStep.Has(slot.Pool) || slot.Group != "" && r.domains[slot.Group].Len() > 1 ||
		isOnePerDomain(l.pool) && r.inDomain[[2]string{slot.Pool, slot.Domain}] > 1
}
