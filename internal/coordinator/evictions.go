package coordinator

import (
	"context"
	"sync"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// guardWorkers only write, one request each.
const guardWorkers = 4

// watchForGuard gives the Guard a store while this replica does not lead, and until its term has read the cluster. Call the
// function that it returns then, so that the leader does not keep two copies of every pod.
func (c *Coordinator) watchForGuard(ctx context.Context) (stop func()) {
	if c.webhook == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var filling sync.WaitGroup
	filling.Go(func() {
		if store := cluster.NewStore(nil); watch.Follow(ctx, store, watch.ForGuard(c.client)...) {
			c.guard.Use(store)
		}
	})
	return func() {
		cancel()
		filling.Wait()
	}
}

// answersMeanwhile keeps a new leader in the webhook's Service while it reads the cluster. Its peer may just have been evicted.
func (c *Coordinator) answersMeanwhile(t *Term) bool {
	return c.webhook != nil && c.guard.hasStore() && time.Since(t.createdAt) < lifecycle.ErrorGracePeriod
}
