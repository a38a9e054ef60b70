package host_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/agent/host"
)

// hooked returns a host whose hook is a few lines of shell.
func hooked(t *testing.T, script string, limit time.Duration) *host.Host {
	t.Helper()
	hook := filepath.Join(t.TempDir(), "hook")
	require.NoError(t, os.WriteFile(hook, []byte("#!/bin/sh\n"+script), 0o700))
	machine, err := host.New(host.Config{Hook: hook, Timeout: limit})
	require.NoError(t, err)
	return machine
}

func TestAHooksExitCodeIsItsAnswer(t *testing.T) {
	machine := hooked(t, `echo "$1 $2"; exit "$2"`, time.Minute)
	assert.Equal(t, host.Outcome{Output: "check 0"}, machine.Check(t.Context(), "0"))
	assert.Equal(t, host.Outcome{Needed: true, Output: "apply 10"}, machine.Apply(t.Context(), "10"))
	assert.EqualError(t, machine.Apply(t.Context(), "3").Err, "the hook's apply 3 exited with 3")
}

func TestARevisionIsOneArgumentAndOnlyTheEndOfTheOutputIsKept(t *testing.T) {
	output := hooked(t, `seq 100000; printf '\033[2J%s|%s\n' "$#" "$2" >&2`, time.Minute).Check(t.Context(), "a b; $(c)").Output
	assert.LessOrEqual(t, len(output), 2048)
	assert.True(t, strings.HasSuffix(output, "100000\n[2J2|a b; $(c)"), output)
}

func TestAHookThatHangsIsEndedWithItsChildren(t *testing.T) {
	assert.ErrorContains(t, hooked(t, "sleep 600 & wait", 100*time.Millisecond).Apply(t.Context(), "v2").Err, "took more than its limit")
}

func TestARebootThatCannotHappenIsAFailure(t *testing.T) {
	assert.ErrorContains(t, hooked(t, "", time.Minute).Reboot(t.Context()).Err, "no --reboot-command")
	for standIn, want := range map[string]string{"/bin/sh -c 'exit 4'": "exited with 4", "/no/such/program": "could not be started"} {
		machine, err := host.New(host.Config{RebootCommand: standIn, Timeout: time.Minute})
		require.NoError(t, err)
		assert.ErrorContains(t, machine.Reboot(t.Context()).Err, want)
	}
}

func TestFlagsThatCannotWorkAreRefused(t *testing.T) {
	for want, config := range map[string]host.Config{
		"needs --reboot-command": {SentinelFile: "/stand-in"},
		"not both":               {SentinelFile: "/stand-in", SentinelCommand: "/bin/true"},
		"--reboot-command:":      {RebootCommand: "'unclosed"},
		"not a directory":        {Root: "/no/such/directory"},
		"absolute path of hook":  {Root: t.TempDir(), Hook: "hook"},
		"absolute path of flag":  {Root: t.TempDir(), SentinelFile: "flag", RebootCommand: "/stand-in"},
	} {
		config.Timeout = time.Minute
		_, err := host.New(config)
		assert.ErrorContains(t, err, want)
	}
}
