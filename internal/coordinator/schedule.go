package coordinator

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/kube/ledger"
	"github.com/nodedrain/nodedrain/internal/when"
)

// scheduler is what the scheduling loop keeps between reconciles.
type scheduler struct {
	// ledger is the last version read or written, or nil if it has to be read again.
	ledger atomic.Pointer[ledger.Version]
	// written is the ledger as this term last left it.
	written admission.Ledger
	// verdicts is replaced whole, and never changed.
	verdicts atomic.Pointer[map[string]admission.Verdict]
	// namespaces are those whose pods and PDBs the last decision rests on.
	namespaces atomic.Pointer[sets.Set[string]]
	demands    admission.Cache
}

func (s *scheduler) currentVerdicts() map[string]admission.Verdict {
	if verdicts := s.verdicts.Load(); verdicts != nil {
		return *verdicts
	}
	return nil
}

func (s *scheduler) watches(namespace string) bool {
	namespaces := s.namespaces.Load()
	return namespaces != nil && namespaces.Has(namespace)
}

// revoke takes back grants before their slots are dropped, so that no reconcile cordons on one in between.
func (s *scheduler) revoke(drains []string) {
	current := s.currentVerdicts()
	if slices.ContainsFunc(drains, func(name string) bool { return current[name].Granted }) {
		rest := maps.Clone(current)
		maps.DeleteFunc(rest, func(name string, _ admission.Verdict) bool { return slices.Contains(drains, name) })
		s.verdicts.Store(&rest)
	}
}

// reconcileSchedule is the only writer of the ledger.
func (t *Term) reconcileSchedule(ctx context.Context, _ string) (time.Time, error) {
	requeueAt, err := t.schedule(ctx)
	if err != nil {
		t.scheduler.ledger.Store(nil)
		if !isStale(err) {
			// Queued drains show the error, since it is why they do not start.
			t.enqueueNodes(t.store.Snapshot().Drains())
		}
	}
	return requeueAt, err
}

func (t *Term) schedule(ctx context.Context) (requeueAt time.Time, err error) {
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

	snapshot, now := t.store.Snapshot(), t.clock.Now()
	t.answers.NoteReturns(snapshot, now)
	decision := admission.Admit(admission.Input{
		Snapshot: snapshot, Ledger: current.Ledger, Gates: t.answers.Gates(snapshot.Pools(), now), Workloads: t.scheduler.demands.For(snapshot, now), Now: now,
	})
	if earlier := t.scheduler.namespaces.Swap(&decision.Namespaces); decision.Namespaces.Len() > 0 && (earlier == nil || !earlier.IsSuperset(decision.Namespaces)) {
		// A change since the snapshot has woken nobody.
		t.scheduling.enqueueAfter(clusterKey, budgetDelay)
	}
	t.scheduler.revoke(decision.Dropped)
	for _, name := range decision.Dropped {
		// Another leader may have granted this slot to a drain that our snapshot has not caught up with.
		if err := t.confirmDrain(ctx, snapshot, name); err != nil {
			return when.Never, err
		}
	}
	next, err := t.api.Ledger.Swap(ctx, *current, decision.Ledger)
	if err != nil {
		return when.Never, err
	}
	t.scheduler.ledger.Store(&next)
	t.scheduler.written = decision.Ledger
	t.askGates(snapshot, decision)

	earlier, recovered := t.scheduler.currentVerdicts(), t.scheduling.failing(clusterKey, 0) != nil
	t.scheduler.verdicts.Store(&decision.Verdicts)
	t.scheduling.clearFailure(clusterKey)
	for name, verdict := range decision.Verdicts {
		if old, known := earlier[name]; !known || old != verdict || recovered {
			t.nodes.enqueue(snapshot.Drain(name).Spec.NodeName)
		}
	}
	return decision.RequeueAt, nil
}
