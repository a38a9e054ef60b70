// Package host runs an agent's update hook and reboot command, and looks at its reboot sentinel. All of
// them come from the agent's flags: nothing in the cluster's API carries a command.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/google/shlex"
)

// Config is the agent's flags about its host.
type Config struct {
	Root, Hook, RebootCommand     string
	SentinelFile, SentinelCommand string
	SentinelInterval, Timeout     time.Duration
}

// Host is the machine under an agent.
type Host struct {
	config           Config
	reboot, sentinel []string
}

// exitNeeded is a hook's way to say "an update is needed" to check, and "a reboot is needed" to apply.
const exitNeeded = 10

// New checks the flags. It runs nothing.
func New(config Config) (*Host, error) {
	h := &Host{config: config}
	var err error
	if h.reboot, err = shlex.Split(config.RebootCommand); err != nil {
		return nil, fmt.Errorf("--reboot-command: %w", err)
	}
	if h.sentinel, err = shlex.Split(config.SentinelCommand); err != nil {
		return nil, fmt.Errorf("--reboot-sentinel-command: %w", err)
	}
	switch {
	case config.SentinelFile != "" && len(h.sentinel) > 0:
		return nil, errors.New("give --reboot-sentinel or --reboot-sentinel-command, not both")
	case h.HasSentinel() && len(h.reboot) == 0:
		return nil, errors.New("a reboot sentinel needs --reboot-command")
	case config.SentinelInterval < 0 || config.Timeout <= 0 && (h.HasHook() || h.HasSentinel()):
		return nil, errors.New("--hook-timeout and --sentinel-interval must be above 0")
	case config.Root == "":
		return h, nil
	}
	if info, err := os.Stat(config.Root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--host-root %s is not a directory", config.Root)
	}
	for _, command := range [][]string{{config.Hook}, h.reboot, h.sentinel, {config.SentinelFile}} {
		if len(command) > 0 && command[0] != "" && !path.IsAbs(command[0]) {
			return nil, fmt.Errorf("with --host-root, give the absolute path of %s on the host", command[0])
		}
	}
	return h, nil
}

// HasHook reports whether the agent is its node's updater.
func (h *Host) HasHook() bool { return h.config.Hook != "" }

// HasSentinel reports whether the agent asks for its own reboots.
func (h *Host) HasSentinel() bool { return h.config.SentinelFile != "" || len(h.sentinel) > 0 }

// SentinelInterval is the time between looks. A command may well read the whole package database.
func (h *Host) SentinelInterval() time.Duration {
	if len(h.sentinel) > 0 {
		return cmp.Or(h.config.SentinelInterval, 5*time.Minute)
	}
	return cmp.Or(h.config.SentinelInterval, 5*time.Second)
}

// Outcome is how a hook's run went.
type Outcome struct {
	// Needed is exit code 10.
	Needed bool
	// Output is the end of what it printed.
	Output string
	// Err is any other end than exit code 0 or 10.
	Err error
}

// Check asks the hook whether the host needs an update to run a revision.
func (h *Host) Check(ctx context.Context, revision string) Outcome {
	return h.hook(ctx, "check", revision)
}

// Apply has the hook bring the host to a revision, and asks it whether that needs a reboot.
func (h *Host) Apply(ctx context.Context, revision string) Outcome {
	return h.hook(ctx, "apply", revision)
}

func (h *Host) hook(ctx context.Context, verb, revision string) Outcome {
	code, output, err := h.run(ctx, []string{h.config.Hook, verb, revision})
	if err == nil && code != 0 && code != exitNeeded {
		err = fmt.Errorf("exited with %d", code)
	}
	if err != nil {
		err = fmt.Errorf("the hook's %s %s %w", verb, revision, err)
	}
	return Outcome{Needed: code == exitNeeded, Output: output, Err: err}
}

// Reboot runs the reboot command. A signal is no failure, since that is how a shutdown ends it.
func (h *Host) Reboot(ctx context.Context) Outcome {
	if len(h.reboot) == 0 {
		return Outcome{Err: errors.New("a reboot is needed, and the agent has no --reboot-command")}
	}
	code, output, err := h.run(ctx, h.reboot)
	switch {
	case errors.Is(err, errSignalled), err == nil && code == 0:
		return Outcome{Output: output}
	case err == nil:
		err = fmt.Errorf("exited with %d", code)
	}
	return Outcome{Output: output, Err: fmt.Errorf("the reboot command %w", err)}
}
