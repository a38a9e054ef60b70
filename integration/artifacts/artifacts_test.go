//go:build dist

package artifacts

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/programs"
	"github.com/nodedrain/nodedrain/tools/release/build"
)

// Go takes a tag for a module's version only if the major version suits the module's path.
const version = "v1.99.0-test"

func TestMain(m *testing.M) { harness.Main(m) }

func TestTheFilesOfAReleaseDrainANode(t *testing.T) {
	const image = "registry.invalid/ops/nodedrain"
	host := build.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}
	dist, bin := t.TempDir(), t.TempDir()
	run(t, checkout(t), "make", "dist", "DIST="+dist, "VERSION="+version, "IMAGE="+image, "PLATFORMS="+host.String(), "RELEASE_URL=https://example.com/files/")

	archive, chart := "kubectl-nodedrain_"+version+"_"+host.OS+"_"+host.Arch+".tar.gz", "nodedrain-"+version[1:]+".tgz"
	verified := run(t, dist, "sha256sum", "--check", "--strict", "checksums.txt")
	assert.ElementsMatch(t, []string{archive, chart, "install.yaml", "nodedrain.yaml"}, strings.Fields(strings.ReplaceAll(verified, ": OK", "")))

	krew, err := os.ReadFile(filepath.Join(dist, "nodedrain.yaml"))
	require.NoError(t, err)
	sum := strings.Fields(run(t, dist, "sha256sum", archive))[0]
	for _, line := range []string{"version: " + version, "sha256: " + sum, "uri: https://example.com/files/" + archive, "bin: kubectl-nodedrain"} {
		assert.Contains(t, string(krew), line+"\n")
	}

	run(t, bin, "tar", "-xzf", filepath.Join(dist, archive))
	assert.FileExists(t, filepath.Join(bin, "LICENSE"))
	// The daemons are in the image, which the sandbox cannot run. This is how the image gets them.
	for _, daemon := range []string{"coordinator", "agent"} {
		_, err := build.Program(t.Context(), daemon, host, version, bin)
		require.NoError(t, err)
	}

	t.Run("install.yaml", func(t *testing.T) {
		s := harness.StartUninstalled(t)
		s.Kubectl("apply", "--warnings-as-errors", "--filename="+filepath.Join(dist, "install.yaml"))
		drainANode(t, s, bin, image+":"+version)
	})
	t.Run("chart", func(t *testing.T) {
		s := harness.StartUninstalled(t)
		s.HelmSucceeds("install", "nodedrain", filepath.Join(dist, chart), "--namespace="+sandbox.Namespace, "--create-namespace")
		listed := s.HelmSucceeds("list", "--all-namespaces", "--output=yaml")
		assert.Contains(t, listed, "app_version: "+version+"\n")
		assert.Contains(t, listed, "chart: nodedrain-"+version[1:]+"\n")
		drainANode(t, s, bin, image+":"+version)
	})
}

// It tests the last commit, since a clone has nothing else.
func TestACloneInstallsAndDrainsANode(t *testing.T) {
	s := harness.StartUninstalled(t)
	clone, bin := t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "--no-tags", "file://"+checkout(t), ".")
	run(t, clone, "git", "tag", "--no-sign", version)
	// That is the default, which some machines turn off. The version is then "devel".
	run(t, clone, "env", "GOBIN="+bin, "GOFLAGS=-buildvcs=auto", "go", "install", "./cmd/...")

	s.Kubectl("apply", "--kustomize="+filepath.Join(clone, "manifests"))
	drainANode(t, s, bin, "registry.invalid/nodedrain:dev")
}

// drainANode runs an installation with the programs in bin, and drives it through kubectl from that directory.
func drainANode(t *testing.T, s *harness.Scenario, bin, image string) {
	t.Helper()
	s.UseBinaries(bin)
	s.Run(sandbox.Namespace)
	s.AddNodes(fixture.Nodes("n1", "n2")...)
	s.AwaitDaemons()
	s.Given(fixture.Deployment("web", 2, fixture.On("n1")), fixture.MaxUnavailable("web", 1))

	require.NoError(t, os.Symlink(bin, s.Cluster.Bin()))
	plugin := func(args ...string) string {
		cmd := s.Cluster.Command(t.Context(), s.Cluster.KubectlPath(), append([]string{"nodedrain"}, args...)...)
		cmd.Dir = bin
		return harness.Unwrapped(output(t, cmd))
	}
	assert.Contains(t, plugin("version"), "kubectl-nodedrain "+version+" ")
	assert.Contains(t, plugin("doctor"), "the daemons run "+image)
	plugin("run", "n1", "--yes", "--timeout=2m")
	assert.True(t, s.Cordoned("n1"))
	assert.Len(t, s.Evicted(), 2)

	for _, daemon := range s.Runner.Daemons(runner.Selector{}) {
		log, err := daemon.Lines()
		require.NoError(t, err)
		assert.Contains(t, strings.Join(log, ""), `"version":"`+version+`"`, daemon.Pod)
	}
	s.Finish()
}

func checkout(t *testing.T) string {
	t.Helper()
	root, err := programs.Checkout(t.Context())
	require.NoError(t, err)
	return root
}

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	return output(t, cmd)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, "%v printed:\n%s", cmd.Args, printed)
	return string(printed)
}
