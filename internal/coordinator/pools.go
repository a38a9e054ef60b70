package coordinator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission/windows"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func (t *Term) reconcilePools(ctx context.Context, _ string) (time.Time, error) {
	snapshot := t.store.Snapshot()
	now, requeueAt := t.clock.Now(), when.Never
	errs := []error{t.pruneJobs(ctx, snapshot)}
	if snapshot.Pools().Named(v1.DefaultPool) == nil {
		requeueAt = now.Add(creationCheck)
		pool := &v1.DrainPool{ObjectMeta: metav1.ObjectMeta{Name: v1.DefaultPool}}
		if _, err := t.api.Pools.Create(ctx, pool, metav1.CreateOptions{FieldManager: names.FieldManager}); err != nil {
			errs = append(errs, fmt.Errorf("creating the default pool: %w", err))
		}
	}
	for _, request := range rollout.Requests(snapshot) {
		requeueAt = now.Add(creationCheck)
		if _, err := t.api.Requests.Create(ctx, request, metav1.CreateOptions{FieldManager: names.FieldManager}); err != nil {
			errs = append(errs, fmt.Errorf("creating request %s: %w", request.Name, err))
		}
	}
	statuses := pools.Statuses(snapshot, t.answers.Gates(snapshot.Pools(), now), now)
	for _, pool := range snapshot.Pools() {
		requeueAt = when.Earliest(requeueAt, windows.At(pool.Spec.Windows, now).Until)
		if next := *pool.DrainPool; !equality.Semantic.DeepEqual(next.Status, statuses[pool.Name]) {
			next.Status = statuses[pool.Name]
			if err := t.wrote(t.api.Pools.UpdateStatus(ctx, &next, metav1.UpdateOptions{FieldManager: names.FieldManager})); err != nil {
				errs = append(errs, fmt.Errorf("writing DrainPool %s: %w", pool.Name, err))
			} else {
				t.warnOfBreaker(ctx, pool.DrainPool, next.Status)
			}
		}
	}
	return requeueAt, errors.Join(errs...)
}

// warnOfBreaker emits one Warning each time that too many of a pool's nodes come to match its triggers.
func (t *Term) warnOfBreaker(ctx context.Context, pool *v1.DrainPool, next v1.DrainPoolStatus) {
	if meta.IsStatusConditionTrue(pool.Status.Conditions, v1.ConditionTooManyTriggered) || !meta.IsStatusConditionTrue(next.Conditions, v1.ConditionTooManyTriggered) {
		return
	}
	event := events.New(v1.EventTooManyTriggered, meta.FindStatusCondition(next.Conditions, v1.ConditionTooManyTriggered).Message)
	event.Annotations = map[string]string{v1.PoolAnnotation: pool.Name}
	logLostEvent(ctx, t.recorder.RecordOnPool(ctx, pool, event, t.clock.Now()))
}
