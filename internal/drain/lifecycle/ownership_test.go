package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// inOwnPool returns a roll of pool blue to v2, beside a pool default that has other ideas.
func inOwnPool(t *testing.T) *world {
	w := rolling(t)
	w.pool.Spec.Revision, w.pool.Spec.OnTimeout, w.pool.Spec.Hooks = "other", v1.OnTimeoutForce, v1.Hooks{Update: "theirs"}
	w.put(testutil.Pool("blue").With(func(spec *v1.DrainPoolSpec) {
		spec.Revision, spec.OnTimeout, spec.Hooks.AfterReturn = "v2", v1.OnTimeoutForce, "ours"
	}))
	w.node.Label("pool", "blue")
	w.verdict.Slot.Pool = "blue"
	return w
}

func TestAStartedDrainOutlivesItsPoolWithThatPoolsSettings(t *testing.T) {
	w := inOwnPool(t).started()
	w.remove("blue")
	w.wait(2 * time.Hour)
	assert.False(t, forces(w.settle().Steps[0]), "not even its own pool's Force, which nobody could take back")
	assert.True(t, w.is(v1.ConditionDegraded))

	w.drained()
	assert.Equal(t, "v2", w.desiredRevision())
	w.node.Annotate(v1.RevisionAnnotation, "v2")
	hook := w.settle().Steps[0].StartHook
	require.NotNil(t, hook)
	assert.Equal(t, "afterReturn ours", fmt.Sprint(hook.Hook, " ", hook.CronJob))
}

func TestADrainWithNoSlotStillRunsItsDeletedPoolsAfterReturn(t *testing.T) {
	w := drainMode(t)
	w.put(testutil.Pool("blue").With(func(spec *v1.DrainPoolSpec) { spec.Hooks.AfterReturn = "ours" }))
	w.node.Label("pool", "blue")
	w.verdict.Slot.Pool = "blue"
	require.Nil(t, w.drained().status().Slot)
	w.remove("blue")
	w.drains[0].Spec.Cancel = true
	assert.NotNil(t, w.settle().Steps[0].StartHook)
}

func TestTheBlankPoolThatFollowsDefaultIsAnother(t *testing.T) {
	w := rolling(t).drained()
	w.pool.UID, w.pool.Spec = "blank", v1.DrainPoolSpec{}
	w.expect(v1.PhaseDrained, v1.ReasonUpdating)
	assert.Equal(t, "v2", w.desiredRevision())
}

func TestAFailureHaltsTheRenamedPoolWhicheverComesFirst(t *testing.T) {
	w := inOwnPool(t).drained()
	w.agentSays(v1.UpdateFailed)
	w.expect(v1.PhaseFailed, v1.ReasonUpdateFailed)
	w.remove("blue")
	w.settle()
	w.put(testutil.Pool("azure").With(func(spec *v1.DrainPoolSpec) {
		spec.Revision, spec.NodeSelector = "v2", testutil.Selector("pool", "blue")
	}))
	w.settle()
	assert.False(t, w.status().Acknowledged, "the revision of default has answered nothing")
	assert.Contains(t, admission.Halts(w.input().Snapshot), "azure")
}

func TestTheNodeIsDrainedOnlyWhenAllOfItIs(t *testing.T) {
	for name, narrow := range map[string]func(*v1.DrainRequestSpec){
		"a podSelector": func(spec *v1.DrainRequestSpec) { spec.PodSelector = testutil.Selector("app", "other") },
		"an answer":     func(spec *v1.DrainRequestSpec) { spec.Actions = v1.Actions{v1.KindOther: v1.ActionSkip} },
	} {
		w := newWorld(t, testutil.Request("r", "n1").With(narrow))
		w.expect(v1.PhaseDrained, v1.ReasonWithExceptions)
		assert.Equal(t, name == "an answer", slices.Contains(w.nodeConditions(), "Drained"), name)

		w.ask(testutil.Request("whole", "n1").Maintain())
		w.settle()
		assert.NotContains(t, w.nodeConditions(), "Drained", name)
		w.put(testutil.Pod("web-0").On("n2"))
		w.settle()
		assert.Contains(t, w.nodeConditions(), "Drained", name)
	}
}

func TestAMaintenanceOfSomePodsDoesNotCallTheNodeDrained(t *testing.T) {
	w := newWorld(t, testutil.Request("r", "n1").Maintain().With(func(spec *v1.DrainRequestSpec) { spec.PodResource = "nvidia.com/gpu" }))
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
	assert.Contains(t, w.status().Message, "chosen pods only")
	assert.NotContains(t, w.nodeConditions(), "Drained")
}

