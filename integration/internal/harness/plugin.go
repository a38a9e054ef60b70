package harness

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// Outcome is what a run of the plugin printed, and its exit code.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Plugin runs kubectl-nodedrain to its end, as the administrator and without a terminal.
func (s *Scenario) Plugin(args ...string) Outcome {
	s.t.Helper()
	return s.StartPlugin(args...).Wait()
}

// Succeeds is Plugin for a command that has to exit 0. It returns standard output.
func (s *Scenario) Succeeds(args ...string) string {
	s.t.Helper()
	outcome := s.Plugin(args...)
	require.Zero(s.t, outcome.Code, "%v printed:\n%s%s", args, outcome.Stdout, outcome.Stderr)
	return outcome.Stdout
}

// A Run is the plugin while it runs.
type Run struct {
	s              *Scenario
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
}

// StartPlugin is Plugin for a command that waits for something which the test has yet to do.
func (s *Scenario) StartPlugin(args ...string) *Run {
	s.t.Helper()
	return s.StartPluginWith(nil, args...)
}

// StartPluginWith is StartPlugin with additions to its environment.
func (s *Scenario) StartPluginWith(env []string, args ...string) *Run {
	s.t.Helper()
	cmd := s.pluginCommand(args)
	cmd.Env = append(cmd.Env, env...)
	return s.startCommand(cmd)
}

// StartKubectl is Kubectl for a command that waits, such as drain.
func (s *Scenario) StartKubectl(args ...string) *Run {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*patience)
	s.t.Cleanup(cancel)
	return s.startCommand(s.Cluster.Command(ctx, s.Cluster.KubectlPath(), args...))
}

// StartShell runs a script in a directory, as a person would type it, with kubectl and the plugin on the PATH.
func (s *Scenario) StartShell(dir, script string) *Run {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*patience)
	s.t.Cleanup(cancel)
	cmd := s.Cluster.Command(ctx, "/bin/sh", "-ec", script)
	path := []string{filepath.Dir(s.PluginPath()), filepath.Dir(s.Cluster.KubectlPath()), "/usr/bin", "/bin"}
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	return s.startCommand(cmd)
}

func (s *Scenario) startCommand(cmd *exec.Cmd) *Run {
	s.t.Helper()
	run := &Run{s: s, cmd: cmd}
	run.cmd.Stdout, run.cmd.Stderr = &run.stdout, &run.stderr
	require.NoError(s.t, run.cmd.Start())
	return run
}

func (s *Scenario) pluginCommand(args []string) *exec.Cmd {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*patience)
	s.t.Cleanup(cancel)
	return s.Cluster.Command(ctx, s.PluginPath(), args...)
}

// PluginPath is where the plugin's binary is.
func (s *Scenario) PluginPath() string {
	s.t.Helper()
	return filepath.Join(must(s.binaries())(s), "kubectl-nodedrain")
}

// Printed returns both streams so far.
func (r *Run) Printed() string { return r.stdout.String() + r.stderr.String() }

// Interrupt sends the signal that Ctrl-C does.
func (r *Run) Interrupt() {
	r.s.t.Helper()
	require.NoError(r.s.t, r.cmd.Process.Signal(os.Interrupt))
}

// Kill is kill -9 of the plugin alone.
func (r *Run) Kill() {
	r.s.t.Helper()
	require.NoError(r.s.t, r.cmd.Process.Kill())
	require.Error(r.s.t, r.cmd.Wait())
}

// Wait waits for the plugin to exit.
func (r *Run) Wait() Outcome {
	r.s.t.Helper()
	err := r.cmd.Wait()
	if exit, exited := errors.AsType[*exec.ExitError](err); !exited || !exit.Exited() {
		require.NoError(r.s.t, err, "%v printed:\n%s", r.cmd.Args[1:], r.Printed())
	}
	return Outcome{Stdout: r.stdout.String(), Stderr: r.stderr.String(), Code: r.cmd.ProcessState.ExitCode()}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
