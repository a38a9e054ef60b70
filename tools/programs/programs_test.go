package programs

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestConcurrentCallersShareOneInstall(t *testing.T) {
	t.Setenv("NODEDRAIN_CACHE", t.TempDir())
	var installs atomic.Int32
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() error {
			entry, err := cached(t.Context(), "tool", func(dir string) error {
				installs.Add(1)
				return os.WriteFile(filepath.Join(dir, "tool"), nil, 0o600)
			})
			assert.FileExists(t, filepath.Join(entry, "tool"))
			return err
		})
	}
	require.NoError(t, callers.Wait())
	assert.EqualValues(t, 1, installs.Load())
}

func TestAnInterruptedInstallIsNotCached(t *testing.T) {
	t.Setenv("NODEDRAIN_CACHE", t.TempDir())
	interrupted := errors.New("interrupted")
	_, err := cached(t.Context(), "tool", func(dir string) error {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "half"), nil, 0o600))
		return interrupted
	})
	require.ErrorIs(t, err, interrupted)

	entry, err := cached(t.Context(), "tool", func(string) error { return nil })
	require.NoError(t, err)
	assert.NoFileExists(t, filepath.Join(entry, "half"))
}

func TestKubernetesVersionMustBeARelease(t *testing.T) {
	t.Setenv("KUBERNETES_VERSION", "1.34")
	_, err := Kubernetes(t.Context())
	require.ErrorContains(t, err, "KUBERNETES_VERSION")
}

func TestStagingModulesAreReplacedByTheirReleases(t *testing.T) {
	upstream := "module k8s.io/kubernetes\ngo 1.24.0\nreplace k8s.io/api => ./staging/src/k8s.io/api\n"
	gomod, err := kubernetesModule([]byte(upstream), "1.34.3")
	require.NoError(t, err)
	assert.Contains(t, gomod, "require k8s.io/kubernetes v1.34.3\n")
	assert.Contains(t, gomod, "replace k8s.io/api => k8s.io/api v0.34.3\n")
}
