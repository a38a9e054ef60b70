package agent

import (
	"context"
	"log/slog"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/feed"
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
	if !feed.Follow(ctx, store, feed.Drains(client).Named(name)) {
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
			following = feed.Follow(ctx, store,
				feed.Requests(client).Named(drain.Spec.Request), feed.Pools(client), feed.Namespaces(client),
				feed.PodsOn(client, node.Name), feed.Budgets(client, metav1.NamespaceAll))
			continue
		default:
			again = w.pass(ctx, view, node, drain)
		}
		a.changed.Wait(ctx, again)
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
}

// pass looks at the drain once, and returns when to look again even if nothing changes.
func (w *witness) pass(ctx context.Context, view cluster.Snapshot, node *cluster.Node, drain *v1.NodeDrain) time.Time {
	now := time.Now()
	policy := precheck.Policy{Pool: view.Pools().NamedOrDefault(drain.Status.Pool), Request: view.RequestOf(drain), Notes: drain.Status.Notes}
	result := precheck.Check(view, node, policy, now)

	// Events come first, since the report lets the drain start.
	due, tellAgain := w.narrator.Tell(drain, result, now)
	for _, event := range due {
		if err := w.recorder.Record(ctx, node, event, time.Now()); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "an Event was lost", "err", err)
		}
	}
	start := w.updater.prepare(node, drain, now)
	reportAgain, err := w.reporter.report(ctx, drain, result, now)
	start()
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "could not report; will try again", "drain", drain.Name, "err", err)
	}
	return when.Earliest(result.ChangesAt, tellAgain, reportAgain)
}
