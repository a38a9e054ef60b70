package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
)

// turnGrace is how long after a domain became active a new request still counts as part of its turn.
// Someone who annotates nodes one by one makes a request for each, seconds apart.
const turnGrace = time.Minute

// isBehind reports whether a line's request is lesser than another's, or came well after it.
func (l *line) isBehind(other *line) bool {
	if l.priority != other.priority {
		return l.priority < other.priority
	}
	return l.requestedAt.After(other.requestedAt.Add(turnGrace))
}

func (l *line) isLateFor(turn Turn) bool { return l.requestedAt.After(turn.Since.Add(turnGrace)) }

// rank sorts lines by their heads, as the domains' turns stand now.
func (s *cycle) rank(heads []*line) {
	oldestElsewhere, firstIn := map[string]time.Time{}, map[[2]string]string{}
	for _, l := range s.open {
		group, domain := l.slot.Group, [2]string{l.slot.Group, l.slot.Domain}
		if turn, taken := s.turns[group]; taken && l.slot.Domain != turn.Domain {
			oldestElsewhere[group] = when.Earliest(oldestElsewhere[group], l.requestedAt)
		}
		if first := l.byName[0].node.Name; group != "" {
			firstIn[domain] = min(cmp.Or(firstIn[domain], first), first)
		}
	}
	for _, l := range s.open {
		turn, taken := s.turns[l.slot.Group]
		oldest := oldestElsewhere[l.slot.Group]
		// Without this, a steady trickle of requests in one domain would starve the others.
		yields := l.isLateFor(turn) && !oldest.IsZero() && oldest.Before(l.requestedAt)
		l.inTurn, l.firstInDomain = taken && l.slot.Domain == turn.Domain && !yields, firstIn[[2]string{l.slot.Group, l.slot.Domain}]
	}
	slices.SortFunc(heads, headOrder)
}

// sinkFirst moves the first of some sorted lines to its place, now that it has another head.
func sinkFirst(heads []*line) {
	first := heads[0]
	at, _ := slices.BinarySearchFunc(heads[1:], first, headOrder)
	copy(heads, heads[1:at+1])
	heads[at] = first
}

func headOrder(a, b *line) int { return startOrder(a.head(), b.head()) }

// startOrder is the order in which candidates start, where nothing but other drains holds them back.
func startOrder(a, b *candidate) int {
	return cmp.Or(
		trueFirst(a.is(atOnce), b.is(atOnce)),
		trueFirst(a.is(repair), b.is(repair)),
		cmp.Compare(b.priority, a.priority),
		trueFirst(a.is(dated|timed), b.is(dated|timed)),
		trueFirst(a.isReady(), b.isReady()),
		trueFirst(a.inTurn, b.inTurn),
		a.requestedAt.Compare(b.requestedAt),
		trueFirst(!a.is(slow), !b.is(slow)),
		strings.Compare(a.firstInDomain, b.firstInDomain),
		chainOrder(a, b))
}

// chainOrder is startOrder within a line.
func chainOrder(a, b *candidate) int {
	if a.chain != b.chain {
		return cmp.Compare(b.chain, a.chain)
	}
	return nameOrder(a, b)
}

func nameOrder(a, b *candidate) int {
	if order := strings.Compare(a.node.Name, b.node.Name); order != 0 {
		return order
	}
	return strings.Compare(a.name, b.name)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
