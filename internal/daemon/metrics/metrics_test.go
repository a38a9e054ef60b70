package metrics_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/prometheus/common/expfmt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

var termBegan = testutil.Ago(time.Hour).Time

func now() time.Time { return testutil.Now }

func leading(t testing.TB, counters *metrics.Counters, objects ...runtime.Object) prometheus.Collector {
	term := &metrics.Term{Snapshot: testutil.Cluster(t, objects...), Counters: counters, Failing: map[string]bool{"node": false, "pools": true}}
	return metrics.OfCoordinator(func() *metrics.Term { return term }, now)
}

func expose(t testing.TB, collector prometheus.Collector, out io.Writer) {
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(collector))
	families, err := registry.Gather()
	require.NoError(t, err)
	for _, family := range families {
		_, err := expfmt.MetricFamilyToText(out, family)
		require.NoError(t, err)
	}
}

// scrape returns the samples whose lines hold a text, without their common prefix.
func scrape(t *testing.T, collector prometheus.Collector, text string) (samples []string) {
	var page strings.Builder
	expose(t, collector, &page)
	for line := range strings.Lines(page.String()) {
		if sample, ok := strings.CutPrefix(line, "nodedrain_"); ok && strings.Contains(sample, text) {
			samples = append(samples, strings.TrimSpace(sample))
		}
	}
	return samples
}

func started(request testutil.RequestBuilder, phase v1.Phase) testutil.DrainBuilder {
	return request.Drain("n1").InPhase(phase).Holding(v1.Slot{Pool: v1.DefaultPool})
}

func timesOutIn(d time.Duration) func(*v1.NodeDrainStatus) {
	return func(status *v1.NodeDrainStatus) { status.Wait = &v1.Wait{Until: new(testutil.Ago(-d))} }
}

func degradedBy(reason v1.Reason) func(*v1.NodeDrainStatus) {
	return func(status *v1.NodeDrainStatus) {
		status.Conditions = []metav1.Condition{{Type: v1.ConditionDegraded, Status: metav1.ConditionTrue, Reason: string(reason)}}
	}
}

func reporting(count int32, findings []v1.Finding, states ...v1.PodState) func(*v1.NodeDrainStatus) {
	return func(status *v1.NodeDrainStatus) {
		status.Report = &v1.Report{Remaining: v1.PodList{Count: count}, Findings: findings}
		for _, state := range states {
			status.Report.Remaining.Pods = append(status.Report.Remaining.Pods, v1.PodEntry{Name: "cart-0", State: state})
		}
	}
}

func TestTheLeaderAndTheAgentSeeTheSameTrouble(t *testing.T) {
	drain, maintain := testutil.Request("r"), testutil.Request("r").Maintain()
	degraded := func(reason string) string {
		return `drain_degraded{node="n1",pool="default",reason="` + reason + `"} 1`
	}
	const notReturned = `drain_not_returned{node="n1",pool="default"} 1`
	for rule, test := range map[string]struct {
		drain testutil.DrainBuilder
		want  []string
	}{
		"waiting is no trouble":                 {started(drain, v1.PhaseDraining).With(timesOutIn(time.Second)), nil},
		"the clock alone shows a timeout":       {started(drain, v1.PhaseDraining).With(timesOutIn(0)), []string{degraded("TimedOut")}},
		"a queued drain can time out":           {maintain.Drain("n1").Queued(v1.OutlookHeld).With(timesOutIn(0)), []string{degraded("TimedOut")}},
		"a Drain's node is not meant to return": {started(drain, v1.PhaseDrained).With(timesOutIn(0)), []string{degraded("TimedOut")}},
		"a Maintain's node is":                  {started(maintain, v1.PhaseDrained).With(timesOutIn(0)), []string{degraded("TimedOut"), notReturned}},
		"so is a released one":                  {started(drain, v1.PhaseReturning).With(timesOutIn(0)), []string{degraded("TimedOut"), notReturned}},
		"and a cancelled one that is ill":       {started(drain, v1.PhaseCancelled).With(timesOutIn(0)), []string{degraded("TimedOut"), notReturned}},
		"an error comes before a timeout": {
			started(maintain, v1.PhaseReturning).With(timesOutIn(0)).With(degradedBy(v1.ReasonError)), []string{degraded("Error")},
		},
		"a failed update keeps its node out": {
			started(maintain, v1.PhaseFailed).With(degradedBy(v1.ReasonUpdateFailed)), []string{degraded("UpdateFailed"), notReturned},
		},
		"unless it never touched it": {
			maintain.Drain("n1").InPhase(v1.PhaseFailed).With(degradedBy(v1.ReasonUpdateFailed)), []string{degraded("UpdateFailed")},
		},
	} {
		t.Run(rule, func(t *testing.T) {
			assert.Equal(t, test.want, scrape(t, metrics.OfAgent(func() *v1.NodeDrain { return test.drain.NodeDrain }, now), ""))
			leader := leading(t, metrics.NewCounters(termBegan), test.drain)
			assert.Equal(t, test.want, append(scrape(t, leader, "drain_degraded"), scrape(t, leader, "drain_not_returned")...))
		})
	}
}

