package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestAnAgentRestsOnlyBesideANodeThatIsLeftDrained(t *testing.T) {
	drained := func() testutil.DrainBuilder { return testutil.Request("r").Drain("n1").InPhase(v1.PhaseDrained) }
	outdated := drained().With(func(status *v1.NodeDrainStatus) { status.Report = &v1.Report{Remaining: v1.PodList{Count: 1}} })
	for rule, test := range map[string]struct {
		drain testutil.DrainBuilder
		state string
		want  bool
	}{
		"drained, without a slot":                     {drained(), "Drained", true},
		"not while it holds one":                      {drained().Holding(v1.Slot{}), "Drained", false},
		"not while its report lists pods":             {outdated, "Drained", false},
		"not if the Node would wake it again at once": {drained(), "Queued", false},
	} {
		node := testutil.Cluster(t, testutil.Node("n1").Annotate(v1.StateAnnotation, test.state)).Node("n1")
		assert.Equal(t, test.want, isAtRest(test.drain.NodeDrain, node), rule)
	}
}

func TestWhenTheNextReportIsDue(t *testing.T) {
	var result precheck.Result
	drain := testutil.Request("r").Drain("n1").NodeDrain
	r := reporter{sentAt: testutil.Now}

	requeueAt, err := r.report(t.Context(), drain, result, testutil.Now)
	require.NoError(t, err)
	assert.Equal(t, testutil.Now.Add(time.Second), requeueAt, "news waits a second")

	drain.Status.Report = result.Report(v1.ReporterAgent)
	requeueAt, err = r.report(t.Context(), drain, result, testutil.Now)
	require.NoError(t, err)
	assert.Zero(t, requeueAt, "no news is never written")

	drain.Status.Phase, drain.Status.Report.Remaining.Count = v1.PhaseQueued, 1
	requeueAt, err = r.report(t.Context(), drain, result, testutil.Now)
	require.NoError(t, err)
	assert.Equal(t, testutil.Now.Add(10*time.Second), requeueAt, "a queued node's pods wait longer")

	r.update = &v1.Update{State: v1.UpdateChecking}
	drain.Status.Phase, drain.Status.Report.Update = v1.PhaseQueued, r.update
	requeueAt, err = r.report(t.Context(), drain, result, testutil.Now)
	require.NoError(t, err)
	assert.Equal(t, testutil.Now.Add(5*time.Second), requeueAt, "a check that holds the drain has a heartbeat")

	drain.Status.Report.Reporter = v1.ReporterCoordinator
	requeueAt, err = r.report(t.Context(), drain, result, testutil.Now)
	require.NoError(t, err)
	assert.Equal(t, testutil.Now.Add(time.Second), requeueAt, "a coordinator that stands in is answered")
}
