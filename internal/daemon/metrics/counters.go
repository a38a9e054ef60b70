package metrics

import (
	"cmp"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

const (
	stageQueue       = "queue"
	stageDrain       = "drain"
	stageMaintenance = "maintenance"

	methodEvict  = "evict"
	methodDelete = "delete"
)

// stageBuckets reach from an empty node to one that waits a week for its jobs.
var stageBuckets = []float64{5, 15, 30, 60, 120, 300, 600, 1800, 3600, 2 * 3600, 6 * 3600, 24 * 3600, 7 * 24 * 3600}

// Counters counts what happens in one term of leadership. It is safe for concurrent use.
type Counters struct {
	finished, evictions *prometheus.CounterVec
	stages              *prometheus.HistogramVec
	waits               *waits

	mu sync.Mutex
	// pools are those that have series.
	pools sets.Set[string]
}

func newCounter(metric *Metric) *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: metric.Name, Help: metric.Help}, metric.Labels)
}

// NewCounters returns the Counters of a term that begins now.
func NewCounters(now time.Time) *Counters {
	return &Counters{
		finished:  newCounter(finished),
		evictions: newCounter(evictions),
		waits:     &waits{began: now, seconds: map[waitSeries]float64{}, countedUntil: map[types.UID]time.Time{}},
		stages:    prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: stages.Name, Help: stages.Help, Buckets: stageBuckets}, stages.Labels),
		pools:     sets.New[string](),
	}
}

// Stepped counts a change to a drain's status that has been written.
func (t *Counters) Stepped(before, after *v1.NodeDrain, now time.Time) {
	was, is := &before.Status, &after.Status
	if t.waits.count(before, now); is.History == nil || is.History.Current == nil {
		t.waits.forget(after)
	}
	pool := t.open(is.Pool)
	observe := func(stage string, from, to time.Time) {
		// The API server's clock stamps a drain's creation, and ours the rest.
		t.stages.WithLabelValues(pool, stage).Observe(max(0, to.Sub(from).Seconds()))
	}
	if was.StartedAt == nil && is.StartedAt != nil {
		observe(stageQueue, after.CreationTimestamp.Time, is.StartedAt.Time)
	}
	if was.DrainedAt == nil && is.DrainedAt != nil && is.StartedAt != nil {
		observe(stageDrain, is.StartedAt.Time, is.DrainedAt.Time)
	}
	if !was.Phase.Finished() && is.Phase.Finished() {
		t.finished.WithLabelValues(pool, string(is.Phase)).Inc()
		if after.Spec.Mode == v1.ModeMaintain && is.Reason == v1.ReasonReturned && is.DrainedAt != nil {
			observe(stageMaintenance, is.DrainedAt.Time, is.FinishedAt.Time)
		}
	}
}

// Removed counts a call to remove one of a drain's pods.
func (t *Counters) Removed(drain *v1.NodeDrain, outcome evict.Outcome) {
	method := methodEvict
	if outcome.Delete {
		method = methodDelete
	}
	t.evictions.WithLabelValues(t.open(drain.Status.Pool), method, string(outcome.Kind)).Inc()
}

// open starts a pool's series at zero, since increase() misses the step with which a series appears. It
// returns the pool's label: a drain that ends before it is queued has no pool.
func (t *Counters) open(pool string) string {
	pool = cmp.Or(pool, v1.DefaultPool)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pools.Has(pool) {
		return pool
	}
	t.pools.Insert(pool)
	for _, stage := range []string{stageQueue, stageDrain, stageMaintenance} {
		t.stages.WithLabelValues(pool, stage)
	}
	for _, phase := range []v1.Phase{v1.PhaseCompleted, v1.PhaseCancelled, v1.PhaseFailed} {
		t.finished.WithLabelValues(pool, string(phase))
	}
	for _, kind := range []evict.Kind{evict.Accepted, evict.Gone, evict.HeldByBudget, evict.Denied, evict.Throttled, evict.Failed} {
		t.evictions.WithLabelValues(pool, methodEvict, string(kind))
		t.evictions.WithLabelValues(pool, methodDelete, string(kind))
	}
	return pool
}

func (t *Counters) collect(pools cluster.Pools, out chan<- prometheus.Metric) {
	for _, pool := range pools {
		t.open(pool.Name)
	}
	t.forgetAllBut(pools)
	t.finished.Collect(out)
	t.evictions.Collect(out)
	t.stages.Collect(out)
}

func (t *Counters) forgetAllBut(pools cluster.Pools) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for pool := range t.pools {
		if pools.Named(pool) == nil {
			t.pools.Delete(pool)
			labels := prometheus.Labels{"pool": pool}
			t.finished.DeletePartialMatch(labels)
			t.evictions.DeletePartialMatch(labels)
			t.stages.DeletePartialMatch(labels)
		}
	}
}
