package coordinator

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/health"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/kube/ledger"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// API is all that the controllers ask of the world outside, apart from the watches. The simulation puts a
// model behind it.
type API struct {
	Calls
	Nodes        NodeClient
	Pools        Resource[*v1.DrainPool]
	Requests     Resource[*v1.DrainRequest]
	Drains       Resource[*v1.NodeDrain]
	Policies     func(namespace string) Resource[*v1.DrainPolicy]
	Ledger       ledger.Store
	Evictions    Evictor
	Placeholders PlaceholderClient
	Prometheus   Prometheus
	// Events never waits for the API server.
	Events events.Sink
	// Jobs and CronJobs are those of the hooks' namespace.
	Jobs     JobClient
	CronJobs getter[*batchv1.CronJob]
	// Notify never blocks. It is nil without --notify-url-file.
	Notify func(oncall.Item)
	// Health is health.Check.
	Health func(ctx context.Context, checks []v1.HealthCheck, lastReturn time.Time) []health.Problem
}

// JobClient is the part of client-go's Job client that is used.
type JobClient interface {
	Create(ctx context.Context, job *batchv1.Job, options metav1.CreateOptions) (*batchv1.Job, error)
	Delete(ctx context.Context, name string, options metav1.DeleteOptions) error
}

// NodeClient is the part of client-go's Node client that is used.
type NodeClient interface {
	getter[*corev1.Node]
	lean.Patcher[*corev1.Node]
}

// Resource is the part of a typed client that is used for nodedrain's own resources.
type Resource[T metav1.Object] interface {
	getter[T]
	lean.Patcher[T]
	Create(ctx context.Context, object T, options metav1.CreateOptions) (T, error)
	UpdateStatus(ctx context.Context, object T, options metav1.UpdateOptions) (T, error)
	Delete(ctx context.Context, name string, options metav1.DeleteOptions) error
}

// Evictor is an evict.Remover.
type Evictor interface {
	Remove(ctx context.Context, removals []evict.Removal, isWanted func() bool) []evict.Outcome
}

// Prometheus answers a pool's gate.
type Prometheus interface {
	Ask(ctx context.Context, query string) gate.Answer
}

// Calls are the requests that take more than one method of a typed client.
type Calls interface {
	// These three read from the API server, not from the watches.
	ListPods(ctx context.Context, node string) (cluster.Snapshot, error)
	ListNodes(ctx context.Context, selector labels.Selector) (cluster.Snapshot, error)
	ListHookJob(ctx context.Context, name string) (cluster.Snapshot, error)
	// CreateDrains leaves those that exist as they are.
	CreateDrains(ctx context.Context, drains []*v1.NodeDrain) error
	// PatchPod sends a strategic merge patch.
	PatchPod(ctx context.Context, pod *cluster.Pod, patch []byte) (*corev1.Pod, error)
}

func newAPI(config Config, client *kube.Client, sink events.Sink) API {
	core := client.CoreV1()
	return API{
		Calls: calls{client}, Nodes: core.Nodes(), Pools: client.Pools, Requests: client.Requests, Drains: client.Drains,
		Policies: func(namespace string) Resource[*v1.DrainPolicy] { return client.Policies(namespace) },
		Ledger:   ledger.NewStore(core, config.Namespace), Events: sink,
		Evictions: evict.NewRemover(core.RESTClient()), Prometheus: config.Prometheus,
		Placeholders: &placeholderClient{pods: core.Pods(config.Namespace), podName: config.PodName},
		Jobs:         client.BatchV1().Jobs(v1.HookNamespace), CronJobs: client.BatchV1().CronJobs(v1.HookNamespace),
		Health: func(ctx context.Context, checks []v1.HealthCheck, lastReturn time.Time) []health.Problem {
			return health.Check(ctx, client, checks, lastReturn)
		},
	}
}

type calls struct{ client *kube.Client }

func (c calls) ListPods(ctx context.Context, node string) (cluster.Snapshot, error) {
	return watch.Read(ctx, watch.PodsOn(c.client, node))
}

func (c calls) ListNodes(ctx context.Context, selector labels.Selector) (cluster.Snapshot, error) {
	return watch.Read(ctx, watch.Nodes(c.client).Matching(selector))
}

func (c calls) ListHookJob(ctx context.Context, name string) (cluster.Snapshot, error) {
	return watch.Read(ctx, watch.Jobs(c.client, v1.HookNamespace).Named(name))
}

const parallelCreates = 8

func (c calls) CreateDrains(ctx context.Context, drains []*v1.NodeDrain) error {
	var group errgroup.Group
	group.SetLimit(parallelCreates)
	for _, drain := range drains {
		group.Go(func() error {
			_, err := c.client.Drains.Create(ctx, drain, metav1.CreateOptions{FieldManager: names.FieldManager})
			if err != nil && !apierrors.IsAlreadyExists(err) {
				return fmt.Errorf("creating the NodeDrain of node %s: %w", drain.Spec.NodeName, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (c calls) PatchPod(ctx context.Context, pod *cluster.Pod, patch []byte) (*corev1.Pod, error) {
	return c.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: names.FieldManager})
}
