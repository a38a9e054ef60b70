package coordinator

import (
	"context"
	"log/slog"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// maxRemovals bounds a reconcile, so that one node does not take all of the rate limit's burst.
const maxRemovals = 32

// evict removes the pods that can go now.
func (r *nodeReconcile) evict(ctx context.Context, step lifecycle.Step) error {
	history := &r.memory.of(step.Drain).history
	hadNews := history.Err() != nil || len(history.Denials()) > 0
	history.Observe(step.Check.Pods, r.now)
	batch := evict.Select(step.Check.Pods, history, false, r.now)
	r.requeue(batch.RequeueAt)
	removals := batch.OutOfTime
	if len(removals) == 0 {
		removals = slices.DeleteFunc(slices.Clone(batch.Removals), func(removal evict.Removal) bool { return !removal.Late })
	}
	if len(removals) == 0 {
		removals = batch.Removals[:r.reserve(step, batch)]
	}
	if len(removals) == 0 {
		if hadNews && history.Err() == nil && len(history.Denials()) == 0 {
			r.requeue(r.now)
		}
		return nil
	}
	if err := r.confirm(ctx, r.snapshot, r.node.Name, lifecycle.ConfirmBefore(removals)); err != nil {
		return err
	}

	outcomes := r.remove(ctx, step, removals)
	history.Record(outcomes, r.clock.Now())
	for _, outcome := range outcomes {
		level := slog.LevelDebug
		if outcome.Kind == evict.Accepted {
			level = slog.LevelInfo
		}
		slog.Log(ctx, level, "asked to remove a pod",
			"node", r.node.Name, "pod", outcome.Pod.String(), "delete", outcome.Delete, "outcome", outcome.Kind, "err", outcome.Err)
		if outcome.Shortens {
			// The pod was counted, and its team told, when it began to shut down.
			continue
		}
		r.counters.Removed(step.Next, outcome)
		if r.inFlight.noteOutcome(outcome); outcome.Kind == evict.Accepted {
			r.recordRemoval(ctx, step, outcome.Removal)
		}
	}
	// The next reconcile puts the outcomes in the status, and takes the rest of the batch.
	r.requeue(r.now)
	return nil
}

// remove keeps an eviction that hangs in a webhook from holding the reconcile past another pod's last moment.
func (r *nodeReconcile) remove(ctx context.Context, step lifecycle.Step, removals []evict.Removal) []evict.Outcome {
	if next := step.Check.ChangesAt; !step.Check.CompleteBy.IsZero() && !next.IsZero() && !removals[0].OutOfTime {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, next.Sub(r.now)+time.Second)
		defer cancel()
	}
	return r.api.Evictions.Remove(ctx, removals, func() bool { return r.isStillWanted(step) })
}

// reserve returns how many of a batch the rate limit lets go now. A wait for it is kept off the drain's clock.
func (r *nodeReconcile) reserve(step lifecycle.Step, batch evict.Batch) int {
	memory, status, now := r.memory.of(step.Drain), step.Next.Status, r.clock.Now()
	wanted := min(maxRemovals, len(batch.Removals))
	allowed := r.limiter.reserve(&memory.reservation, wanted, now)
	r.requeue(memory.reservation.at)
	if status.Wait.IsOverdue(now) {
		// A timeout that has passed is not taken back.
		memory.throttle = throttle{total: memory.throttle.total}
		return allowed
	}
	// Retries of refused pods do not count, or enough of them would put the timeout off for good.
	held := allowed < wanted && batch.Advances
	if held && memory.throttle.total == 0 {
		// An earlier leader may have counted some.
		memory.throttle.total = time.Duration(status.ThrottledSeconds) * time.Second
	}
	if memory.throttle.note(held, memory.reservation.at, now) {
		// The next reconcile moves the deadline, before the agent can see it pass.
		r.requeue(r.now)
	}
	return allowed
}

// isStillWanted reports whether nothing has been seen, since the reconcile began, that could stop the drain or
// change what it does with a pod. Any such change also wakes the next reconcile.
func (r *nodeReconcile) isStillWanted(step lifecycle.Step) bool {
	snapshot := r.store.Snapshot()
	node, drain, request := snapshot.Node(r.node.Name), snapshot.Drain(step.Drain.Name), snapshot.RequestOf(step.Drain)
	if node == nil || node.UID != r.node.UID || drain == nil || request == nil {
		return false
	}
	if step.Outside {
		// Its request changes with each pod that the other program asks for.
		return node.IsClosed() && !request.Spec.Cancel
	}
	if !node.Cordoned && (len(step.Members) == 0 || !node.HasTaint(v1.ClosedTaint)) {
		return false
	}
	if trigger := snapshot.Pools().Of(node).Trigger(triggers.Of(drain)); trigger != nil && trigger.Matches(r.node) && !trigger.Matches(node) {
		return false
	}
	desired := r.config.Handshake.Desired
	return node.Annotations[desired] == r.node.Annotations[desired] && hasSameSpec(drain, step.Drain) && hasSameSpec(request, step.Request) &&
		hasSameSpec(snapshot.Pools().OfDrain(step.Next, node), r.snapshot.Pools().OfDrain(step.Next, node))
}

func hasSameSpec(a, b metav1.Object) bool {
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration() && a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp())
}