func TestAStandbyAndAnIdleAgentSayAlmostNothing(t *testing.T) {
	assert.Equal(t, []string{"leader 0"}, scrape(t, metrics.OfCoordinator(func() *metrics.Term { return nil }, now), ""))
	assert.Empty(t, scrape(t, metrics.OfAgent(func() *v1.NodeDrain { return nil }, now), ""))
}

func TestAReportBecomesBoundedLabelsOnceForEachNode(t *testing.T) {
	report := reporting(130, []v1.Finding{
		{Reason: v1.FindingBudgetNeverAllows, Severity: v1.SeverityBlocker, Subject: "a"},
		{Reason: v1.FindingBudgetNeverAllows, Severity: v1.SeverityBlocker, Subject: "b"},
		{Reason: "any words", Severity: v1.SeverityQuestion},
		{Reason: v1.FindingCannotSurge, Severity: v1.SeverityRisk},
	}, v1.PodWaitsForBudget, v1.PodWaitsForBudget, "any words")
	leader := leading(t, metrics.NewCounters(termBegan),
		started(testutil.Request("a"), v1.PhaseDraining).With(report).With(timesOutIn(0)),
		started(testutil.Request("b"), v1.PhaseDraining).With(report).With(timesOutIn(0)))

	assert.Equal(t, []string{
		`drain_degraded{node="n1",pool="default",reason="TimedOut"} 1`,
		`drain_pods_remaining{node="n1",pool="default",reason="Other"} 128`,
		`drain_pods_remaining{node="n1",pool="default",reason="WaitsForBudget"} 2`,
		`drain_start_time_seconds{node="n1",pool="default"} 1.8934992e+09`,
		`drain_timeout_time_seconds{node="n1",pool="default"} 1.8934992e+09`,
	}, scrape(t, leader, "n1"))
	assert.Equal(t, []string{
		`drains_blocked{pool="default",reason="BudgetNeverAllows"} 2`,
		`drains_blocked{pool="default",reason="Other"} 2`,
	}, scrape(t, leader, "drains_blocked"))
}

func TestADrainAtRestHasNoSeriesOfItsOwn(t *testing.T) {
	for _, phase := range []v1.Phase{v1.PhaseDrained, v1.PhaseCompleted, v1.PhaseCancelled, v1.PhaseFailed} {
		drain := started(testutil.Request("r"), phase).With(reporting(1, nil, v1.PodNext))
		drain.Status.Slot = nil
		assert.Empty(t, scrape(t, leading(t, metrics.NewCounters(termBegan), drain), "n1"), phase)
	}
}

