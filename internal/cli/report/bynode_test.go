package report_test

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/cli/report"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const day = 24 * time.Hour

func TestWhichNodesAreOverdue(t *testing.T) {
	updated := func(name string, ago time.Duration) testutil.NodeBuilder {
		node := testutil.Node(name).Annotate(v1.UpdatedAtAnnotation, testutil.Ago(ago).Format(time.RFC3339))
		node.CreationTimestamp = testutil.Ago(100 * day)
		return node
	}
	joined := testutil.Node("joined")
	joined.CreationTimestamp = testutil.Ago(day)
	found := report.OfNodes(testutil.Cluster(t,
		testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.RepeatEvery = "30d" }), testutil.Pool("once"),
		updated("fresh", 30*day), updated("late", 31*day), joined, updated("rubbish", 0).Annotate(v1.UpdatedAtAnnotation, "yesterday"),
		updated("parked", 90*day).Label(v1.ParkedLabel, "true"), updated("elsewhere", 90*day).Label("pool", "once"),
	), testutil.Now)
	assert.Equal(t, []string{"late", "rubbish"}, found.Overdue())
	assert.Contains(t, found.Summary(), "2 nodes are never due")
}

func TestTheClustersTextStaysTextInASpreadsheet(t *testing.T) {
	for revision, want := range map[string]string{
		"v2": "v2", `=HYPERLINK("x")`: `'=HYPERLINK("x")`, "\t@SUM(A1)": "'@SUM(A1)", "a;-2+3": "a;'-2+3", "a,\n+b": "a, +b",
	} {
		var out strings.Builder
		require.NoError(t, report.OfNodes(testutil.Cluster(t, testutil.Node("n1").Annotate(v1.RevisionAnnotation, revision)), testutil.Now).CSV(&out))
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"node", "pool", "revision", "updatedAt", "rebootedAt", "overdue"}, {"n1", "default", want, "", "", "false"}}, rows)
	}
}

func TestAReportSaysWhenTheRecordIsShorterThanItsPeriod(t *testing.T) {
	pool := testutil.Pool(v1.DefaultPool)
	pool.CreationTimestamp = testutil.Ago(365 * day)
	assert.Empty(t, report.OfPeriod(testutil.Cluster(t, pool), 7*day, testutil.Now).Shortfall())
	assert.Contains(t, report.OfPeriod(testutil.Cluster(t, pool), 90*day, testutil.Now).Summary(), "only for the last 7d of the 90d")

	pool.Status.Record = &v1.RecordStatus{KeepSeconds: 90 * 24 * 3600, Since: testutil.Ago(10 * day)}
	assert.Contains(t, report.OfPeriod(testutil.Cluster(t, pool), 90*day, testutil.Now).Summary(), "only for the last 10d", "a longer keep brings nothing back")
}
