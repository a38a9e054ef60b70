package progress_test

import (
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"gotest.tools/v3/golden"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestARetirementThatOnlyWaitsSaysOnceThatOneCanLeave(t *testing.T) {
	retiring := func(node string, reason v1.Reason, remaining v1.PodList) *v1.NodeDrain {
		drain := draining(v1.PhaseDraining, v1.Report{Remaining: remaining})
		drain.Name, drain.Spec.NodeName, drain.Spec.Mode, drain.Status.Reason = node, node, v1.ModeRetire, reason
		return drain
	}
	first, tracker := retiring("n1", v1.ReasonWaitingForJobs, pods(v1.PodFinishing, "train-1", "train-2")), &progress.Tracker{}
	assert.Len(t, tracker.Update([]*v1.NodeDrain{first, retiring("n2", v1.ReasonEvicting, pods(v1.PodFinishing, "etl"))}, testutil.Now), 2, "one line for each node")

	drains := []*v1.NodeDrain{first, retiring("n2", v1.ReasonWaitingForJobs, pods(v1.PodFinishing, "etl"))}
	assert.Contains(t, tracker.Update(drains, testutil.Now)[0].Text, "You can leave")
	assert.Empty(t, tracker.Update(drains, testutil.Now))

	frame := tracker.Frame(request.DrainRequest, drains, testutil.Now.Add(16*24*time.Hour))
	golden.Assert(t, ansi.Strip(frame.Render(80, 24)+"\n"), "retiring.golden")
}
