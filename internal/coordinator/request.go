package coordinator

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func (t *Term) reconcileRequest(ctx context.Context, name string) (time.Time, error) {
	snapshot := t.store.Snapshot()
	request := snapshot.Request(name)
	if request == nil {
		return when.Never, nil
	}
	t.settleUnanswered(ctx, request)
	plan := requests.Next(snapshot, request, t.requests.failing(name, lifecycle.ErrorGracePeriod), t.clock.Now())
	plan.PruneAfter(t.config.KeepRequests, snapshot, request, t.clock.Now())
	if request.Status.Phase == "" {
		if err := t.confirmTargets(ctx, snapshot, request); err != nil {
			return when.Never, err
		}
	}
	if plan.Unacknowledge {
		return when.Never, t.unacknowledge(ctx, request)
	}
	if now := t.clock.Now(); differsOnlyInSummary(request.Status, plan.Status, requestFacts) && !t.summaries.allow(request.UID, now) {
		plan.Status, plan.RequeueAt = request.Status, when.Earliest(plan.RequeueAt, now.Add(summaryInterval))
	}
	if err := t.writeRequest(ctx, request, plan); err != nil {
		return when.Never, fmt.Errorf("writing DrainRequest %s: %w", name, err)
	}
	if plan.Prune {
		slog.InfoContext(ctx, "pruning an old request", "request", name)
		preconditions := metav1.Preconditions{UID: &request.UID, ResourceVersion: &request.ResourceVersion}
		return when.Never, t.api.Requests.Delete(ctx, name, metav1.DeleteOptions{Preconditions: &preconditions})
	}
	if len(plan.Create) == 0 {
		return plan.RequeueAt, nil
	}
	return t.clock.Now().Add(creationCheck), t.api.CreateDrains(ctx, plan.Create)
}

// confirmTargets checks the snapshot before a request's nodes are fixed for good. A script may well create or
// label a node, and ask for its drain in the next instant.
func (t *Term) confirmTargets(ctx context.Context, snapshot cluster.Snapshot, request *v1.DrainRequest) error {
	targets, missing := requests.Targets(snapshot, request.Spec)
	if request.Spec.NodeSelector == nil {
		for _, name := range missing {
			// One that is really missing fails the request anyway, and so does a name that none can have.
			if len(validation.IsDNS1123Subdomain(name)) == 0 {
				return confirmVersion(ctx, t.api.Nodes, name, "")
			}
		}
		return nil
	}
	live, err := t.api.ListNodes(ctx, cluster.Compile(request.Spec.NodeSelector))
	if err != nil {
		return err
	}
	if current, _ := requests.Targets(live, request.Spec); !slices.Equal(targets, current) {
		return fmt.Errorf("%w: the nodes of request %s", errStale, request.Name)
	}
	return nil
}

func (t *Term) writeRequest(ctx context.Context, request *v1.DrainRequest, plan requests.Plan) (err error) {
	if plan.Finalizer && request.DeletionTimestamp == nil {
		if request, err = patch(ctx, t, t.api.Requests, request, kube.SetFinalizer(request, true)); err != nil {
			return err
		}
	}
	if earlier := request.Status; !equality.Semantic.DeepEqual(earlier, plan.Status) {
		next := *request
		next.Status = plan.Status
		request, err = writeStatus(ctx, t, t.api.Requests, &next, func(ctx context.Context) { t.tellOfRequest(ctx, &earlier, &next) })
		if err != nil {
			return err
		}
	}
	if !plan.Finalizer {
		_, err = patch(ctx, t, t.api.Requests, request, kube.SetFinalizer(request, false))
	}
	return err
}

// tellOfRequest logs, notifies and warns as follows from a change to a request's status.
func (t *Term) tellOfRequest(ctx context.Context, earlier *v1.DrainRequestStatus, request *v1.DrainRequest) {
	before := earlier.Phase
	if overdue := requests.JobsOverdue(&request.Status); overdue != "" && !meta.IsStatusConditionTrue(earlier.Conditions, v1.ConditionDegraded) {
		event := events.New(v1.EventDrainTimedOut, overdue)
		event.Annotations = map[string]string{v1.RequestAnnotation: request.Name, v1.ModeAnnotation: string(request.Spec.Mode)}
		t.record(ctx, events.OnOwn("DrainRequest", request), event)
	}
	if status := request.Status; before != status.Phase {
		slog.InfoContext(ctx, "a request changed", "request", request.Name, "phase", status.Phase, "message", status.Message)
	}
	t.notify(oncall.OfRequest(before, request)...)
	if before == "" && request.Status.Phase == v1.RequestFailed {
		t.warnOfFailure(ctx, request)
	}
}

// warnOfFailure is for a request that fails before it has a node, on which an Event could go.
func (t *Term) warnOfFailure(ctx context.Context, request *v1.DrainRequest) {
	facts := map[string]string{v1.RequestAnnotation: request.Name, v1.ModeAnnotation: string(request.Spec.Mode)}
	if halted := admission.HaltedBy(t.store.Snapshot(), request); len(halted) > 0 {
		facts[v1.PoolAnnotation] = halted[0]
	}
	event := events.New(v1.EventDrainFailed, wording.RequestFailed(request, facts[v1.PoolAnnotation]))
	event.Annotations = facts
	t.record(ctx, events.OnOwn("DrainRequest", request), event)
}
