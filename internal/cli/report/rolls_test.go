package report_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/cli/report"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// rolled returns a finished roll, and a drain for each pair of revisions. A node whose first is empty was not touched.
func rolled(name string, age time.Duration, moves ...[2]string) (testutil.RequestBuilder, testutil.Objects) {
	request := testutil.Request(name).Maintain().From(v1.SourceRevision).Aged(age).InPhase(v1.RequestSucceeded)
	request.Status.Nodes, request.Status.Succeeded = int32(len(moves)), int32(len(moves))
	objects := testutil.Objects{request}
	for i, move := range moves {
		objects = append(objects, request.Drain(fmt.Sprint("n", i+1)).InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
			status.PreviousRevision, status.Revision, status.Updated = move[0], move[1], true
			if status.FinishedAt = new(testutil.Ago(age - time.Duration(i)*time.Minute)); move[0] != "" {
				status.StartedAt = status.FinishedAt
			}
		}))
	}
	return request, objects
}

func TestARollThatWasRolledBackSaysSoInEveryFormat(t *testing.T) {
	bad, spared := [2]string{"v1", "v2"}, [2]string{"", "v1"}
	request, objects := rolled("r", time.Hour, bad, bad, bad, bad, bad, [2]string{"v1", "v1"}, spared, spared, spared)
	found := report.OfRequest(testutil.Cluster(t, objects...), request.DrainRequest, testutil.Now)

	const happened = "Revision v2 was rolled back to v1. 5 nodes got v2, 1 node was drained and not updated, 3 nodes were not touched."
	for _, want := range []string{
		happened, "| r | Maintain | Rolled back | 5/9 updated |", "| default | v1 | - | 4 | 0 |", "| default | v2 (rolled back to v1) | - | 5 | 5 |",
		"| n5 | - | Completed, got v2 (withdrawn) |", "| n6 | - | Completed, drained and not updated |", "| n7 | - | Completed, not touched |",
	} {
		assert.Contains(t, found.Markdown(), want)
	}
	assert.Contains(t, found.Summary(), "Revision v2 was rolled back to v1.")
	assert.Contains(t, page(t, found), happened)
	assert.NotContains(t, page(t, found), "Succeeded")

	encoded, err := json.Marshal(found.Rolls)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"request": "r", "updated": {"v2": 5}, "incomplete": 0, "notUpdated": 1, "untouched": 3, "deleted": 0, "pending": 0,
		"withdrawn": ["v2"], "replacedBy": "v1", "rolledBack": true}]`, string(encoded))
}

func TestARollbackAfterTheLastNodeIsFoundToo(t *testing.T) {
	poolAt := func(revision string) testutil.PoolBuilder {
		return testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.Revision = revision })
	}
	_, back := rolled("back", time.Minute, [2]string{"v2", "v1"})
	_, onward := rolled("onward", time.Minute, [2]string{"v2", "v3"})
	for rule, test := range map[string]struct {
		since testutil.Objects
		want  string
	}{
		"the revision stands":              {testutil.Objects{poolAt("v2")}, "Succeeded | 1/1 |"},
		"the pool has been set back":       {testutil.Objects{poolAt("v1")}, "Rolled back | 1/1 updated |"},
		"and has moved on since":           {append(back, poolAt("v3")), "Rolled back | 1/1 updated |"},
		"the next revision is no rollback": {append(onward, poolAt("v1")), "Succeeded | 1/1 |"},
	} {
		request, objects := rolled("r", time.Hour, [2]string{"v1", "v2"})
		found := report.OfRequest(testutil.Cluster(t, append(objects, test.since...)...), request.DrainRequest, testutil.Now)
		assert.Contains(t, found.Markdown(), test.want, rule)
	}
}
