// Package apiclock tells the time by the API server's clock, on a machine whose own may be wrong.
package apiclock

import (
	"net/http"
	"sync"
	"time"
)

// Clock tells the API server's time, to within a second, from the Date of its replies.
type Clock struct {
	mu sync.Mutex
	// It was time there at the moment here. Counting on from that, no step of the local clock matters.
	there, here time.Time
}

// New returns a Clock that goes by now until it has seen a reply.
func New(now time.Time) *Clock { return &Clock{there: now.Round(0), here: now} }

// Wrap returns a transport that shows the clock every reply.
func (c *Clock) Wrap(next http.RoundTripper) http.RoundTripper { return dateReader{c, next} }

// Now is the API server's time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.at(time.Now())
}

// Local turns one of the API server's times into one for a timer. Zero stays zero.
func (c *Clock) Local(at time.Time) time.Time {
	if at.IsZero() {
		return at
	}
	now := c.Now()
	return time.Now().Add(at.Sub(now))
}

func (c *Clock) at(local time.Time) time.Time { return c.there.Add(local.Sub(c.here)) }

// observe takes a Date, which was stamped between sent and received, and rounded down to a second.
func (c *Clock) observe(date, sent, received time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fits := func(from, to time.Time) bool { return !to.Before(date) && from.Before(date.Add(time.Second)) }
	switch {
	case fits(c.at(sent), c.at(received)):
	case fits(sent, received):
		// A clock that is right knows the fraction too.
		c.there, c.here = received.Round(0), received
	default:
		c.there, c.here = date, received
	}
}

// dateReader shows a clock the Date of every reply.
type dateReader struct {
	clock *Clock
	next  http.RoundTripper
}

func (r dateReader) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := r.next.RoundTrip(request)
	if err == nil {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			r.clock.observe(date, sent, time.Now())
		}
	}
	return response, err
}

func (r dateReader) WrappedRoundTripper() http.RoundTripper { return r.next }
