package main

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/tools/release/build"
)

func TestBadFlagsWriteNothing(t *testing.T) {
	for flag, cause := range map[string]string{
		"--version=1.2":            "not of the form v1.2.3",
		"--platforms=linux":        "such as linux/amd64",
		"--image=nodedrain":        "names no registry",
		"--release-url=example.io": "https://HOST/PATH",
		"stray":                    "unexpected argument",
	} {
		dir := filepath.Join(t.TempDir(), "dist")
		assert.ErrorContains(t, newApp().RunContext(t.Context(), []string{"dist", "--dist=" + dir, "--version=v1.2.3", flag}), cause)
		assert.NoDirExists(t, dir)
	}
}

// The tests in integration/artifacts unpack only their own platform's archive.
func TestWindowsGetsAZipThatKrewCanFind(t *testing.T) {
	t.Chdir("../../../..")
	r := release{version: "v1.2.3", url: "https://example.com/v1.2.3", platforms: []build.Platform{{OS: "windows", Arch: "amd64"}}}
	files, err := r.build(t.Context(), "./tools/release/cmd/dist/testdata/empty")
	require.NoError(t, err)
	content := map[string][]byte{}
	for _, each := range files {
		content[each.name] = each.content
	}
	packed := content["kubectl-nodedrain_v1.2.3_windows_amd64.zip"]
	members, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	require.NoError(t, err)
	program, err := fs.ReadFile(members, "kubectl-nodedrain.exe")
	require.NoError(t, err)
	assert.Equal(t, "MZ", string(program[:2]))

	assert.Contains(t, string(content[krewFile]), "uri: https://example.com/v1.2.3/kubectl-nodedrain_v1.2.3_windows_amd64.zip\n")
	assert.Contains(t, string(content[krewFile]), "bin: kubectl-nodedrain.exe\n")
}

func TestAReleaseReplacesTheLastOneAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nodedrain-notes.txt"), nil, 0o600))
	for _, version := range []string{"1.0.0", "2.0.0"} {
		files := []file{{name: "nodedrain-" + version + ".tgz"}, {name: plugin + "_v" + version + ".zip"}}
		sums := file{name: checksumsFile, content: []byte("0  " + files[0].name + "\n0  " + files[1].name + "\n")}
		require.NoError(t, write(dir, append(files, sums), io.Discard))
	}
	left, err := fs.Glob(os.DirFS(dir), "*")
	require.NoError(t, err)
	assert.Equal(t, []string{"checksums.txt", "kubectl-nodedrain_v2.0.0.zip", "nodedrain-2.0.0.tgz", "nodedrain-notes.txt"}, left)
}
