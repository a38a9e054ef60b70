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

// reconcileTimeout keeps a request that hangs from holding a worker for good.
const reconcileTimeout = time.Minute

// creationCheck is when to look again after creating an object. If it is deleted again while the watch is
// relisting, the watch reports neither change, and nothing else would queue the key to create it anew.
const creationCheck = 5 * time.Second

// errStale means that the snapshot is behind the API server. The watch is about to fix that.
var errStale = errors.New("the snapshot is not current")

func isStale(err error) bool {
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err)
}

// reconcileFunc does what there is to do about one key, and returns when to look again even if nothing changes.
type reconcileFunc func(ctx context.Context, key string) (requeueAt time.Time, err error)

// controller runs reconciles, never two at once for the same key, and repeats those that fail.
type controller struct {
	name      string
	reconcile reconcileFunc
	clock     clock.PassiveClock
	queue     Queue

	mu       sync.Mutex
	failures map[string]failure
}

// failure is a run of reconciles over one key that have all failed.
type failure struct {
	err             error
	since, loggedAt time.Time
}

// Queue holds a controller's keys.
type Queue = workqueue.TypedRateLimitingInterface[string]

// NewQueue makes a controller's Queue. That should hand out the keys for which isHighPriority is true first,
// unless that is nil.
type NewQueue func(controller string, isHighPriority func(key string) bool) Queue

func newQueue(name string, isHighPriority func(key string) bool) Queue {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](20*time.Millisecond, 5*time.Second)
	ordered := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[string]{Name: name, Queue: newPriorityQueue(isHighPriority)})
	return workqueue.NewTypedRateLimitingQueueWithConfig(backoff, workqueue.TypedRateLimitingQueueConfig[string]{
		DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[string]{Name: name, Queue: ordered}),
	})
}

func newController(name string, reconcile reconcileFunc, clock clock.PassiveClock, queue Queue) *controller {
	return &controller{name: name, reconcile: reconcile, clock: clock, queue: queue, failures: map[string]failure{}}
}

func (c *controller) enqueue(key string) { c.queue.Add(key) }

// enqueueAfter gathers a burst of changes into one reconcile.
func (c *controller) enqueueAfter(key string, delay time.Duration) { c.queue.AddAfter(key, delay) }

func (c *controller) run(ctx context.Context, workers int) {
	context.AfterFunc(ctx, c.queue.ShutDown)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for key, closed := c.queue.Get(); !closed; key, closed = c.queue.Get() {
				// Once the term is over, take the remaining keys without reconciling them, or workqueue_depth would go on counting them.
				if ctx.Err() == nil {
					_ = c.process(ctx, key) // It has logged the error, and queued the key again.
				}
				c.queue.Done(key)
			}
		})
	}
	running.Wait()
}

func (c *controller) process(ctx context.Context, key string) error {
	requeueAt, err := c.reconcileSafely(ctx, key)
	switch {
	case ctx.Err() != nil:
		return err
	case err == nil:
		c.queue.Forget(key)
		c.clearFailure(key)
	case isStale(err):
		slog.DebugContext(ctx, "trying again", c.name, key, "err", err)
		c.queue.AddRateLimited(key)
	default:
		c.noteFailure(ctx, key, err)
		c.queue.AddRateLimited(key)
	}
	if !requeueAt.IsZero() {
		c.queue.AddAfter(key, requeueAt.Sub(c.clock.Now()))
	}
	return err
}

// reconcileSafely keeps one object that we cannot cope with from stopping every other drain.
func (c *controller) reconcileSafely(ctx context.Context, key string) (requeueAt time.Time, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "a reconcile panicked; please report this", c.name, key, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	return c.reconcile(ctx, key)
}

// noteFailure warns when a key begins to fail, and logs an error for each minute that it goes on.
func (c *controller) noteFailure(ctx context.Context, key string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.clock.Now()
	run, failing := c.failures[key]
	switch {
	case !failing:
		slog.WarnContext(ctx, "a reconcile failed; trying again", c.name, key, "err", err)
		run = failure{since: now, loggedAt: now}
	case now.Sub(run.loggedAt) >= lifecycle.ErrorGracePeriod:
		slog.ErrorContext(ctx, "reconciles keep failing", c.name, key, "since", run.since, "err", err)
		run.loggedAt = now
	}
	run.err = err
	c.failures[key] = run
}

func (c *controller) clearFailure(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.failures, key)
}

// failing returns the error that reconciles over a key have been failing with for at least this long, or nil.
func (c *controller) failing(key string, atLeast time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if run, found := c.failures[key]; found && c.clock.Since(run.since) >= atLeast {
		return run.err
	}
	return nil
}

// keepsFailing reports whether reconciles over some key have been failing for too long to put down to chance.
func (c *controller) keepsFailing() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, run := range c.failures {
		if c.clock.Since(run.since) >= lifecycle.ErrorGracePeriod {
			return true
		}
	}
	return false
}
