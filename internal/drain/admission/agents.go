package admission

import (
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Besides those about to start, this many queued nodes have their agents woken.
const (
	// nextAwake, in each pool, are next in line, so that their reports are there when their turn comes.
	nextAwake = 4
	// stuckAwake, in the cluster, wait for a person, and their agents say so.
	stuckAwake = 20
)

// wakeAgents leaves awake those that are, up to twice as many, since to wake one again costs it six watches.
func (s *cycle) wakeAgents() {
	awake := map[string]int{}
	wake := func(limit int, wants func(*candidate) bool) {
		for _, c := range s.waiting {
			verdict := s.Verdicts[c.drain.Name]
			if awake[c.pool.Name] < limit && !verdict.Awake && verdict.Reason != v1.ReasonNodeBusy && verdict.Reason != v1.ReasonYielded && wants(c) {
				verdict.Awake = true
				s.Verdicts[c.drain.Name] = verdict
				awake[c.pool.Name]++
			}
		}
	}
	wake(2*nextAwake, func(c *candidate) bool {
		return c.node.Annotations[v1.DrainAnnotation] == c.drain.Name && !reasons.Of(c.drain.Status.Reason).TimesOut
	})
	wake(nextAwake, func(c *candidate) bool { return s.contestedBudget(c) == "" })
}
