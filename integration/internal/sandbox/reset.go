package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
)

// ErrAltered means that an object which the cluster started with, such as a
// role, was edited or deleted, or that a server is no longer as it started. Such a cluster cannot be reset.
var ErrAltered = errors.New("the installation was altered")

// A baseline is what a new cluster holds.
type baseline struct {
	client    metadata.Interface
	resources []schema.GroupVersionResource
	editions  map[types.UID]string
}

type object struct {
	metav1.ObjectMeta

	resource schema.GroupVersionResource
}

// Reset returns the cluster to how Start left it, by deleting every object made
// since. That costs far less than a new cluster. The daemons must be stopped.
func (c *Cluster) Reset(ctx context.Context) error {
	if c.scarred {
		return ErrAltered
	}
	// A sweep would delete a resource definition that was installed anew, and then fail to list its objects.
	objects, err := c.baseline.list(ctx)
	if apierrors.IsNotFound(err) || err == nil && !c.baseline.isIntactIn(objects) {
		return ErrAltered
	}
	// Controllers replace some of what a sweep deletes, so sweep until nothing is found.
	err = c.await(ctx, "an empty cluster", func() (err error) {
		if objects, err = c.baseline.list(ctx); err != nil {
			return err
		}
		return c.sweep(ctx, objects)
	})
	if err != nil {
		return err
	}
	if !c.baseline.isIntactIn(objects) {
		return ErrAltered
	}
	return c.forgetCalls()
}

func (b *baseline) isIntactIn(objects []object) bool {
	intact := 0
	for _, o := range objects {
		if b.editions[o.UID] == o.edition() {
			intact++
		}
	}
	return intact == len(b.editions)
}

// sweep deletes the objects that are not in the baseline, and returns nil only if there were none.
func (c *Cluster) sweep(ctx context.Context, objects []object) error {
	var found []error
	for _, o := range objects {
		if _, keep := c.baseline.editions[o.UID]; keep || c.awaitsNode(ctx, o) {
			continue
		}
		found = append(found, fmt.Errorf("found %s %s", o.resource.Resource, o.Name), c.baseline.remove(ctx, o))
	}
	return errors.Join(found...)
}

// awaitsNode recognises what the daemons' workloads keep making in a cluster
// with no nodes: their revisions, and pods that are not scheduled.
func (c *Cluster) awaitsNode(ctx context.Context, o object) bool {
	owner := metav1.GetControllerOf(&o)
	if o.Namespace != Namespace || owner == nil {
		return false
	}
	if o.resource.Resource != "pods" {
		_, installed := c.baseline.editions[owner.UID]
		return installed
	}
	pod, err := c.Client.CoreV1().Pods(Namespace).Get(ctx, o.Name, metav1.GetOptions{})
	return err == nil && owner.Kind == "ReplicaSet" && pod.Spec.NodeName == ""
}

func (c *Cluster) recordBaseline(ctx context.Context) error {
	lists, err := c.Client.Discovery().ServerPreferredResources()
	if err != nil {
		return err
	}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
	if err != nil {
		return err
	}
	for resource := range resources {
		if resource.Group != "events.k8s.io" { // a second snapshot of the core group's Events
			c.baseline.resources = append(c.baseline.resources, resource)
		}
	}
	// Owners go before their pods. Pods go before nodes, or kwok would keep their timers running.
	rank := map[string]int{"replicasets": 1, "pods": 2, "nodes": 3, "events": 4}
	slices.SortFunc(c.baseline.resources, func(a, b schema.GroupVersionResource) int {
		return cmp.Compare(rank[a.Resource], rank[b.Resource])
	})

	if c.baseline.client, err = metadata.NewForConfig(c.Config); err != nil {
		return err
	}
	objects, err := c.baseline.list(ctx)
	c.baseline.editions = map[types.UID]string{}
	for _, o := range objects {
		if metav1.GetControllerOf(&o) == nil && o.resource.Resource != "events" {
			c.baseline.editions[o.UID] = o.edition()
		}
	}
	return err
}

func (b *baseline) list(ctx context.Context) ([]object, error) {
	var objects []object
	for _, resource := range b.resources {
		list, err := b.client.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			objects = append(objects, object{item.ObjectMeta, resource})
		}
	}
	return objects, nil
}

func (b *baseline) remove(ctx context.Context, o object) error {
	client := b.client.Resource(o.resource).Namespace(o.Namespace)
	err := client.Delete(ctx, o.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		PropagationPolicy:  new(metav1.DeletePropagationBackground),
	})
	if err == nil && len(o.Finalizers) > 0 {
		_, err = client.Patch(ctx, o.Name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// edition changes when someone edits the object, but not with its status or a heartbeat.
func (o object) edition() string {
	switch {
	case o.resource.Resource == "leases", o.Labels["kubernetes.io/bootstrapping"] != "":
		return "kept up by Kubernetes"
	case o.Generation > 0:
		return strconv.FormatInt(o.Generation, 10)
	default:
		return o.ResourceVersion
	}
}
