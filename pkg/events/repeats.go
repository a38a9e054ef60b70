package events

import (
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Shared is an Event that many drains may want to record, and of which one in a while is enough.
type Shared struct {
	About corev1.ObjectReference
	Event Event
	// Topic tells apart the Events of one reason on one object that do not stand for each other.
	Topic string
	// Every is the least time between two of them.
	Every time.Duration
}

type sharedKey struct {
	about         types.UID
	reason, topic string
}

// Repeats remembers when each Shared Event was last recorded. Its zero value is ready, and safe for concurrent use.
type Repeats struct {
	mu    sync.Mutex
	dueAt map[sharedKey]time.Time
	// sweepAt is the size of dueAt at which its old entries are next dropped.
	sweepAt int
}

// Allow reports whether an Event is to be recorded now, and when the next one like it is due.
func (r *Repeats) Allow(event Shared, now time.Time) (allowed bool, next time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := sharedKey{event.About.UID, event.Event.Reason, event.Topic}
	if due := r.dueAt[key]; now.Before(due) {
		return false, due
	}
	if r.dueAt == nil {
		r.dueAt = map[sharedKey]time.Time{}
	}
	if len(r.dueAt) >= r.sweepAt {
		maps.DeleteFunc(r.dueAt, func(_ sharedKey, due time.Time) bool { return !now.Before(due) })
		r.sweepAt = 2 * len(r.dueAt)
	}
	r.dueAt[key] = now.Add(event.Every)
	return true, r.dueAt[key]
}
