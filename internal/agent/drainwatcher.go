package agent

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// watchDrain follows one drain until the Node stops naming it, or it has come to rest.
func (a *Agent) watchDrain(ctx context.Context, name string) {
	// A command is not killed just because its drain has ended. Only the agent's own end does that.
	updater := &updater{agent: a, lifetime: ctx, drain: name}
	defer updater.running.Wait()
	ctx, stopWatches := context.WithCancel(ctx)
	defer stopWatches()
	defer a.drain.Store(nil)

	client := a.client
	store := cluster.NewStore(func(cluster.Change) { a.changed.Notify() })
	if !watch.Follow(ctx, store, watch.Drains(client).Named(name), watch.Pools(client), watch.PodsOn(client, a.config.NodeName)) {
		return
	}
	// It lasts only as long as the drain, so that an idle agent stays small.
	queue := events.NewQueue(events.NewRecorder(client.Events(), names.Agent))
	var sending sync.WaitGroup
	defer sending.Wait()
	defer stopWatches()
	sending.Go(func() { queue.Run(ctx) })

	w := NewDrainWatcher(API{Drains: client.Drains, Events: queue, ReadDrain: a.readDrain, Now: a.clock.Now}, a.config.ProgressInterval)
	w.updater, updater.reporter = updater, w.reporter
	for followed := sets.New[string](); ctx.Err() == nil && a.namedDrain() == name; {
		snapshot, node, requeueAt := store.Snapshot(), a.node(), when.Never
		drain := snapshot.Drain(name)
		if node == nil || drain == nil || drain.Spec.NodeUID != node.UID || drain.Status.Phase == "" {
			drain = nil
		}
		a.drain.Store(drain)
		if drain != nil {
			if isAtRest(drain, node) {
				return
			}
			more := sourcesFor(client, snapshot, node, drain, a.clock.Now())
			if maps.DeleteFunc(more, func(key string, _ watch.Source) bool { return followed.Has(key) }); len(more) > 0 {
				followed = followed.Union(sets.KeySet(more))
				watch.Follow(ctx, store, slices.Collect(maps.Values(more))...)
				continue
			}
			requeueAt = w.Reconcile(ctx, snapshot, node, drain)
		}
		a.changed.Wait(ctx, a.clock.Local(requeueAt))
	}
}

// sourcesFor returns what the pre-check reads besides the pools and the node's pods, each under a key of its own. A large
// cluster has thousands of PDBs and namespaces, of which one node's pods need few.
func sourcesFor(
	client lean.Groups, snapshot cluster.Snapshot, node *cluster.Node, drain *v1.NodeDrain, now time.Time,
) map[string]watch.Source {
	sources := map[string]watch.Source{"request": watch.Requests(client).Named(drain.Spec.Request)}
	policy := precheck.PolicyOf(snapshot, node, drain)
	needsLabels := slices.ContainsFunc(policy.Pool.Spec.Rules, func(rule v1.Rule) bool { return rule.NamespaceSelector != nil })
	for _, plan := range precheck.Check(snapshot, node, policy, now).Pods {
		namespace := plan.Pod.Namespace
		if needsLabels {
			sources["labels of "+namespace] = watch.Namespaces(client).Named(namespace)
		}
		// No PDB has a say about a pod that stays in any case, or that has stopped.
		if plan.State != v1.PodResident && plan.State != v1.PodFinished {
			sources["PDBs of "+namespace] = watch.Budgets(client, namespace)
		}
	}
	return sources
}

// isAtRest is true of a node that is left drained, perhaps for weeks, once its report says so too.
func isAtRest(drain *v1.NodeDrain, node *cluster.Node) bool {
	status := drain.Status
	return status.Phase == v1.PhaseDrained && status.Slot == nil && (status.Report == nil || status.Report.Remaining.Count == 0) &&
		node.Annotations[v1.StateAnnotation] == string(v1.PhaseDrained)
}

func (a *Agent) readDrain(ctx context.Context, name string) (*v1.NodeDrain, error) {
	snapshot, err := watch.Read(ctx, watch.Drains(a.client).Named(name))
	if err != nil {
		return nil, err
	}
	return snapshot.Drain(name), nil
}

// API is all that a DrainWatcher asks of the world outside. The simulation puts a model behind it.
type API struct {
	Drains lean.Patcher[*v1.NodeDrain]
	// Events never waits for the API server.
	Events events.Sink
	// ReadDrain asks the API server, not the watch. It returns nil for a drain that is gone.
	ReadDrain func(ctx context.Context, name string) (*v1.NodeDrain, error)
	Now       func() time.Time
}

// DrainWatcher pre-checks one drain's node, reports on it, and emits its Events.
type DrainWatcher struct {
	api      API
	pacer    events.Pacer
	reporter *reporter
	// updater is nil where there is no host to update.
	updater *updater
	// lastReportFailed means that the watches may have failed too.
	lastReportFailed bool
}

// NewDrainWatcher returns a DrainWatcher that repeats its Events at this interval.
func NewDrainWatcher(api API, interval time.Duration) *DrainWatcher {
	return &DrainWatcher{api: api, pacer: events.Pacer{Interval: interval}, reporter: &reporter{drains: api.Drains}}
}

// Reconcile looks at the drain once, and returns when to look again even if nothing changes.
func (w *DrainWatcher) Reconcile(ctx context.Context, snapshot cluster.Snapshot, node *cluster.Node, drain *v1.NodeDrain) time.Time {
	now := w.api.Now()
	policy := precheck.PolicyOf(snapshot, node, drain)
	policy.Moved = nil // An agent sees only its own node's pods.
	result := precheck.Check(snapshot, node, policy, now)

	pacer := w.pacer
	due, eventsAt := pacer.Due(drain, result, now)
	if (w.lastReportFailed || slices.ContainsFunc(due, isWarning)) && !w.isCurrent(ctx, drain) {
		return now.Add(reportGap)
	}
	w.pacer = pacer

	// Events come first, since the report lets the drain start.
	for _, event := range due {
		if err := w.api.Events.RecordOn(ctx, events.OnNode(node), event, w.api.Now()); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "an Event was lost", "err", err)
		}
	}
	start := func() {}
	if w.updater != nil {
		start = w.updater.prepare(policy.Pool, node, drain, now)
	}
	reported := result
	if drain.Status.Phase == v1.PhaseReturning {
		// The pods that land on a node which is handed back do not have to leave, and each would be a write.
		reported = precheck.Result{Pods: result.Exceptions()}
	}
	reportAt, err := w.reporter.report(ctx, drain, reported, now)
	start()
	if w.lastReportFailed = err != nil; w.lastReportFailed && ctx.Err() == nil {
		slog.WarnContext(ctx, "could not report; will try again", "drain", drain.Name, "err", err)
	}
	return when.Earliest(result.ChangesAt, eventsAt, reportAt)
}

func isWarning(event events.Event) bool { return event.Type == corev1.EventTypeWarning }

// isCurrent asks the API server whether the drain still waits as the snapshot says. After an outage, requests
// get through before the watches have caught up.
func (w *DrainWatcher) isCurrent(ctx context.Context, drain *v1.NodeDrain) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	live, err := w.api.ReadDrain(ctx, drain.Name)
	return err == nil && live != nil && live.Status.Phase == drain.Status.Phase &&
		equality.Semantic.DeepEqual(live.Status.Wait, drain.Status.Wait)
}
