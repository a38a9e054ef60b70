// Package when is about waking a loop: at the earliest of some times, or when something has changed.
package when

import "time"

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
