package v1_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const checkout = "../../.."

// Whatever another module can import has to stay compatible for good, test helpers included.
// Only the tools are exempt: they are shared with integration/, so they cannot be internal, and nothing that ships imports them.
// The test reads the tree itself: go test would cache a pass whatever a child such as go list saw.
func TestOnlyPkgCanBeImported(t *testing.T) {
	importable := map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "internal" || name == ".git" || name == "tools"):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(checkout, name), nil, 0)
		if err == nil && file.Name.Name != "main" && len(file.Decls) > 0 {
			importable[path.Dir(name)] = true
		}
		return err
	}))
	assert.Equal(t, []string{"pkg/api/v1", "pkg/cluster", "pkg/events", "pkg/evict", "pkg/precheck"}, slices.Sorted(maps.Keys(importable)))
}

func TestNothingThatShipsImportsTheTools(t *testing.T) {
	for _, dir := range []string{"cmd", "internal", "pkg"} {
		require.NoError(t, fs.WalkDir(os.DirFS(checkout), dir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path.Join(checkout, name), nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, imported := range file.Imports {
				assert.NotContains(t, imported.Path.Value, "nodedrain/nodedrain/tools/", name)
			}
			return nil
		}))
	}
}
