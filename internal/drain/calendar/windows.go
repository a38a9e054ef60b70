package calendar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// windowsAt returns when the first of the open windows closes, which is zero if none is open, and when the next one opens. A window
// that cannot be read never opens.
func windowsAt(windows []v1.Window, now time.Time) (closes, opens time.Time, unreadable error) {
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
	return closes, opens, unreadable
}

// zones has each zone that has been loaded, which takes longer than all the rest.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, loaded := zones.Load(name); loaded {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

// around returns a window's last opening, which may be now, and its next.
func around(window v1.Window, now time.Time) (last, next time.Time, err error) {
	zone, err := loadZone(window.TimeZone)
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
	shows := func(moment time.Time) bool {
		_, offset := moment.Zone()
		return moment.Unix()+int64(offset) == reading.Unix()
	}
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
