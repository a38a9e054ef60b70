package admission_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestGates(t *testing.T) {
	closed := admission.Gate{Answered: true, Reason: v1.ReasonGateUnanswered, Why: "it hangs"}
	held := with(testutil.Request("r").Drain("a1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonGateClosed }))
	failed := testutil.Request("x", "a3").With(func(spec *v1.DrainRequestSpec) { spec.Acknowledged = true })
	leftOut := with(node("a3").Cordoned(), failed, failed.Drain("a3").InPhase(v1.PhaseFailed).Holding(v1.Slot{Pool: v1.DefaultPool, Domain: "a", Group: corev1.LabelTopologyZone}).
		With(func(status *v1.NodeDrainStatus) {
			status.Reason, status.DrainedAt = v1.ReasonUpdateFailed, new(testutil.Ago(time.Hour))
		}))
	for rule, test := range map[string]struct {
		gate     admission.Gate
		cluster  []testutil.Objects
		want     outcomes
		awaiting []string
	}{
		"a drain keeps its place while it waits for an answer": {
			admission.Gate{}, all(asked("a1", "a2", "b1")), outcomes{"r-a1": v1.ReasonPreChecking, "r-a2": noSlot, "r-b1": notYet}, []string{"r-a1"},
		},
		"an open answer starts the drains that it is for": {
			admission.Gate{Answered: true, OpenFor: sets.New("r-a1")}, all(with(pool("2")), asked("a1", "a2")),
			outcomes{"r-a1": granted, "r-a2": v1.ReasonPreChecking}, []string{"r-a2"},
		},
		"no answer is needed before the slot is free":  {admission.Gate{}, all(running("a1", v1.PhaseDraining), asked("a2")), outcomes{"r-a2": noSlot}, nil},
		"a closed gate gives the turn to another pool": {closed, all(asked("a1", "b1")), outcomes{"r-a1": v1.ReasonGateClosed, "r-b1": granted}, nil},
		"urgent waits for no answer":                   {admission.Gate{}, all(urgent("a1")), outcomes{"u-a1": granted}, nil},
		"and passes a closed gate":                     {closed, all(urgent("a1")), outcomes{"u-a1": granted}, nil},
		"a false health check does not keep a failed update's node out": {
			admission.Gate{Answered: true, Reason: v1.ReasonUnhealthy}, all(leftOut, asked("a1", "a3")), outcomes{"r-a1": v1.ReasonGateClosed, "r-a3": granted}, nil,
		},
		"a new leader keeps a held drain's reason, and so its clock": {
			admission.Gate{}, all(asked("a1", "b1"), held), outcomes{"r-a1": v1.ReasonGateClosed, "r-b1": granted}, nil,
		},
		"so does an open answer that only lets another take its place": {
			admission.Gate{Answered: true}, all(with(node("a0")), asked("a0", "a1"), held),
			outcomes{"r-a0": v1.ReasonPreChecking, "r-a1": v1.ReasonGateClosed}, []string{"r-a0"},
		},
		"once that has started, the rest wait for its slot": {
			admission.Gate{Answered: true, OpenFor: sets.New("r-a0")}, all(with(node("a0")), asked("a0", "a1"), held),
			outcomes{"r-a0": granted, "r-a1": noSlot}, nil,
		},
		"so does one open answer that is too old for it": {
			admission.Gate{Answered: true}, all(asked("a1"), held), outcomes{"r-a1": v1.ReasonGateClosed}, []string{"r-a1"},
		},
	} {
		objects := append(with(testutil.Pool("web"), node("a1"), node("a2"), node("b1").Label("pool", "web")), slices.Concat(test.cluster...)...)
		decision := admission.Admit(admission.Input{Snapshot: testutil.Cluster(t, objects...), Gates: map[string]admission.Gate{v1.DefaultPool: test.gate}, Now: testutil.Now})
		assert.Equal(t, test.want, outcomesOf(decision), rule)
		assert.Equal(t, test.awaiting, decision.AwaitingGate[v1.DefaultPool], rule)
	}
}
