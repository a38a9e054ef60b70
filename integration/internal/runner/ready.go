package runner

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// Ready returns nil once there is a leader, and every coordinator and every
// reachable node's agent answers its readiness probe. With Options.Webhook, that has to be in force too.
func (r *Runner) Ready(ctx context.Context) error {
	client := r.cluster.Client
	deployment, err := client.AppsV1().Deployments(r.options.Namespace).Get(ctx, sandbox.Coordinator, metav1.GetOptions{})
	if err != nil {
		return err
	}
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	wanted := map[Selector]int{Coordinators(): int(*deployment.Spec.Replicas)}
	for _, node := range nodes.Items {
		if !sandbox.Unreachable(&node) {
			wanted[AgentOn(node.Name)] = 1
		}
	}

	for selector, count := range wanted {
		running := slices.DeleteFunc(r.Daemons(selector), func(d Daemon) bool { return !d.Running })
		if len(running) != count {
			return fmt.Errorf("%d of %d run of %+v", len(running), count, selector)
		}
		for _, daemon := range running {
			if _, err := daemon.Get(ctx, "/readyz"); err != nil {
				return err
			}
		}
	}
	if _, err = r.Leader(ctx); err != nil || !r.options.Webhook {
		return err
	}
	return r.cluster.ProbeWebhook(ctx)
}
