package gate

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// closedInterval is how often a closed gate is asked.
	closedInterval = 5 * time.Second
	// openInterval is how often an open gate is asked for the sake of its pool's status.
	openInterval = time.Minute
	// openLifetime is how long after it came an open answer may start a drain.
	openLifetime = 5 * time.Second
	// applyTakes is how long after a pool the other objects of one apply may come, and applyInterval how often to look for them.
	applyTakes, applyInterval = 10 * time.Second, 500 * time.Millisecond
)

// missesObject has the reasons that a CronJob, a CRD or a role would end.
var missesObject = []v1.Reason{v1.ReasonHookInvalid, v1.ReasonHealthCheckInvalid, v1.ReasonHealthCheckForbidden}

// Cache stands between the scheduler, which never waits, and the workers that ask Prometheus and evaluate health checks.
//
// A closed answer holds until the next one. An open answer starts only the drains that the scheduler had
// found free to start before the question was sent, so none starts on an answer from before the last one's effects.
//
// The zero Cache is empty. It is safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	byPool map[string]*entry
}

type entry struct {
	// spec is that of the pool when the entry was made, and returns its last known.
	spec                *v1.DrainPoolSpec
	returns             rollout.Returns
	answer              Answer
	askedAt, answeredAt time.Time
	// madeAt is when the entry was made. retryAt is set while its only answers may have come too early.
	madeAt, retryAt time.Time
	// awaiting maps each drain that waits for nothing but an answer to when that began.
	awaiting map[string]time.Time
}

func (e *entry) opensFor(drain string, now time.Time) bool {
	return e.answer.Reason == "" && e.askedAt.After(e.awaiting[drain]) && now.Sub(e.answeredAt) < openLifetime
}

// isAwaited reports whether the scheduler cannot go on without a new answer.
func (e *entry) isAwaited(now time.Time) bool {
	for drain := range e.awaiting {
		if e.answer.Reason == "" && !e.opensFor(drain, now) {
			return true
		}
	}
	return e.answeredAt.IsZero()
}

// of returns nil unless the entry is for what the pool asks at present.
func (c *Cache) of(pool *cluster.Pool) *entry {
	if e := c.byPool[pool.Name]; e != nil && e.spec.Gate == pool.Spec.Gate && e.spec.Hooks == pool.Spec.Hooks &&
		reflect.DeepEqual(e.spec.HealthChecks, pool.Spec.HealthChecks) {
		return e
	}
	return nil
}

// NoteReturns has the drains that await a pool's health checks begin anew if a node has come back meanwhile.
func (c *Cache) NoteReturns(snapshot cluster.Snapshot, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, e := range c.byPool {
		if len(e.spec.HealthChecks) == 0 {
			continue
		}
		if returns := rollout.ReturnsOf(snapshot, name); returns != e.returns {
			e.returns = returns
			for drain := range e.awaiting {
				e.awaiting[drain] = now
			}
		}
	}
}

// Gates returns the last answer for each pool that has a gate.
func (c *Cache) Gates(pools cluster.Pools, now time.Time) map[string]admission.Gate {
	c.mu.Lock()
	defer c.mu.Unlock()
	gates := map[string]admission.Gate{}
	for _, pool := range pools {
		if !pool.IsGated() {
			continue
		}
		var gate admission.Gate
		if e := c.of(pool); e != nil && !e.answeredAt.IsZero() {
			gate = admission.Gate{Answered: true, Reason: e.answer.Reason, Why: e.answer.Why, OpenFor: sets.New[string]()}
			for drain := range e.awaiting {
				if e.opensFor(drain, now) {
					gate.OpenFor.Insert(drain)
				}
			}
		}
		gates[pool.Name] = gate
	}
	return gates
}

// Await takes the pools that the scheduler saw, and its decision's AwaitingGate. It returns the pools whose
// gates have to be asked now.
func (c *Cache) Await(pools cluster.Pools, awaiting map[string][]string, now time.Time) (ask []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	byPool := map[string]*entry{}
	for _, pool := range pools {
		if !pool.IsGated() {
			continue
		}
		e := c.of(pool)
		if e == nil {
			e = &entry{spec: &pool.Spec, madeAt: now}
		}
		since := map[string]time.Time{}
		for _, drain := range awaiting[pool.Name] {
			if since[drain] = e.awaiting[drain]; since[drain].IsZero() {
				since[drain] = now
			}
		}
		e.awaiting, byPool[pool.Name] = since, e
		if e.isAwaited(now) {
			ask = append(ask, pool.Name)
		}
	}
	c.byPool = byPool
	return ask
}

// Due reports whether to ask a pool's gate now, and otherwise when to look again (zero: not before Await says so).
func (c *Cache) Due(pool *cluster.Pool, now time.Time) (due bool, requeueAt time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := c.of(pool); {
	case e == nil:
		return false, time.Time{}
	case now.Before(e.retryAt):
		requeueAt = e.retryAt
	case e.isAwaited(now):
		return true, time.Time{}
	case e.answer.Reason != "":
		requeueAt = e.answeredAt.Add(closedInterval)
	case len(e.awaiting) > 0:
		// The scheduler has yet to store its grant.
		requeueAt = e.answeredAt.Add(openLifetime / 2)
	case pool.Status.Queued > 0:
		// The running drain may itself close the gate for a while. That must start no clock for those behind it.
		requeueAt = now.Add(openInterval)
	default:
		requeueAt = e.answeredAt.Add(openInterval)
	}
	return !now.Before(requeueAt), requeueAt
}

// Put stores the answer to a pool's query, unless that has been edited since. It reports whether the answer
// differs from the last.
func (c *Cache) Put(pool *cluster.Pool, answer Answer, askedAt, now time.Time) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.of(pool)
	if e == nil {
		return false
	}
	// To report this at once would make the pool Stalled for a moment, and that fails a GitOps tool's run.
	if e.answeredAt.IsZero() && slices.Contains(missesObject, answer.Reason) && now.Sub(e.madeAt) < applyTakes {
		e.retryAt = now.Add(applyInterval)
		return false
	}
	changed = e.answeredAt.IsZero() || e.answer.Why != answer.Why
	e.answer, e.askedAt, e.answeredAt = answer, askedAt, now
	return changed
}
