package coordinator

import (
	"context"
	"maps"
	"slices"
	"sync"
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
	queue   admission.Queue
	changes admission.Changes
	// verdicts are those that reconciles go by. unpublished are newer, and wait for their ledger to be stored.
	verdicts    verdicts
	unpublished map[string]admission.Verdict
	// namespaces are those whose pods and PDBs the last decision rests on, and nodes those whose health and pods it does.
	namespaces, nodes watchSet
	// hasClosed is the last decision's HasClosed.
	hasClosed atomic.Bool
	// failure is nil unless the last cycle failed.
	failure atomic.Pointer[scheduleFailure]
}

// verdicts holds the verdict on each drain that has one. It is safe for concurrent use.
type verdicts struct {
	mu      sync.RWMutex
	byDrain map[string]admission.Verdict
}

func (v *verdicts) on(drains []*v1.NodeDrain) map[string]admission.Verdict {
	v.mu.RLock()
	defer v.mu.RUnlock()
	found := map[string]admission.Verdict{}
	for _, drain := range drains {
		if verdict, judged := v.byDrain[drain.Name]; judged {
			found[drain.Name] = verdict
		}
	}
	return found
}

// publish returns the drains whose verdicts are new. A zero Verdict withdraws one.
func (v *verdicts) publish(next map[string]admission.Verdict) (changed []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byDrain == nil {
		v.byDrain = map[string]admission.Verdict{}
	}
	for name, verdict := range next {
		if verdict == (admission.Verdict{}) {
			delete(v.byDrain, name)
		} else if verdict != v.byDrain[name] {
			v.byDrain[name], changed = verdict, append(changed, name)
		}
	}
	return changed
}

// revoke takes back grants before their slots are dropped, so that no reconcile cordons on one in between.
func (v *verdicts) revoke(drains []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range drains {
		if v.byDrain[name].Granted {
			delete(v.byDrain, name)
		}
	}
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

	// The changes are taken first, so that the snapshot has them all.
	changed := t.scheduler.changes.Take()
	snapshot, now := t.store.Snapshot(), t.clock.Now()
	t.answers.NoteReturns(snapshot, now)
	decision := t.scheduler.queue.Admit(admission.Input{
		Snapshot: snapshot, Changed: changed, Ledger: current.Ledger, Gates: t.answers.Gates(snapshot.Pools(), now), Now: now,
	})
	if t.scheduler.unpublished == nil {
		t.scheduler.unpublished = map[string]admission.Verdict{}
	}
	maps.Copy(t.scheduler.unpublished, decision.Verdicts)
	moreNamespaces, moreNodes := t.scheduler.namespaces.replace(decision.Namespaces), t.scheduler.nodes.replace(decision.Nodes)
	if hadClosed := t.scheduler.hasClosed.Swap(decision.HasClosed); moreNamespaces || moreNodes || decision.HasClosed && !hadClosed {
		// A change since the snapshot has woken nobody.
		t.scheduling.enqueueAfter(clusterKey, budgetDelay)
	}
	t.scheduler.verdicts.revoke(decision.Dropped)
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

	for _, name := range t.scheduler.verdicts.publish(t.scheduler.unpublished) {
		if drain := snapshot.Drain(name); drain != nil {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
	}
	t.scheduler.unpublished = nil
	if recovered := t.scheduler.failure.Swap(nil) != nil; recovered {
		t.enqueueNodes(snapshot.Drains())
	}
	return decision.RequeueAt, nil
}
