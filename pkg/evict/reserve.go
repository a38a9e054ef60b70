package evict

import "time"

// Reservation is one caller's place in line for a Remover's rate limit. The zero Reservation holds none.
type Reservation struct {
	count int
	at    time.Time
}

// At returns when the caller's turn comes, or zero if it does not wait for one.
func (r *Reservation) At() time.Time { return r.at }

// Reserve returns how many of the wanted removals the rate limit lets go now, and never waits. Pass that many
// to Send. With none, the caller has a place in line: it should choose afresh at reservation.At, and ask again.
// Callers take turns, so each wakes once a turn however many there are.
func (r *Remover) Reserve(reservation *Reservation, wanted int, now time.Time) (allowed int) {
	if reservation.count > 0 {
		if now.Before(reservation.at) {
			return 0
		}
		allowed, *reservation = min(wanted, reservation.count), Reservation{}
		return allowed
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	// The limiter would count the same time twice if concurrent callers set its clock back.
	if now.After(r.latest) {
		r.latest = now
	}
	if allowed = min(wanted, int(r.limiter.TokensAt(r.latest))); allowed > 0 && r.limiter.AllowN(r.latest, allowed) {
		return allowed
	}
	// A turn is a tenth of a second's worth, which keeps it short and the wake-ups few.
	count := min(wanted, max(1, r.limiter.Burst()/20))
	if count > 0 {
		*reservation = Reservation{count: count, at: r.latest.Add(r.limiter.ReserveN(r.latest, count).DelayFrom(r.latest))}
	}
	return 0
}
