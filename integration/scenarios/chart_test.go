package scenarios

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// Outside the sandbox's own namespace, the annotation keeps kwok from ending a daemon's pod before its process.
const chartValues = `
image: registry.invalid/nodedrain:v1
pools:
  default: {timeout: 3h}
  web: {nodeSelector: {matchLabels: {pool: web}}, rollout: {steps: []}}
coordinator: &daemon
  podAnnotations: {sandbox.nodedrain.dev/stop-after: 1h}
agent: *daemon
`

func TestTheChartInstallsUpgradesInMidDrainAndUninstalls(t *testing.T) {
	s := harness.StartUninstalled(t)
	values := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(values, []byte(chartValues), 0o600))
	release := func(verb, chart string, more ...string) []string {
		return append([]string{verb, "drainer", chart, "--namespace=ops", "--values=" + values}, more...)
	}

	notes := s.HelmSucceeds(release("install", "manifests/chart", "--create-namespace")...)
	const label = "label namespace ops pod-security.kubernetes.io/enforce=restricted"
	assert.Contains(t, notes, "kubectl "+label)
	s.Kubectl(append(strings.Fields(label), "--warnings-as-errors")...)
	s.Run("ops")
	s.AddNodes(fixture.Node("n1", fixture.Labelled("pool", "web")), fixture.Node("n2"))
	s.AwaitDaemons()
	assert.Equal(t, v1.Duration("3h"), s.Pool(v1.DefaultPool).Spec.Timeout)
	expectExit(t, 0, s.Plugin("doctor"), "the daemons run registry.invalid/nodedrain:v1")
	assert.Len(t, s.Pool(v1.DefaultPool).Spec.Rollout.Steps, 1)

	s.Given(fixture.Deployment("web", 1, fixture.On("n1"), fixture.Lingers()))
	run := s.StartPlugin("run", "n1", "--yes")
	s.AwaitShutdown("web")
	assert.Equal(t, "web", s.Drain("n1").Status.Pool)
	s.Succeeds("pause", "web")

	// Only ever as a dry run: its reboot command is real.
	refusal, err := s.Helm(release("upgrade", "manifests/chart", "--set=host.enabled=true", "--dry-run=server")...)
	assert.Error(t, err)
	assert.Contains(t, refusal, "kubectl label --overwrite namespace ops pod-security.kubernetes.io/enforce=privileged")

	before := s.Runner.Daemons(runner.Selector{})
	s.HelmSucceeds(release("upgrade", "manifests/chart", "--set=image=registry.invalid/nodedrain:v2,pools.web.surge=WhenNeeded")...)
	assert.True(t, s.Pool("web").Spec.Paused, "what the values do not set stays")
	assert.Equal(t, []v1.RolloutStep{}, s.Pool("web").Spec.Rollout.Steps, "an empty list does not become the default")
	s.Await("every daemon to be replaced", func() bool {
		return !slices.ContainsFunc(before, func(old runner.Daemon) bool { return s.Runner.Daemons(runner.Selector{Pod: old.Pod})[0].Running })
	})
	s.AwaitDaemons()
	s.LetStop("web")
	expectExit(t, 0, run.Wait())
	expectExit(t, 0, s.Plugin("doctor"), "the daemons run registry.invalid/nodedrain:v2")

	s.Succeeds("cleanup", "--yes")
	s.Finish()

	// No coordinator runs any more, so the test writes what one would.
	s.HelmSucceeds(release("upgrade", "manifests/chart", "--set=webhook.enabled=true")...)
	s.Kubectl("patch", "secret", names.Webhook, "--namespace=ops", `--patch={"stringData": {"tls.crt": "made"}}`)
	s.Kubectl("patch", "validatingwebhookconfiguration", names.Webhook,
		`--patch={"webhooks": [{"name": "evictions.nodedrain.dev", "clientConfig": {"caBundle": "bWFkZQ==", "service": {"path": "/made"}}}]}`)
	registered := harness.Get(s, webhookConfiguration).Webhooks

	// Only now, since a changed CRD cuts the watch that the promises rest on.
	s.HelmSucceeds(release("upgrade", nextChart(t), "--set=pools.web.novelty=new,webhook.enabled=true")...)
	assert.Equal(t, registered, harness.Get(s, webhookConfiguration).Webhooks, "an upgrade keeps what the coordinator wrote")
	assert.Contains(t, s.Kubectl("get", "secret", names.Webhook, "--namespace=ops", "--output=jsonpath={.data}"), "tls.crt")
	assert.Equal(t, "new", s.Kubectl("get", "drainpool", "web", "--output=jsonpath={.spec.novelty}"), "the CRD came first")

	s.HelmSucceeds("uninstall", "drainer", "--namespace=ops")
	assert.False(t, s.Cordoned("n1"))
	const kinds = "drainpools,deployments,daemonsets,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings," +
		"validatingadmissionpolicies,validatingadmissionpolicybindings,validatingwebhookconfigurations,services,secrets"
	// With --output=name, Kubernetes 1.30 prints a line for an empty list of policies.
	assert.Empty(t, s.Kubectl("get", kinds, "--all-namespaces", "--selector=app.kubernetes.io/part-of=nodedrain", "--output=jsonpath={.items[*].metadata.name}"))
	s.Kubectl("delete", "crds", "--selector=app.kubernetes.io/part-of=nodedrain", "--timeout=2m")
	assert.Empty(t, s.Kubectl("get", "crds", "--output=name"))
}

// nextChart returns a later release of the chart, whose pools have the field "novelty".
func nextChart(t *testing.T) string {
	t.Helper()
	checkout, err := programs.Checkout(t.Context())
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(checkout, "manifests", "chart"))))
	for file, edit := range map[string]struct{ before, insert string }{
		"crds/nodedrain.dev_drainpools.yaml": {"onTimeout:\n", "novelty: {type: string}\n              "},
		"values.schema.json":                 {`"onTimeout":`, `"novelty": {},`},
	} {
		content, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		require.Contains(t, string(content), edit.before)
		edited := strings.Replace(string(content), edit.before, edit.insert+edit.before, 1)
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(edited), 0o600))
	}
	return dir
}
