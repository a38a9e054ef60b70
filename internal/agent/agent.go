// Package agent is the observer on each node. Idle, it holds one watch, on its own Node. When that names a
// drain, it pre-checks the node, keeps the drain's report current and emits the Events about waiting. It goes
// on when no coordinator runs. Only where it is told to does it update and reboot its host.
//
// The agent takes the time from the API server's replies, and reads its drain afresh before a Warning. A wrong clock or a stale
// watch on one node raises no alarm.
//
// The agent reads less than the coordinator: no workloads, Jobs, Services or webhooks, and only the PDBs of its own pods'
// namespaces. What it cannot see about a pod reaches it in status.notes. It may tell of a webhook's backend as next to go while that
// waits for its wave.
package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/agent/host"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	"github.com/nodedrain/nodedrain/internal/kube/apiclock"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Config is an Agent's flags.
type Config struct {
	daemon.Common

	NodeName string
	// Host is the zero Config unless the agent is to update its host.
	Host host.Config
}

// Agent is the daemon.Service of one node.
type Agent struct {
	config Config
	client *lean.Client
	clock  *apiclock.Clock
	// own holds the Node, and nothing else.
	own     *cluster.Store
	host    *host.Host
	changed when.Notifier
	// sentinel is unused unless the host has one.
	sentinel sentinelHealth
	// drain is the one being watched, if any. A scrape judges it, so a reconcile that hangs hides no timeout.
	drain atomic.Pointer[v1.NodeDrain]
}

// New returns an Agent.
func New(config Config) (*Agent, error) {
	if config.NodeName == "" {
		return nil, errors.New("--node-name is required")
	}
	machine, err := host.New(config.Host)
	if err != nil {
		return nil, err
	}
	clock, connection := apiclock.New(time.Now()), rest.CopyConfig(config.Connection)
	connection.Wrap(clock.Wrap)
	client, err := lean.New(connection)
	if err != nil {
		return nil, err
	}
	a := &Agent{config: config, client: client, clock: clock, host: machine, changed: when.NewNotifier()}
	a.own = cluster.NewStore(func(cluster.Change) { a.changed.Notify() })
	return a, nil
}

// Run watches one drain after another until ctx ends.
func (a *Agent) Run(ctx context.Context) error {
	watch.Follow(ctx, a.own, watch.Nodes(a.client).Named(a.config.NodeName))
	if a.host.HasSentinel() {
		var watching sync.WaitGroup
		defer watching.Wait()
		watching.Go(func() { a.watchSentinel(ctx) })
	}
	for ctx.Err() == nil {
		name := a.namedDrain()
		if name != "" {
			slog.InfoContext(ctx, "watching a drain", "drain", name)
			a.watchDrain(ctx, name)
			// An idle process collects no garbage for minutes, and hands it back more slowly still.
			debug.FreeOSMemory()
			slog.InfoContext(ctx, "idle")
		}
		for ctx.Err() == nil && a.namedDrain() == name && !a.isWantedBack(name) {
			a.changed.Wait(ctx, when.Never)
		}
	}
	return nil
}

func (a *Agent) node() *cluster.Node { return a.own.Snapshot().Node(a.config.NodeName) }

// namedDrain ignores what can be no drain's name. The API server would refuse for ever to list that.
func (a *Agent) namedDrain() string {
	if node := a.node(); node != nil && len(validation.IsDNS1123Subdomain(node.Annotations[v1.DrainAnnotation])) == 0 {
		return node.Annotations[v1.DrainAnnotation]
	}
	return ""
}

// isWantedBack reports whether a drain that had come to rest is under way again.
func (a *Agent) isWantedBack(name string) bool {
	node := a.node()
	return name != "" && node != nil && node.Annotations[v1.StateAnnotation] != string(v1.PhaseDrained)
}

// Ready implements daemon.Service.
func (a *Agent) Ready() error {
	if a.node() == nil {
		return fmt.Errorf("node %s has not been read from the API server", a.config.NodeName)
	}
	if a.host.HasSentinel() {
		return a.sentinel.err()
	}
	return nil
}

// Metrics implements daemon.Service. It leaves out client-go's, which would be repeated for every node.
func (a *Agent) Metrics() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		metrics.OfAgent(a.drain.Load, a.clock.Now),
	)
	return registry
}
