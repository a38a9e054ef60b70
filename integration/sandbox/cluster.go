// Package sandbox runs a throwaway Kubernetes cluster on loopback: real etcd,
// API server, controllers and scheduler, with kwok in the kubelets' place and
// nodedrain's manifests installed. It needs neither Docker nor root, and never
// reads an ambient kubeconfig. Package runner starts the daemons in it.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/integration/process"
	"github.com/nodedrain/nodedrain/internal/kube"
)

// Names that the shipped manifests fix. Each daemon's workload and service account share one.
const (
	Namespace   = "nodedrain-system"
	Coordinator = "nodedrain-coordinator"
	Agent       = "nodedrain-agent"
)

// patience bounds every wait. It is only ever spent on a failure, so it allows for a very busy machine.
const patience = 2 * time.Minute

// A Cluster is a running sandbox. Its clients act as an administrator.
type Cluster struct {
	// Dir holds the cluster's data, credentials and logs, until Stop.
	Dir string
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	Config     *rest.Config
	Client     *kube.Client

	dynamic    dynamic.Interface
	paths      paths
	servers    []*process.Process
	baseline   baseline
	auditStart int64
}

// Start returns a cluster with no nodes, first installing any program that it lacks.
func Start(ctx context.Context) (*Cluster, error) {
	paths, err := findPaths(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "nodedrain-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "admin.kubeconfig"), paths: paths}

	for _, step := range []func(context.Context) error{
		c.writeConfiguration,
		c.startAPIServer,
		// Before the controllers: the garbage collector looks for new resources only every 30 s.
		c.installManifests,
		c.startControllers,
		c.recordBaseline,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("starting the sandbox: %w", err), c.Stop())
		}
	}
	return c, nil
}

// Stop ends the cluster's processes and removes its files.
func (c *Cluster) Stop() error {
	for _, server := range slices.Backward(c.servers) {
		server.Kill() // nothing in the cluster is worth a clean shutdown
	}
	return os.RemoveAll(c.Dir)
}

// Err returns an error if one of the cluster's servers has died.
func (c *Cluster) Err() error {
	var errs []error
	for _, server := range c.servers {
		errs = append(errs, server.Exited())
	}
	return errors.Join(errs...)
}

// await polls until check returns nil. It gives up with check's last error, and at once if a server dies.
func (c *Cluster) await(ctx context.Context, what string, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, c.Err()
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(err, last))
	}
	return nil
}
