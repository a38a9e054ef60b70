//go:build e2e

package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// servesTheWebhook comes after the other stages, whose applies, drains and reboots the webhook has had to outlast.
func servesTheWebhook(t *testing.T, c *cluster) {
	c.awaitDaemons(t)
	c.awaitWebhook(t)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var probes int
	var missed []error
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			probes++
			if err := c.ProbeWebhook(context.WithoutCancel(ctx)); err != nil {
				missed = append(missed, err)
			}
		}, 50*time.Millisecond)
	}()
	c.kubectl(t, "rollout", "restart", "--namespace="+sandbox.Namespace, "deployment/"+sandbox.Coordinator)
	c.awaitDaemons(t)
	c.await(t, "the old coordinators to go", func() bool { return len(c.pods(t, sandbox.Namespace)) == 2+len(c.nodes) })
	stop()
	<-stopped
	t.Logf("%d of %d probes failed open while the coordinators were replaced", len(missed), probes)
	assert.Empty(t, missed)

	// A failed update from an earlier stage may still be among its findings.
	diagnosis, _ := c.Kubectl(t.Context(), "nodedrain", "doctor")
	require.Contains(t, strings.Join(strings.Fields(diagnosis), " "), "ok webhook the API server called the webhook")
}

func (c *cluster) awaitWebhook(t *testing.T) {
	t.Helper()
	c.await(t, "the API server to reach the webhook through its Service", func() bool { return c.ProbeWebhook(t.Context()) == nil })
}
