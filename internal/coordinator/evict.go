package coordinator

import (
	"context"
	"log/slog"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// maxRemovals bounds a pass, so that one node does not take all of the rate limit's burst.
const maxRemovals = 32

// evict removes the pods that can go now.
func (p *nodePass) evict(ctx context.Context, step lifecycle.Step) error {
	history := &p.memory.of(step.Drain).history
	hadNews := history.Trouble() != nil || len(history.Denials()) > 0
	history.Observe(step.Check.Pods, p.now)
	batch := evict.Select(step.Check.Pods, history, step.Force, p.now)
	p.wakeAt(batch.Again)
	allowed := p.reserve(step, batch)
	if allowed == 0 {
		if hadNews && history.Trouble() == nil && len(history.Denials()) == 0 {
			p.wakeAt(p.now)
		}
		return nil
	}
	if step.Force {
		if err := p.confirm(ctx, p.view, p.node.Name, lifecycle.Confirm{Pods: true, Objects: true}); err != nil {
			return err
		}
	}

	outcomes := p.api.Evictions.Send(ctx, batch.Removals[:allowed], step.Request.Spec.GracePeriodSeconds, func() bool { return p.isStillWanted(step) })
	history.Record(outcomes, p.clock.Now())
	for _, outcome := range outcomes {
		p.tally.Removed(step.Next, outcome)
		level := slog.LevelDebug
		if outcome.Kind == evict.Accepted {
			level = slog.LevelInfo
		}
		slog.Log(ctx, level, "asked to remove a pod",
			"node", p.node.Name, "pod", outcome.Pod.String(), "delete", outcome.Delete, "outcome", outcome.Kind, "err", outcome.Err)
		if outcome.Kind == evict.Accepted && outcome.Forced {
			p.recordOn(ctx, p.node, events.ForceDeleted(step.Next, outcome.Pod))
		}
	}
	// The next pass puts the outcomes in the status, and takes the rest of the batch.
	p.wakeAt(p.now)
	return nil
}

// reserve returns how many of a batch the rate limit lets go now. A wait for it is kept off the drain's clock.
func (p *nodePass) reserve(step lifecycle.Step, batch evict.Batch) int {
	memory, status, now := p.memory.of(step.Drain), step.Next.Status, p.clock.Now()
	wanted := min(maxRemovals, len(batch.Removals))
	allowed := p.api.Evictions.Reserve(&memory.reservation, wanted, now)
	p.wakeAt(memory.reservation.At())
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
	if memory.throttle.note(held, memory.reservation.At(), now) {
		// The next pass moves the deadline, before the agent can see it pass.
		p.wakeAt(p.now)
	}
	return allowed
}

// isStillWanted reports whether nothing has been seen, since the pass began, that could stop the drain or
// change what it does with a pod. Any such change also wakes the next pass.
func (p *nodePass) isStillWanted(step lifecycle.Step) bool {
	view := p.store.Snapshot()
	node, drain, request := view.Node(p.node.Name), view.Drain(step.Drain.Name), view.RequestOf(step.Drain)
	if node == nil || node.UID != p.node.UID || !node.Cordoned || drain == nil || request == nil {
		return false
	}
	desired, pool := p.config.Handshake.Desired, step.Next.Status.Pool
	return node.Annotations[desired] == p.node.Annotations[desired] && hasSameSpec(drain, step.Drain) && hasSameSpec(request, step.Request) &&
		hasSameSpec(view.Pools().NamedOrDefault(pool), p.view.Pools().NamedOrDefault(pool))
}

func hasSameSpec(a, b metav1.Object) bool {
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration() && a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp())
}
