package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAHookUpdatesAndRebootsEachHostOnce(t *testing.T) {
	s := harness.StartWithHosts(t, harness.Setup{Race: true, Nodes: fixture.Nodes("n1", "n2", "n3", "n4")})
	// Every node to be drained has a budget to wait for, so they go by name.
	for app, node := range map[string]string{"web": "n2", "db": "n3", "cache": "n4"} {
		s.Given(fixture.Deployment(app, 2, fixture.On(node)), fixture.MaxUnavailable(app, 1))
	}
	s.MarkUpdated("v1", "n4")
	current, killed, cancelled, uncordoned := s.Host("n1"), s.Host("n2"), s.Host("n3"), s.Host("n4")
	current.Install("v2")
	for _, host := range []harness.Host{killed, cancelled, uncordoned} {
		host.HoldApply()
	}
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonUpToDate)

	t.Log("An agent that is killed takes up its apply again, but never its reboot.")
	killed.AwaitActions("apply v2")
	assert.Empty(t, s.PodsOn("n2"))
	s.Runner.Kill(runner.AgentOn("n2"))
	killed.AwaitActions("apply v2", "apply v2")
	assert.Contains(t, s.Plugin("cleanup", "--yes").Stderr, "under way on n2", "cleanup does not uncordon in mid-update")
	killed.LetApply()
	killed.AwaitActions("apply v2", "apply v2", "reboot")
	s.Runner.Kill(runner.AgentOn("n2"))
	s.AwaitDaemons()
	s.Keeps("n2 waits for its reboot", func() bool { return len(killed.Actions()) == 3 && s.Cordoned("n2") })
	killed.Reboot()
	s.AwaitReason("n2", v1.PhaseCompleted, v1.ReasonReturned)

	t.Log("A cancel waits for the outcome.")
	cancelled.AwaitActions("apply v2")
	s.Patch(s.Drain("n3"), `{"spec": {"cancel": true}}`)
	s.AwaitMessage("n3", "cancelled once that has an outcome")
	cancelled.LetApply()
	cancelled.AwaitActions("apply v2", "reboot")
	assert.True(t, s.Cordoned("n3"))
	cancelled.Reboot()
	s.AwaitPhase("n3", v1.PhaseCancelled)

	t.Log("An uncordon means no reboot.")
	uncordoned.AwaitActions("apply v2")
	s.Uncordon("n4")
	uncordoned.LetApply()
	status := s.AwaitPool(pool, v1.ConditionUpdating, false).Status
	s.Keeps("n4 is left alone", func() bool { return len(uncordoned.Actions()) == 1 && !s.Cordoned("n4") })

	assert.Contains(t, status.Message, "1 node is not at revision v2: n4.")
	assert.Equal(t, []string{"n2", "n3", "n4"}, s.Cordons())
	assert.NotContains(t, s.Node("n4").Annotations, v1.RevisionAnnotation, "a rollback must not pass n4 over")
	assert.Empty(t, current.Actions())
	assert.Len(t, killed.Actions(), 3)
}

func TestABadRevisionReachesOneHostAndIsRolledBack(t *testing.T) {
	nodes := []string{"n1", "n2", "n3"}
	s := harness.StartWithHosts(t, harness.Setup{
		Nodes: fixture.Nodes(nodes...),
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainFailed}, Degraded: true},
	})
	for _, node := range nodes {
		s.Host(node).Install("v1")
	}
	s.MarkUpdated("v1", nodes...)
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: harness.BadRevision, OnFailure: v1.OnFailureContinue})
	s.Create(pool)

	failed := s.AwaitReason("n1", v1.PhaseFailed, v1.ReasonUpdateFailed)
	assert.Contains(t, failed.Status.Message, "exited with 1")
	assert.Equal(t, "no such package", failed.Status.Report.Update.Output)
	s.AwaitEvent("n1", v1.EventDrainFailed)
	s.AwaitQueued("n2", v1.ReasonHalted)
	assert.Equal(t, failed.Spec.Request, s.AwaitPool(pool, v1.ConditionDegraded, true).Status.HaltedBy)

	// Its annotation and the hook's check both say v1, and neither is to be believed.
	s.SetRevision(pool, "v1")
	s.Host("n1").AwaitActions("apply bad", "apply v1", "reboot")
	s.Host("n1").Reboot()
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	awaitColumns(s, "v1 3 3 3 0 0 0")
	assert.Empty(t, s.Pool(pool.Name).Status.HaltedBy)
	assert.Equal(t, []string{"n1"}, s.Cordons(), "the rollback takes the cordon over")
	assert.Empty(t, append(s.Host("n2").Actions(), s.Host("n3").Actions()...))

	t.Log("A failed node differs from every revision, even after its pool has had none.")
	s.SetRevision(pool, harness.BadRevision)
	s.Host("n1").AwaitActions("apply bad", "apply v1", "reboot", "apply bad")
	s.AwaitPool(pool, v1.ConditionHalted, true)
	s.SetRevision(pool, "")
	s.Await("n1 to claim no revision", func() bool { return s.Node("n1").Annotations[v1.RevisionAnnotation] == "" })
	assert.True(t, s.Cordoned("n1"))
}

func TestASentinelGetsOneReboot(t *testing.T) {
	s := harness.StartWithHosts(t, harness.Setup{
		Race:  true,
		Nodes: fixture.Nodes("n1", "n2"),
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainFailed, v1.EventDrainTimedOut}, Degraded: true},
	})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1")))
	host := s.Host("n1")

	host.RaiseSentinel()
	host.AwaitActions("reboot")
	assert.Empty(t, s.PodsOn("n1"))
	host.ShutDown()
	host.ClearSentinel()
	host.Boot()
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonReturned)
	require.False(t, s.Cordoned("n1"))
	assert.Empty(t, s.Events("n1", v1.EventDrainFailed))

	t.Log("A host that does not come back keeps its slot, and degrades at the timeout.")
	host.RaiseSentinel()
	host.AwaitActions("reboot", "reboot")
	host.ShutDown()
	s.PatchPool(`{"spec": {"timeout": "1s"}}`)
	s.Await("n1 to degrade", func() bool { return s.Is("n1", v1.ConditionDegraded) })
	assert.NotNil(t, s.Drain("n1").Status.Slot)

	t.Log("A sentinel that survives its reboot is a failure, also to an agent that starts afresh.")
	host.Boot()
	assert.Contains(t, s.AwaitReason("n1", v1.PhaseFailed, v1.ReasonUpdateFailed).Status.Message, "still asks for a reboot")
	s.Runner.Kill(runner.AgentOn("n1"))
	s.AwaitDaemons()
	s.Keeps("n1 stays as it is", func() bool { return len(host.Actions()) == 2 && len(s.Requests()) == 2 && s.Cordoned("n1") })

	host.ClearSentinel()
	s.Await("n1 to return", func() bool { return !s.Cordoned("n1") })
}
