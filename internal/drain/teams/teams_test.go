package teams_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/teams"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestNoDrainIsAnnouncedForAWindowThatAPauseWouldMiss(t *testing.T) {
	for paused, want := range map[bool]int{false: 1, true: 0} {
		request := testutil.Request("r", "n1")
		drain := request.Drain("n1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonOutsideWindow })
		pool := testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) {
			spec.Paused, spec.Windows = paused, []v1.Window{{Start: "02:00", Duration: "1h"}}
		})
		snapshot := testutil.Cluster(t, testutil.Node("n1"), testutil.Pod("a"), request, drain, pool)
		check := precheck.Check(snapshot, snapshot.Node("n1"), precheck.Policy{Pool: snapshot.Pools().Default()}, testutil.Now)
		due, _ := teams.Due(snapshot, lifecycle.Step{Next: drain.NodeDrain, Request: request.DrainRequest, Check: check}, time.Minute, testutil.Now)
		assert.Len(t, due, want)
	}
}
