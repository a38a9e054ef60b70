package coordinator

import (
	"context"
	"log/slog"
	"time"

	"github.com/nodedrain/nodedrain/internal/lifecycle"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// maxRemovals bounds a pass, so that a cancel or an uncordon is seen before many more pods go.
const maxRemovals = 32

// evict removes the pods that can go now.
func (p *nodePass) evict(ctx context.Context, step lifecycle.Step) error {
	history := &p.memory.of(step.Drain).history
	hadNews := history.Trouble() != nil || len(history.Denials()) > 0
	history.Observe(step.Check.Pods, p.now)
	batch := evict.Select(step.Check.Pods, history, step.Force, p.now)
	p.wakeAt(batch.Again)
	if len(batch.Removals) == 0 {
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

	outcomes := p.remover.Remove(ctx, batch.Removals[:min(maxRemovals, len(batch.Removals))], step.Request.Spec.GracePeriodSeconds)
	history.Record(outcomes, time.Now())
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
