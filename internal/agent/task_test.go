package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWhatAnAgentDoesToItsHostNext(t *testing.T) {
	drain := func(source string, phase v1.Phase) *v1.NodeDrain {
		return testutil.Request("r").Maintain().From(source).Drain("n1").InPhase(phase).With(func(status *v1.NodeDrainStatus) { status.Revision = "v2" }).NodeDrain
	}
	queued, draining, drained := drain(v1.SourceRevision, v1.PhaseQueued), drain(v1.SourceRevision, v1.PhaseDraining), drain(v1.SourceRevision, v1.PhaseDrained)
	annotated := drain(v1.SourceAnnotation, v1.PhaseDrained)
	plain := func() testutil.NodeBuilder { return testutil.Node("n1") }
	told := func() testutil.NodeBuilder { return plain().Annotate(v1.DesiredRevisionAnnotation, "v2") }
	asking := func(desired string) testutil.NodeBuilder {
		return plain().Annotate(v1.DesiredAnnotation, desired).Annotate(v1.AppliedAnnotation, desired)
	}
	in := func(state v1.UpdateState, revision string) v1.Update {
		return v1.Update{State: state, Revision: revision}
	}

	for rule, test := range map[string]struct {
		node   testutil.NodeBuilder
		drain  *v1.NodeDrain
		update v1.Update
		want   task
	}{
		"a queued node is checked":              {plain(), queued, v1.Update{}, preCheck},
		"once":                                  {plain(), queued, in(v1.UpdateNeeded, "v2"), noTask},
		"for each revision":                     {plain(), queued, in(v1.UpdateNeeded, "v1"), preCheck},
		"but not after a failed update":         {plain().Annotate(nodestate.Annotation, `{"tampered":true}`), queued, v1.Update{}, noTask},
		"nothing is applied while pods remain":  {told(), draining, v1.Update{}, noTask},
		"nor before the Node says so":           {plain(), drained, v1.Update{}, noTask},
		"then it is":                            {told(), drained, in(v1.UpdateNeeded, "v2"), apply},
		"and a revision that came meanwhile":    {told(), drained, in(v1.UpdateSucceeded, "v1"), apply},
		"an interrupted apply is taken up":      {told(), drained, in(v1.UpdateApplying, "v2"), reapply},
		"a reboot is never repeated":            {told(), drained, in(v1.UpdateRebooting, "v2"), noTask},
		"a new boot is verified":                {told(), drained, v1.Update{State: v1.UpdateRebooting, BootID: "before"}, verify},
		"a failure is final":                    {told(), drained, in(v1.UpdateFailed, "v1"), noTask},
		"its own drain is rebooted":             {asking("drain-reboot-1"), annotated, v1.Update{}, rebootForSentinel},
		"someone else's drain is never touched": {asking("drain"), annotated, v1.Update{}, noTask},
	} {
		node := testutil.Cluster(t, test.node).Node("n1")
		got, _ := nextTask(capabilities{hook: true, sentinel: true}, node, test.drain, test.update)
		assert.Equal(t, test.want, got, rule)
		got, _ = nextTask(capabilities{}, node, test.drain, test.update)
		assert.Equal(t, noTask, got, "without the flags: %s", rule)
	}
}