func queueOf(nodes int) testutil.Objects {
	objects := testutil.Objects{testutil.Pool(v1.DefaultPool)}
	for i := range nodes {
		drain := testutil.Request("r").Drain(fmt.Sprint("n", i)).Queued(v1.OutlookClear)
		drain.Status.Reason = v1.ReasonWaitingForSlot
		objects = append(objects, drain)
	}
	return objects
}

func TestAQueueOfAnyLengthHasAsManySeries(t *testing.T) {
	short, long := leading(t, metrics.NewCounters(termBegan), queueOf(1)...), leading(t, metrics.NewCounters(termBegan), queueOf(500)...)
	samples := scrape(t, long, "")
	assert.Len(t, samples, len(scrape(t, short, "")))
	assert.Subset(t, samples, []string{
		`drains{phase="Queued",pool="default",reason="WaitingForSlot"} 500`, `queue_oldest_age_seconds{pool="default"} 3600`,
	})
}

func BenchmarkScrapeWith5000Queued(b *testing.B) {
	leader := leading(b, metrics.NewCounters(termBegan), queueOf(5000)...)
	var page bytes.Buffer
	for b.Loop() {
		page.Reset()
		expose(b, leader, &page)
	}
	b.ReportMetric(float64(bytes.Count(page.Bytes(), []byte("\nnodedrain_"))), "series")
}

func haltedPool() testutil.PoolBuilder {
	pool := testutil.Pool("web").MaxUnavailable("20%").Paused()
	pool.Spec.Revision = "v2"
	pool.Status = v1.DrainPoolStatus{Nodes: 10, Ready: 9, Updated: 3, Draining: 1, HaltedBy: "r"}
	return pool
}

func TestAPoolShowsItsStatus(t *testing.T) {
	assert.Equal(t, []string{
		`pool_halted{pool="web"} 1`, `pool_nodes{pool="web"} 10`, `pool_nodes_ready{pool="web"} 9`, `pool_nodes_updated{pool="web"} 3`,
		`pool_paused{pool="web"} 1`, `pool_revision_info{pool="web",revision="v2"} 1`, `pool_slots{pool="web"} 2`, `pool_slots_held{pool="web"} 1`,
	}, scrape(t, leading(t, metrics.NewCounters(termBegan), haltedPool()), "pool_"))
}

func TestEachStageAndEndIsCountedOnceAndGoesWithItsPool(t *testing.T) {
	counters, drain := metrics.NewCounters(termBegan), testutil.Request("r").Maintain().Drain("n1").Queued(v1.OutlookClear).NodeDrain
	leader := leading(t, counters, testutil.Pool(v1.DefaultPool))
	assert.Contains(t, scrape(t, leader, ""), `drains_finished_total{phase="Completed",pool="default"} 0`)

	for _, step := range []func(*v1.NodeDrainStatus){
		func(s *v1.NodeDrainStatus) {
			s.Phase, s.StartedAt = v1.PhaseDraining, new(testutil.Ago(50*time.Minute))
		},
		func(s *v1.NodeDrainStatus) { s.Phase, s.DrainedAt = v1.PhaseDrained, new(testutil.Ago(49*time.Minute)) },
		func(s *v1.NodeDrainStatus) { s.Phase = v1.PhaseDraining },
		func(s *v1.NodeDrainStatus) { s.Phase = v1.PhaseDrained },
		func(s *v1.NodeDrainStatus) {
			s.Phase, s.Reason, s.FinishedAt = v1.PhaseCompleted, v1.ReasonReturned, new(testutil.Ago(44*time.Minute))
		},
		func(s *v1.NodeDrainStatus) { s.Acknowledged = true },
	} {
		next := drain.DeepCopy()
		step(&next.Status)
		counters.Stepped(drain, next, testutil.Now)
		drain = next
	}
	counters.Removed(drain, evict.Outcome{Kind: evict.HeldByBudget})
	counters.Removed(drain, evict.Outcome{Kind: evict.Accepted, Removal: evict.Removal{Delete: true}})

	assert.Subset(t, scrape(t, leader, ""), []string{
		`stage_duration_seconds_sum{pool="default",stage="queue"} 600`,
		`stage_duration_seconds_sum{pool="default",stage="drain"} 60`,
		`stage_duration_seconds_sum{pool="default",stage="maintenance"} 300`,
		`drains_finished_total{phase="Completed",pool="default"} 1`,
		`evictions_total{method="evict",outcome="HeldByBudget",pool="default"} 1`,
		`evictions_total{method="delete",outcome="Accepted",pool="default"} 1`,
	})
	assert.Empty(t, scrape(t, leading(t, counters), "default"))
}

