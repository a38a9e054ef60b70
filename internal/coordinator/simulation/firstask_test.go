package simulation

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
)

func TestAnEvictionThatOvertakesItsCordonIsRecorded(t *testing.T) {
	f := newFleet(0, nil)
	defer f.stop()
	f.capacity = 1
	f.addNodes(1, "a")
	f.add(&app{name: "solo", replicas: 1, hasNoBudget: true})
	f.installWebhook()
	f.startStandby()
	f.cordon(f.nodes.rows[0])

	pod := f.pods.rows[0]
	f.occasions[pod.Spec.NodeName]++
	ctx := context.WithValue(t.Context(), reconcileKey{}, &reconcile{leader: f.standby})
	require.NotNil(t, f.standby.guard.Judge(ctx, webhook.Eviction{Namespace: pod.Namespace, Name: pod.Name}))
	f.runDrainers()
	require.Len(t, f.requests.rows, 1)
	assert.Contains(t, f.requests.rows[0].Spec.Outside.Asked, pod.UID)
}
