// Package coordinator has the controllers that carry out what internal/drain decides:
//
//	request   status/requests  resolves a DrainRequest, creates its NodeDrains, sums them up
//	schedule  admission        grants and frees slots
//	node      lifecycle        steps a node's drains, writes the Node, runs hooks, evicts
//	pools     status/pools     writes the pools' statuses, prunes the hooks' Jobs
//	gate                       asks Prometheus and runs health checks, so that the scheduler never has to
//
// Beside those, every replica has a Guard, which answers other programs' evictions. All other state belongs to one term of
// leadership, and is rebuilt from the API server for the next.
//
// No reconcile waits for the eviction rate limit. A drain reserves a turn, and chooses its pods afresh when that comes. A pod that
// is late for a deadline needs no turn. Before each request it looks for an uncordon or a cancel. The deadline moves ahead of the
// wait, because the agent goes by the stored one.
//
// No drain waits for an Event or a notification. A reconcile only queues them in memory, and other goroutines send them. A daemon
// that is killed loses those, and one that stops has 2 s to send its Events. A notification follows from a write that has succeeded,
// so a new leader does not repeat it. If the reply to that write is lost, the notification follows once the watch shows the write.
//
// Nodes under way overtake queued ones in the coordinator's work queue, so a request for 5,000 nodes does not stall a running drain.
package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodedrain/nodedrain/internal/coordinator/notify"
	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/pkg/cluster"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/component-base/metrics/legacyregistry"
	_ "k8s.io/component-base/metrics/prometheus/restclient" // registers rest_client_*
	_ "k8s.io/component-base/metrics/prometheus/workqueue"  // registers workqueue_*
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// Config is a Coordinator's flags.
type Config struct {
	daemon.Common

	// PodName is empty for a coordinator that runs outside the cluster.
	PodName       string
	LeaseDuration time.Duration
	EvictionRate  float64
	// KeepRequests is how long a finished request is kept, in whole seconds.
	KeepRequests time.Duration
	// Prometheus answers the pools' gates.
	Prometheus gate.Client
	Handshake  nodestate.Handshake
	// NotifyURLFile and ClusterName may be empty.
	NotifyURLFile, ClusterName string
	// WebhookListen is the address of the eviction webhook, which is off without one.
	WebhookListen string
}

// Coordinator is the daemon.Service that stands for election, and works while it leads.
type Coordinator struct {
	config   Config
	client   *kube.Client
	identity string
	// events and notifier outlast a term. The notifier is nil without a file of URLs.
	events   *events.Queue
	notifier *notify.Notifier
	// webhook is nil without an address.
	webhook *webhook.Server
	guard   *Guard
	// term is nil while another leads.
	term      atomic.Pointer[Term]
	sawLeader atomic.Bool
}

// A Lease counts in whole seconds, and has to leave room for a few renewals.
const minLeaseDuration = 2 * time.Second

// New returns a Coordinator.
func New(config Config) (*Coordinator, error) {
	if config.LeaseDuration < minLeaseDuration {
		return nil, fmt.Errorf("--lease-duration must be at least %s", minLeaseDuration)
	}
	if !(config.EvictionRate >= 1) {
		return nil, errors.New("--eviction-rate must be at least 1")
	}
	if config.KeepRequests < time.Second {
		return nil, errors.New("--keep-requests must be at least 1s")
	}
	connection := rest.CopyConfig(config.Connection)
	connection.Wrap(func(next http.RoundTripper) http.RoundTripper { return leaseGuard{next} })
	client, err := kube.New(connection)
	if err != nil {
		return nil, err
	}
	// A restarted container is another candidate, although its pod's name is the same.
	c := &Coordinator{config: config, client: client, identity: cmp.Or(config.PodName, "outside") + "_" + rand.String(8)}
	c.events = events.NewQueue(events.NewRecorder(client.Events(), names.Coordinator))
	if config.NotifyURLFile != "" {
		if c.notifier, err = notify.New(config.NotifyURLFile); err != nil {
			return nil, err
		}
	}
	c.guard = NewGuard(newAPI(config, client, c.events), clock.RealClock{}, newQueue)
	if config.WebhookListen != "" {
		if c.webhook, err = webhook.Listen(config.WebhookListen, client, config.Namespace, c.guard.Judge); err != nil {
			return nil, fmt.Errorf("--webhook-listen: %w", err)
		}
	}
	return c, nil
}

