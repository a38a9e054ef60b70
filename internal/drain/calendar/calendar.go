// Package calendar tells when windows and freezes let a drain start, for pools and DrainPolicies alike. It is pure.
package calendar

import (
	"fmt"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Calendar is open inside any of its windows, or always if it has none, but never during a freeze.
type Calendar struct {
	Windows []v1.Window
	Freezes []v1.Freeze
}

// OfPool returns a pool's calendar.
func OfPool(pool *cluster.Pool) Calendar { return Calendar{pool.Spec.Windows, pool.Spec.Freezes} }

// OfPolicy returns a DrainPolicy's calendar.
func OfPolicy(policy *cluster.Policy) Calendar {
	return Calendar{policy.Spec.Windows, policy.Spec.Freezes}
}

// State is a calendar at one moment.
type State struct {
	Closed bool
	// Until is when a closed calendar opens, or when to look at an open one again. It is zero for never.
	Until time.Time
	// Freeze is the one that keeps it closed: now, or when a window would open. It is nil if none does.
	Freeze *v1.Freeze
	// unreadable is why no window will open.
	unreadable error
}

// At works out the state.
func (c Calendar) At(now time.Time) (state State) {
	// Each round passes a freeze, or comes to a window's opening.
	for at := now; ; {
		closes, opens, unreadable := windowsAt(c.Windows, at)
		freeze, freezes := c.freezeAt(at)
		switch {
		case freeze != nil:
			at = freeze.Until.UTC()
			if state.Freeze == nil {
				state.Freeze = freeze
			}
		case len(c.Windows) > 0 && closes.IsZero() && opens.IsZero():
			return State{Closed: true, unreadable: unreadable}
		case len(c.Windows) > 0 && closes.IsZero():
			at = opens
		case at.Equal(now):
			return State{Until: when.Earliest(closes, freezes)}
		default:
			state.Closed, state.Until = true, at
			return state
		}
	}
}

// freezeAt returns a freeze that lasts at this time, or else when the next begins.
func (c Calendar) freezeAt(at time.Time) (lasting *v1.Freeze, next time.Time) {
	for i, freeze := range c.Freezes {
		switch {
		case !at.Before(freeze.Until.Time):
		case freeze.From == nil || !at.Before(freeze.From.Time):
			return &c.Freezes[i], when.Never
		default:
			next = when.Earliest(next, freeze.From.UTC())
		}
	}
	return nil, next
}

// Describe says why a calendar is closed, and until when. It is empty for an open one.
func (s State) Describe() string {
	switch {
	case !s.Closed:
		return ""
	case s.Until.IsZero():
		return fmt.Sprintf("No window will open: %v.", s.unreadable)
	case s.Freeze == nil:
		return "The next window opens " + Format(s.Until) + "."
	case s.Freeze.Reason == "":
		return "There is a freeze, and drains may next start " + Format(s.Until) + "."
	default:
		return fmt.Sprintf("There is a freeze for %q, and drains may next start %s.", text.Plain(s.Freeze.Reason), Format(s.Until))
	}
}

// Format writes a time of the calendar, in its own zone.
func Format(at time.Time) string { return at.Format("Mon 2 Jan 15:04 MST") }

// longestStretch is how far Next follows windows that overlap, and may never all be closed.
const longestStretch = 7 * 24 * time.Hour

// Next returns the stretch in which the calendar is open now, or else the next. opens is zero if it never does, and closes if it stays open.
func (c Calendar) Next(now time.Time) (opens, closes time.Time) {
	opens = now
	if state := c.At(now); state.Closed {
		opens = state.Until
	}
	for closes = opens; !closes.IsZero() && closes.Sub(opens) < longestStretch; {
		state := c.At(closes)
		if state.Closed {
			break
		}
		closes = state.Until
	}
	return opens, closes
}

// The search of FirstOverlap leaps from one opening to the next, which for two daily windows is twice a day. It gives up sooner where
// there are hundreds of windows, so that no tenant can slow the scheduler with them.
const leastLeaps, mostLeaps, windowsTried = 3, 64, 1024

// FirstOverlap returns the first moment from one time and before another at which all the calendars are open, or zero.
func FirstOverlap(calendars []Calendar, from, before time.Time) time.Time {
	at, windows := from, 1
	for _, each := range calendars {
		windows += len(each.Windows)
	}
	for range min(max(leastLeaps, windowsTried/windows), mostLeaps) {
		next := at
		for _, each := range calendars {
			if state := each.At(at); state.Closed && state.Until.IsZero() {
				return when.Never
			} else if state.Closed {
				next = when.Latest(next, state.Until)
			}
		}
		if !next.Before(before) {
			break
		}
		if next.Equal(at) {
			return at
		}
		at = next
	}
	return when.Never
}
