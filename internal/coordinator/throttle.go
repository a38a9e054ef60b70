package coordinator

import "time"

// throttle adds up how long the eviction rate limit has held a drain back. That includes the reconciles between
// its turns: without the limit, those pods would have gone side by side.
type throttle struct {
	total time.Duration
	// countedUntil is zero while the drain is not held back.
	countedUntil time.Time
}

// note takes whether the limit holds pods back now, and the drain's next turn if it has one. A wait for that is
// counted in advance. It reports whether the total has grown.
func (t *throttle) note(held bool, turn, now time.Time) (grew bool) {
	from, until := t.countedUntil, now
	if from.IsZero() {
		from = now
	}
	if held && turn.After(now) {
		until = turn
	}
	if grew = until.After(from); grew {
		t.total, from = t.total+until.Sub(from), until
	}
	if t.countedUntil = from; !held {
		t.countedUntil = time.Time{}
	}
	return grew
}
