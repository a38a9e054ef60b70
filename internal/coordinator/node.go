package coordinator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/nodewriter"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// nodePass is one pass over one node.
type nodePass struct {
	*Term
	view cluster.Snapshot
	// node is nil if it is gone.
	node   *cluster.Node
	memory *nodeMemory
	now    time.Time
	again  time.Time
}

// passNode plans, and then carries the plan out: the Node first, then the statuses, then evictions.
func (t *Term) passNode(ctx context.Context, name string) (time.Time, error) {
	// The verdicts are read first, so that none is newer than the view.
	verdicts := t.scheduler.currentVerdicts()
	view := t.store.Snapshot()
	p := &nodePass{Term: t, view: view, node: view.Node(name), memory: t.recall(view, name), now: t.clock.Now()}
	in := lifecycle.Input{
		View: view, Node: name, Verdicts: verdicts, Attempts: p.attempts(name), CanSurge: p.canSurge(ctx, name),
		Handshake: t.config.Handshake, Leader: t.leader, Now: p.now,
	}

	plan := t.claims.plan(in)
	p.wakeAt(plan.Again)
	p.standIn(plan)
	p.holdBackChatter(&plan)

	// A surge that cannot be undone must not keep its node from being restored.
	unsurgeErr := p.unsurge(ctx, plan.Unsurge)
	if isStale(unsurgeErr) {
		return p.again, unsurgeErr
	}
	if err := p.writeNode(ctx, name, plan); err != nil {
		if isStale(err) {
			return p.again, err
		}
		stalled := lifecycle.Stalled(in, err)
		p.wakeAt(stalled.Again)
		return p.again, errors.Join(err, ignoreStale(p.writeSteps(ctx, stalled.Steps)))
	}
	if err := p.writeSteps(ctx, plan.Steps); err != nil {
		return p.again, err
	}
	for _, step := range plan.Steps {
		p.narrate(ctx, step)
		if step.Evict {
			if err := errors.Join(p.surge(ctx, step), p.evict(ctx, step)); err != nil {
				return p.again, err
			}
		}
	}
	return p.again, unsurgeErr
}

func (p *nodePass) wakeAt(at time.Time) { p.again = when.Earliest(p.again, at) }

func (p *nodePass) writeNode(ctx context.Context, name string, plan lifecycle.Plan) error {
	if err := p.confirm(ctx, p.view, name, plan.Confirm); err != nil {
		return err
	}
	if plan.Node == nil {
		return nil
	}
	writer := nodewriter.Writer{Nodes: p.api.Nodes, Options: metav1.PatchOptions{FieldManager: names.FieldManager}}
	written, err := writer.Write(ctx, p.node, *plan.Node, p.now)
	if written != nil {
		err = errors.Join(err, p.store.Refresh(written))
	}
	if err != nil {
		return err
	}
	p.recordOn(ctx, p.node, plan.Events...)

	if plan.Request != nil {
		p.wakeAt(p.now.Add(creationCheck))
		if _, err := p.api.Requests.Create(ctx, plan.Request, metav1.CreateOptions{FieldManager: names.FieldManager}); ignoreStale(err) != nil {
			return fmt.Errorf("creating a request for node %s: %w", name, err)
		}
	}
	return nil
}

func (p *nodePass) writeSteps(ctx context.Context, steps []lifecycle.Step) error {
	for _, step := range steps {
		if err := p.writeStep(ctx, step); err != nil {
			return fmt.Errorf("writing NodeDrain %s: %w", step.Drain.Name, err)
		}
	}
	return nil
}

func (p *nodePass) writeStep(ctx context.Context, step lifecycle.Step) error {
	if step.Unacknowledge {
		return p.unacknowledge(ctx, step.Request)
	}
	drain := step.Drain
	if !equality.Semantic.DeepEqual(drain.Status, step.Next.Status) {
		var err error
		drain, err = p.api.Drains.UpdateStatus(ctx, step.Next, metav1.UpdateOptions{FieldManager: names.FieldManager})
		if err := p.wrote(drain, err); err != nil {
			return err
		}
		p.memory.wroteAt = p.now
		logStep(ctx, step)
		p.tally.Stepped(step.Drain, step.Next)
		p.recordAbout(ctx, step.Drain, step.Events...)
	}
	if step.KeepFinalizer {
		return nil
	}
	_, err := patch(ctx, p.Term, p.api.Drains, drain, kube.SetFinalizer(drain, false))
	return err
}

func logStep(ctx context.Context, step lifecycle.Step) {
	before, after := step.Drain.Status, step.Next.Status
	level := slog.LevelInfo
	switch {
	case slices.ContainsFunc(step.Events, func(event events.Event) bool { return event.Reason == v1.EventDrainError }):
		level = slog.LevelError
	case before.Phase == after.Phase && before.Reason == after.Reason:
		level = slog.LevelDebug
	case after.Phase == v1.PhaseFailed || after.Reason == v1.ReasonError:
		level = slog.LevelWarn
	}
	slog.Log(ctx, level, "a drain changed", "node", step.Drain.Spec.NodeName, "drain", step.Drain.Name,
		"phase", after.Phase, "reason", after.Reason, "message", after.Message)
}

// recordAbout also tells about a drain whose Node is gone, and may still time out.
func (p *nodePass) recordAbout(ctx context.Context, drain *v1.NodeDrain, due ...events.Event) {
	p.recordOn(ctx, &cluster.Node{Meta: cluster.Meta{Name: drain.Spec.NodeName, UID: drain.Spec.NodeUID}}, due...)
}

// recordOn never fails a pass: the status holds the same facts, and a repeat would tell other things twice.
func (p *nodePass) recordOn(ctx context.Context, node *cluster.Node, due ...events.Event) {
	for _, event := range due {
		if err := p.recorder.Record(ctx, node, event, p.clock.Now()); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "an Event was lost", "err", err)
		}
	}
}

func ignoreStale(err error) error {
	if isStale(err) {
		return nil
	}
	return err
}
