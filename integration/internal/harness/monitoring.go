package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// MonitoringComponent is the component's directory, from a scenario's own.
const MonitoringComponent = "../../manifests/components/monitoring"

// An Alert is one alert in one notification from Alertmanager.
type Alert struct {
	Status              string
	Labels, Annotations map[string]string
}

// Monitoring is a real Prometheus with the shipped rules, a real Alertmanager, and a receiver.
type Monitoring struct {
	s          *Scenario
	prometheus promv1.API

	mu       sync.Mutex
	received []Alert
}

// Nothing is held back or repeated, so the receiver hears of each change at once, and once.
const alertmanagerConfig = `
route: {receiver: test, group_by: ["..."], group_wait: 0s, group_interval: 1s, repeat_interval: 24h}
receivers: [{name: test, webhook_configs: [{url: %q, send_resolved: true}]}]`

const prometheusConfig = `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs:
  - job_name: nodedrain
    honor_labels: %t
    metric_relabel_configs: %s
    http_sd_configs: [{url: %q, refresh_interval: 1s}]`

// StartMonitoring returns once Prometheus has scraped the leader and found Alertmanager.
func (s *Scenario) StartMonitoring() *Monitoring {
	s.t.Helper()
	m, monitor := &Monitoring{s: s}, s.podMonitor()
	receiver, discovery := httptest.NewServer(http.HandlerFunc(m.receive)), httptest.NewServer(s.discover(monitor))
	s.t.Cleanup(receiver.Close)
	s.t.Cleanup(discovery.Close)

	alertmanager, prometheus := s.freeAddress(), s.freeAddress()
	s.serve(must(programs.Alertmanager(s.ctx))(s), alertmanager, fmt.Sprintf(alertmanagerConfig, receiver.URL), "--cluster.listen-address=")
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	relabelings := strings.ReplaceAll(string(endpoint.MetricRelabelings), "sourceLabels", "source_labels")
	rules := must(filepath.Abs(filepath.Join(MonitoringComponent, "rules.yaml")))(s)
	s.serve(must(programs.Prometheus(s.ctx))(s), prometheus,
		fmt.Sprintf(prometheusConfig, rules, alertmanager, endpoint.HonorLabels, relabelings, discovery.URL), "--rules.alert.resend-delay=1s")

	m.prometheus = promv1.NewAPI(must(api.NewClient(api.Config{Address: "http://" + prometheus}))(s))
	s.Await("Prometheus to find Alertmanager", func() bool {
		found, err := m.prometheus.AlertManagers(s.ctx)
		return err == nil && len(found.Active) == 1
	})
	m.AwaitSeries(1, "nodedrain_leader == 1")
	return m
}

func (s *Scenario) freeAddress() string {
	return fmt.Sprintf("127.0.0.1:%d", must(process.FreePort(s.ctx))(s))
}

// Query returns the series that an expression has now.
func (m *Monitoring) Query(expression string) model.Vector {
	m.s.t.Helper()
	result, _, err := m.prometheus.Query(m.s.ctx, expression, time.Time{})
	require.NoError(m.s.t, err, expression)
	require.IsType(m.s.t, model.Vector{}, result, expression)
	return result.(model.Vector)
}

// AwaitSeries waits until an expression has so many series.
func (m *Monitoring) AwaitSeries(count int, expression string) {
	m.s.t.Helper()
	m.s.Await(fmt.Sprintf("%d series of %s", count, expression), func() bool { return len(m.Query(expression)) == count })
}

// Received returns all that the receiver has been told.
func (m *Monitoring) Received() []Alert {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.received)
}

func (m *Monitoring) receive(_ http.ResponseWriter, r *http.Request) {
	var notification struct{ Alerts []Alert }
	assert.NoError(m.s.t, json.NewDecoder(r.Body).Decode(&notification))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.received = append(m.received, notification.Alerts...)
}
