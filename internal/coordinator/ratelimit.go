package coordinator

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// evictionLimiter shares --eviction-rate among the drains, without ever making one wait in a reconcile.
type evictionLimiter struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	// latest is the last time that reserve gave the limiter.
	latest time.Time
}

// newEvictionLimiter allows perSecond requests a second, after a burst of twice that.
func newEvictionLimiter(perSecond float64) *evictionLimiter {
	return &evictionLimiter{limiter: rate.NewLimiter(rate.Limit(perSecond), max(1, int(min(2*perSecond, math.MaxInt32))))}
}

// reservation is one drain's place in line. The zero reservation holds none.
type reservation struct {
	count int
	// at is when the drain's turn comes.
	at time.Time
}

// reserve returns how many of the wanted removals may go now. With none, the caller has a place in line: it
// should choose again at place.at, and ask again. Callers take turns, so each wakes once a turn however many there are.
func (l *evictionLimiter) reserve(place *reservation, wanted int, now time.Time) (allowed int) {
	if place.count > 0 {
		if now.Before(place.at) {
			return 0
		}
		allowed, *place = min(wanted, place.count), reservation{}
		return allowed
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	// The limiter would count the same time twice if concurrent callers set its clock back.
	if now.After(l.latest) {
		l.latest = now
	}
	if allowed = min(wanted, int(l.limiter.TokensAt(l.latest))); allowed > 0 && l.limiter.AllowN(l.latest, allowed) {
		return allowed
	}
	// A turn is a tenth of a second's worth, which keeps it short and the wake-ups few.
	count := min(wanted, max(1, l.limiter.Burst()/20))
	if count > 0 {
		*place = reservation{count: count, at: l.latest.Add(l.limiter.ReserveN(l.latest, count).DelayFrom(l.latest))}
	}
	return 0
}
