package events

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/when"
)

const (
	// outboxSize has room for a notice to each workload of a large cluster.
	outboxSize = 20_000
	// outboxRate is how many Events leave in a second.
	outboxRate = 20
)

// Notice is an Event that many drains may want to emit, and of which one in a while is enough.
type Notice struct {
	About corev1.ObjectReference
	Event Event
	// Topic tells apart the notices of one reason on one object that do not stand for each other.
	Topic string
	// Every is the least time between two of them.
	Every time.Duration
}

type noticeKey struct {
	about         types.UID
	reason, topic string
}

// Outbox paces notices, and keeps their delivery off the drains' path. It is safe for concurrent use.
type Outbox struct {
	wake when.Notifier

	mu     sync.Mutex
	queued []Notice
	dueAt  map[noticeKey]time.Time
	// sweepAt is the size of dueAt at which its old entries are next dropped.
	sweepAt int
}

// NewOutbox returns an empty Outbox.
func NewOutbox() *Outbox { return &Outbox{wake: when.NewNotifier(), dueAt: map[noticeKey]time.Time{}} }

// Offer queues a notice unless one like it is too recent, or the outbox is full. It returns when the next one is due.
func (o *Outbox) Offer(notice Notice, now time.Time) time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := noticeKey{notice.About.UID, notice.Event.Reason, notice.Topic}
	if due := o.dueAt[key]; now.Before(due) {
		return due
	}
	if len(o.dueAt) >= o.sweepAt {
		maps.DeleteFunc(o.dueAt, func(_ noticeKey, due time.Time) bool { return !now.Before(due) })
		o.sweepAt = 2 * len(o.dueAt)
	}
	o.dueAt[key] = now.Add(notice.Every)
	if len(o.queued) < outboxSize {
		o.queued = append(o.queued, notice)
		o.wake.Notify()
	}
	return o.dueAt[key]
}

// Run delivers the notices in order until ctx ends.
func (o *Outbox) Run(ctx context.Context, deliver func(Notice)) {
	limiter := rate.NewLimiter(outboxRate, outboxRate)
	for limiter.Wait(ctx) == nil {
		if notice, found := o.take(); found {
			deliver(notice)
		} else {
			o.wake.Wait(ctx, when.Never)
		}
	}
}

func (o *Outbox) take() (notice Notice, found bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if found = len(o.queued) > 0; found {
		notice, o.queued[0] = o.queued[0], Notice{}
		o.queued = o.queued[1:]
	}
	return notice, found
}
