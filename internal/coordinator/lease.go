package coordinator

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errDeposed = errors.New("the Lease may be another coordinator's")

// lease is one campaign's lock. It ends the term as soon as another may lead. client-go alone lets a leader
// that was frozen, or has seen its successor, work on for as long as it tries to renew; and an eviction,
// unlike a cordon, has no version to be refused by.
type lease struct {
	resourcelock.Interface
	endTerm func()

	mu sync.Mutex
	// until is the earliest that a standby may take over, and zero before we have held the Lease.
	until time.Time
	lost  bool
}

// check ends the term unless the Lease is surely still ours.
func (l *lease) check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.until.IsZero() || !l.lost && time.Now().Before(l.until) {
		return nil
	}
	l.endTerm()
	return errDeposed
}

func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil {
		l.mu.Lock()
		l.lost = record.HolderIdentity != l.Identity()
		l.mu.Unlock()
		_ = l.check() // the elector still has to see the record
	}
	return record, raw, err
}

func (l *lease) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.take(ctx, record, l.Interface.Create)
}

func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if record.HolderIdentity != "" {
		return l.take(ctx, record, l.Interface.Update)
	}
	// client-go resigns before it stops the term, and even where it has just read that another leads.
	l.endTerm()
	l.mu.Lock()
	lost := l.lost
	l.mu.Unlock()
	if lost {
		return nil
	}
	return l.Interface.Update(ctx, record)
}

func (l *lease) take(ctx context.Context, record resourcelock.LeaderElectionRecord, write func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	// If the Lease has run out, another may have led meanwhile. So end the term, even if this renewal succeeds.
	_ = l.check()
	sent := time.Now()
	if err := write(ctx, record); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.until, l.lost = sent.Add(time.Duration(record.LeaseDurationSeconds)*time.Second), false
	return nil
}

type leaseKey struct{}

// under returns a context whose requests are sent only while the Lease is ours.
func (l *lease) under(ctx context.Context) context.Context {
	return context.WithValue(ctx, leaseKey{}, l)
}

// leaseGuard checks the Lease in the transport, which is just before a request is sent, and covers client-go's own retries.
type leaseGuard struct{ next http.RoundTripper }

func (g leaseGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if l, inTerm := request.Context().Value(leaseKey{}).(*lease); inTerm {
		if err := l.check(); err != nil {
			return nil, err
		}
	}
	return g.next.RoundTrip(request)
}

func (g leaseGuard) WrappedRoundTripper() http.RoundTripper { return g.next }
