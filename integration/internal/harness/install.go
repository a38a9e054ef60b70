package harness

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// StartUninstalled is Start for a test that installs nodedrain itself, and then calls Run and Finish.
// The cluster has only SystemNode, so the coordinators land there.
func StartUninstalled(t *testing.T) *Scenario {
	t.Helper()
	t.Parallel()
	cluster, err := borrowCluster(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })

	s := newScenario(t, cluster)
	s.Kubectl("delete", "--kustomize=manifests")
	s.AddNodes(fixture.Node(SystemNode, fixture.NoWorkloads()))
	return s
}

// UseBinaries has the daemons and the plugin come from dir, and not from the checkout.
func (s *Scenario) UseBinaries(dir string) {
	s.binaries = func() (string, error) { return dir, nil }
}

// Run starts the daemons of the installation in a namespace, and returns once they are ready.
func (s *Scenario) Run(namespace string) {
	s.t.Helper()
	s.AwaitCRDs()
	s.record(namespace)
	s.startDaemons(Setup{}, namespace)
	s.t.Cleanup(s.Runner.Stop)
	s.t.Cleanup(s.describeIfFailed)
	s.AwaitDaemons()
}

// Finish stops the daemons and checks the promises. It has to precede an uninstall, which takes their rights away.
func (s *Scenario) Finish() {
	s.t.Helper()
	s.checkPromises(promises.Allowed{})
}

// Helm runs the real helm in the root of the repository, and returns all that it printed.
func (s *Scenario) Helm(args ...string) (string, error) {
	s.t.Helper()
	printed, err := s.Cluster.Command(s.ctx, must(programs.Helm(s.ctx))(s), args...).CombinedOutput()
	return string(printed), err
}

// HelmSucceeds is Helm for a command that has to exit 0.
func (s *Scenario) HelmSucceeds(args ...string) string {
	s.t.Helper()
	printed, err := s.Helm(args...)
	require.NoError(s.t, err, "helm %v printed:\n%s", args, printed)
	return printed
}

// A recorder names the daemons' users as the promises know them, wherever they are installed.
type recorder struct {
	*promises.Recorder

	namespace string
}

func (s *Scenario) record(namespace string) {
	s.t.Helper()
	s.recorder = recorder{must(promises.StartRecorder(s.ctx, s.Cluster))(s), namespace}
}

func (r recorder) Record(ctx context.Context) (promises.Record, error) {
	record, err := r.Recorder.Record(ctx)
	for i, call := range record.Calls {
		record.Calls[i].User = strings.Replace(call.User, ":"+r.namespace+":", ":"+sandbox.Namespace+":", 1)
	}
	return record, err
}
