package sandbox

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Provide creates objects in order, each once the one before has settled.
func (c *Cluster) Provide(ctx context.Context, objects ...Object) error {
	for _, object := range objects {
		if err := c.Create(ctx, object); err != nil {
			return err
		}
		if err := c.Settle(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// Settle waits until an object's controller has acted on it: a workload's pods
// are Ready, a claim is bound, and the status of a budget, quota, pool or request is current.
func (c *Cluster) Settle(ctx context.Context, object Object) error {
	return c.await(ctx, fmt.Sprintf("%s %s to settle", kindOf(object).Kind, object.GetName()), func() error {
		stored, err := Get(ctx, c, object)
		if err == nil && !settled(stored) {
			err = fmt.Errorf("it is %+v", stored)
		}
		return err
	})
}

func settled(object Object) bool {
	switch o := object.(type) {
	case *corev1.Pod:
		return o.Status.Phase != corev1.PodPending
	case *corev1.PersistentVolumeClaim:
		return o.Status.Phase == corev1.ClaimBound
	case *corev1.ResourceQuota:
		return len(o.Status.Used) > 0
	case *appsv1.Deployment:
		return o.Status.ObservedGeneration == o.Generation && o.Status.ReadyReplicas == *o.Spec.Replicas
	case *appsv1.StatefulSet:
		return o.Status.ObservedGeneration == o.Generation && o.Status.ReadyReplicas == *o.Spec.Replicas
	case *appsv1.DaemonSet:
		return o.Status.ObservedGeneration == o.Generation && o.Status.NumberReady == o.Status.DesiredNumberScheduled
	case *batchv1.Job:
		return ptr.Deref(o.Status.Ready, 0)+o.Status.Succeeded > 0
	case *policyv1.PodDisruptionBudget:
		return o.Status.ObservedGeneration == o.Generation
	case *v1.DrainPool:
		return o.Status.ObservedGeneration == o.Generation
	case *v1.DrainRequest:
		return o.Status.ObservedGeneration == o.Generation
	}
	return true
}
