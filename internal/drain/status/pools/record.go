package pools

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Record returns a pool's next status.record, which only the pool default has. It changes only with --keep-requests.
func Record(pool *cluster.Pool, keep time.Duration, now time.Time) *v1.RecordStatus {
	switch stored := pool.Status.Record; {
	case pool.Name != v1.DefaultPool:
		return nil
	case stored != nil && KeptFor(pool) == keep:
		return stored
	default:
		// To keep requests for longer brings back none that is gone.
		return &v1.RecordStatus{KeepSeconds: int64(keep / time.Second), Since: metav1.NewTime(RecordBegins(pool, now).Truncate(time.Second))}
	}
}

// RecordBegins takes the pool default, and returns the time since which no request has been deleted for its age.
func RecordBegins(pool *cluster.Pool, now time.Time) time.Time {
	// The coordinator creates that pool when it first runs.
	since := pool.CreationTimestamp
	if stored := pool.Status.Record; stored != nil {
		since = stored.Since
	}
	return when.Latest(since.Time, now.Add(-KeptFor(pool)))
}

// KeptFor takes the pool default, and returns the --keep-requests of the last coordinator that wrote its status.
func KeptFor(pool *cluster.Pool) time.Duration {
	if stored := pool.Status.Record; stored != nil {
		return time.Duration(stored.KeepSeconds) * time.Second
	}
	return v1.DefaultKeepRequests
}
