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

	"github.com/nodedrain/nodedrain/internal/drain/history"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/nodewriter"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// nodeReconcile is one reconcile over one node.
type nodeReconcile struct {
	*Term
	snapshot cluster.Snapshot
	// node is nil if it is gone.
	node      *cluster.Node
	memory    *nodeMemory
	now       time.Time
	requeueAt time.Time
}

// reconcileNode takes every drain of one node one step further.
func (t *Term) reconcileNode(ctx context.Context, name string) (time.Time, error) {
	// The verdicts are read first, so that none is newer than the snapshot.
	verdicts := t.scheduler.verdicts.on(t.store.Snapshot().DrainsOn(name))
	snapshot := t.store.Snapshot()
	for _, drain := range snapshot.DrainsOn(name) {
		t.settleUnanswered(ctx, drain)
	}
	r := &nodeReconcile{Term: t, snapshot: snapshot, node: snapshot.Node(name), memory: t.memoryOf(snapshot, name), now: t.clock.Now()}
	err := r.run(ctx, lifecycle.Input{
		Snapshot: snapshot, NodeName: name, Verdicts: verdicts, Attempts: r.attempts(name), Evicted: t.evicted.on(snapshot, name, r.now),
		Handshake: t.config.Handshake, Leader: t.leader, Now: r.now,
	})
	return r.requeueAt, err
}

func (r *nodeReconcile) run(ctx context.Context, in lifecycle.Input) error {
	// 1. Decide. Nothing is written yet.
	r.settleRemovals(ctx, in.NodeName)
	plan := r.inFlight.plan(in, lifecycle.PlanNode)
	r.requeue(plan.RequeueAt)
	r.standIn(plan)
	r.debounceStatus(&plan)

	// 2. Undo the surges that no drain wants. One that cannot be undone must not keep the node cordoned.
	unsurgeErr := r.unsurge(ctx, plan.Unsurge)
	if isStale(unsurgeErr) {
		return unsurgeErr
	}

	// 3. Write the Node. First confirm what cannot be taken back, and withdraw Drained where the cordon is to go.
	if err := r.writeNode(ctx, in.NodeName, &plan); err != nil {
		return r.reportWriteError(ctx, in, err)
	}

	// 4. Create the requests that the Node asks for. One that is refused must not hold up the drains that the node has.
	requestErr := r.createRequests(ctx, plan.Requests)

	// 5. Write each NodeDrain's status, and its Events.
	if err := r.writeSteps(ctx, plan.Steps); err != nil {
		return err
	}

	// 6. Run hooks, ask for room, and evict. A Job or a placeholder that fails must not hold up the pods that can go.
	errs := []error{unsurgeErr, requestErr}
	for _, step := range plan.Steps {
		r.emitAgentEvents(ctx, step)
		r.recordForTeams(ctx, step)
		r.evicted.forget(in.NodeName, step.Evicted)
		errs = append(errs, r.syncHooks(ctx, step), r.syncPlaceholders(ctx, step))
		r.surge(ctx, step)
		if len(step.Members) > 0 {
			step.Check.Pods = step.Members
		} else if !step.Evict || step.Outside {
			continue
		}
		if err := r.evict(ctx, step); err != nil {
			return err
		}
	}
	return errors.Join(errs...)
}

// reportWriteError puts an error in the status of each drain that it holds up, and returns it.
func (r *nodeReconcile) reportWriteError(ctx context.Context, in lifecycle.Input, err error) error {
	if isStale(err) {
		return err
	}
	plan := lifecycle.PlanAfterWriteError(in, err)
	r.requeue(plan.RequeueAt)
	return errors.Join(err, ignoreStale(r.writeSteps(ctx, plan.Steps)))
}

func (r *nodeReconcile) requeue(at time.Time) { r.requeueAt = when.Earliest(r.requeueAt, at) }

