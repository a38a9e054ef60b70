package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

func TestAnAgentIsNotReadyWhileItsSentinelCannotAppear(t *testing.T) {
	dir := t.TempDir()
	s := harness.StartWithHosts(t, harness.Setup{
		Nodes: fixture.Nodes("n1"),
		Flags: map[string][]string{sandbox.Agent: {"--reboot-sentinel=" + filepath.Join(dir, "reboot-required")}},
		Allow: promises.Allowed{ErrorLogs: []string{"there is no directory"}},
	})
	agent := s.Runner.Daemons(runner.AgentOn("n1"))[0]

	require.NoError(t, os.Remove(dir))
	s.Await("the agent to fail its readiness probe, and log why", func() bool {
		_, probe := agent.Get(t.Context(), "/readyz")
		log, err := os.ReadFile(agent.Log)
		require.NoError(t, err)
		return probe != nil && strings.Contains(string(log), "there is no directory "+dir)
	})
	assert.Empty(t, s.Requests())

	require.NoError(t, os.Mkdir(dir, 0o700))
	s.AwaitDaemons()
}
