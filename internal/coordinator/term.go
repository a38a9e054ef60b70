package coordinator

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/feed"
	"github.com/nodedrain/nodedrain/internal/gate"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/ledger"
	"github.com/nodedrain/nodedrain/internal/lifecycle"
	"github.com/nodedrain/nodedrain/internal/metrics"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

const (
	nodeWorkers    = 16
	requestWorkers = 4
	// gateWorkers only wait, so there are enough that one pool's slow query holds up no other's.
	gateWorkers = 32
	// whole is the one key of the loops that look at the whole cluster.
	whole = "cluster"
)

// term is one stretch of leadership.
type term struct {
	config   Config
	client   *kube.Client
	ledger   ledger.Store
	remover  *evict.Remover
	recorder *events.Recorder
	tally    *metrics.Tally
	leader   lifecycle.Leader

	store  *cluster.Store
	synced atomic.Bool

	nodes, requests, scheduling, pools, gates *loop

	scheduler  scheduler
	answers    gate.Cache
	claims     claims
	surgeRight surgeRight
	// memories holds a *nodeMemory for each node with a drain under way.
	memories sync.Map
}

func newTerm(config Config, client *kube.Client) *term {
	core := client.CoreV1()
	t := &term{
		config:   config,
		client:   client,
		ledger:   ledger.NewStore(core, config.Namespace),
		remover:  evict.NewRemover(core.RESTClient(), config.EvictionRate),
		recorder: events.NewRecorder(client.NodeEvents(), names.Coordinator),
		tally:    metrics.NewTally(),
	}
	t.wire()
	return t
}

// wire connects the view to the loops.
func (t *term) wire() {
	t.store = cluster.NewStore(t.route)
	t.nodes = newLoop("node", t.passNode, t.isPressing)
	t.requests = newLoop("request", t.passRequest, nil)
	t.scheduling = newLoop("schedule", t.passSchedule, nil)
	t.pools = newLoop("pools", t.passPools, nil)
	t.gates = newLoop("gate", t.passGate, nil)
}

// isPressing is true of a node whose drain is under way or next in line.
func (t *term) isPressing(node string) bool {
	verdicts := t.scheduler.currentVerdicts()
	return slices.ContainsFunc(t.store.Snapshot().DrainsOn(node), func(drain *v1.NodeDrain) bool {
		return drain.Status.Slot != nil || verdicts[drain.Name].Awake
	})
}

// run works until ctx ends, and returns once every pass has.
func (t *term) run(ctx context.Context) {
	slow := time.AfterFunc(lifecycle.ErrorPatience, func() {
		slog.ErrorContext(ctx, "cannot read the cluster, so no drain goes on; the warnings above name the resource")
	})
	filled := feed.Follow(ctx, t.store, feed.Everything(t.client)...)
	slow.Stop()
	if filled {
		t.leader = lifecycle.Leader{Pod: types.NamespacedName{Namespace: t.config.Namespace, Name: t.config.PodName}, Since: time.Now()}
		t.synced.Store(true)
		t.sweep()
	}

	var running sync.WaitGroup
	running.Go(func() { t.nodes.run(ctx, nodeWorkers) })
	running.Go(func() { t.requests.run(ctx, requestWorkers) })
	running.Go(func() { t.scheduling.run(ctx, 1) })
	running.Go(func() { t.pools.run(ctx, 1) })
	running.Go(func() { t.gates.run(ctx, gateWorkers) })
	running.Wait()
}

// sweep looks at everything once, which also finds what earlier leaders left behind.
func (t *term) sweep() {
	view := t.store.Snapshot()
	t.scheduling.add(whole)
	t.pools.add(whole)
	for _, request := range view.Requests() {
		t.requests.add(request.Name)
	}
	for _, drain := range view.Drains() {
		t.nodes.add(drain.Spec.NodeName)
	}
	for _, node := range view.Nodes() {
		if len(node.Annotations) > 0 || slices.ContainsFunc(view.PodsOn(node.Name), surge.IsSurged) {
			t.nodes.add(node.Name)
		}
	}
}

// wrote takes the result of a write, and puts the object in the view at once. A pass that ran on the
// older version would only be refused.
func (t *term) wrote(object runtime.Object, err error) error {
	if err != nil {
		return err
	}
	return t.store.Refresh(object)
}
