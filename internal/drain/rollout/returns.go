package rollout

import (
	"cmp"
	"time"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Returns sums up the drains of a pool that have cordoned a node and given up their slots. It changes whenever one more has.
type Returns struct {
	Count int
	// Last is the Unix epoch if there are none.
	Last time.Time
}

// ReturnsOf returns a pool's Returns. A Drain or a Retire lets the next node start long before it ends.
func ReturnsOf(snapshot cluster.Snapshot, pool string) Returns {
	returns := Returns{Last: time.Unix(0, 0).UTC()}
	for _, drain := range snapshot.Drains() {
		if status := &drain.Status; status.Pool == pool && status.StartedAt != nil && status.Slot == nil {
			returns.Count++
			if at := cmp.Or(status.FinishedAt, status.DrainedAt, status.StartedAt); at.After(returns.Last) {
				returns.Last = at.UTC()
			}
		}
	}
	return returns
}