// Run stands for election until ctx ends. Losing the Lease is no reason to exit: the next term starts
// from nothing anyway, and a restart would look like a crash.
func (c *Coordinator) Run(ctx context.Context) error {
	// The senders stop after the last reconcile, which may have left them something.
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { c.events.Run(sending) })
	if c.notifier != nil {
		running.Go(func() { c.notifier.Run(sending) })
	}
	if c.webhook != nil {
		running.Go(func() { c.webhook.Run(sending) })
		running.Go(func() { c.guard.recording.run(sending, guardWorkers) })
	}
	for ctx.Err() == nil {
		if err := c.campaign(ctx); err != nil {
			return err
		}
	}
	return nil
}

// campaign waits for the Lease, and leads for one term.
func (c *Coordinator) campaign(ctx context.Context) error {
	ctx, endTerm := context.WithCancel(ctx)
	defer endTerm()
	stopWatching := c.watchForGuard(ctx)
	defer stopWatching()
	lock := &lease{endTerm: endTerm, Interface: &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: c.config.Namespace, Name: names.Coordinator},
		Client:     c.client.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: c.identity},
	}}
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:            lock,
		LeaseDuration:   c.config.LeaseDuration,
		RenewDeadline:   c.config.LeaseDuration * 2 / 3,
		RetryPeriod:     c.config.LeaseDuration * 2 / 15,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { elected <- leading },
			OnStoppedLeading: func() {},
			OnNewLeader:      func(string) { c.sawLeader.Store(true) },
		},
	})
	if err != nil {
		return err
	}

	// The election outlives ctx, so that the Lease is handed over only once the loops have stopped.
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer resign()
	running.Go(func() { elector.Run(election) })

	select {
	case <-ctx.Done():
	case leading := <-elected:
		defer context.AfterFunc(leading, endTerm)()
		c.lead(lock.under(ctx), stopWatching)
	}
	return nil
}

func (c *Coordinator) lead(ctx context.Context, stopWatching func()) {
	slog.InfoContext(ctx, "leading", "identity", c.identity)
	defer slog.InfoContext(ctx, "no longer leading")
	t := NewTerm(c.config, newAPI(c.config, c.client, c.events), clock.RealClock{}, newQueue)
	if c.notifier != nil {
		t.api.Notify = func(item oncall.Item) { c.notifier.Notify(c.clusterName(t.store.Snapshot()), item) }
	}
	c.term.Store(t)
	defer c.term.Store(nil)
	t.run(ctx, watch.Everything(c.client), func() {
		stopWatching()
		c.guard.Use(t.store)
	})
}

// clusterName falls back on the UID of kube-system, since Kubernetes gives a cluster no name.
func (c *Coordinator) clusterName(snapshot cluster.Snapshot) string {
	id, _, _ := strings.Cut(string(snapshot.NamespaceUID(metav1.NamespaceSystem)), "-")
	return cmp.Or(text.Line(c.config.ClusterName, 100), "cluster "+id)
}

// Ready implements daemon.Service. A standby is ready once it has read the Lease.
func (c *Coordinator) Ready() error {
	if !c.sawLeader.Load() {
		return errors.New("the Lease has not been read from the API server")
	}
	if t := c.term.Load(); t != nil && !t.synced.Load() && !c.answersMeanwhile(t) || c.webhook != nil && !c.guard.hasStore() {
		return errors.New("still reading the cluster")
	}
	if c.webhook != nil {
		return c.webhook.Ready()
	}
	return nil
}

// Metrics implements daemon.Service. Kubernetes' own registry has those of Go, the process, the queues and the client.
func (c *Coordinator) Metrics() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.OfCoordinator(c.measure, time.Now))
	if c.notifier != nil {
		registry.MustRegister(c.notifier.Metrics())
	}
	if c.webhook != nil {
		registry.MustRegister(c.webhook.Metrics())
	}
	return prometheus.Gatherers{registry, legacyregistry.DefaultGatherer}
}

// measure counts a leader that cannot read the cluster as none, since no drain goes on under it.
func (c *Coordinator) measure() *metrics.Term {
	t := c.term.Load()
	if t == nil || !t.synced.Load() {
		return nil
	}
	failing := map[string]bool{}
	for _, l := range []*controller{t.nodes, t.requests, t.scheduling, t.pools} {
		failing[l.name] = l.keepsFailing()
	}
	return &metrics.Term{Snapshot: t.store.Snapshot(), Counters: t.counters, Failing: failing}
}
