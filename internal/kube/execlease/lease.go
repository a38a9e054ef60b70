// Package execlease holds the lease of a roll --exec, which is an annotation on its request.
//
// A roll's lease is an annotation, not a Lease, because the role nodedrain-requester may write no Lease.
package execlease

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/nodedrain/nodedrain/internal/drain/adoption"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// renewInterval lets three renewals in a row fail. It also bounds each of them.
	renewInterval = hostwork.LeaseDuration / 4
	leaseRetry    = time.Second / 2
)

// ErrTaken means that another run of the plugin holds the request's lease.
var ErrTaken = errors.New("another roll has taken this request over")

// Lease is this run's hold on a request. One run at a time has it, and no node starts without one.
type Lease struct {
	client *kube.Client
	// now is the API server's time.
	now        func() time.Time
	holder, id string

	stopping, taken, lapse atomic.Bool
	changed                when.Notifier
	// written is the request as our last write left it. While nobody else changes that, a renewal needs no read.
	written atomic.Pointer[v1.DrainRequest]
}

// New returns a lease that is on no request yet.
func New(client *kube.Client, now func() time.Time) *Lease {
	machine, _ := os.Hostname() // It is only shown to people.
	holder := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "someone") + "@" + cmp.Or(machine, "somewhere")
	return &Lease{client: client, now: now, holder: holder, id: rand.Text(), changed: when.NewNotifier()}
}

// Annotation returns the value with which a new request has the lease from the start.
func (l *Lease) Annotation() string {
	lease := hostwork.Lease{Holder: l.holder, ID: l.id, RenewTime: metav1.NewTime(l.now()), Stopping: l.stopping.Load()}
	encoded, _ := json.Marshal(lease) // Nothing in it can fail to encode.
	return string(encoded)
}

// AwaitFree returns once a request's lease is given up or has run out, and ErrTaken as soon as it is renewed.
// It has to wait: a plugin that was killed a moment ago looks like one that runs, until its next renewal is due.
func (l *Lease) AwaitFree(ctx context.Context, seen *v1.DrainRequest) error {
	request := seen
	// Wait for one LeaseDuration at most, even if a wrong renewal time puts the expiry further off.
	for end := time.Now().Add(hostwork.LeaseDuration); hostwork.LeaseOf(request).IsHeld(l.now()) && time.Now().Before(end); {
		when.Sleep(ctx, leaseRetry)
		var err error
		if request, err = l.client.Requests.Get(ctx, request.Name, metav1.GetOptions{}); err != nil {
			return err
		}
		if adoption.IsRenewed(seen, request) {
			return ErrTaken
		}
	}
	return nil
}

// Acquire takes a request over for a command, provided that its lease is still as it was seen.
func (l *Lease) Acquire(ctx context.Context, seen *v1.DrainRequest, digest string) error {
	return l.write(ctx, seen, kube.Fields{hostwork.LeaseAnnotation: l.Annotation(), hostwork.DigestAnnotation: digest}, func(current *v1.DrainRequest) bool {
		return current.Annotations[hostwork.LeaseAnnotation] == seen.Annotations[hostwork.LeaseAnnotation]
	})
}

// Hold renews the lease until release is called, which gives it up.
func (l *Lease) Hold(ctx context.Context, request *v1.DrainRequest) (release func()) {
	uncancelled := context.WithoutCancel(ctx)
	ctx, stop := context.WithCancel(uncancelled)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause := renewInterval; !l.Taken(); {
			if l.changed.Wait(ctx, time.Now().Add(pause)); ctx.Err() != nil {
				return
			}
			err := l.write(uncancelled, request, kube.Fields{hostwork.LeaseAnnotation: l.Annotation()}, l.IsOn)
			l.taken.Store(errors.Is(err, ErrTaken))
			if pause = renewInterval; err != nil {
				pause = leaseRetry
			}
		}
	})
	return func() {
		stop()
		renewing.Wait()
		if !l.lapse.Load() {
			// If this fails, the lease runs out.
			_ = l.write(uncancelled, request, kube.Fields{hostwork.LeaseAnnotation: nil}, l.IsOn)
		}
	}
}

// Accept says whether more nodes should be drained for this run.
func (l *Lease) Accept(more bool) {
	if l.stopping.Swap(!more) == more {
		l.changed.Notify()
	}
}

// Taken reports whether another run has the request now.
func (l *Lease) Taken() bool { return l.taken.Load() }

// LetLapse keeps the lease from being given up, so that it runs out instead. It is for a run that leaves while an earlier
// run's command may still be running: the next run takes a lease that was given up to mean that none is.
func (l *Lease) LetLapse() { l.lapse.Store(true) }

// IsOn reports whether a request has this lease.
func (l *Lease) IsOn(request *v1.DrainRequest) bool { return hostwork.LeaseOf(request).ID == l.id }

// write is a compare-and-swap.
func (l *Lease) write(ctx context.Context, request *v1.DrainRequest, annotations kube.Fields, may func(*v1.DrainRequest) bool) error {
	ctx, cancel := context.WithTimeout(ctx, renewInterval)
	defer cancel()
	return retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		current := l.written.Swap(nil)
		if current == nil {
			if current, err = l.client.Requests.Get(ctx, request.Name, metav1.GetOptions{}); err != nil {
				return err
			}
		}
		if current.UID != request.UID || !may(current) {
			return ErrTaken
		}
		change := kube.Fields{"metadata": kube.Fields{"resourceVersion": current.ResourceVersion, "annotations": annotations}}
		written, err := kube.Merge(ctx, l.client.Requests, request.Name, change, metav1.PatchOptions{FieldManager: names.Plugin})
		if err == nil {
			l.written.Store(written)
		}
		return err
	})
}
