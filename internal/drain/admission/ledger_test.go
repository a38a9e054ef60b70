package admission_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWhenASlotIsKept(t *testing.T) {
	stored := decide(t, admission.Ledger{}, asked("a1")).Ledger
	request := testutil.Request("r", "a1")
	for rule, test := range map[string]struct {
		cluster testutil.Objects
		kept    bool
	}{
		"while its drain has yet to start":            {asked("a1"), true},
		"not if the pool is paused meanwhile":         {append(asked("a1"), pool("1").Paused()), false},
		"unless a cordon may be on its way":           {append(asked("a1"), pool("1").Paused(), node("a1").Annotate(v1.DrainAnnotation, "r-a1")), true},
		"while the Node is cordoned for it":           {with(node("a1").HeldBy(nodestate.Hold{Drain: "r-a1"})), true},
		"not for a cordon that is the drain's result": {with(node("a1").HeldBy(nodestate.Hold{Drain: "r-a1", OutlivesDrain: true})), false},
		"while the Node names a drain that is gone":   {with(node("a1").Annotate(v1.DrainAnnotation, "r-a1")), true},
		"not once its drain is gone":                  {nil, false},
		"not once its drain has given it up":          {with(request, request.Drain("a1").InPhase(v1.PhaseDrained)), false},
		"not while its drain needs a decision":        {with(request, request.Drain("a1").Queued(v1.OutlookHeld)), false},
	} {
		decision := decide(t, stored, test.cluster)
		assert.Equal(t, test.kept, len(decision.Ledger.Slots) == 1, rule)
		assert.Equal(t, test.kept, len(decision.Dropped) == 0, rule)
	}
	assert.Len(t, stored.Slots, 1, "the stored ledger is not changed")
}

func TestASecondReconcileChangesNothing(t *testing.T) {
	objects := append(asked("a1", "a2", "a3", "b1"), pool("2"))
	first := decide(t, admission.Ledger{}, objects)
	second := decide(t, first.Ledger, objects)
	assert.Equal(t, first.Ledger, second.Ledger)
	assert.Equal(t, first.Verdicts, second.Verdicts)
	assert.Equal(t, admission.Entry{Node: "a1", Slot: v1.Slot{Pool: "default", Domain: "a", Group: corev1.LabelTopologyZone}}, first.Ledger.Slots["r-a1"])
}

func TestALostLedgerIsRebuilt(t *testing.T) {
	rules{
		"from the drains' statuses": {all(running("b1", v1.PhaseDraining), asked("a1", "b2")), outcomes{"r-a1": notYet, "r-b2": noSlot}},
		"from a cordon whose status was not written": {
			all(with(node("a2").HeldBy(nodestate.Hold{Drain: "r-a2"})), asked("a1", "a2")), outcomes{"r-a1": noSlot, "r-a2": granted},
		},
		"not from the result of an earlier drain of that name": {
			all(with(node("a2").HeldBy(nodestate.Hold{Drain: "r-a2", OutlivesDrain: true})), asked("a2"), with(pool("1").Paused())), outcomes{"r-a2": v1.ReasonPaused},
		},
		"with the turn, so that the active domain is finished first": {
			all(with(pool("2")), running("b1", v1.PhaseDraining), asked("a1", "b2")), outcomes{"r-a1": notYet, "r-b2": granted},
		},
	}.hold(t)
}

func TestASlotCopiedFromAStatusLetsNothingStart(t *testing.T) {
	rebuilt := decide(t, admission.Ledger{}, running("a1", v1.PhaseDraining)).Ledger
	assert.True(t, rebuilt.Slots["x-a1"].Copied)

	// The status was out of date: the drain has given its slot up, and is queued again.
	request := testutil.Request("x", "a1")
	decision := decide(t, rebuilt, with(pool("1").Paused(), request, request.Drain("a1").Queued(v1.OutlookClear)))
	assert.False(t, decision.Verdicts["x-a1"].Granted)
	assert.Empty(t, decision.Ledger.Slots)
}

func TestACopiedSlotIsNotSharedOnceAnotherNodeHasItsPlace(t *testing.T) {
	stale := slices.Concat(running("a1", v1.PhaseReturning), with(node("a1")), asked("a1"))
	assert.True(t, decide(t, admission.Ledger{}, stale).Verdicts["r-a1"].Granted)
	stored := admission.Ledger{Slots: map[string]admission.Entry{"x-a2": {Node: "a2", Slot: slotIn("a", false)}}}
	assert.False(t, decide(t, stored, stale, running("a2", v1.PhaseDraining)).Verdicts["r-a1"].Granted)
	cordoned := with(node("a1").HeldBy(nodestate.Hold{Drain: "x-a1", OutlivesDrain: true}))
	assert.False(t, decide(t, stored, stale, cordoned, running("a2", v1.PhaseDraining)).Verdicts["r-a1"].Granted, "nor under a cordon that has stayed")
}
