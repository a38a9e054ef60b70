package host_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/agent/host"
)

// hostRoot returns a directory with a host's /var/run, and an empty file in the place of its reboot program.
func hostRoot(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for _, dir := range []string{"var", "run"} {
		require.NoError(t, os.Mkdir(filepath.Join(root, dir), 0o700))
	}
	require.NoError(t, os.Symlink("/run", filepath.Join(root, "var", "run")))
	touch(t, root, "stand-in")
	return root
}

func touch(t *testing.T, root, file string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, file), nil, 0o600))
}

func newHost(t *testing.T, config host.Config) *host.Host {
	t.Helper()
	config.Timeout = time.Minute
	machine, err := host.New(config)
	require.NoError(t, err)
	return machine
}

func TestTheSentinelIsFoundThroughTheHostsOwnLinks(t *testing.T) {
	root := hostRoot(t)
	machine := newHost(t, host.Config{Root: root, SentinelFile: "/var/run/flag", RebootCommand: "/stand-in"})
	for _, want := range []bool{false, true} {
		wanted, err := machine.WantsReboot(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, wanted)
		touch(t, root, "run/flag")
	}
}

func TestASentinelThatCanNeverLeadToARebootIsAnError(t *testing.T) {
	root := hostRoot(t)
	file := func(path string) host.Config {
		return host.Config{Root: root, SentinelFile: path, RebootCommand: "/stand-in"}
	}
	command := func(line string) host.Config { return host.Config{SentinelCommand: line, RebootCommand: "/bin/true"} }
	for want, config := range map[string]host.Config{
		"no directory /sentinel on the host":     file("/sentinel/reboot-required"), // as in kured's manifest
		"no directory /host/var/run on the host": file("/host/var/run/reboot-required"),
		"no directory /stand-in on the host":     file("/stand-in/flag"),
		"/var/run/ is a directory":               file("/var/run/"),
		"/bin/missing is not on the host":        {Root: root, SentinelFile: "/var/run/flag", RebootCommand: "/bin/missing now"},
		"there is no --host-root":                {SentinelFile: filepath.Join(root, "flag"), RebootCommand: filepath.Join(root, "missing")},
		"exited with 127":                        command("/bin/sh -c /no/such/program"),
		`printed "no database"`:                  command("/bin/sh -c 'echo no database; exit 2'"),
		"could not be started":                   command("/no/such/program"),
	} {
		wanted, err := newHost(t, config).WantsReboot(t.Context())
		assert.ErrorContains(t, err, want)
		assert.False(t, wanted, want)
	}
}

func TestDebiansSentinelIsDoubtedWhereNothingWritesIt(t *testing.T) {
	doubt := func(sentinel string, files ...string) string {
		root := hostRoot(t)
		for _, file := range files {
			touch(t, root, file)
		}
		return newHost(t, host.Config{Root: root, SentinelFile: sentinel, RebootCommand: "/stand-in"}).SentinelDoubt()
	}
	assert.Contains(t, doubt("/var/run/reboot-required"), "neither update-notifier-common nor unattended-upgrades")
	assert.Empty(t, doubt("/var/run/reboot-required", "usr/share/update-notifier/notify-reboot-required"))
	assert.Empty(t, doubt("/run/reboot-required", "etc/kernel/postinst.d/unattended-upgrades"))
	assert.Empty(t, doubt("/run/our-own-flag"))
}

func TestTheManualsSentinelCommandTellsYesFromNoAndFromMissing(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/guides/hosts.md")
	require.NoError(t, err)
	documented := regexp.MustCompile(`(?m)^--reboot-sentinel-command=(.*needs-restarting.*)$`).FindSubmatch(manual)
	require.NotNil(t, documented)
	machine := newHost(t, host.Config{SentinelCommand: string(documented[1]), RebootCommand: "/bin/true"})
	bin := t.TempDir()
	t.Setenv("PATH", bin)

	_, err = machine.WantsReboot(t.Context())
	assert.ErrorContains(t, err, "not found")
	for code, want := range map[string]bool{"0": false, "1": true} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, "needs-restarting"), []byte("#!/bin/sh\nexit "+code), 0o700))
		wanted, err := machine.WantsReboot(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, wanted, "needs-restarting exits with %s", code)
	}
}
