package hostwork_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestEachRunnersRecordBecomesTheSameTask(t *testing.T) {
	reporting := func(state v1.UpdateState) func(*v1.NodeDrain) {
		return func(drain *v1.NodeDrain) {
			drain.Status.Report = &v1.Report{Update: &v1.Update{State: state, Revision: "v2"}}
		}
	}
	begun := func(drain *v1.NodeDrain) { drain.Annotations = map[string]string{hostwork.BootIDAnnotation: ""} }
	hook := func(drain *v1.NodeDrain) {
		drain.Status.Hooks = []v1.HookRun{{Hook: v1.HookUpdate, State: v1.HookRunning}}
	}
	for name, test := range map[string]struct {
		source         string
		edit           func(*v1.NodeDrain)
		state          hostwork.State
		outlivesCordon bool
		says           string
	}{
		"an outside updater":     {v1.SourceRevision, func(*v1.NodeDrain) {}, hostwork.Waiting, false, "an updater"},
		"one that has failed":    {v1.SourceRevision, func(drain *v1.NodeDrain) { drain.Spec.Fail = "no disk" }, hostwork.Failed, false, "no disk"},
		"the agent":              {v1.SourceRevision, reporting(v1.UpdateApplying), hostwork.Running, false, "revision v2"},
		"a sentinel's reboot":    {v1.SourceAnnotation, reporting(v1.UpdateRebooting), hostwork.Running, false, "reboot"},
		"an agent's failure":     {v1.SourceRevision, reporting(v1.UpdateFailed), hostwork.Failed, false, "no reason"},
		"a hook":                 {v1.SourceRevision, hook, hostwork.Running, true, "hook update"},
		"a command with no roll": {v1.SourceCLI, begun, hostwork.Running, true, "The roll has stopped"},
	} {
		request := testutil.Request("r", "n1").Maintain().From(test.source)
		drain := request.Drain("n1").InPhase(v1.PhaseDrained)
		test.edit(drain.NodeDrain)
		task := hostwork.TasksOf(model.Resolve(testutil.Cluster(t, testutil.Node("n1"), request), drain.NodeDrain), testutil.Now)[0]
		assert.Equal(t, test.state, task.State, name)
		assert.Equal(t, test.outlivesCordon, task.OutlivesCordon, name)
		assert.Contains(t, task.Message, test.says, name)
	}
}
