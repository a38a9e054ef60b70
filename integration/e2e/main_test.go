//go:build e2e

// Package e2e runs nodedrain's image on real kubelets. It needs Linux and root: see docs/contributing/testing.md.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/e2e/internal/lab"
	"github.com/nodedrain/nodedrain/tools/programs"
	"github.com/nodedrain/nodedrain/tools/release/build"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

const version = "v0.0.0-e2e"

var (
	platform = build.Platform{OS: "linux", Arch: runtime.GOARCH}
	// inside is the lab that this process runs in, if it does.
	inside *lab.Lab
)

func TestMain(m *testing.M) {
	var err error
	if inside, err = lab.Enter(); err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
	m.Run()
}

func TestOnRealKubelets(t *testing.T) {
	if inside == nil {
		runInLab(t)
		return
	}
	c := startCluster(t, *inside)
	// One cluster serves them all, so each starts where the one before has left it.
	for _, stage := range []struct {
		name string
		run  func(*testing.T, *cluster)
	}{
		{"the image runs confined, and passes its probes", deploys},
		{"a drain waits for the budget and for SIGTERM", drains},
		{"the host component updates and reboots each node", updatesHosts},
		{"a sentinel under the host's root gets its reboot", rebootsOnRequest},
		{"an update hook outlasts its reboot, and its failure shows its output", updatesFromAnImage},
		{"the webhook answers through its Service while the coordinators are replaced", servesTheWebhook},
	} {
		if !t.Run(stage.name, func(t *testing.T) { stage.run(t, c) }) {
			c.describe(t)
			return
		}
	}
	c.checkPromises(t)
}

// runInLab runs the same test inside a lab, and then looks for what it has left on the machine.
func runInLab(t *testing.T) {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l := must(lab.New())(t)
	t.Cleanup(func() { _ = l.Remove() }) // for a failure; a success checks its own
	provide(ctx, t, l)

	before := must(l.Machine())(t)
	assert.NoError(t, l.Run(ctx, "-test.run=^"+t.Name()+"$", "-test.timeout=15m", fmt.Sprint("-test.v=", testing.Verbose())), "the test in the lab")
	assert.NotEmpty(t, without(must(l.Machine())(t), before), "the comparison must notice the nodes' cgroups, until they are removed")
	assert.NoError(t, l.Remove())
	after := must(l.Machine())(t)
	assert.Empty(t, without(after, before), "new on the machine")
	assert.Empty(t, without(before, after), "gone from the machine")
	t.Logf("compared %d facts about the machine", len(before))
}

// provide installs and builds all that the test runs, since the lab has no network.
func provide(ctx context.Context, t *testing.T, l lab.Lab) {
	_, _, err := programs.Kubelet(ctx)
	require.NoError(t, err)
	must(programs.ContainerRuntime(ctx))(t)
	must(programs.Etcd(ctx))(t)

	for _, name := range append([]string{"kubectl-nodedrain"}, image.Daemons...) {
		t.Logf("building %s", name)
		must(build.Program(ctx, name, platform, version, binDir(l)))(t)
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-o", binDir(l), "./standin")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func binDir(l lab.Lab) string { return filepath.Join(l.Dir, "bin") }

func without(facts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return slices.Contains(others, fact) })
}

// must turns a value and an error into the value, or the end of the test: must(f())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}
