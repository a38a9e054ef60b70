package coordinator

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	"github.com/nodedrain/nodedrain/internal/kube/health"
	"github.com/nodedrain/nodedrain/internal/when"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// askGates has the workers ask where a decision needs newer answers. It comes after the decision is stored, so
// that a grant which could not be stored keeps its answer, and goes on failing for all to see.
func (t *Term) askGates(snapshot cluster.Snapshot, decision admission.Decision) {
	for _, pool := range t.answers.Await(snapshot.Pools(), decision.AwaitingGate, t.clock.Now()) {
		t.gates.enqueue(pool)
	}
}

// reconcileGate is the only caller of Prometheus, and the only reader of the objects that health checks name.
func (t *Term) reconcileGate(ctx context.Context, name string) (time.Time, error) {
	pool := t.store.Snapshot().Pools().Named(name)
	if pool == nil {
		return when.Never, nil
	}
	askedAt := t.clock.Now()
	if due, requeueAt := t.answers.Due(pool, askedAt); !due {
		return requeueAt, nil
	}
	answer := t.ask(ctx, pool)
	if err := ctx.Err(); err != nil {
		return when.Never, err
	}
	changed := t.answers.Put(pool, answer, askedAt, t.clock.Now())
	if changed {
		slog.InfoContext(ctx, "a gate changed", "pool", name, "open", answer.Reason == "", "why", answer.Why, "err", answer.Err)
		t.pools.enqueue(clusterKey)
	}
	if changed || answer.Reason == "" {
		t.scheduling.enqueue(clusterKey)
	}
	// The next reconcile works out when to ask again.
	return t.clock.Now(), nil
}

// ask returns the first thing that keeps a pool's drains from starting. A mistake in a health check comes before a false one.
func (t *Term) ask(ctx context.Context, pool *cluster.Pool) gate.Answer {
	answer := t.askHooks(ctx, pool)
	if answer.Reason == "" && len(pool.Spec.HealthChecks) > 0 {
		problems := t.api.Health(ctx, pool.Spec.HealthChecks, rollout.ReturnsOf(t.store.Snapshot(), pool.Name).Last)
		if len(problems) > 0 {
			mistake := slices.IndexFunc(problems, func(problem health.Problem) bool { return pools.IsMistake(problem.Reason) })
			answer = gate.Answer(problems[max(0, mistake)])
		}
	}
	if answer.Reason == "" && pool.Spec.Gate != "" {
		answer = t.api.Prometheus.Ask(ctx, pool.Spec.Gate)
	}
	return answer
}
