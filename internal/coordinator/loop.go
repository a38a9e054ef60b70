package coordinator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
)

// passTimeout keeps a request that hangs from holding a worker for good.
const passTimeout = time.Minute

// creationCheck is when to look again after creating an object. A watch that has to list anew never tells of one
// that was deleted meanwhile, so nothing else may queue the key.
const creationCheck = 5 * time.Second

// errStale means that the view is behind the API server. The watch is about to mend that.
var errStale = errors.New("the view is not current")

func isStale(err error) bool {
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err)
}

// pass does what there is to do about one key, and returns when to look again even if nothing changes.
type pass func(ctx context.Context, key string) (again time.Time, err error)

// loop runs passes, never two at once for the same key, and repeats those that fail.
type loop struct {
	name  string
	pass  pass
	clock clock.PassiveClock
	queue Queue

	mu       sync.Mutex
	failures map[string]failure
}

// failure is a run of passes over one key that have all failed.
type failure struct {
	err             error
	since, loggedAt time.Time
}

// Queue holds a controller's keys.
type Queue = workqueue.TypedRateLimitingInterface[string]

// NewQueue makes a controller's Queue. That should hand out the keys for which isPressing is true first,
// unless isPressing is nil.
type NewQueue func(controller string, isPressing func(key string) bool) Queue

func newQueue(_ string, isPressing func(key string) bool) Queue {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](20*time.Millisecond, 5*time.Second)
	ordered := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[string]{Queue: newLanes(isPressing)})
	return workqueue.NewTypedRateLimitingQueueWithConfig(backoff, workqueue.TypedRateLimitingQueueConfig[string]{
		DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[string]{Queue: ordered}),
	})
}

func newLoop(name string, pass pass, clock clock.PassiveClock, queue Queue) *loop {
	return &loop{name: name, pass: pass, clock: clock, queue: queue, failures: map[string]failure{}}
}

func (l *loop) add(key string) { l.queue.Add(key) }

// addSoon gathers a burst of changes into one pass.
func (l *loop) addSoon(key string, delay time.Duration) { l.queue.AddAfter(key, delay) }

func (l *loop) run(ctx context.Context, workers int) {
	context.AfterFunc(ctx, l.queue.ShutDown)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for key, closed := l.queue.Get(); !closed && ctx.Err() == nil; key, closed = l.queue.Get() {
				_ = l.process(ctx, key) // It has logged the error, and queued the key again.
				l.queue.Done(key)
			}
		})
	}
	running.Wait()
}

func (l *loop) process(ctx context.Context, key string) error {
	again, err := l.guardedPass(ctx, key)
	switch {
	case ctx.Err() != nil:
		return err
	case err == nil:
		l.queue.Forget(key)
		l.forgive(key)
	case isStale(err):
		slog.DebugContext(ctx, "trying again", l.name, key, "err", err)
		l.queue.AddRateLimited(key)
	default:
		l.noteFailure(ctx, key, err)
		l.queue.AddRateLimited(key)
	}
	if !again.IsZero() {
		l.queue.AddAfter(key, again.Sub(l.clock.Now()))
	}
	return err
}

// guardedPass keeps one object that we cannot cope with from stopping every other drain.
func (l *loop) guardedPass(ctx context.Context, key string) (again time.Time, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "a pass panicked; please report this", l.name, key, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	return l.pass(ctx, key)
}

// noteFailure warns when a key begins to fail, and logs an error for each minute that it goes on.
func (l *loop) noteFailure(ctx context.Context, key string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	run, failing := l.failures[key]
	switch {
	case !failing:
		slog.WarnContext(ctx, "a pass failed; trying again", l.name, key, "err", err)
		run = failure{since: now, loggedAt: now}
	case now.Sub(run.loggedAt) >= lifecycle.ErrorPatience:
		slog.ErrorContext(ctx, "passes keep failing", l.name, key, "since", run.since, "err", err)
		run.loggedAt = now
	}
	run.err = err
	l.failures[key] = run
}

func (l *loop) forgive(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.failures, key)
}

// failing returns the error that passes over a key have been failing with for at least this long, or nil.
func (l *loop) failing(key string, atLeast time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if run, found := l.failures[key]; found && l.clock.Since(run.since) >= atLeast {
		return run.err
	}
	return nil
}

// keepsFailing reports whether passes over some key have been failing for too long to put down to chance.
func (l *loop) keepsFailing() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, run := range l.failures {
		if l.clock.Since(run.since) >= lifecycle.ErrorPatience {
			return true
		}
	}
	return false
}
