package scenarios

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/tools/programs"
)

func TestASlowDrainAlertsNobodyAndItsTimeoutAlertsOnce(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2"),
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainTimedOut}, Degraded: true},
		Pool:  noSurge,
	})
	budget, request := givenAnImpossibleBudget(s), fixture.Drain("patch", "n1")
	s.Create(request, fixture.Pool("empty", v1.DrainPoolSpec{NodeSelector: &v1.Selector{MatchLabels: map[string]v1.LabelValue{"no": "node"}}, Revision: "v2"}))
	started := s.AwaitPhase("n1", v1.PhaseDraining).Status.StartedAt
	s.Desire("drain", "n2")
	m := s.StartMonitoring()
	awaitLeader := func() {
		m.AwaitSeries(1, fmt.Sprintf(`nodedrain_drain_pods_remaining{node="n1",reason="WaitsForBudget",pod=%q} == 3`, s.Leader().Pod))
	}

	t.Log("Waiting, queueing and a change of leader alert nobody.")
	awaitLeader()
	m.AwaitSeries(5, "up == 1")
	assert.Empty(t, m.Query(`go_goroutines{container="agent"}`))
	s.Runner.Hold(runner.Selector{Pod: s.Leader().Pod})
	awaitLeader()
	s.Keeps("nothing is received", func() bool { return len(m.Received()) == 0 })

	t.Log("The agent alone raises the alert.")
	s.Patch(request, fmt.Sprintf(`{"spec": {"timeout": "%ds"}}`, int(time.Since(started.Time).Seconds())+5))
	s.Await("the deadline to move", func() bool { return s.Drain("n1").Status.Deadline.Time.Before(started.Add(time.Hour)) })
	s.Runner.Hold(runner.Coordinators())
	s.Await("the alert", func() bool { return len(m.Received()) > 0 })
	assert.False(t, time.Now().Before(s.Drain("n1").Status.Deadline.Time), "the alert came early")
	alert := m.Received()[0]
	assert.Equal(t, "firing", alert.Status)
	assert.Equal(t, map[string]string{"alertname": "NodedrainDrainTimedOut", "node": "n1", "pool": "default", "severity": "warning"}, alert.Labels)
	assert.Contains(t, alert.Annotations["description"], "kubectl nodedrain explain n1")
	assert.Subset(t, exported(t, s.AwaitEvent("n1", v1.EventDrainTimedOut)),
		map[string]string{"key": "n1/patch/DrainTimedOut", "node": "n1", "pool": "default", "request": "patch", "podsRemaining": "3"})
	assert.Nil(t, exported(t, s.AwaitEvent("n1", v1.EventDrainProgressing)))

	t.Log("It stays the same alert while no daemon tells of it, and when two do.")
	s.Runner.Hold(runner.AgentOn("n1"))
	m.AwaitSeries(0, "nodedrain_drain_degraded")
	s.Runner.Release()
	m.AwaitSeries(2, `nodedrain_drain_degraded{node="n1"}`)
	for _, query := range dashboardQueries(t) {
		s.Await("the dashboard to show "+query, func() bool { return len(m.Query(query)) > 0 })
	}
	s.Keeps("one alert is all that is received", func() bool { return len(m.Received()) == 1 })

	t.Log("The node's series go with its drain, and the counts stay.")
	s.Desire("uncordon", "n2")
	s.AwaitPhase("n2", v1.PhaseCancelled)
	s.Delete(budget)
	s.AwaitRequest(request, v1.RequestSucceeded)
	m.AwaitSeries(0, `{__name__=~"nodedrain_drain_.*",node="n1"}`)
	m.AwaitSeries(1, `nodedrain_evictions_total{pool="default",method="evict",outcome="Accepted"} == 3`)
	m.AwaitSeries(1, `nodedrain_stage_duration_seconds_count{pool="default",stage="drain"} == 1`)
	m.AwaitSeries(1, `nodedrain_drains_finished_total{pool="default",phase="Cancelled"} == 1`)
}

func TestTheRulesPassPromtool(t *testing.T) {
	t.Parallel()
	promtool, err := programs.Promtool(t.Context())
	require.NoError(t, err)
	printed, err := exec.CommandContext(t.Context(), promtool, "test", "rules", "testdata/rules_test.yaml").CombinedOutput()
	require.NoError(t, err, "%s", printed)
}

func TestEachAlertHasARunbookEntry(t *testing.T) {
	runbook, err := os.ReadFile("../../docs/guides/alerts.md")
	require.NoError(t, err)
	for _, rule := range shippedRules(t) {
		assert.Equal(t, "docs/guides/alerts.md#"+strings.ToLower(rule.Alert), rule.Annotations["runbook_url"])
		assert.Contains(t, string(runbook), "\n### "+rule.Alert+"\n")
	}
}

func TestTheRulesAndTheDashboardNameMetricsThatExist(t *testing.T) {
	var known []string
	for _, metric := range metrics.All() {
		if metric.Kind == metrics.Histogram {
			known = append(known, metric.Name+"_bucket", metric.Name+"_count", metric.Name+"_sum")
		} else {
			known = append(known, metric.Name)
		}
	}
	queries := dashboardQueries(t)
	for _, rule := range shippedRules(t) {
		queries = append(queries, rule.Expr)
	}
	for _, query := range queries {
		named := regexp.MustCompile(`nodedrain_\w+`).FindAllString(query, -1)
		assert.NotEmpty(t, named, query)
		assert.Subset(t, known, named)
	}
}

type alertingRule struct {
	Alert, Expr string
	Annotations map[string]string
}

func shippedRules(t *testing.T) []alertingRule {
	content, err := os.ReadFile(filepath.Join(harness.MonitoringComponent, "rules.yaml"))
	require.NoError(t, err)
	var file struct {
		Groups []struct{ Rules []alertingRule }
	}
	require.NoError(t, yaml.Unmarshal(content, &file))
	require.Len(t, file.Groups, 1)
	require.NotEmpty(t, file.Groups[0].Rules)
	return file.Groups[0].Rules
}

// dashboardQueries returns the panels' and the variables' queries, with the variables filled in.
func dashboardQueries(t *testing.T) (queries []string) {
	content, err := os.ReadFile(filepath.Join(harness.MonitoringComponent, "dashboard.json"))
	require.NoError(t, err)
	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal(content, &dashboard))
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, regexp.MustCompile(`^label_values\((\w+), (\w+)\)$`).ReplaceAllString(variable.Query, `$1{$2!=""}`))
		}
	}
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets)
		for _, target := range panel.Targets {
			queries = append(queries, strings.NewReplacer("$pool", ".*", "$__rate_interval", "1m").Replace(target.Expr))
		}
	}
	require.NotEmpty(t, dashboard.Panels)
	return queries
}
