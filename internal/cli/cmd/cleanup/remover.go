package cleanup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/drain/cleanup"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/kube/nodewriter"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

const sweepParallelism = 8

// remover carries out a cleanup.Plan. A write that loses a race is left to the next round.
type remover struct {
	client *kube.Client
	dryRun change.DryRun
}

func (r remover) read(ctx context.Context) (cluster.Snapshot, error) {
	c, store := r.client, cluster.NewStore(nil)
	for _, source := range []watch.Source{watch.Pools(c), watch.Requests(c), watch.Drains(c), watch.Nodes(c), watch.Pods(c, metav1.NamespaceAll)} {
		// An uninstall may have taken the definitions of our resources already.
		if err := watch.Load(ctx, store, source); err != nil && !apierrors.IsNotFound(err) {
			return cluster.Snapshot{}, err
		}
	}
	var namespaces []string
	for _, pod := range cleanup.Survey(store.Snapshot()).Surged {
		if !slices.Contains(namespaces, pod.Namespace) {
			namespaces = append(namespaces, pod.Namespace)
			if err := watch.Load(ctx, store, watch.Workloads(c, pod.Namespace)...); err != nil {
				return cluster.Snapshot{}, err
			}
		}
	}
	return store.Snapshot(), nil
}

func (r remover) withdraw(ctx context.Context, plan cleanup.Plan) error {
	for _, requests := range []cleanup.Requests{plan.Waiting, plan.Running} {
		err := errors.Join(
			each(requests.Annotated, func(node *cluster.Node) error {
				patch := kube.Fields{"metadata": kube.Fields{"annotations": kube.Fields{v1.DesiredAnnotation: nil}}}
				return change.Patch(ctx, r.client.CoreV1().Nodes(), &metav1.ObjectMeta{Name: node.Name, UID: node.UID}, patch, r.dryRun)
			}),
			each(requests.Pools, func(pool *cluster.Pool) error {
				return change.Patch(ctx, r.client.Pools, pool, kube.Fields{"spec": kube.Fields{"revision": nil, "repeatEvery": nil, "triggers": nil}}, r.dryRun)
			}),
			each(requests.Requests, func(request *v1.DrainRequest) error { return r.client.Requests.Delete(ctx, request.Name, r.deletion()) }),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r remover) undo(ctx context.Context, snapshot cluster.Snapshot, plan cleanup.Plan) error {
	return errors.Join(
		each(plan.Drains, func(drain *v1.NodeDrain) error {
			return errors.Join(removeFinalizer(ctx, r.client.Drains, drain, r.dryRun), ignoreRace(r.client.Drains.Delete(ctx, drain.Name, r.deletion())))
		}),
		each(plan.Requests, func(request *v1.DrainRequest) error {
			return removeFinalizer(ctx, r.client.Requests, request, r.dryRun)
		}),
		each(plan.Surged, func(pod *cluster.Pod) error { return r.unsurge(ctx, snapshot, pod) }),
		each(plan.Nodes, func(node cleanup.Node) error {
			writer := nodewriter.Writer{Nodes: r.client.CoreV1().Nodes(), Options: r.dryRun.PatchOptions()}
			result, err := writer.WriteAdmitted(ctx, node.Node, node.Restored, nil, metav1.Now().Time)
			for _, refusal := range result.Refusals {
				err = errors.Join(err, fmt.Errorf("cannot %s on node %s: %s", refusal, node.Name, refusal.Why))
			}
			return err
		}),
	)
}

func (r remover) deletion() metav1.DeleteOptions {
	return metav1.DeleteOptions{DryRun: r.dryRun.Option()}
}

// removeFinalizer removes our finalizer.
func removeFinalizer[T metav1.Object](ctx context.Context, client lean.Patcher[T], object T, dry change.DryRun) error {
	if patch := kube.SetFinalizer(object, false); patch != nil {
		return ignoreRace(change.Patch(ctx, client, object, patch, dry))
	}
	return nil
}

// unsurge evicts a pod whose replacement is Ready. If its ReplicaSet got it back, that would delete a pod
// of its own choice, with no regard for a budget.
func (r remover) unsurge(ctx context.Context, snapshot cluster.Snapshot, pod *cluster.Pod) error {
	if r.dryRun == change.ForReal && surge.IsReplaced(snapshot, pod) {
		if evict.NewRemover(r.client.CoreV1().RESTClient()).Remove(ctx, []evict.Removal{{Pod: pod}}, nil)[0].Kind == evict.Accepted {
			return nil
		}
	}
	_, err := r.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, surge.UndoPatch(pod), r.dryRun.PatchOptions())
	if err != nil {
		return fmt.Errorf("giving pod %s back to its ReplicaSet: %w", pod, err)
	}
	return nil
}

// each goes on past an error, and returns the first.
func each[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(sweepParallelism)
	for _, item := range items {
		group.Go(func() error { return ignoreRace(do(item)) })
	}
	return group.Wait()
}

func ignoreRace(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
