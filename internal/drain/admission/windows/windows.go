// Package windows tells whether a pool's maintenance windows are open. It is pure.
package windows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	// The image has no time zone database of its own.
	_ "time/tzdata"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// State is a pool's windows at one moment.
type State struct {
	// Closed says when the next one opens. It is empty while one is open, or if there are none.
	Closed string
	// Until is when to look again, or zero.
	Until time.Time
}

// At works out the state. A window that cannot be read never opens.
func At(windows []v1.Window, now time.Time) State {
	if len(windows) == 0 {
		return State{}
	}
	var closes, opens time.Time
	var unreadable error
	for _, window := range windows {
		last, next, err := around(window, now)
		length, lengthErr := window.Duration.Parse()
		if err = cmp.Or(err, lengthErr); err != nil {
			unreadable = err
			continue
		}
		if end := last.Add(length); now.Before(end) {
			closes = when.Earliest(closes, end)
		}
		opens = when.Earliest(opens, next)
	}
	switch {
	case !closes.IsZero():
		return State{Until: closes}
	case opens.IsZero():
		return State{Closed: fmt.Sprintf("No window will open: %v.", unreadable)}
	default:
		return State{Closed: "The next window opens " + opens.Format("Mon 2 Jan 15:04 MST") + ".", Until: opens}
	}
}

// Next returns the stretch in which windows are open now, or else the next. It is zero if none opens.
func Next(windows []v1.Window, now time.Time) (opens, closes time.Time) {
	if opens = now; At(windows, now).Closed != "" || len(windows) == 0 {
		opens = At(windows, now).Until
	}
	// Windows may overlap, and may never all be closed.
	for closes = opens; !opens.IsZero() && closes.Sub(opens) < 7*24*time.Hour && At(windows, closes).Closed == ""; {
		closes = At(windows, closes).Until
	}
	return opens, closes
}

// around returns a window's last opening, which may be now, and its next.
func around(window v1.Window, now time.Time) (last, next time.Time, err error) {
	zone, err := time.LoadLocation(window.TimeZone)
	if err != nil {
		return last, next, err
	}
	start, err := time.Parse("15:04", window.Start)
	if err != nil {
		return last, next, err
	}
	year, month, today := now.In(zone).Date()
	for day := today - 7; day <= today+8; day++ {
		if !opensOn(window, time.Date(year, month, day, 12, 0, 0, 0, time.UTC).Weekday()) {
			continue
		}
		opening := wallClock(time.Date(year, month, day, start.Hour(), start.Minute(), 0, 0, time.UTC), zone)
		if opening.After(now) {
			return last, opening, nil
		}
		last = opening
	}
	return last, next, fmt.Errorf("%q names no day of the week", window.Days)
}

// wallClock returns the moment at which a zone's clocks first show a reading, which is given as if in
// UTC. If they skip it, that is as long after the jump as the reading was. time.Date leaves both cases
// to chance, and could open a window an hour early.
func wallClock(reading time.Time, zone *time.Location) time.Time {
	withOffsetAt := func(shift time.Duration) time.Time {
		_, offset := reading.Add(shift).In(zone).Zone()
		return reading.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	shows := func(moment time.Time) bool { return moment.Format(time.DateTime) == reading.Format(time.DateTime) }
	before, after := withOffsetAt(-24*time.Hour), withOffsetAt(24*time.Hour)
	if !shows(before) && shows(after) {
		return after
	}
	return before
}

func opensOn(window v1.Window, weekday time.Weekday) bool {
	return len(window.Days) == 0 || slices.ContainsFunc(window.Days, func(day string) bool {
		return strings.HasPrefix(strings.ToLower(day), strings.ToLower(weekday.String()[:3]))
	})
}
