// Package runner stands in for the container runtime of a sandbox: for each of
// nodedrain's pods on a reachable node it runs the real binary, with that pod's
// arguments and a token bound to it.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	listers "k8s.io/client-go/listers/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

const (
	pollInterval = 50 * time.Millisecond
	restartDelay = time.Second
)

// Options say what to run.
type Options struct {
	// Binaries is the directory that stands for the image's root.
	Binaries string
	// Namespace is where nodedrain is installed. The default is sandbox.Namespace.
	Namespace string
	// Flags are added to the pods' own, by sandbox.Coordinator or sandbox.Agent.
	Flags map[string][]string
	// Server gives each daemon its address for the API server. The default is the cluster's own.
	Server func(Daemon) string
	// Webhook installs the component "webhook" in sandbox.Namespace, and has the coordinators serve it.
	Webhook bool
}

// A Runner keeps the daemons' processes in line with their pods.
type Runner struct {
	cluster *sandbox.Cluster
	options Options
	dir     string
	pods    listers.PodLister
	nodes   listers.NodeLister
	cancel  context.CancelFunc
	loop    sync.WaitGroup

	mu         sync.Mutex
	containers map[types.UID]*container // kept after their pods, for the logs
	held       map[Selector]bool
	faults     []error
}

// Start runs the daemons until Stop.
func Start(ctx context.Context, cluster *sandbox.Cluster, options Options) (*Runner, error) {
	dir, err := os.MkdirTemp(cluster.Dir, "daemons-")
	if err != nil {
		return nil, err
	}
	options.Namespace = cmp.Or(options.Namespace, sandbox.Namespace)
	ctx, cancel := context.WithCancel(ctx)
	factory := informers.NewSharedInformerFactoryWithOptions(cluster.Client, 0, informers.WithNamespace(options.Namespace))
	r := &Runner{
		cluster:    cluster,
		options:    options,
		dir:        dir,
		pods:       factory.Core().V1().Pods().Lister(),
		nodes:      factory.Core().V1().Nodes().Lister(),
		cancel:     cancel,
		containers: map[types.UID]*container{},
		held:       map[Selector]bool{},
	}
	if options.Webhook {
		if err := r.serveWebhook(ctx); err != nil {
			cancel()
			return nil, err
		}
	}
	factory.Start(ctx.Done())
	r.loop.Go(func() { wait.UntilWithContext(ctx, r.pass, pollInterval) })
	return r, nil
}

// Stop ends every daemon with SIGTERM, and waits until they are gone.
func (r *Runner) Stop() {
	r.cancel()
	r.loop.Wait()
	r.Thaw(Selector{})
	r.Hold(Selector{})
}

// Faults returns what went wrong so far: a daemon that could not start, died by itself or did not stop cleanly.
func (r *Runner) Faults() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(r.faults...)
}

func (r *Runner) pass(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()

	pods, _ := r.pods.List(labels.Everything()) // a lister's List cannot fail
	for _, pod := range pods {
		// A placeholder has no token, and nothing to do.
		if pod.Spec.NodeName != "" && pod.Spec.ServiceAccountName != "default" && r.containers[pod.UID] == nil {
			r.containers[pod.UID] = newContainer(pod, r.dir)
		}
	}
	for _, c := range r.containers {
		if err := r.tend(ctx, c); err != nil && ctx.Err() == nil {
			r.faults = append(r.faults, c.fault(err))
			c.notBefore = time.Now().Add(restartDelay)
		}
	}
}

// tend takes one container one step towards what its pod and node call for.
func (r *Runner) tend(ctx context.Context, c *container) error {
	if busy, err := c.reap(); busy || err != nil {
		return err
	}
	node, err := r.nodes.Get(c.Node)
	if apierrors.IsNotFound(err) || sandbox.Unreachable(node) {
		c.kill()
		return nil
	}
	pod, err := r.pods.Pods(r.options.Namespace).Get(c.Pod)
	gone := apierrors.IsNotFound(err) || pod.UID != c.spec.UID

	switch {
	case c.process != nil && (gone || pod.DeletionTimestamp != nil):
		c.terminate()
	case c.process != nil, gone, time.Now().Before(c.notBefore):
	case pod.DeletionTimestamp != nil:
		// Only now, as a kubelet would: the process needed its pod for its token to be valid.
		return r.remove(ctx, pod)
	case pod.Status.Phase == corev1.PodRunning && !r.isHeld(c.Daemon):
		return c.start(ctx, r.cluster, r.options)
	}
	return nil
}

func (r *Runner) remove(ctx context.Context, pod *corev1.Pod) error {
	err := r.cluster.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
