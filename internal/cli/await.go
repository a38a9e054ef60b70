package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// awaitDrains waits until the coordinator has acted on a change to each drain, and prints what it says
// then. It is for changes that take a moment; follow is for whole drains.
func (s *session) awaitDrains(ctx context.Context, drains []*v1.NodeDrain, wait waitFlags, done func(*v1.NodeDrain) bool) error {
	if len(drains) == 0 {
		return nil
	}
	if err := s.needLeader(ctx); errors.Is(err, installation.ErrNoLeader) {
		return &exitError{code: exitDetached, message: "the change is stored, but " + err.Error()}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if deadline := wait.deadline(); !deadline.IsZero() {
		defer time.AfterFunc(time.Until(deadline), stop).Stop()
	}
	changed := when.NewNotifier()
	store := cluster.NewStore(func(cluster.Change) { changed.Notify() })

	watch.Follow(ctx, store, watch.Drains(s.client))
	for ctx.Err() == nil {
		snapshot := store.Snapshot()
		drains = slices.DeleteFunc(drains, func(drain *v1.NodeDrain) bool {
			current := snapshot.Drain(drain.Name)
			if current != nil && done(current) {
				s.out.Say(terminal.Plain, "%s: %s", current.Spec.NodeName, current.Status.Message)
			}
			return current == nil || done(current)
		})
		if len(drains) == 0 {
			return nil
		}
		changed.Wait(ctx, when.Never)
	}
	return &exitError{code: exitDetached, message: "stopped waiting for " + text.Count(len(drains), "node") + "; it goes on in the cluster"}
}
