package when

import (
	"context"
	"time"
)

// Bell wakes a loop. Rings that come while the loop is busy add up to one.
type Bell chan struct{}

// NewBell returns a Bell that has not rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Wait returns when the bell rings, the time comes or ctx ends.
func (b Bell) Wait(ctx context.Context, until time.Time) {
	var due <-chan time.Time
	if !until.IsZero() {
		due = time.After(time.Until(until))
	}
	select {
	case <-b:
	case <-due:
	case <-ctx.Done():
	}
}

// Sleep returns after a while, or when ctx ends.
func Sleep(ctx context.Context, length time.Duration) { Bell(nil).Wait(ctx, time.Now().Add(length)) }
