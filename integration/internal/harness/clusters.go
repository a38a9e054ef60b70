package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// shared is what the scenarios of one test binary have in common. A cluster
// serves one scenario at a time, so there are at most as many as -parallel allows.
var shared struct {
	binaries, raceDaemons func() (string, error)

	mu   sync.Mutex
	idle []*sandbox.Cluster
}

// Main runs a package's tests, and then stops their clusters. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "nodedrain-bin-")
	once := func(build func(context.Context, string) error, dir string) func() (string, error) {
		return sync.OnceValues(func() (string, error) {
			if err != nil {
				return "", err
			}
			return dir, build(context.Background(), dir)
		})
	}
	shared.binaries, shared.raceDaemons = once(programs.Product, dir), once(programs.RaceDaemons, filepath.Join(dir, "race"))

	m.Run()

	errs := []error{os.RemoveAll(dir)}
	for _, cluster := range shared.idle {
		errs = append(errs, cluster.Stop())
	}
	if err := errors.Join(errs...); err != nil {
		fmt.Fprintln(os.Stderr, "cleaning up:", err)
	}
}

func borrowCluster(ctx context.Context) (*sandbox.Cluster, error) {
	shared.mu.Lock()
	if len(shared.idle) == 0 {
		shared.mu.Unlock()
		return sandbox.Start(ctx)
	}
	defer shared.mu.Unlock()
	cluster := shared.idle[0]
	shared.idle = shared.idle[1:]
	return cluster, nil
}

// returnCluster keeps a cluster for the next scenario, if it can be made as new.
func returnCluster(ctx context.Context, cluster *sandbox.Cluster) error {
	switch err := cluster.Reset(ctx); {
	case errors.Is(err, sandbox.ErrAltered):
		return cluster.Stop()
	case err != nil:
		return errors.Join(err, cluster.Stop())
	}
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.idle = append(shared.idle, cluster)
	return nil
}
