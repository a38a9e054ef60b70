package when

import (
	"context"
	"time"
)

// Notifier wakes a loop. Calls to Notify that come while the loop is busy add up to one.
type Notifier chan struct{}

// NewNotifier returns a Notifier with no call pending.
func NewNotifier() Notifier { return make(Notifier, 1) }

// Notify never blocks.
func (n Notifier) Notify() {
	select {
	case n <- struct{}{}:
	default:
	}
}

// Wait returns once Notify has been called, the time has come or ctx has ended.
func (n Notifier) Wait(ctx context.Context, until time.Time) {
	var due <-chan time.Time
	if !until.IsZero() {
		due = time.After(time.Until(until))
	}
	select {
	case <-n:
	case <-due:
	case <-ctx.Done():
	}
}

// Sleep returns after a while, or when ctx ends.
func Sleep(ctx context.Context, length time.Duration) {
	Notifier(nil).Wait(ctx, time.Now().Add(length))
}
