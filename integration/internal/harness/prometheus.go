package harness

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// StartPrometheus runs a real Prometheus at an address until the test ends. It scrapes one target each
// second. It does not wait for it to be ready.
func (s *Scenario) StartPrometheus(address, target string) {
	s.t.Helper()
	config := fmt.Sprintf("scrape_configs: [{job_name: test, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", target)
	s.serve(must(programs.Prometheus(s.ctx))(s), address, config)
}

// serve runs Prometheus or Alertmanager until the test ends. They take these flags alike.
func (s *Scenario) serve(program, address, config string, flags ...string) {
	s.t.Helper()
	dir := s.t.TempDir()
	require.NoError(s.t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600))
	server := must(process.Start(process.Spec{
		Path: program,
		Args: append([]string{"--web.listen-address=" + address, "--config.file=config.yaml"}, flags...),
		Dir:  dir,
		Log:  filepath.Join(dir, "log"),
	}))(s)
	s.t.Cleanup(func() {
		defer server.Kill()
		require.NoError(s.t, server.Exited())
	})
}
