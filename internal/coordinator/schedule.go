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
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// scheduler is what the scheduling loop keeps between reconciles.
type scheduler struct {
	// ledger is the last version read or written, or nil if it has to be read again.
	ledger atomic.Pointer[ledger.Version]
	// written is the ledger as this term last left it.
	written admission.Ledger
	// verdicts is replaced whole, and never changed.
	verdicts atomic.Pointer[map[string]admission.Verdict]
	// namespaces are those whose pods and PDBs the last decision rests on, and nodes those whose health and pods it does.
	namespaces, nodes watchSet
	demands           admission.Cache
	// failure is nil unless the last cycle failed.
	failure atomic.Pointer[scheduleFailure]
}

func (s *scheduler) currentVerdicts() map[string]admission.Verdict {
	if verdicts := s.verdicts.Load(); verdicts != nil {
		return *verdicts
	}
	return nil
}

// watchSet is a set of names that the scheduler replaces whole, and the watches read.
type watchSet struct {
	names atomic.Pointer[sets.Set[string]]
}

func (w *watchSet) has(name string) bool {
	names := w.names.Load()
	return names != nil && names.Has(name)
}

// replace reports whether a name has been added.
func (w *watchSet) replace(names sets.Set[string]) (grew bool) {
	earlier := w.names.Swap(&names)
	return names.Len() > 0 && (earlier == nil || !earlier.IsSuperset(names))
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
			showing := toShowError(t.store.Snapshot())
			t.scheduler.failure.Store(&scheduleFailure{err: err, drains: showing})
			for _, node := range showing {
				t.nodes.enqueue(node)
			}
		}
	}
	return requeueAt, err
}

// maxShowingError is how many queued drains say that the scheduler fails. Each of the others would be a write, and a minute
// later another with a Warning, to an API server that may be in trouble already.
const maxShowingError = 10

// scheduleFailure is why no drain starts.
type scheduleFailure struct {
	err error
	// drains maps those that are to show it to their nodes.
	drains map[string]string
}

// errorFor returns what a queued drain is to show of the scheduler's failure, or nil.
func (s *scheduler) errorFor(drain *v1.NodeDrain) error {
	if failure := s.failure.Load(); failure != nil && failure.drains[drain.Name] != "" {
		return failure.err
	}
	return nil
}

// toShowError picks one queued drain of each request, those that show an error already first.
func toShowError(snapshot cluster.Snapshot) map[string]string {
	drains := slices.DeleteFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return !admission.IsQueued(drain) })
	showing, requests := map[string]string{}, sets.New[string]()
	for _, hasError := range []bool{true, false} {
		for _, drain := range drains {
			if (drain.Status.Error != nil) == hasError && len(showing) < maxShowingError && !requests.Has(drain.Spec.Request) {
				showing[drain.Name] = drain.Spec.NodeName
				requests.Insert(drain.Spec.Request)
			}
		}
	}
	return showing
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
	if moreNamespaces, moreNodes := t.scheduler.namespaces.replace(decision.Namespaces), t.scheduler.nodes.replace(decision.Nodes); moreNamespaces || moreNodes {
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

	earlier := t.scheduler.currentVerdicts()
	t.scheduler.verdicts.Store(&decision.Verdicts)
	recovered := t.scheduler.failure.Swap(nil) != nil
	for name, verdict := range decision.Verdicts {
		if old, known := earlier[name]; !known || old != verdict || recovered {
			t.nodes.enqueue(snapshot.Drain(name).Spec.NodeName)
		}
	}
	return decision.RequeueAt, nil
}
