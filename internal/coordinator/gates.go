package coordinator

import (
	"context"
	"maps"
	"time"

	"github.com/nodedrain/nodedrain/internal/schedule"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// gateRetry is how long a gate that was found closed is taken to stay so.
const gateRetry = 5 * time.Second

type closedGate struct {
	query, why string
	askedAt    time.Time
}

// decide asks a pool's gate whenever one of its drains is about to start. An open gate is never
// remembered, so no drain starts on an answer from before the last one's effects.
func (t *term) decide(ctx context.Context, view cluster.Snapshot, ledger schedule.Ledger) schedule.Decision {
	pools, s := view.Pools(), &t.scheduler
	if s.gates == nil {
		s.gates = map[string]closedGate{}
	}
	maps.DeleteFunc(s.gates, func(pool string, gate closedGate) bool {
		return pools.NamedOrDefault(pool).Spec.Gate != gate.query || time.Since(gate.askedAt) >= gateRetry
	})
	// A gate that turns out closed can give the turn to another pool, whose gate is then asked too.
	for asked := map[string]bool{}; ; {
		closed, retry := map[string]string{}, when.Never
		for pool, gate := range s.gates {
			closed[pool], retry = gate.why, when.Earliest(retry, gate.askedAt.Add(gateRetry))
		}
		decision := schedule.DecideGated(view, ledger, closed, time.Now())
		pool := nextToAsk(view, decision, ledger, asked)
		if pool == nil {
			decision.Again = when.Earliest(decision.Again, retry)
			return decision
		}
		asked[pool.Name] = true
		if why := t.config.Prometheus.Closed(ctx, pool.Spec.Gate); why != "" {
			s.gates[pool.Name] = closedGate{query: pool.Spec.Gate, why: why, askedAt: time.Now()}
		}
	}
}

// nextToAsk returns a gated pool in which the decision is about to start a drain, or nil.
func nextToAsk(view cluster.Snapshot, decision schedule.Decision, before schedule.Ledger, asked map[string]bool) *cluster.Pool {
	pools := view.Pools()
	for _, name := range decision.Order {
		drain, verdict := view.Drain(name), decision.Verdicts[name]
		_, hadSlot := before.Slots[name]
		starts := verdict.Granted && !hadSlot || verdict.Reason == v1.ReasonPreChecking
		// A drain that the gate held is asked about too, or its reason would flip at every retry.
		if !starts && drain.Status.Reason != v1.ReasonGateClosed || view.RequestOf(drain).Spec.Urgent {
			continue
		}
		if pool := pools.Of(view.Node(drain.Spec.NodeName)); pool.Spec.Gate != "" && !asked[pool.Name] {
			return pool
		}
	}
	return nil
}
