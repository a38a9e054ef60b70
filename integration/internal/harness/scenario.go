// Package harness gives a test a sandbox to itself, with nodedrain running in it.
// When the test ends, the harness withdraws every request, and fails the test
// if package promises finds a breach or anything is left behind.
//
// A Scenario's methods fail the test instead of returning an error.
package harness

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/proxy"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// SystemNode runs both coordinators and no workload, unless Setup says otherwise.
const SystemNode = "system"

// Setup describes the cluster that a scenario starts with.
type Setup struct {
	Nodes []*corev1.Node
	// Pool is the spec of the default pool.
	Pool v1.DrainPoolSpec
	// Allow lists what the scenario provokes on purpose.
	Allow promises.Allowed
	// ProgressInterval is the daemons' --progress-interval. The default is a second.
	ProgressInterval time.Duration
	// Flags are further flags, by sandbox.Coordinator or sandbox.Agent.
	Flags map[string][]string
	// Proxied puts Scenario.Proxy between the daemons and the API server.
	Proxied bool
	// Webhook installs the component "webhook". Start and AwaitDaemons then wait until it is in force.
	Webhook bool
	// Race builds the daemons with the race detector. A race fails the test, as any log line that is not JSON does. Such a
	// daemon needs several times the CPU, so it is for a few scenarios that between them run all the daemons' goroutines.
	Race bool
	// NoSystemNode spreads the coordinators over Nodes.
	NoSystemNode bool
	// NoDaemons is for tests of Kubernetes itself. It implies NoSystemNode.
	NoDaemons bool
}

// A Scenario is one test's cluster.
type Scenario struct {
	Cluster *sandbox.Cluster
	Runner  *runner.Runner // nil with NoDaemons
	Proxy   *proxy.Proxy   // nil unless Proxied

	t        *testing.T
	ctx      context.Context // unlike t.Context, it lasts through cleanup
	recorder recorder
	binaries func() (string, error)
	// finished means that the promises have been checked.
	finished bool
}

// Start marks the test as parallel, and returns once the nodes and daemons are ready.
func Start(t *testing.T, setup Setup) *Scenario {
	t.Helper()
	t.Parallel()
	return start(t, setup)
}

// Another gives the test a second cluster.
func (s *Scenario) Another(setup Setup) *Scenario {
	s.t.Helper()
	return start(s.t, setup)
}

func start(t *testing.T, setup Setup) *Scenario {
	t.Helper()
	cluster, err := borrowCluster(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, returnCluster(context.Background(), cluster)) })
	s := newScenario(t, cluster)
	s.record(sandbox.Namespace)

	if setup.NoDaemons {
		t.Cleanup(s.describeIfFailed)
		s.AddNodes(setup.Nodes...)
		return s
	}
	s.Create(fixture.Pool(v1.DefaultPool, setup.Pool))
	if setup.NoSystemNode {
		s.AddNodes(setup.Nodes...)
		require.NoError(t, cluster.RescheduleCoordinators(s.ctx))
	} else {
		require.NoError(t, cluster.AddSystemNode(s.ctx, fixture.Node(SystemNode, fixture.NoWorkloads())))
		s.AddNodes(setup.Nodes...)
	}
	s.startDaemons(setup, sandbox.Namespace)
	// Cleanups run last first.
	t.Cleanup(s.describeIfFailed)
	t.Cleanup(func() { s.checkPromises(setup.Allow) })
	t.Cleanup(s.windDown)
	s.AwaitDaemons()
	return s
}

func newScenario(t *testing.T, cluster *sandbox.Cluster) *Scenario {
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	return &Scenario{Cluster: cluster, t: t, ctx: ctx, binaries: shared.binaries}
}

func (s *Scenario) startDaemons(setup Setup, namespace string) {
	s.t.Helper()
	interval := "--progress-interval=" + cmp.Or(setup.ProgressInterval, time.Second).String()
	var server func(runner.Daemon) string
	if setup.Proxied {
		server = s.startProxy()
	}
	binaries := s.binaries
	if setup.Race {
		binaries = shared.raceDaemons
	}
	s.Runner = must(runner.Start(s.ctx, s.Cluster, runner.Options{
		Binaries:  must(binaries())(s),
		Namespace: namespace,
		Server:    server,
		Webhook:   setup.Webhook,
		Flags: map[string][]string{
			sandbox.Coordinator: append([]string{interval}, setup.Flags[sandbox.Coordinator]...),
			sandbox.Agent:       append([]string{interval}, setup.Flags[sandbox.Agent]...),
		},
	}))(s)
}

// must turns a value and an error into the value, or the end of the test: must(f())(s).
func must[T any](value T, err error) func(*Scenario) T {
	return func(s *Scenario) T {
		s.t.Helper()
		require.NoError(s.t, err)
		return value
	}
}
