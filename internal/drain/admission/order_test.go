package admission_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func turnOf(domain string, age time.Duration) admission.Ledger {
	return admission.Ledger{Turns: map[string]admission.Turn{corev1.LabelTopologyZone: {Domain: domain, Since: testutil.Ago(age)}}}
}

func aged(name, node string, age time.Duration) testutil.Objects {
	return queued(testutil.Request(name, node).Aged(age))
}

func TestWhoStartsFirst(t *testing.T) {
	important := queued(testutil.Request("p", "c1").Aged(0).With(func(spec *v1.DrainRequestSpec) { spec.Priority = 1 }))
	slow := with(testutil.Request("r").Drain("a1").Queued(v1.OutlookSlow))
	held := with(testutil.Request("old", "a1"), testutil.Request("old").Drain("a1").Queued(v1.OutlookHeld))
	inB := turnOf("b", 10*time.Minute)
	for rule, test := range map[string]struct {
		ledger  admission.Ledger
		cluster []testutil.Objects
		want    string
	}{
		"higher priority beats the active domain":                {inB, all(asked("b1"), important), "p-c1"},
		"the last active domain beats an older request":          {inB, all(asked("a1"), aged("s", "b1", 9*time.Minute)), "s-b1"},
		"but not for a request made over a minute into its turn": {inB, all(asked("a1"), aged("s", "b1", 8*time.Minute)), "r-a1"},
		"unless the older one could not start":                   {inB, all(held, aged("s", "b1", 8*time.Minute), aged("t", "c1", 0)), "s-b1"},
		"an older request beats a name":                          {admission.Ledger{}, all(aged("s", "a1", 0), asked("c1")), "r-c1"},
		"nothing to wait for beats a name":                       {admission.Ledger{}, all(asked("a1", "a2"), slow), "r-a2"},
		"the name decides last":                                  {admission.Ledger{}, all(asked("b1", "a2", "a3")), "r-a2"},
	} {
		assert.Equal(t, []string{test.want}, slices.Collect(maps.Keys(decide(t, test.ledger, test.cluster...).Ledger.Slots)), rule)
	}
}

func TestATrickleOfRequestsDoesNotKeepADomainActive(t *testing.T) {
	decision := decide(t, turnOf("a", time.Hour), with(pool("9")), running("a1", v1.PhaseDraining), aged("s", "b1", time.Minute), aged("t", "a2", 0))
	assert.Equal(t, outcomes{"s-b1": notYet, "t-a2": notYet}, outcomesOf(decision))
}

func TestANodeKeepsItsPlaceWhileItsAgentReports(t *testing.T) {
	silent := testutil.Request("r").Drain("a1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Report = nil })
	decision := decide(t, admission.Ledger{}, asked("a1", "a2"), with(silent))
	assert.Equal(t, outcomes{"r-a1": v1.ReasonPreChecking, "r-a2": noSlot}, outcomesOf(decision))
	assert.True(t, decision.Verdicts["r-a1"].Awake)
	assert.Empty(t, decision.Ledger.Slots)
}

func TestALongQueueWakesFewAgentsAndKeepsItsMessages(t *testing.T) {
	var nodes testutil.Objects
	var queue []string
	for i := range 100 {
		queue = append(queue, fmt.Sprintf("a%03d", i))
		nodes = append(nodes, node(queue[i]))
	}
	before := decide(t, admission.Ledger{}, nodes, asked(queue...))
	after := decide(t, before.Ledger, nodes, asked(queue[1:]...))
	awake := 0
	for _, name := range queue[2:] {
		verdict := after.Verdicts["r-"+name]
		require.Equal(t, before.Verdicts["r-"+name].Message, verdict.Message)
		if verdict.Awake {
			awake++
		}
	}
	assert.Equal(t, 4, awake)
}

func TestOnlyWaitsForAPersonRaiseAnAlarm(t *testing.T) {
	for reason, want := range map[v1.Reason]bool{
		v1.ReasonNeedsDecision: true, outside: true, v1.ReasonControlPlaneUnhealthy: true,
		v1.ReasonPaused: false, noSlot: false, notYet: false, v1.ReasonNodeBusy: false, v1.ReasonControlPlaneBusy: false,
	} {
		assert.Equal(t, want, reasons.Of(reason).TimesOut, reason)
	}
}
