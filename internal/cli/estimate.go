package cli

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	estimateInterval = 2 * time.Second
	// rereadInterval is how soon an estimate notices that a job has ended, or that pods have moved.
	rereadInterval = 5 * time.Minute
)

// keepEstimate works out a roll's time left as plan does, once its first node shows how long a maintenance takes.
// For a user who may not read the pods, that stays unknown.
func (f *follower) keepEstimate(ctx context.Context) {
	var roll *plan.Roll
	var readAt time.Time
	for pause := tick; ctx.Err() == nil; when.Sleep(ctx, pause) {
		request, drains := f.subject.find(f.store.Snapshot())
		if request == nil || request.Spec.Mode != v1.ModeMaintain || len(drains) < 2 ||
			!slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return drain.Status.Phase == v1.PhaseCompleted }) {
			continue
		}
		if time.Since(readAt) >= rereadInterval {
			roll, readAt = f.readRoll(ctx, request, drains), time.Now()
		}
		estimate, began := progress.Estimate{Unknown: true}, time.Now()
		if roll != nil {
			left, known := roll.Left(drains, f.connection.clock.Now())
			estimate = progress.Estimate{EndsAt: began.Add(left), Unknown: !known}
		}
		f.estimate.Store(&estimate)
		// A large roll takes seconds to play through.
		pause = max(estimateInterval, 10*time.Since(began))
	}
}

func (f *follower) readRoll(ctx context.Context, request *v1.DrainRequest, drains []*v1.NodeDrain) *plan.Roll {
	names := sets.New[string]()
	for _, drain := range drains {
		if !drain.Status.Phase.Finished() {
			names.Insert(drain.Spec.NodeName)
		}
	}
	nodes, err := f.listNodes(ctx, "")
	if err != nil {
		return nil
	}
	facts, err := inspect.Read(ctx, f.client, slices.DeleteFunc(nodes, func(node *corev1.Node) bool { return !names.Has(node.Name) }))
	if err != nil || facts.Lacks("pods") || facts.Lacks("poddisruptionbudgets") {
		return nil
	}
	return plan.New(facts, request, f.connection.clock.Now())
}
