package coordinator

import (
	"context"
	"log/slog"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/drain/teams"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// record never fails a reconcile: the status holds the same facts, and a repeat would tell other things twice.
func (t *Term) record(ctx context.Context, about corev1.ObjectReference, event events.Event) {
	t.notify(oncall.OfEvent(about, event)...)
	if err := t.recorder.RecordOn(ctx, about, event, t.clock.Now()); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "an Event was lost", "err", err)
	}
}

func (t *Term) notify(items ...oncall.Item) {
	if t.api.Notify == nil {
		return
	}
	for _, item := range items {
		t.api.Notify(item)
	}
}

// tellTeams only queues its Events, so that they delay no eviction.
func (r *nodeReconcile) tellTeams(step lifecycle.Step) {
	notices, requeueAt := teams.Waiting(r.snapshot, step, r.config.ProgressInterval, r.now)
	r.requeue(requeueAt)
	for _, notice := range notices {
		r.requeue(r.outbox.Offer(notice, r.now))
	}
}

func (r *nodeReconcile) tellOfRemoval(ctx context.Context, step lifecycle.Step, removal evict.Removal) {
	pod := removal.Pod
	r.outbox.Offer(teams.Removed(r.snapshot, step, removal), r.now)
	if removal.Delete {
		memory := r.memory.of(step.Drain)
		memory.deleted = append(memory.deleted, v1.PodEntry{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Action: v1.ActionDelete, State: v1.PodShuttingDown})
	}
	if removal.Forced {
		r.recordOn(ctx, r.node, events.ForDrain(step.Next, nil, v1.EventPodForceDeleted, wording.ForceDeleted(step.Next, step.Check, pod)))
	}
}

// deliverNotices empties the outbox until ctx ends.
func (t *Term) deliverNotices(ctx context.Context) {
	t.outbox.Run(ctx, func(notice events.Notice) {
		ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
		defer cancel()
		t.record(ctx, notice.About, notice.Event)
	})
}