func TestEveryMetricIsExportedAsItsRowSays(t *testing.T) {
	blocker := []v1.Finding{{Reason: v1.FindingBudgetBroken, Severity: v1.SeverityBlocker}}
	var page bytes.Buffer
	repeating := testutil.Pool(v1.DefaultPool)
	repeating.Status.Repeat = &v1.RepeatStatus{Overdue: 2}
	expose(t, leading(t, metrics.NewCounters(termBegan), haltedPool().Triggers(testutil.SickTrigger), repeating,
		poolInRoll(v1.RolloutStatus{Revision: "v2", Phase: v1.RolloutRegressed, Regression: &v1.Regression{}}),
		started(testutil.Request("a"), v1.PhaseDraining).With(reporting(1, blocker, v1.PodNext)),
		started(testutil.Request("b"), v1.PhaseReturning).With(timesOutIn(0)).With(waitingFor(time.Second, "shop"))), &page)
	notifications := metrics.NewNotifications()
	notifications.Open("slack")
	expose(t, notifications, &page)
	expose(t, metrics.NewWebhook(), &page)

	for _, metric := range metrics.All() {
		assert.Contains(t, page.String(), fmt.Sprintf("# TYPE %s %s\n", metric.Name, metric.Kind))
	}
	problems, err := promlint.New(&page).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}

func waitingFor(length time.Duration, namespaces ...string) func(*v1.NodeDrainStatus) {
	return func(status *v1.NodeDrainStatus) {
		current := &v1.CurrentWait{Since: testutil.Ago(length)}
		for _, namespace := range namespaces {
			current.For = append(current.For, v1.Awaited{Cause: "WaitsForBudget", Subject: v1.Subject{Kind: v1.KindBudget, Namespace: namespace, Name: "db"}})
		}
		status.Pool, status.History = v1.DefaultPool, &v1.History{Current: current}
	}
}

func TestAWaitIsCountedAsItGoesOnAndOnlyOnce(t *testing.T) {
	counters, drain := metrics.NewCounters(termBegan), started(testutil.Request("r"), v1.PhaseDraining).With(waitingFor(24*time.Hour, "shop", "mail"))
	leader := leading(t, counters, testutil.Pool(v1.DefaultPool), drain)
	series := func(seconds string) []string {
		return []string{`wait_seconds_total{cause="WaitsForBudget",namespace="shop",pool="default"} ` + seconds}
	}
	assert.Equal(t, series("1800"), scrape(t, leader, `"shop"`))
	assert.Equal(t, series("1800"), scrape(t, leader, `"shop"`))
	counters.Stepped(drain.NodeDrain, drain.NodeDrain, testutil.Now.Add(time.Minute))
	assert.Equal(t, series("1830"), scrape(t, leader, `"shop"`))
}

func TestNamespacesCannotGrowTheSeriesWithoutBound(t *testing.T) {
	var namespaces []string
	for i := range 1000 {
		namespaces = append(namespaces, fmt.Sprint("team-", i))
	}
	drain := started(testutil.Request("r"), v1.PhaseDraining).With(waitingFor(1000*time.Second, namespaces...))
	samples := scrape(t, leading(t, metrics.NewCounters(termBegan), testutil.Pool(v1.DefaultPool), drain), "wait_seconds")
	assert.Len(t, samples, 501)
	assert.Contains(t, samples, `wait_seconds_total{cause="WaitsForBudget",namespace="_other",pool="default"} 500`)
}
