package coordinator

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// unansweredWrite is a status write that failed in a way that leaves open whether it was stored.
type unansweredWrite struct {
	// sent has the version that the write was to replace.
	sent     resource
	announce func(context.Context)
}

// writeStatus calls announce once the status is stored. Where the reply is lost, settleUnanswered does: no later reconcile
// would make the same change again, and so none would send its Warning.
func writeStatus[T resource](ctx context.Context, t *Term, client Resource[T], next T, announce func(context.Context)) (T, error) {
	written, err := client.UpdateStatus(ctx, next, metav1.UpdateOptions{FieldManager: names.FieldManager})
	if err != nil {
		if !isStale(err) {
			t.unanswered.Store(next.GetUID(), unansweredWrite{sent: next, announce: announce})
		}
		return written, err
	}
	t.unanswered.Delete(next.GetUID())
	err = t.store.Refresh(written)
	announce(ctx)
	return written, err
}

// settleUnanswered settles an unanswered write to an object, once the snapshot has a later version of that.
func (t *Term) settleUnanswered(ctx context.Context, seen resource) {
	stored, found := t.unanswered.Load(seen.GetUID())
	if !found {
		return
	}
	if write := stored.(unansweredWrite); seen.GetResourceVersion() != write.sent.GetResourceVersion() {
		t.unanswered.Delete(seen.GetUID())
		// To acknowledge a failure changes the conditions, and the failure has happened all the same.
		drain, isDrain := seen.(*v1.NodeDrain)
		withConditions := !isDrain || !drain.Status.Acknowledged
		if slices.Equal(outline(seen, withConditions), outline(write.sent, withConditions)) {
			write.announce(ctx)
		}
	}
}

// outline is what a status has in common with the other tries at the same change.
func outline(object resource, withConditions bool) (facts []string) {
	var conditions []metav1.Condition
	switch object := object.(type) {
	case *v1.NodeDrain:
		facts, conditions = []string{string(object.Status.Phase), string(object.Status.Reason)}, object.Status.Conditions
	case *v1.DrainRequest:
		facts = []string{string(object.Status.Phase)}
	case *v1.DrainPool:
		conditions = object.Status.Conditions
	}
	if !withConditions {
		return facts
	}
	for _, condition := range conditions {
		facts = append(facts, condition.Type, string(condition.Status))
	}
	return facts
}
