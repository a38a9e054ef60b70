package admission

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Each verdict that changes is a write to a NodeDrain and to its Node. So only the front of a queue says what holds it. The
// drains behind those say that they wait for a slot, which stays true through every pause, halt, gate and turn.

// maxShowing is how many of a pool's queued drains give any one reason.
const maxShowing = 20

// Besides those about to start, this many queued nodes have their agents woken.
const (
	// nextAwake, in each pool, are next in line, so that their reports are there when their turn comes.
	nextAwake = 4
	// stuckAwake, in the cluster, wait for a person, and their agents say so.
	stuckAwake = 20
	// lookAhead is how far down each line to look for those that are next, past the nodes that would wait for a PDB.
	lookAhead = 32
)

// frontOf returns the candidates that may say what holds them, with the last cycle's holds cleared. Their order does not
// depend on pods or turns, since a drain that dropped out of the front would lose the clock of its timeout.
func frontOf(lines []*line) (front []*candidate) {
	for _, l := range lines {
		for _, c := range l.byName[:min(len(l.byName), maxShowing)] {
			c.hold, front = Hold{}, append(front, c)
		}
	}
	slices.SortFunc(front, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), a.requestedAt.Compare(b.requestedAt), nameOrder(a, b))
	})
	return front
}

// explainWaits gives each line the verdict for its rest, and the candidates at the front their own.
func (s *cycle) explainWaits(lines []*line, front []*candidate) {
	for _, l := range lines {
		l.rest = s.farBackHold(l).verdict()
	}
	type topic struct {
		pool, request string
		reason        v1.Reason
	}
	showing, admitted, awake := map[topic]int{}, sets.New(s.admitted...), 0
	for _, c := range slices.DeleteFunc(front, admitted.Has) {
		hold := s.holdOn(c)
		info, inPool := reasons.Of(hold.Reason), topic{pool: c.slot.Pool, reason: hold.Reason}
		if info.BehindOthers {
			inPool.reason = v1.ReasonWaitingForSlot
		}
		// A request's status and the plugin go by its drains, so one of each tells. Annotations make a request for every node.
		inRequest := topic{c.slot.Pool, c.requestName, hold.Reason}
		tellsRequest := showing[inRequest] == 0 && !info.BehindOthers && model.SourceOf(c.request) != model.FromAnnotation
		verdict := c.rest
		if showing[inPool] < maxShowing || tellsRequest || c.is(atOnce) {
			verdict = hold.verdict()
			showing[inPool]++
			showing[inRequest]++
		}
		if verdict.Awake = reasons.Of(verdict.Reason).HasClock(c.is(triggered)) && awake < stuckAwake; verdict.Awake {
			awake++
		}
		s.Verdicts[c.name] = verdict
	}
}

// farBackHold returns what a line's drains say that are not at the front.
func (s *cycle) farBackHold(l *line) Hold {
	switch hold := s.firstHold(l.byName[0], func(check *startCheck) bool { return check.toAll }); {
	case l.is(undecided) && reasons.Of(l.hold.Reason).StopsQueue:
		// Otherwise its question would time out, and alert, in a pool that is paused.
		return l.hold
	case hold.Reason != "":
		return hold
	case l.is(atOnce) && l.hold.Reason != "":
		// It would wait for no slot.
		return l.hold
	case l.hold.Reason == v1.ReasonWaitingForTeam:
		// Its teams are told, and maxTeamDelay begins, only once they are what it waits for.
		return l.hold
	case l.is(stuck):
		return Hold{v1.ReasonGoesLast, goesLast}
	default:
		return Hold{v1.ReasonWaitingForSlot, s.use.pool(l.slot.Pool).noSlot}
	}
}

// holdOn returns what holds a candidate that was not admitted. A slot, a turn and a PDB are often all lacking, and which
// of them comes first changes with every step of a roll. So the one that the status names is chosen, while it is true.
func (s *cycle) holdOn(c *candidate) Hold {
	hold, shown := cmp.Or(c.hold, c.line.hold), Hold{}
	if c.drain != nil && reasons.Of(hold.Reason).BehindOthers && reasons.Of(c.drain.Status.Reason).BehindOthers {
		shown = s.firstHold(c, func(check *startCheck) bool { return check.reason == c.drain.Status.Reason })
	}
	// One stray open answer lets the head of the queue take its place, and must not restart the clocks of those behind it.
	if c.is(heldByGate) && reasons.Of(hold.Reason).BehindOthers && s.hasNoneGranted(c.slot.Pool) {
		return Hold{v1.ReasonGateClosed, fmt.Sprintf(awaitsAnswer, c.slot.Pool)}
	}
	return cmp.Or(shown, hold)
}

// hasNoneGranted reports whether some of a pool's drains are next to start, and all of those still await a report or the gate.
func (s *cycle) hasNoneGranted(pool string) bool {
	next := slices.DeleteFunc(slices.Clone(s.admitted), func(c *candidate) bool { return c.slot.Pool != pool })
	return len(next) > 0 && !slices.ContainsFunc(next, func(c *candidate) bool { return s.Verdicts[c.name].Granted })
}

// verdictOn returns a candidate's verdict as the cycle has it so far.
func (s *cycle) verdictOn(c *candidate) Verdict { return cmp.Or(s.Verdicts[c.name], c.rest) }

// wakeAgents leaves awake those that are, up to lookAhead in a pool. An agent writes nothing while nothing changes, and to wake
// it again would cost two patches of its Node, five watches and a report.
func (s *cycle) wakeAgents() {
	var next []*candidate
	for _, l := range s.open {
		from := l.next
		if l.is(agentAwake) {
			from = 0
		}
		next = append(next, l.byRank[from:min(len(l.byRank), from+lookAhead)]...)
	}
	slices.SortFunc(next, startOrder)

	awake := map[string]int{}
	wake := func(limit int, wants func(*candidate) bool) {
		for _, c := range next {
			verdict := s.verdictOn(c)
			isBusy := verdict.Reason == v1.ReasonNodeBusy || verdict.Reason == v1.ReasonYielded
			if awake[c.slot.Pool] < limit && !verdict.Awake && !isBusy && wants(c) {
				verdict.Awake = true
				s.Verdicts[c.name] = verdict
				awake[c.slot.Pool]++
			}
		}
	}
	wake(lookAhead, func(c *candidate) bool { return c.is(agentAwake) && !reasons.Of(c.drain.Status.Reason).TimesOut })
	wake(nextAwake, func(c *candidate) bool {
		return !slices.ContainsFunc(c.demand.Budgets, func(each BudgetDemand) bool { return s.isContested(c, each) })
	})
}

// completeVerdicts gives their line's verdict to the drains that are new to it, that had one of their own, or whose line
// has another now.
func (s *cycle) completeVerdicts(lines []*line) {
	q := s.queue
	q.singledOut = nil
	for name, verdict := range s.Verdicts {
		if verdict != (Verdict{}) {
			q.singledOut = append(q.singledOut, name)
		} else if c := q.candidates[name]; c != nil {
			s.Verdicts[name] = c.rest
		}
	}
	for _, l := range lines {
		if l.rest != l.published {
			for _, c := range l.byName {
				s.Verdicts[c.name] = s.verdictOn(c)
			}
			l.published = l.rest
		}
	}
}
