package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestOnlyWordsMayBeHeldBack(t *testing.T) {
	for change, test := range map[string]struct {
		edit   func(*v1.NodeDrainStatus)
		isFact bool
	}{
		"the message":          {func(status *v1.NodeDrainStatus) { status.Message = "New." }, false},
		"the report's content": {func(status *v1.NodeDrainStatus) { status.Report.Remaining.Count++ }, false},
		"who reports":          {func(status *v1.NodeDrainStatus) { status.Report.Reporter = v1.ReporterCoordinator }, true},
		"the reason":           {func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonBlocked }, true},
		"the baseline":         {func(status *v1.NodeDrainStatus) { status.Baseline = &v1.Baseline{} }, true},
	} {
		drain := func() testutil.DrainBuilder { return testutil.Request("r").Drain("n1").Queued(v1.OutlookClear) }
		assert.Equal(t, test.isFact, changesFacts(lifecycle.Step{Drain: drain().NodeDrain, Next: drain().With(test.edit).NodeDrain}), change)
	}
}
