package sandbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// TakesVolumes is the annotation with which a kubelet asks the attach-detach controller to look after its node.
const TakesVolumes = "volumes.kubernetes.io/controller-managed-attach-detach"

// AddNodes creates nodes, and waits until pods can be scheduled to them.
func (c *Cluster) AddNodes(ctx context.Context, nodes ...*corev1.Node) error {
	for _, node := range nodes {
		if metav1.HasAnnotation(node.ObjectMeta, TakesVolumes) {
			// If the attach-detach controller sees a node go before its pods, it attaches volumes to any later node of that name.
			c.scarred = true
		}
		if _, err := c.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	for _, node := range nodes {
		if err := c.awaitNode(ctx, node.Name, corev1.ConditionTrue); err != nil {
			return err
		}
	}
	return nil
}

// MakeNotReady has a node report that it is not Ready. Its pods still start and stop.
func (c *Cluster) MakeNotReady(ctx context.Context, node string) error {
	return c.breakNode(ctx, node, nodeNotReady, corev1.ConditionFalse)
}

// MakeUnreachable cuts a node off: its pods turn unready, and none starts or stops.
// It writes what the node controller would after the grace period, without the wait.
func (c *Cluster) MakeUnreachable(ctx context.Context, node string) error {
	if err := c.breakNode(ctx, node, nodeUnreachable, corev1.ConditionUnknown); err != nil {
		return err
	}
	return c.markPodsUnready(ctx, node, nodeUnreachable)
}

// Revive undoes MakeNotReady or MakeUnreachable.
func (c *Cluster) Revive(ctx context.Context, name string) error {
	node, err := c.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if Unreachable(node) {
		// With any other reason, kwok takes the pods up again.
		if err := c.markPodsUnready(ctx, name, "NodeBack"); err != nil {
			return err
		}
	}
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: null}}}`, Fault)
	if _, err := c.Client.CoreV1().Nodes().Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		return err
	}
	return c.awaitNode(ctx, name, corev1.ConditionTrue)
}

// Unreachable reports whether the node has been cut off.
func Unreachable(node *corev1.Node) bool { return node.Labels[Fault] == nodeUnreachable }

// SetCondition writes a Node condition, as node-problem-detector does.
func (c *Cluster) SetCondition(ctx context.Context, node, name string, status corev1.ConditionStatus, message string) error {
	patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": %q, "status": %q, "message": %q, "lastTransitionTime": %q}]}}`,
		name, status, message, time.Now().Format(time.RFC3339))
	_, err := c.Client.CoreV1().Nodes().Patch(ctx, node, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

func (c *Cluster) breakNode(ctx context.Context, name, fault string, ready corev1.ConditionStatus) error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %q}}, "status": %s}`, Fault, fault, readyCondition(ready, fault))
	if _, err := c.Client.CoreV1().Nodes().PatchStatus(ctx, name, patch); err != nil {
		return err
	}
	return c.awaitNode(ctx, name, ready)
}

// awaitNode waits for a node's Ready condition, and for the taints that follow from it.
func (c *Cluster) awaitNode(ctx context.Context, name string, ready corev1.ConditionStatus) error {
	return c.await(ctx, fmt.Sprintf("node %s to be Ready=%s", name, ready), func() error {
		node, err := c.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		reported := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == ready
		})
		tainted := slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable
		})
		if !reported || tainted == (ready == corev1.ConditionTrue) {
			return fmt.Errorf("it has conditions %v and taints %v", node.Status.Conditions, node.Spec.Taints)
		}
		return nil
	})
}

func (c *Cluster) markPodsUnready(ctx context.Context, node, reason string) error {
	pods, err := c.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Running,spec.nodeName=" + node})
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"status": %s}`, readyCondition(corev1.ConditionFalse, reason))
	for _, pod := range pods.Items {
		_, err := c.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func readyCondition(status corev1.ConditionStatus, reason string) string {
	return fmt.Sprintf(`{"conditions": [{"type": "Ready", "status": %q, "reason": %q, "lastTransitionTime": %q}]}`,
		status, reason, time.Now().Format(time.RFC3339))
}
