//go:build chaos

package mutants

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachMutantIsCaught(t *testing.T) {
	for name, m := range mutants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "go", "test", "-tags=chaos", "-count=1", "-vet=off", "-run=^"+m.test+"$", "./integration/"+m.pkg)
			cmd.Dir = checkout
			// Unlike an argument, GOFLAGS also reaches the harness's build of the product.
			cmd.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+m.overlay(t))
			printed, err := cmd.CombinedOutput()
			require.Error(t, err, "%s passed:\n%s", m.test, printed)
			require.Contains(t, string(printed), m.complaint, "%s failed for another reason", m.test)
		})
	}
}

func (m mutant) overlay(t *testing.T) (path string) {
	t.Helper()
	original, err := filepath.Abs(filepath.Join(checkout, m.file))
	require.NoError(t, err)
	dir := t.TempDir()
	mutated, path := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json")
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: mutated}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(mutated, []byte(m.source(t)), 0o600))
	require.NoError(t, os.WriteFile(path, overlay, 0o600))
	return path
}
