package coordinator

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

const (
	nodeWorkers    = 16
	requestWorkers = 4
	// gateWorkers only wait, so there are enough that one pool's slow query holds up no other's.
	gateWorkers = 32
	// clusterKey is the one key of the loops that look at the whole cluster.
	clusterKey = "cluster"
)

// Term is one stretch of leadership.
type Term struct {
	config    Config
	api       API
	clock     clock.PassiveClock
	repeats   events.Repeats
	counters  *metrics.Counters
	leader    lifecycle.Leader
	createdAt time.Time

	store  *cluster.Store
	synced atomic.Bool

	nodes, requests, scheduling, pools, gates, policies *controller

	scheduler scheduler
	limiter   *evictionLimiter
	summaries summaryLimiter
	answers   gate.Cache
	inFlight  inFlightEvictions
	surges    surgeClaims
	evicted   evictedPods
	// policyWrites paces the statuses of DrainPolicies.
	policyWrites *rate.Limiter
	// memories holds a *nodeMemory for each node with a drain under way.
	memories sync.Map
	// refusals holds the nodeRefusals of each node that has any.
	refusals sync.Map
	// unanswered holds an unansweredWrite by its object's UID.
	unanswered sync.Map
}

// NewTerm returns a Term whose controllers take their keys from the queues that newQueue makes.
func NewTerm(config Config, api API, clock clock.PassiveClock, newQueue NewQueue) *Term {
	t := &Term{config: config, api: api, clock: clock, createdAt: clock.Now(), counters: metrics.NewCounters(clock.Now())}
	t.limiter, t.policyWrites = newEvictionLimiter(config.EvictionRate), newPolicyLimiter()
	t.store = cluster.NewStore(t.route)
	t.nodes = newController("node", t.reconcileNode, clock, newQueue("node", t.isHighPriority))
	t.requests = newController("request", t.reconcileRequest, clock, newQueue("request", nil))
	t.scheduling = newController("schedule", t.reconcileSchedule, clock, newQueue("schedule", nil))
	t.pools = newController("pools", t.reconcilePools, clock, newQueue("pools", nil))
	t.gates = newController("gate", t.reconcileGate, clock, newQueue("gate", nil))
	t.policies = newController("policies", t.reconcilePolicies, clock, newQueue("policies", nil))
	return t
}

// Store is for the watches to fill. Once the term has begun, each change in it queues the keys that it matters to.
func (t *Term) Store() *cluster.Store { return t.store }

// Begin queues every key once. Call it when the Store is complete.
func (t *Term) Begin() {
	t.leader = lifecycle.Leader{Pod: types.NamespacedName{Namespace: t.config.Namespace, Name: t.config.PodName}, Since: t.clock.Now()}
	t.synced.Store(true)
	t.enqueueAll()
}

// Reconcile is what a worker does with a key that it has taken from a controller's queue. It has dealt with
// the error that it returns.
func (t *Term) Reconcile(ctx context.Context, name, key string) error {
	all := []*controller{t.nodes, t.requests, t.scheduling, t.pools, t.gates, t.policies}
	return all[slices.IndexFunc(all, func(each *controller) bool { return each.name == name })].process(ctx, key)
}

// isHighPriority is true of a node that is about to be lost, or whose drain is under way or next in line.
func (t *Term) isHighPriority(name string) bool {
	snapshot := t.store.Snapshot()
	if node := snapshot.Node(name); node != nil && slices.ContainsFunc(snapshot.Pools().Of(node).Triggers, func(trigger cluster.Trigger) bool {
		return trigger.CompleteWithin > 0 && trigger.Matches(node)
	}) {
		return true
	}
	drains := snapshot.DrainsOn(name)
	verdicts := t.scheduler.verdicts.on(drains)
	return slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool {
		return drain.Status.Slot != nil || verdicts[drain.Name].Awake
	})
}

// run works until ctx ends, and returns once every reconcile has. It calls onFilled once it has read the cluster.
func (t *Term) run(ctx context.Context, sources []watch.Source, onFilled func()) {
	slow := time.AfterFunc(lifecycle.ErrorGracePeriod, func() {
		slog.ErrorContext(ctx, "cannot read the cluster, so no drain goes on; the warnings above name the resource")
	})
	filled := watch.Follow(ctx, t.store, sources...)
	slow.Stop()
	if filled {
		onFilled()
		t.Begin()
	}

	var running sync.WaitGroup
	running.Go(func() { t.nodes.run(ctx, nodeWorkers) })
	running.Go(func() { t.requests.run(ctx, requestWorkers) })
	running.Go(func() { t.scheduling.run(ctx, 1) })
	running.Go(func() { t.pools.run(ctx, 1) })
	running.Go(func() { t.gates.run(ctx, gateWorkers) })
	running.Go(func() { t.policies.run(ctx, 1) })
	running.Wait()
}

// enqueueAll looks at everything once, which also finds what earlier leaders left behind.
func (t *Term) enqueueAll() {
	snapshot := t.store.Snapshot()
	t.scheduling.enqueue(clusterKey)
	t.pools.enqueue(clusterKey)
	for _, policy := range snapshot.Policies() {
		t.policies.enqueue(policy.Namespace)
	}
	for _, request := range snapshot.Requests() {
		t.requests.enqueue(request.Name)
	}
	for _, drain := range snapshot.Drains() {
		t.nodes.enqueue(drain.Spec.NodeName)
	}
	for _, node := range snapshot.Nodes() {
		if isMarked(node) || node.IsClosed() || snapshot.HasSignal(node) || slices.ContainsFunc(snapshot.PodsOn(node.Name), surge.IsSurged) {
			t.nodes.enqueue(node.Name)
		}
	}
}

// wrote takes the result of a write, and puts the object in the snapshot at once. A reconcile that ran on the
// older version would only be refused.
func (t *Term) wrote(object runtime.Object, err error) error {
	if err != nil {
		return err
	}
	return t.store.Refresh(object)
}
