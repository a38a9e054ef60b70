// Package when is about waking a loop: at the earliest of some times, or when something has changed.
package when

import (
	"slices"
	"time"
)

// Never is the zero time.
var Never time.Time

// Earliest returns the first of the times that are not zero.
func Earliest(times ...time.Time) time.Time {
	var first time.Time
	for _, at := range times {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// Latest returns the last of the times. There must be at least one.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// RoundUp returns a time in whole seconds, as a status stores it, and never an earlier one.
func RoundUp(t time.Time) time.Time { return t.Add(time.Second - 1).Truncate(time.Second) }

// Compare orders two times, with Never last.
func Compare(a, b time.Time) int {
	if a.IsZero() != b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}
