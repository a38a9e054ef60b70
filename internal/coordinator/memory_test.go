package coordinator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestOnlyWordsMayBeHeldBack(t *testing.T) {
	for change, test := range map[string]struct {
		edit   func(*v1.NodeDrainStatus)
		isFact bool
	}{
		"the message":            {func(status *v1.NodeDrainStatus) { status.Message = "New." }, false},
		"the report's content":   {func(status *v1.NodeDrainStatus) { status.Report.Remaining.Count++ }, false},
		"who reports":            {func(status *v1.NodeDrainStatus) { status.Report.Reporter = v1.ReporterCoordinator }, true},
		"the reason":             {func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonBlocked }, true},
		"which drains are ahead": {func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonWaitingForBudget }, false},
		"the baseline":           {func(status *v1.NodeDrainStatus) { status.Baseline = &v1.Baseline{} }, true},
	} {
		drain := func() testutil.DrainBuilder {
			return testutil.Request("r").Drain("n1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonWaitingForSlot })
		}
		assert.Equal(t, test.isFact, changesFacts(lifecycle.Step{Drain: drain().NodeDrain, Next: drain().With(test.edit).NodeDrain}), change)
	}
}

func TestNewWordsReachTheNodeLaterThanTheStatus(t *testing.T) {
	for ago, want := range map[time.Duration][2]string{time.Second: {"Old.", "Old."}, 10 * time.Second: {"New.", "Old."}, time.Minute: {"New.", "New."}} {
		saying := func(message string) *v1.NodeDrain {
			return testutil.Request("r").Drain("n1").With(func(status *v1.NodeDrainStatus) { status.Message = message }).NodeDrain
		}
		plan := lifecycle.Plan{
			Node:  &nodestate.State{Annotations: map[string]string{v1.MessageAnnotation: "New."}},
			Steps: []lifecycle.Step{{Drain: saying("Old."), Next: saying("New.")}},
		}
		wroteAt := testutil.Now.Add(-ago)
		r := &nodeReconcile{
			node:   testutil.Cluster(t, testutil.Node("n1").Annotate(v1.MessageAnnotation, "Old.")).Node("n1"),
			memory: &nodeMemory{wroteAt: wroteAt, wroteNodeAt: wroteAt}, now: testutil.Now,
		}
		r.debounceStatus(&plan)
		assert.Equal(t, want, [2]string{plan.Steps[0].Next.Status.Message, plan.Node.Annotations[v1.MessageAnnotation]}, ago)
		assert.Equal(t, want[1] == "Old.", !r.requeueAt.IsZero(), "what is held back is written later")
	}
}
