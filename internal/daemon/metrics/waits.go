package metrics

import (
	"cmp"
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/history"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	maxWaitSeries  = 500
	otherNamespace = "_other"
)

type waitSeries struct{ pool, cause, namespace string }

// waits adds up the drains' current waits as they go on, so that a long one does not arrive all at once at its end.
type waits struct {
	// began is the start of the term. Earlier time is the last leader's to count.
	began time.Time

	mu           sync.Mutex
	seconds      map[waitSeries]float64
	countedUntil map[types.UID]time.Time
}

// count takes a drain's current wait up to now.
func (w *waits) count(drain *v1.NodeDrain, now time.Time) {
	if drain.Status.History == nil || drain.Status.History.Current == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	current := drain.Status.History.Current
	from := when.Latest(w.began, current.Since.Time, w.countedUntil[drain.UID])
	for _, share := range history.Shares(current, now.Sub(from)) {
		series := waitSeries{cmp.Or(drain.Status.Pool, v1.DefaultPool), string(share.Cause), share.Namespace}
		if _, known := w.seconds[series]; !known && series.namespace != "" && len(w.seconds) >= maxWaitSeries {
			series.namespace = otherNamespace
		}
		w.seconds[series] += float64(share.Milliseconds) / 1000
		w.countedUntil[drain.UID] = now
	}
}

func (w *waits) forget(drain *v1.NodeDrain) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.countedUntil, drain.UID)
}

func (w *waits) collect(snapshot cluster.Snapshot, now time.Time, out chan<- prometheus.Metric) {
	for _, drain := range snapshot.Drains() {
		w.count(drain, now)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	pools := snapshot.Pools()
	maps.DeleteFunc(w.seconds, func(series waitSeries, _ float64) bool { return pools.Named(series.pool) == nil })
	for series, seconds := range w.seconds {
		out <- prometheus.MustNewConstMetric(waited.desc, prometheus.CounterValue, seconds, series.pool, series.cause, series.namespace)
	}
}
