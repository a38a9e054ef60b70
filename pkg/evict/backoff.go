package evict

import (
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// maxRetryAfter keeps one odd reply from stopping every drain for long.
const maxRetryAfter = time.Minute

var errBackingOff = errors.New("not sent, as the API server is busy")

// backoff stops all removals when the API server pushes back. Each pod's own back-off would not: a node has a
// hundred more to try, and so has every other node.
type backoff struct {
	mu    sync.Mutex
	until time.Time
	// pause is the length of the last stop. It doubles until a removal is accepted again.
	pause time.Duration
}

func (b *backoff) left(now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return max(0, b.until.Sub(now))
}

func (b *backoff) note(outcome Outcome, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case now.Before(b.until):
		// It was sent before the stop began.
	case outcome.Kind == Throttled && apierrors.IsTooManyRequests(outcome.Err):
		b.pause = min(maxBackoff, max(minBackoff, 2*b.pause))
		b.until = now.Add(max(b.pause, min(outcome.RetryAfter, maxRetryAfter)))
	case outcome.Kind == Accepted:
		b.pause = 0
	}
}
