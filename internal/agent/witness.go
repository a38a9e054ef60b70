package agent

import (
	"context"
	"log/slog"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// witness follows one drain until the Node stops naming it, or it has come to rest.
func (a *Agent) witness(ctx context.Context, name string) {
	// A command is not killed just because its drain has ended. Only the agent's own end does that.
	updater := &updater{agent: a, lifetime: ctx, drain: name}
	defer updater.running.Wait()
	ctx, stopWatches := context.WithCancel(ctx)
	defer stopWatches()
	defer a.drain.Store(nil)

	client := a.client
	store := cluster.NewStore(func(cluster.Change) { a.changed.Ring() })
	if !watch.Follow(ctx, store, watch.Drains(client).Named(name)) {
		return
	}
	w := &witness{
		agent:    a,
		narrator: events.Narrator{Interval: a.config.ProgressInterval},
		reporter: &reporter{drains: client.Drains},
		updater:  updater,
		recorder: events.NewRecorder(client.NodeEvents(), names.Agent),
	}
	updater.reporter = w.reporter
	for following := false; ctx.Err() == nil && a.namedDrain() == name; {
		view, node, again := store.Snapshot(), a.node(), when.Never
		drain := view.Drain(name)
		if node == nil || drain == nil || drain.Spec.NodeUID != node.UID || drain.Status.Phase == "" {
			drain = nil
		}
		a.drain.Store(drain)
		switch {
		case drain == nil:
		case isAtRest(drain, node):
			return
		case !following:
			following = watch.Follow(ctx, store,
				watch.Requests(client).Named(drain.Spec.Request), watch.Pools(client), watch.Namespaces(client),
				watch.PodsOn(client, node.Name), watch.Budgets(client, metav1.NamespaceAll))
			continue
		default:
			again = w.pass(ctx, view, node, drain)
		}
		a.changed.Wait(ctx, a.clock.Local(again))
	}
}

// isAtRest is true of a node that is left drained, perhaps for weeks, once its report says so too.
func isAtRest(drain *v1.NodeDrain, node *cluster.Node) bool {
	status := drain.Status
	return status.Phase == v1.PhaseDrained && status.Slot == nil && (status.Report == nil || status.Report.Remaining.Count == 0) &&
		node.Annotations[v1.StateAnnotation] == string(v1.PhaseDrained)
}

type witness struct {
	agent    *Agent
	narrator events.Narrator
	reporter *reporter
	updater  *updater
	recorder *events.Recorder
	// outOfTouch means that the last report failed, so the watches may have too.
	outOfTouch bool
}

// pass looks at the drain once, and returns when to look again even if nothing changes.
func (w *witness) pass(ctx context.Context, view cluster.Snapshot, node *cluster.Node, drain *v1.NodeDrain) time.Time {
	now := w.agent.clock.Now()
	result := precheck.Check(view, node, precheck.PolicyOf(view, drain), now)

	narrator := w.narrator
	due, tellAgain := narrator.Tell(drain, result, now)
	if (w.outOfTouch || slices.ContainsFunc(due, isWarning)) && !w.isCurrent(ctx, drain) {
		return now.Add(reportGap)
	}
	w.narrator = narrator

	// Events come first, since the report lets the drain start.
	for _, event := range due {
		if err := w.recorder.Record(ctx, node, event, w.agent.clock.Now()); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "an Event was lost", "err", err)
		}
	}
	start := w.updater.prepare(node, drain, now)
	reportAgain, err := w.reporter.report(ctx, drain, result, now)
	start()
	if w.outOfTouch = err != nil; w.outOfTouch && ctx.Err() == nil {
		slog.WarnContext(ctx, "could not report; will try again", "drain", drain.Name, "err", err)
	}
	return when.Earliest(result.ChangesAt, tellAgain, reportAgain)
}

func isWarning(event events.Event) bool { return event.Type == corev1.EventTypeWarning }

// isCurrent asks the API server whether the drain still waits as the view says. After an outage, requests
// get through before the watches have caught up.
func (w *witness) isCurrent(ctx context.Context, drain *v1.NodeDrain) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	view, err := watch.Read(ctx, watch.Drains(w.agent.client).Named(drain.Name))
	live := view.Drain(drain.Name)
	return err == nil && live != nil && live.Status.Phase == drain.Status.Phase && equality.Semantic.DeepEqual(live.Status.Wait, drain.Status.Wait)
}
