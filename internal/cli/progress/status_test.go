package progress_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAHaltStopsTheDrainsFarBackInItsPoolToo(t *testing.T) {
	request := testutil.Request("r").InPhase(v1.RequestInProgress)
	saying := func(reason v1.Reason, pool string) *v1.NodeDrain {
		return request.Drain("n1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason, status.Pool = reason, pool }).NodeDrain
	}
	for pool, want := range map[string]progress.Status{"web": progress.Stuck, "db": progress.InProgress} {
		drains := []*v1.NodeDrain{saying(v1.ReasonHalted, "web"), saying(v1.ReasonWaitingForSlot, pool)}
		assert.Equal(t, want, progress.StatusOf(request.DrainRequest, drains), pool)
	}
}