func TestSomeoneElsesConditionIsLeftAloneAndOursIsNoSignal(t *testing.T) {
	trigger := v1.Trigger{Name: "planned", Condition: &v1.TriggerCondition{Type: string(v1.NodeMaintenancePlanned)}}
	for _, theirs := range []bool{true, false} {
		w := maintained(t)
		w.pool.Triggers(trigger)
		w.verdict = admission.Verdict{Reason: v1.ReasonPaused, Message: "Paused."}
		if theirs {
			w.node.Condition(string(v1.NodeMaintenancePlanned), corev1.ConditionTrue)
		} else {
			w.settle()
		}
		in := w.input()
		assert.Equal(t, theirs, len(lifecycle.PlanNode(in).Node.Conditions) == 0)
		assert.Equal(t, theirs, in.Snapshot.Pools().Default().Matching(in.Snapshot.Node("n1")) != nil)
	}
}

func TestAPauseStopsADrainThatHasYetToCordonWhateverItsVerdictSays(t *testing.T) {
	w := maintained(t)
	w.pool.Paused()
	w.settle()
	assert.False(t, w.cordoned())
}

func TestSoDoesAHalt(t *testing.T) {
	w, failed := maintained(t), testutil.Request("other", "n2")
	w.put(failed, failed.Drain("n2").InPhase(v1.PhaseFailed).With(func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonUpdateFailed }))
	w.settle()
	assert.False(t, w.cordoned())
}

func TestARollbackBecomesARepairIfItsPodsBreakOnceItHasStarted(t *testing.T) {
	w, bad := rolling(t), rollRequest("bad")
	w.put(bad)
	w.drains = append(w.drains, bad.Drain("n1").InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
		status.StartedAt, status.DrainedAt = new(testutil.Ago(2*time.Hour)), new(testutil.Ago(2*time.Hour))
		status.PreviousRevision, status.Revision, status.Updated = w.pool.Spec.Revision, "bad", true
	}).NodeDrain)
	assert.False(t, w.started().status().Slot.Repair)
	w.put(testutil.Pod("web-0").CrashLooping())
	w.settle()
	assert.True(t, w.status().Slot.Repair)
}

func TestARollbackDoesNotWaitForTheDrainThatBrokeItsNode(t *testing.T) {
	w := rolling(t)
	w.put(network(), testutil.Node("n2").Label(v1.ParkedLabel, "true"))
	w.drained().node.Annotate(v1.RevisionAnnotation, "v2")
	w.put(network().Unready())
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	assert.Empty(t, w.roll().Due)

	w.pool.Spec.Revision = w.status().PreviousRevision
	assert.Equal(t, []string{"n1"}, w.roll().Due)
	w.ask(rollRequest("back"))
	w.settle()
	assert.Equal(t, "v1", w.desiredRevision())
	assert.True(t, w.cordoned())

	w.node.Annotate(v1.RevisionAnnotation, "v1")
	w.settle()
	assert.NotNil(t, w.status().Slot, "the first drain still knows what healthy means")
	w.put(network())
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.Equal(t, v1.PhaseCompleted, w.drains[1].Status.Phase)
	assert.False(t, w.cordoned())
}

func TestASecondDrainForTheSameRevisionDoesNotReturnABrokenNode(t *testing.T) {
	w := rolling(t)
	w.put(network())
	w.drained().put(network().Unready())
	w.ask(rollRequest("twice"))
	w.settle()
	require.Equal(t, v1.PhaseDrained, w.drains[1].Status.Phase)

	w.node.Annotate(v1.RevisionAnnotation, "v2")
	w.expect(v1.PhaseReturning, v1.ReasonWaitingForNode)
	assert.True(t, w.cordoned(), "only the first drain knows what healthy means")
}

func TestOnlyARepairDeletesThePodsThatKeepTheirOwnBudgetClosed(t *testing.T) {
	for _, repairs := range []bool{true, false} {
		w := rolling(t)
		w.verdict.Slot.Repair = repairs
		w.put(testutil.Pod("web-0").CrashLooping(), testutil.Pod("web-1"), testutil.Pod("web-2").Unready().StartedAgo(time.Second),
			testutil.StatefulSet("web", 3), testutil.Budget("b").MaxUnavailable("1").Counting(1, 3))
		var deleted []string
		for _, removal := range evict.Select(w.started().settle().Steps[0].Check.Pods, &evict.History{}, false, w.now).Removals {
			assert.True(t, removal.Delete)
			deleted = append(deleted, removal.Pod.Name)
		}
		assert.Equal(t, map[bool][]string{true: {"web-0"}}[repairs], deleted)
	}
}
