package rollout

import (
	"time"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Returns sums up the drains of a pool that have cordoned a node and are over. It changes whenever one more is.
type Returns struct {
	Count int
	// Last is the Unix epoch if there are none.
	Last time.Time
}

// ReturnsOf returns a pool's Returns.
func ReturnsOf(snapshot cluster.Snapshot, pool string) Returns {
	returns := Returns{Last: time.Unix(0, 0).UTC()}
	for _, drain := range snapshot.Drains() {
		if status := &drain.Status; status.Pool == pool && status.StartedAt != nil && status.FinishedAt != nil && status.Slot == nil {
			if returns.Count++; status.FinishedAt.After(returns.Last) {
				returns.Last = status.FinishedAt.UTC()
			}
		}
	}
	return returns
}
