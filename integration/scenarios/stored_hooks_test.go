package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/stored"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestHooksAndTriggersCarryOnFromWhatEachReleaseStored(t *testing.T) {
	t.Parallel()
	forEachStoredState(t, "testdata/stored/hooks", recordHooksAndTriggers, carryOnHooksFrom)
}

func carryOnHooksFrom(t *testing.T, file string) {
	s := harness.Start(t, harness.Setup{Allow: failingHooks})
	s.GivenHooks(fixture.EveryHook)
	s.Runner.Hold(runner.Selector{})
	s.Delete(s.Pool(v1.DefaultPool))
	require.NoError(t, stored.Restore(t.Context(), s.Cluster, file))
	before := s.Drains()
	s.Runner.Release()
	s.AwaitDaemons()

	s.Keeps("every drain and hook is where it was", func() bool {
		return slices.EqualFunc(before, s.Drains(), func(a, b v1.NodeDrain) bool {
			return a.Status.Phase == b.Status.Phase && (a.Status.Slot == nil) == (b.Status.Slot == nil) &&
				slices.EqualFunc(a.Status.Hooks, b.Status.Hooks, func(a, b v1.HookRun) bool { return a.State == b.State && a.Job == b.Job })
		})
	})

	t.Log("The running beforeDrain ends, and its node is drained.")
	s.LetSucceed("preparing", v1.HookBeforeDrain)
	s.AwaitApplied("preparing", "drain")
	s.Desire("uncordon", "preparing")
	s.LetSucceed("preparing", v1.HookAfterReturn)
	s.AwaitReason("preparing", v1.PhaseCompleted, v1.ReasonReturned)

	t.Log("The running update ends, and the later hooks follow.")
	for _, point := range v1.HookPoints[1:] {
		s.LetSucceed("updating", point)
	}
	s.AwaitPool(s.Pool("updating"), v1.ConditionUpdated, true)

	t.Log("The node that was out for a repair gets its afterReturn.")
	s.Uncordon("repaired")
	s.LetSucceed("repaired", v1.HookAfterReturn)
	s.AwaitPhase("repaired", v1.PhaseCompleted)

	t.Log("The failed hooks still halt their pools, and resume tries them again.")
	for node, point := range map[string]v1.HookPoint{"unpatched": v1.HookUpdate, "unverified": v1.HookBeforeReturn} {
		assert.NotEmpty(t, s.Pool(node).Status.HaltedBy, node)
		assert.True(t, s.Cordoned(node), node)
		assert.Equal(t, "no space left", s.Drain(node).Status.Hook(point).Output, node)
		s.Succeeds("resume", node)
		s.LetSucceed(node, point)
		s.AwaitReason(node, v1.PhaseCompleted, v1.ReasonReturned)
	}

	t.Log("The trigger's node returns once it has healed.")
	assert.True(t, s.Cordoned("sick"))
	heal(s, "sick")
	s.AwaitReason("sick", v1.PhaseCompleted, v1.ReasonReturned)

	t.Log("The signal is over three minutes old. A clock that had started again would outlast the test's patience.")
	assert.False(t, s.Cordoned("ailing"))
	s.Patch(s.Pool("ailing"), `{"spec": {"triggers": [{"name": "kernel", "condition": {"type": "KernelDeadlock", "status": true}, "for": "3m"}]}}`)
	s.AwaitPhase("ailing", v1.PhaseDrained)

	assert.ElementsMatch(t, []string{
		"beforeDrain preparing", "afterReturn preparing", "update updating", "beforeReturn updating", "afterReturn updating",
		"afterReturn repaired", "update unpatched", "beforeReturn unverified",
	}, s.HooksRun(), "no hook is missed or repeated")
}

// recordHooksAndTriggers stops in the middle of hooks and triggers. Each node has a pool of its own name.
func recordHooksAndTriggers(t *testing.T) {
	around := v1.Hooks{BeforeDrain: fixture.EveryHook.BeforeDrain, AfterReturn: fixture.EveryHook.AfterReturn}
	pools := map[string]v1.DrainPoolSpec{
		"preparing":  {Hooks: around},
		"updating":   {Hooks: fixture.EveryHook},
		"repaired":   {Hooks: around},
		"unpatched":  {Hooks: v1.Hooks{Update: fixture.EveryHook.Update}},
		"unverified": {Hooks: v1.Hooks{BeforeReturn: fixture.EveryHook.BeforeReturn}},
		"sick":       {Triggers: []v1.Trigger{fixture.KernelTrigger("1s")}},
		"ailing":     {Triggers: []v1.Trigger{fixture.KernelTrigger("1h")}},
	}
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("spare"), Allow: failingHooks})
	s.GivenHooks(fixture.EveryHook)
	for name, spec := range pools {
		spec.NodeSelector = fixture.Matching("pool", name)
		s.AddNodes(fixture.Node(name, fixture.Labelled("pool", name)))
		s.Given(fixture.Pool(name, spec))
	}
	s.Given(fixture.Deployment("web", 1, fixture.On("preparing")), fixture.MaxUnavailable("web", 1))

	fallSick(s, "sick", "ailing")
	s.AwaitReason("sick", v1.PhaseDrained, v1.ReasonEmpty)
	s.Await("the signal to be seen", func() bool { return strings.Contains(s.Node("ailing").Annotations["nodedrain.dev/marks"], "kernel") })

	repair := fixture.Drain("repair", "repaired")
	s.Create(repair)
	s.LetSucceed("repaired", v1.HookBeforeDrain)
	s.AwaitRequest(repair, v1.RequestSucceeded)

	s.SetRevision(s.Pool("unpatched"), "v2")
	s.Desire("drain", "unverified")
	s.AwaitApplied("unverified", "drain")
	s.Desire("uncordon", "unverified")
	for node, point := range map[string]v1.HookPoint{"unpatched": v1.HookUpdate, "unverified": v1.HookBeforeReturn} {
		s.LetFail(node, point, "no space left")
		s.AwaitPool(s.Pool(node), v1.ConditionHalted, true)
		s.Await("the output", func() bool { return s.Drain(node).Status.Hook(point).Output != "" })
	}

	s.SetRevision(s.Pool("updating"), "v2")
	s.LetSucceed("updating", v1.HookBeforeDrain)
	s.AwaitHook("updating", v1.HookUpdate)
	s.Desire("drain", "preparing")
	s.AwaitHook("preparing", v1.HookBeforeDrain)
	s.Await("both hooks to be on record", func() bool {
		return s.Drain("updating").Status.Hook(v1.HookUpdate).Is(v1.HookRunning) && s.Drain("preparing").Status.Hook(v1.HookBeforeDrain).Is(v1.HookRunning)
	})

	s.Runner.Hold(runner.Selector{})
	require.NoError(t, stored.Save(t.Context(), s.Cluster, "testdata/stored/hooks/"+*record+".yaml"))
	s.Runner.Release()
	for _, point := range v1.HookPoints[1:] {
		s.LetSucceed("updating", point)
	}
	s.LetSucceed("preparing", v1.HookBeforeDrain)
	s.Succeeds("resume")
	s.LetSucceed("unpatched", v1.HookUpdate)
	s.LetSucceed("unverified", v1.HookBeforeReturn)
}
