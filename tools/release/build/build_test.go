package build

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlatformsAreAList(t *testing.T) {
	platforms, err := ParsePlatforms("linux/amd64, windows/arm64 linux/amd64")
	require.NoError(t, err)
	assert.Equal(t, []Platform{{"linux", "amd64"}, {"windows", "arm64"}}, platforms)

	for _, bad := range []string{"", ",", "linux", "linux/", "linux/arm/v7", "../amd64"} {
		_, err := ParsePlatforms(bad)
		assert.ErrorContains(t, err, "linux/amd64", "%q", bad)
	}
}

func TestABadVersionBuildsNothing(t *testing.T) {
	for _, bad := range []string{"", "1.2.3", "v1.2", "v1.2.3+build", "v1.2.3 -X main.x=y"} {
		_, err := Program(t.Context(), "agent", Platform{"linux", "amd64"}, bad, t.TempDir())
		assert.ErrorContains(t, err, "v1.2.3-rc.1", "%q", bad)
	}
}

func TestTheVersionFollowsGit(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_COMMITTER_DATE", "2026-01-02T03:04:05Z")
	git := func(args ...string) {
		_, err := output(exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...))
		require.NoError(t, err)
	}
	versionIs := func(pattern string) {
		t.Helper()
		version, err := Version(t.Context())
		require.NoError(t, err)
		assert.Regexp(t, "^"+pattern+"$", version)
		assert.NoError(t, CheckVersion(version))
	}

	_, err := Version(t.Context())
	assert.ErrorContains(t, err, "set VERSION")

	git("init")
	git("commit", "--allow-empty", "--message=first")
	git("tag", "nightly")
	versionIs(`v0\.0\.0-20260102030405-[0-9a-f]{12}`)

	git("tag", "v1.10.0-rc.1")
	git("tag", "v1.10.0")
	versionIs(`v1\.10\.0`)

	require.NoError(t, os.WriteFile("new.go", nil, 0o600))
	versionIs(`v1\.10\.1-0\.20260102030405-[0-9a-f]{12}-dirty`)

	git("add", ".")
	git("commit", "--message=second")
	versionIs(`v1\.10\.1-0\.20260102030405-[0-9a-f]{12}`)
}
