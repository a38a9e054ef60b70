// Package when is for wake-up times, where the zero time means "never".
package when

import "time"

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
