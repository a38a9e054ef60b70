package scenarios

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWindowsAGateAndASoakSetThePace(t *testing.T) {
	port, err := process.FreePort(t.Context())
	require.NoError(t, err)
	address := fmt.Sprintf("127.0.0.1:%d", port)
	tokyo := time.FixedZone("", 9*60*60)
	opening := time.Now().Add(12 * time.Hour).Truncate(time.Minute).In(tokyo)
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2", "n3"),
		Flags: map[string][]string{sandbox.Coordinator: {"--prometheus-url=http://" + address}},
		Pool: v1.DrainPoolSpec{
			Windows: []v1.Window{{Days: []string{opening.Format("Mon")}, Start: opening.Format("15:04"), Duration: "1h", TimeZone: "Asia/Tokyo"}},
			Gate:    "errors > 0 or absent(errors)",
			Soak:    "1h",
		},
	})

	t.Log("Only an urgent drain starts outside the windows, whatever the gate says.")
	s.Desire("drain", "n1")
	s.AwaitReason("n1", v1.PhaseQueued, v1.ReasonOutsideWindow)
	s.Await("the next opening", func() bool { return s.Pool(v1.DefaultPool).Status.NextWindow != nil })
	assert.WithinDuration(t, opening, s.Pool(v1.DefaultPool).Status.NextWindow.Time, 0)
	urgent := fixture.Request("urgent", v1.DrainRequestSpec{Nodes: []string{"n3"}, Urgent: true})
	s.Create(urgent)
	s.AwaitRequest(urgent, v1.RequestSucceeded)

	t.Log("The gate is closed while it cannot be answered, and while it returns a series.")
	s.PatchPool(`{"spec": {"windows": [{"start": "00:00", "duration": "24h"}]}}`)
	assert.Nil(t, s.Pool(v1.DefaultPool).Status.NextWindow)
	s.AwaitMessage("n1", "Prometheus cannot be reached")
	errors, registry := prometheus.NewGauge(prometheus.GaugeOpts{Name: "errors"}), prometheus.NewRegistry()
	registry.MustRegister(errors)
	errors.Set(1)
	target := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	t.Cleanup(target.Close)
	s.StartPrometheus(address, target.Listener.Addr().String())
	assert.Equal(t, v1.ReasonGateClosed, s.AwaitMessage("n1", "it returns errors{").Status.Reason)
	s.PatchPool(`{"spec": {"gate": "errors >"}}`)
	s.AwaitMessage("n1", "parse error")
	assert.Equal(t, []string{"n3"}, s.Cordons())
	errors.Set(0)
	s.PatchPool(`{"spec": {"gate": "errors > 0"}}`)
	s.AwaitApplied("n1", "drain")

	t.Log("A returned node keeps its slot until it has soaked, and starts again if it falls ill.")
	s.Desire("uncordon", "n1")
	s.Desire("drain", "n2")
	began := s.AwaitReason("n1", v1.PhaseReturning, v1.ReasonSoaking).Status.HealthySince
	assert.False(t, s.Cordoned("n1"))
	s.AwaitQueued("n2", v1.ReasonWaitingForSlot)
	require.NoError(t, s.Cluster.MakeNotReady(t.Context(), "n1"))
	s.AwaitReason("n1", v1.PhaseReturning, v1.ReasonWaitingForNode)
	require.NoError(t, s.Cluster.Revive(t.Context(), "n1"))
	assert.True(t, began.Before(s.AwaitReason("n1", v1.PhaseReturning, v1.ReasonSoaking).Status.HealthySince))
	s.PatchPool(`{"spec": {"soak": "2s"}}`)
	s.AwaitApplied("n2", "drain")
}
