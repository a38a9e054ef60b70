package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/nodedrain/nodedrain/internal/text"
)

// WantsReboot looks at the sentinel. One that could never lead to a reboot is an error, and not a "no".
func (h *Host) WantsReboot(ctx context.Context) (bool, error) {
	if err := h.findRebootProgram(); err != nil {
		return false, err
	}
	if len(h.sentinel) > 0 {
		return h.askSentinelCommand(ctx)
	}
	return h.findSentinelFile()
}

// findRebootProgram also notices an agent that lacks --host-root, and so looks for the sentinel in its own image.
func (h *Host) findRebootProgram() error {
	var err error
	if h.config.Root == "" {
		_, err = exec.LookPath(h.reboot[0])
	} else {
		_, err = h.stat(h.reboot[0])
	}
	if err != nil {
		return fmt.Errorf("--reboot-command: %s is not %s: %w", h.reboot[0], h.where(), err)
	}
	return nil
}

func (h *Host) askSentinelCommand(ctx context.Context) (bool, error) {
	code, output, err := h.run(ctx, h.sentinel)
	switch {
	case err != nil:
		return false, fmt.Errorf("the sentinel command %w", err)
	case code > 1:
		// A shell exits with 127 for a program that the host lacks.
		return false, fmt.Errorf("the sentinel command exited with %d, which is neither 0 (reboot) nor 1 (do not); it printed %q", code, text.Line(output, 256))
	default:
		return code == 0, nil
	}
}

func (h *Host) findSentinelFile() (bool, error) {
	file := h.config.SentinelFile
	dir := path.Dir(path.Clean(file))
	if info, err := h.stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return false, fmt.Errorf("--reboot-sentinel: %s cannot appear, since there is no directory %s %s; give the host's own path, such as %s",
			file, dir, h.where(), debianSentinels[0])
	}
	switch info, err := h.stat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("--reboot-sentinel: %w", err)
	case info.IsDir():
		return false, fmt.Errorf("--reboot-sentinel: %s is a directory %s, and has to be a file", file, h.where())
	default:
		return true, nil
	}
}

var (
	debianSentinels = []string{"/var/run/reboot-required", "/run/reboot-required"}
	// sentinelWriters come with the packages update-notifier-common and unattended-upgrades.
	sentinelWriters = []string{"/usr/share/update-notifier/notify-reboot-required", "/etc/kernel/postinst.d/unattended-upgrades"}
)

// SentinelDoubt says why nothing on the host may ever write the sentinel, or is empty. It is no error, since a
// person's own script can.
func (h *Host) SentinelDoubt() string {
	exists := func(file string) bool {
		_, err := h.stat(file)
		return err == nil
	}
	if !slices.Contains(debianSentinels, h.config.SentinelFile) || slices.ContainsFunc(sentinelWriters, exists) {
		return ""
	}
	return "the host has neither update-notifier-common nor unattended-upgrades, which write " + h.config.SentinelFile +
		"; unless something else does, install one or use --reboot-sentinel-command"
}

// stat follows links as the host would. /var/run is a link to /run, which would otherwise lead out of the host's root.
func (h *Host) stat(file string) (fs.FileInfo, error) {
	if h.config.Root == "" {
		return os.Stat(file)
	}
	joined, err := securejoin.SecureJoin(h.config.Root, file)
	if err != nil {
		return nil, err
	}
	return os.Stat(joined)
}

func (h *Host) where() string {
	if h.config.Root == "" {
		return "in the agent's container (there is no --host-root)"
	}
	return "on the host"
}
