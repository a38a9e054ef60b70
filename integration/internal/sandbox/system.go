package sandbox

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const coordinatorPods = "app.kubernetes.io/name=" + Coordinator

// AddSystemNode adds a cluster's first node, and waits until it has taken
// every coordinator. Drains of the nodes added later then leave them alone.
func (c *Cluster) AddSystemNode(ctx context.Context, node *corev1.Node) error {
	if err := c.AddNodes(ctx, node); err != nil {
		return err
	}
	deployment, err := c.Client.AppsV1().Deployments(Namespace).Get(ctx, Coordinator, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return c.await(ctx, "the coordinators to be scheduled", func() error {
		pods, err := c.Client.CoreV1().Pods(Namespace).List(ctx,
			metav1.ListOptions{LabelSelector: coordinatorPods, FieldSelector: "spec.nodeName=" + node.Name})
		if err == nil && len(pods.Items) != int(*deployment.Spec.Replicas) {
			err = fmt.Errorf("%s has %d", node.Name, len(pods.Items))
		}
		return err
	})
}

// RescheduleCoordinators has the coordinators placed again. The first node to
// be ready took them all, while the scheduler had no choice.
func (c *Cluster) RescheduleCoordinators(ctx context.Context) error {
	return c.Client.CoreV1().Pods(Namespace).DeleteCollection(ctx,
		metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}, metav1.ListOptions{LabelSelector: coordinatorPods})
}
