// Package inspect reads, once, what `check` and `explain` need to know about some nodes. It changes
// nothing and needs nothing installed. What it may not read becomes a Gap.
//
// For up to 20 nodes it reads only the pods of their pods' namespaces, and of the nodes that would take replacements. It can then
// miss a pod elsewhere whose anti-affinity covers a whole zone, which may hide a NowhereToGo but never a blocker.
package inspect

import (
	"context"
	"fmt"
	goruntime "runtime"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"

	"github.com/nodedrain/nodedrain/internal/drain/placement"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Facts is a cluster as far as it bears on some of its nodes.
type Facts struct {
	// Nodes are the chosen ones, in order of name.
	Nodes []*corev1.Node
	// Snapshot has every node, pool, request and drain. It has the chosen nodes' pods, the budgets and workloads
	// of their namespaces, and the other pods that bear on them.
	Snapshot cluster.Snapshot
	// Pods holds what the snapshot's rows are too compact for.
	Pods map[types.UID]Pod
	// Inventory is what the scheduler would go by.
	Inventory *placement.Inventory
	// Installed means that the cluster has nodedrain's resources.
	Installed bool
	// Health has, for each pool whose health checks could be evaluated, those that are not true. Read leaves that to its caller.
	Health map[string][]Unhealthy
	// Supposed names the pools that come from a file.
	Supposed []string
	Gaps     []Gap

	store *cluster.Store
	// mu guards the maps, the inventory and the gaps while several sources are read at once.
	mu                sync.Mutex
	webhookNamespaces sets.Set[string]
	// selectors are the workloads'.
	selectors map[types.UID]*metav1.LabelSelector
	// statusesRefused means that the Cluster Autoscaler's status could not be read.
	statusesRefused bool
}

// Unhealthy is a health check that is not true.
type Unhealthy struct {
	Reason v1.Reason
	Why    string
}

// Of returns the facts of a cluster that has just these nodes and other objects.
func Of(nodes []*corev1.Node, others ...runtime.Object) (*Facts, error) {
	f := &Facts{
		Nodes: nodes, Pods: map[types.UID]Pod{}, Inventory: placement.NewInventory(),
		store: cluster.NewStore(nil), webhookNamespaces: sets.New[string](),
		selectors: map[types.UID]*metav1.LabelSelector{},
	}
	objects := slices.Clone(others)
	for _, node := range nodes {
		objects = append(objects, node)
	}
	return f, f.add(objects...)
}

// Suppose puts a pool in the place of the cluster's own of that name.
func (f *Facts) Suppose(pool *v1.DrainPool) error {
	supposed := *pool
	// A file may have been exported from a cluster. Its times must not make its triggers look as if they were in force already.
	supposed.ResourceVersion, supposed.CreationTimestamp, supposed.ManagedFields = "", metav1.Time{}, nil
	f.Supposed = append(f.Supposed, pool.Name)
	return f.add(&supposed)
}

func (f *Facts) add(objects ...runtime.Object) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Compacting is the only part that can be spread over the cores. The store then fills beside the inventory.
	rows := make([]runtime.Object, len(objects))
	workqueue.ParallelizeUntil(context.Background(), goruntime.GOMAXPROCS(0), len(objects), func(i int) {
		// The snapshot has no rows for some kinds, which only the inventory needs.
		if row, err := cluster.Compact(objects[i]); err == nil {
			rows[i] = row
		}
	}, workqueue.WithChunkSize(64))
	var inventory sync.WaitGroup
	defer inventory.Wait()
	inventory.Go(func() {
		for _, object := range objects {
			f.Inventory.Add(object)
			f.note(object)
		}
	})
	err := f.store.Put(slices.DeleteFunc(rows, func(row runtime.Object) bool { return row == nil })...)
	f.Snapshot = f.store.Snapshot()
	return err
}

func (f *Facts) note(object runtime.Object) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		f.selectors[object.UID] = object.Spec.Selector
	case *appsv1.StatefulSet:
		f.selectors[object.UID] = object.Spec.Selector
	case *corev1.Pod:
		f.Pods[object.UID] = podFrom(object)
	case *admissionv1.ValidatingWebhookConfiguration:
		for _, webhook := range object.Webhooks {
			f.noteService(webhook.ClientConfig.Service)
		}
	case *admissionv1.MutatingWebhookConfiguration:
		for _, webhook := range object.Webhooks {
			f.noteService(webhook.ClientConfig.Service)
		}
	}
}

func (f *Facts) noteService(service *admissionv1.ServiceReference) {
	if service != nil {
		f.webhookNamespaces.Insert(service.Namespace)
	}
}

// Pod is what a person, but no drain, needs to know of a pod.
type Pod struct {
	// Finalizers are those of a terminating pod.
	Finalizers []string
	// Unready names a container that is not Ready, and LastExit says how it last ended, if it has.
	Unready, LastExit string
}

func podFrom(object *corev1.Pod) Pod {
	var pod Pod
	if object.DeletionTimestamp != nil {
		pod.Finalizers = object.Finalizers
	}
	for _, container := range slices.Concat(object.Status.InitContainerStatuses, object.Status.ContainerStatuses) {
		if container.Ready {
			continue
		}
		pod.Unready = container.Name
		if last := container.LastTerminationState.Terminated; last != nil {
			pod.LastExit = fmt.Sprintf("code %d", last.ExitCode)
			if last.Reason != "" {
				pod.LastExit += " (" + last.Reason + ")"
			}
		}
		break
	}
	return pod
}
