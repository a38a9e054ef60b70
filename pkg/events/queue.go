package events

import (
	"context"
	"errors"
	"hash/maphash"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
)

const (
	// queueSize has room for an Event on each node, and on each workload, of a large cluster.
	queueSize = 20_000
	// senders is how many Events on Nodes and nodedrain's own resources may be on their way at once.
	senders = 8
	// teamRate is how many Events on namespaced objects leave in a second.
	teamRate = 20

	sendTimeout = time.Minute
	// flushTimeout is how long a Queue goes on sending once it has been told to stop.
	flushTimeout = 2 * time.Second
)

// Sink takes Events. A Recorder creates each one at once, and a Queue later.
type Sink interface {
	RecordOn(ctx context.Context, about corev1.ObjectReference, event Event, now time.Time) error
}

// Queue is a Sink that never waits, so that a slow Events API delays no eviction and no report. One object's Events keep
// their order. It is safe for concurrent use.
type Queue struct {
	next Sink
	seed maphash.Seed
	own  [senders]chan *queued
	// teams has the Events on namespaced objects. A roll may have thousands, which must not delay a Node's Warning.
	teams chan *queued
}

type queued struct {
	about corev1.ObjectReference
	event Event
	at    time.Time
}

// ErrQueueFull means that an Event was dropped.
var ErrQueueFull = errors.New("too many Events are waiting for the API server")

// NewQueue returns a Queue that passes its Events on to next, while it runs.
func NewQueue(next Sink) *Queue {
	q := &Queue{next: next, seed: maphash.MakeSeed(), teams: make(chan *queued, queueSize)}
	for i := range q.own {
		q.own[i] = make(chan *queued, queueSize/senders)
	}
	return q
}

// RecordOn implements Sink.
func (q *Queue) RecordOn(_ context.Context, about corev1.ObjectReference, event Event, now time.Time) error {
	lane := q.teams
	if about.Namespace == "" {
		lane = q.own[maphash.String(q.seed, about.Name)%senders]
	}
	select {
	case lane <- &queued{about, event, now}:
		return nil
	default:
		return ErrQueueFull
	}
}

// Run sends until ctx ends, and then what it can of the rest within flushTimeout.
func (q *Queue) Run(ctx context.Context) {
	sending, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(ctx, func() { time.AfterFunc(flushTimeout, giveUp) })

	var running sync.WaitGroup
	for _, lane := range q.own {
		running.Go(func() { q.send(sending, ctx.Done(), lane, rate.NewLimiter(rate.Inf, 0)) })
	}
	running.Go(func() { q.send(sending, ctx.Done(), q.teams, rate.NewLimiter(teamRate, teamRate)) })
	running.Wait()
}

// send returns when ctx ends, or when the lane is empty after stopping.
func (q *Queue) send(ctx context.Context, stopping <-chan struct{}, lane <-chan *queued, limiter *rate.Limiter) {
	for limiter.Wait(ctx) == nil {
		var item *queued
		select {
		case item = <-lane:
		case <-stopping:
			if len(lane) == 0 {
				return
			}
			item = <-lane
		}
		attempt, cancel := context.WithTimeout(ctx, sendTimeout)
		if err := q.next.RecordOn(attempt, item.about, item.event, item.at); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "an Event was lost", "err", err)
		}
		cancel()
	}
}
