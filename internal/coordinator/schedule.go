package coordinator

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/kube/ledger"
	"github.com/nodedrain/nodedrain/internal/when"
)

// scheduler is what the scheduling loop keeps between passes.
type scheduler struct {
	// ledger is the last version read or written, or nil if it has to be read again.
	ledger atomic.Pointer[ledger.Version]
	// written is the ledger as this term last left it.
	written admission.Ledger
	// verdicts is replaced whole, and never changed.
	verdicts atomic.Pointer[map[string]admission.Verdict]
}

func (s *scheduler) currentVerdicts() map[string]admission.Verdict {
	if verdicts := s.verdicts.Load(); verdicts != nil {
		return *verdicts
	}
	return nil
}

// revoke takes back grants before their slots are dropped, so that no pass cordons on one in between.
func (s *scheduler) revoke(drains []string) {
	current := s.currentVerdicts()
	if slices.ContainsFunc(drains, func(name string) bool { return current[name].Granted }) {
		rest := maps.Clone(current)
		maps.DeleteFunc(rest, func(name string, _ admission.Verdict) bool { return slices.Contains(drains, name) })
		s.verdicts.Store(&rest)
	}
}

// passSchedule is the only writer of the ledger.
func (t *Term) passSchedule(ctx context.Context, _ string) (time.Time, error) {
	again, err := t.schedule(ctx)
	if err != nil {
		t.scheduler.ledger.Store(nil)
		if !isStale(err) {
			// Queued drains show the error, since it is why they do not start.
			t.wakeNodes(t.store.Snapshot().Drains())
		}
	}
	return again, err
}

func (t *Term) schedule(ctx context.Context) (again time.Time, err error) {
	current := t.scheduler.ledger.Load()
	if current == nil {
		read, err := t.api.Ledger.Read(ctx)
		if err != nil {
			return when.Never, err
		}
		if read.Lost {
			// Nothing else knows of a slot whose cordon is still on its way.
			read.Ledger = t.scheduler.written
		}
		current = &read
	}

	view, now := t.store.Snapshot(), t.clock.Now()
	decision := admission.DecideGated(view, current.Ledger, t.answers.Gates(view.Pools(), now), now)
	t.scheduler.revoke(decision.Dropped)
	for _, name := range decision.Dropped {
		// Another leader may have granted this slot to a drain that our view has not caught up with.
		if err := t.confirmDrain(ctx, view, name); err != nil {
			return when.Never, err
		}
	}
	next, err := t.api.Ledger.Swap(ctx, *current, decision.Ledger)
	if err != nil {
		return when.Never, err
	}
	t.scheduler.ledger.Store(&next)
	t.scheduler.written = decision.Ledger
	t.askGates(view, decision)

	earlier, recovered := t.scheduler.currentVerdicts(), t.scheduling.failing(whole, 0) != nil
	t.scheduler.verdicts.Store(&decision.Verdicts)
	t.scheduling.forgive(whole)
	for name, verdict := range decision.Verdicts {
		if old, known := earlier[name]; !known || old != verdict || recovered {
			t.nodes.add(view.Drain(name).Spec.NodeName)
		}
	}
	return decision.Again, nil
}
