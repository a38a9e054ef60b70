package coordinator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/status/policies"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// No decision reads a DrainPolicy's status, and tenants decide how often it changes. So it has a worker of its own, and is paced.
const (
	// policyDelay lets the policies of one apply share a reconcile.
	policyDelay = 100 * time.Millisecond
	// recountDelay is how long the changes to a namespace's pods are gathered.
	recountDelay = 10 * time.Second
	// policyWritesPerSecond is for all namespaces together.
	policyWritesPerSecond = 5
	// policyTurn is the most writes of one reconcile, so that a namespace with thousands of policies does not starve the others.
	policyTurn = 20
)

func newPolicyLimiter() *rate.Limiter { return rate.NewLimiter(policyWritesPerSecond, 2*policyTurn) }

// reconcilePolicies writes the statuses of one namespace's DrainPolicies.
func (t *Term) reconcilePolicies(ctx context.Context, namespace string) (requeueAt time.Time, errs error) {
	now, written := t.clock.Now(), 0
	for _, status := range policies.In(t.store.Snapshot(), namespace, now) {
		requeueAt = when.Earliest(requeueAt, status.ChangesAt)
		next := *status.Policy.DrainPolicy
		if equality.Semantic.DeepEqual(next.Status, status.DrainPolicyStatus) {
			continue
		}
		if written++; written > policyTurn || !t.policyWrites.AllowN(now, 1) {
			return now.Add(recountDelay), errs
		}
		next.Status = status.DrainPolicyStatus
		if err := t.wrote(t.api.Policies(namespace).UpdateStatus(ctx, &next, metav1.UpdateOptions{FieldManager: names.FieldManager})); err != nil {
			errs = errors.Join(errs, fmt.Errorf("writing DrainPolicy %s: %w", status.Policy, err))
		}
	}
	return requeueAt, errs
}

// routeToPolicies wakes the namespace whose policies' statuses a change may have outdated.
func (t *Term) routeToPolicies(snapshot cluster.Snapshot, change cluster.Change, row any) {
	switch row := row.(type) {
	case *cluster.Policy:
		if before, after := sides[cluster.Policy](change); before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation {
			t.policies.enqueueAfter(row.Namespace, policyDelay)
		}
	case *cluster.Pod:
		before, after := sides[cluster.Pod](change)
		isSame := before != nil && after != nil && before.Live() == after.Live() && maps.Equal(before.Labels, after.Labels)
		if !isSame && len(snapshot.PoliciesIn(row.Namespace)) > 0 {
			t.policies.enqueueAfter(row.Namespace, recountDelay)
		}
	}
}
