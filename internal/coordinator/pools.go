package coordinator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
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
	statuses, judgeAt := pools.Statuses(snapshot, t.answers.Gates(snapshot.Pools(), now), now)
	requeueAt = when.Earliest(requeueAt, judgeAt)
	for _, pool := range snapshot.Pools() {
		t.settleUnanswered(ctx, pool.DrainPool)
		status := statuses[pool.Name]
		status.Record = pools.Record(pool, t.config.KeepRequests, now)
		requeueAt = when.Earliest(requeueAt, calendar.OfPool(pool).At(now).Until)
		if differsOnlyInSummary(pool.Status, status, poolFacts) && !t.summaries.allow(pool.UID, now) {
			requeueAt = when.Earliest(requeueAt, now.Add(summaryInterval))
		} else if next := *pool.DrainPool; !equality.Semantic.DeepEqual(next.Status, status) {
			next.Status = status
			if _, err := writeStatus(ctx, t, t.api.Pools, &next, func(ctx context.Context) { t.tellOfPool(ctx, pool, next.Status) }); err != nil {
				errs = append(errs, fmt.Errorf("writing DrainPool %s: %w", pool.Name, err))
			}
		}
	}
	return requeueAt, errors.Join(errs...)
}

// tellOfPool emits the Events that follow from a change to a pool's conditions.
func (t *Term) tellOfPool(ctx context.Context, pool *cluster.Pool, next v1.DrainPoolStatus) {
	emit := func(reason, message string) {
		event := events.New(reason, message)
		event.Annotations = map[string]string{v1.PoolAnnotation: pool.Name}
		t.record(ctx, events.OnOwn("DrainPool", pool), event)
	}
	t.warnOfRegressions(ctx, pool, next.Rollouts)
	was := func(condition string) bool { return meta.IsStatusConditionTrue(pool.Status.Conditions, condition) }
	for _, condition := range next.Conditions {
		switch holds := condition.Status == metav1.ConditionTrue; {
		case holds == was(condition.Type):
		case condition.Type == v1.ConditionTooManyTriggered && holds:
			emit(v1.EventTooManyTriggered, condition.Message)
		case condition.Type == v1.ConditionPaused && holds:
			emit(v1.EventPoolPaused, condition.Message)
		case condition.Type == v1.ConditionPaused:
			emit(v1.EventPoolResumed, "Pool "+pool.Name+" is no longer paused.")
		}
	}
}
