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
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/tools/programs"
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

	host, port string // the API server's
	dynamic    dynamic.Interface
	paths      paths
	servers    []*process.Process
	apiServer  *process.Process
	// apiServerFlags come on top of those that every sandbox has.
	apiServerFlags []string
	baseline       baseline
	auditStart     int64
	// scarred means that a server may remember something that no sweep removes.
	scarred bool
}

// Start returns a cluster with no nodes, first installing any program that it lacks.
func Start(ctx context.Context) (*Cluster, error) { return StartFilled(ctx, nil) }

// StartFilled is Start for a large cluster. It calls fill while only the API server runs, so fill can make a
// workload's pods itself, and no controller acts on each step of that. A filled cluster cannot be Reset.
func StartFilled(ctx context.Context, fill func(context.Context, *Cluster) error) (*Cluster, error) {
	port, err := process.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	kwok, err := programs.Kwok(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{host: "127.0.0.1", port: strconv.Itoa(port)}
	run := func(ctx context.Context) error { return errors.Join(c.startKwok(kwok), c.startControllers(ctx)) }
	// The manifests come before the controllers: the garbage collector looks for new resources only every 30 s.
	if fill == nil {
		return c.start(ctx, c.installManifests, run, c.recordBaseline)
	}
	return c.start(ctx, c.installManifests, func(ctx context.Context) error { return errors.Join(fill(ctx, c), c.forgetCalls()) }, run)
}

// StartForKubelets returns a control plane for real kubelets to join, with neither kwok nor nodedrain. It cannot be
// Reset. The API server takes port 443 of an address, so this is for a network namespace of the caller's own.
func StartForKubelets(ctx context.Context, address string) (*Cluster, error) {
	c := &Cluster{host: address, port: "443"}
	// No kube-proxy runs, so the API server has to pick one of a Service's endpoints itself.
	c.apiServerFlags = []string{"--enable-aggregator-routing"}
	// A kubelet starts no pod until it can mount the cluster's certificate beside the token.
	return c.start(ctx, func(ctx context.Context) error { return c.startControllers(ctx, "root-ca-cert-publisher", "endpoint") })
}

// start starts the API server, and then takes further steps.
func (c *Cluster) start(ctx context.Context, steps ...func(context.Context) error) (_ *Cluster, err error) {
	if c.paths, err = findPaths(ctx); err != nil {
		return nil, err
	}
	if c.Dir, err = os.MkdirTemp("", "nodedrain-"); err != nil {
		return nil, err
	}
	c.Kubeconfig = filepath.Join(c.Dir, "admin.kubeconfig")

	for _, step := range slices.Insert(steps, 0, c.writeConfiguration, c.startAPIServer) {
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
