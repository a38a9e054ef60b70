package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// BadRevision is the one whose apply fails half-way.
const BadRevision = "bad"

// Each agent's working directory stands for its host. The scripts only read and write files there.
const (
	hookScript = `#!/bin/sh
case $1 in
check) [ -e running ] && [ "$(cat running)" = "$2" ] || exit 10 ;;
apply)
	echo "apply $2" >>actions
	while [ -e held ]; do sleep 0.2; done
	if [ "$2" = ` + BadRevision + ` ]; then echo "no such package"; exit 1; fi
	printf %s "$2" >staged
	exit 10 ;;
esac
`
	rebootScript = "#!/bin/sh\necho reboot >>actions\n"
	sentinelFile = "reboot-required"
)

// StartWithHosts is Start with agents that have the rights of the component "host", and stand-ins for its
// commands. The component's own DaemonSet is never installed, since its reboot command is real.
func StartWithHosts(t *testing.T, setup Setup) *Scenario {
	t.Helper()
	dir := t.TempDir()
	flags := []string{"--reboot-sentinel=" + sentinelFile, "--sentinel-interval=200ms"}
	for flag, script := range map[string]string{"update-hook": hookScript, "reboot-command": rebootScript} {
		path := filepath.Join(dir, flag)
		require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
		flags = append(flags, "--"+flag+"="+path)
	}
	setup.Flags = map[string][]string{
		sandbox.Coordinator: setup.Flags[sandbox.Coordinator],
		sandbox.Agent:       append(flags, setup.Flags[sandbox.Agent]...),
	}
	s := Start(t, setup)
	s.GrantHostRights()
	return s
}

// GrantHostRights installs the policy and the role of the component "host", and nothing else of it.
func (s *Scenario) GrantHostRights() {
	s.t.Helper()
	s.Kubectl("apply", "-f", "manifests/components/host/policy.yaml", "-f", "manifests/components/host/rbac.yaml")
}

// A Host is the stand-in for the machine under a node: see StartWithHosts.
type Host struct {
	s         *Scenario
	node, dir string
}

// Host returns a node's Host.
func (s *Scenario) Host(node string) Host {
	s.t.Helper()
	agents := s.Runner.Daemons(runner.AgentOn(node))
	require.Len(s.t, agents, 1, "the agents of %s", node)
	return Host{s: s, node: node, dir: filepath.Dir(agents[0].Log)}
}

// Install makes the hook's check find a revision current.
func (h Host) Install(revision string) { h.write("running", revision) }

// HoldApply keeps the hook's apply from ending until LetApply.
func (h Host) HoldApply() { h.write("held", "") }

// LetApply undoes HoldApply.
func (h Host) LetApply() { h.remove("held") }

// RaiseSentinel has the host ask for a reboot.
func (h Host) RaiseSentinel() { h.write(sentinelFile, "") }

// ClearSentinel undoes RaiseSentinel, which Boot does not.
func (h Host) ClearSentinel() { h.remove(sentinelFile) }

// Actions lists what the agent has done to the host, in order, such as "apply v2" and "reboot".
func (h Host) Actions() []string {
	h.s.t.Helper()
	actions, err := os.ReadFile(filepath.Join(h.dir, "actions"))
	h.unlessMissing(err)
	return strings.FieldsFunc(string(actions), func(r rune) bool { return r == '\n' })
}

// AwaitActions waits until Actions are exactly these.
func (h Host) AwaitActions(actions ...string) {
	h.s.t.Helper()
	h.s.Await(fmt.Sprintf("the host of %s to have had %q", h.node, actions), func() bool { return len(h.Actions()) >= len(actions) })
	require.Equal(h.s.t, actions, h.Actions(), "on the host of %s", h.node)
}

// ShutDown takes the node away, and its agent with it.
func (h Host) ShutDown() {
	h.s.t.Helper()
	require.NoError(h.s.t, h.s.Cluster.MakeUnreachable(h.s.ctx, h.node))
	h.s.Await("the agent of "+h.node+" to end", func() bool {
		return !slices.ContainsFunc(h.s.Runner.Daemons(runner.AgentOn(h.node)), func(agent runner.Daemon) bool { return agent.Running })
	})
}

// Boot brings the node back with a new boot ID, running what the last apply staged.
func (h Host) Boot() {
	h.s.t.Helper()
	h.unlessMissing(os.Rename(filepath.Join(h.dir, "staged"), filepath.Join(h.dir, "running")))
	patch := fmt.Appendf(nil, `{"status": {"nodeInfo": {"bootID": "after-version-%s"}}}`, h.s.Node(h.node).ResourceVersion)
	must(h.s.Cluster.Client.CoreV1().Nodes().PatchStatus(h.s.ctx, h.node, patch))(h.s)
	require.NoError(h.s.t, h.s.Cluster.Revive(h.s.ctx, h.node))
}

// Reboot is ShutDown and Boot.
func (h Host) Reboot() {
	h.s.t.Helper()
	h.ShutDown()
	h.Boot()
}

func (h Host) write(file, content string) {
	require.NoError(h.s.t, os.WriteFile(filepath.Join(h.dir, file), []byte(content), 0o600))
}

func (h Host) remove(file string) { require.NoError(h.s.t, os.Remove(filepath.Join(h.dir, file))) }

func (h Host) unlessMissing(err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(h.s.t, err)
	}
}
