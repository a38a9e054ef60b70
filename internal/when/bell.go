package when

import (
	"context"
	"time"
)

// Notifier wakes a loop. Rings that come while the loop is busy add up to one.
type Notifier chan struct{}

// NewNotifier returns a Bell that has not rung.
func NewNotifier() Notifier { return make(Notifier, 1) }

// Notify never blocks.
func (b Notifier) Notify() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Wait returns when the bell rings, the time comes or ctx ends.
func (b Notifier) Wait(ctx context.Context, until time.Time) {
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
func Sleep(ctx context.Context, length time.Duration) {
	Notifier(nil).Wait(ctx, time.Now().Add(length))
}