func (r *nodeReconcile) writeNode(ctx context.Context, name string, plan *lifecycle.Plan) error {
	if err := r.confirm(ctx, r.snapshot, name, plan.Confirm); err != nil {
		return err
	}
	if plan.Node == nil {
		r.refusals.Delete(name)
		return nil
	}
	if err := r.withdrawDrained(ctx, plan.Steps); err != nil {
		return err
	}
	writer := nodewriter.Writer{Nodes: r.api.Nodes, Options: metav1.PatchOptions{FieldManager: names.FieldManager}}
	result, err := writer.WriteAdmitted(ctx, r.node, *plan.Node, r.knownRefusals(), r.now)
	r.rememberRefusals(result.Refusals)
	if result.Node != nil {
		r.memory.wroteNodeAt = r.now
		err = errors.Join(err, r.store.Refresh(result.Node))
	}
	if err != nil {
		return err
	}
	plan.NoteRefusals(result.Refusals, r.now)
	r.recordOn(ctx, r.node, plan.Events...)
	return nil
}

func (r *nodeReconcile) createRequests(ctx context.Context, requests []*v1.DrainRequest) error {
	var errs []error
	for _, request := range requests {
		r.requeue(r.now.Add(creationCheck))
		if _, err := r.api.Requests.Create(ctx, request, metav1.CreateOptions{FieldManager: names.FieldManager}); ignoreStale(err) != nil {
			errs = append(errs, fmt.Errorf("creating a request for node %s: %w", r.node.Name, err))
		}
	}
	return errors.Join(errs...)
}

// withdrawDrained keeps a leader that dies after an uncordon from leaving a NodeDrain that calls the node drained.
func (r *nodeReconcile) withdrawDrained(ctx context.Context, steps []lifecycle.Step) error {
	for _, step := range steps {
		if step.Withdrawn == nil {
			continue
		}
		written, err := writeStatus(ctx, r.Term, r.api.Drains, step.Withdrawn, func(context.Context) {})
		if err != nil {
			return fmt.Errorf("writing NodeDrain %s: %w", step.Drain.Name, err)
		}
		step.Next.ResourceVersion = written.ResourceVersion
	}
	return nil
}

func (r *nodeReconcile) writeSteps(ctx context.Context, steps []lifecycle.Step) error {
	for _, step := range steps {
		if err := r.writeStep(ctx, step); err != nil {
			return fmt.Errorf("writing NodeDrain %s: %w", step.Drain.Name, err)
		}
	}
	return nil
}

func (r *nodeReconcile) writeStep(ctx context.Context, step lifecycle.Step) error {
	if step.Unacknowledge {
		return r.unacknowledge(ctx, step.Request)
	}
	drain := step.Drain
	if !equality.Semantic.DeepEqual(drain.Status, step.Next.Status) {
		memory := r.memory.of(step.Drain)
		step.Next.Status.History = history.Next(history.Input{
			Snapshot: r.snapshot, Before: step.Drain, After: step.Next, Check: step.Check, Deleted: memory.deleted, Now: r.now,
		})
		var err error
		drain, err = writeStatus(ctx, r.Term, r.api.Drains, step.Next, func(ctx context.Context) {
			r.memory.wroteAt, memory.deleted = r.now, nil
			logStep(ctx, step)
			r.counters.Stepped(step.Drain, step.Next, r.now)
			r.notify(oncall.OfDrain(step.Drain, step.Next, step.Check, r.now)...)
			r.recordAbout(ctx, step.Drain, step.Events...)
		})
		if err != nil {
			return err
		}
	}
	if step.KeepFinalizer {
		return nil
	}
	_, err := patch(ctx, r.Term, r.api.Drains, drain, kube.SetFinalizer(drain, false))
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

// recordAbout also records Events about a drain whose Node is gone, and may still time out.
func (r *nodeReconcile) recordAbout(ctx context.Context, drain *v1.NodeDrain, due ...events.Event) {
	r.recordOn(ctx, &cluster.Node{Meta: cluster.Meta{Name: drain.Spec.NodeName, UID: drain.Spec.NodeUID}}, due...)
}

func (r *nodeReconcile) recordOn(ctx context.Context, node *cluster.Node, due ...events.Event) {
	for _, event := range due {
		r.record(ctx, events.OnNode(node), event)
	}
}

func ignoreStale(err error) error {
	if isStale(err) {
		return nil
	}
	return err
}
