package admission_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestARollsNodeStartsOnlyWhileItsPluginWantsOne(t *testing.T) {
	for name, test := range map[string]struct {
		lease  hostwork.Lease
		starts bool
	}{
		"held":     {hostwork.Lease{RenewTime: testutil.Ago(time.Second)}, true},
		"stopping": {hostwork.Lease{RenewTime: testutil.Ago(time.Second), Stopping: true}, false},
		"run out":  {hostwork.Lease{RenewTime: testutil.Ago(hostwork.LeaseDuration)}, false},
		"given up": {hostwork.Lease{}, false},
	} {
		lease, err := json.Marshal(test.lease)
		require.NoError(t, err)
		request := testutil.Request("r", "a1").Maintain().From(v1.SourceCLI).With(func(spec *v1.DrainRequestSpec) { spec.Urgent = true })
		request.Annotations = map[string]string{hostwork.DigestAnnotation: "d", hostwork.LeaseAnnotation: string(lease)}
		decision := decide(t, admission.Ledger{}, with(node("a1"), request, request.Drain("a1").Queued(v1.OutlookClear)))
		verdict := decision.Verdicts["r-a1"]
		assert.Equal(t, test.starts, verdict.Granted, name)
		assert.Equal(t, !test.starts, verdict.Reason == v1.ReasonUnattended, name)
		assert.Equal(t, test.starts, decision.RequeueAt.Equal(test.lease.Expiry()), name)
	}
}

func TestACommandSharesItsNodeWithNoOtherMaintenance(t *testing.T) {
	for _, test := range []struct {
		first, second string
		phase         v1.Phase
		starts        bool
	}{
		{v1.SourceCLI, v1.SourceCLI, v1.PhaseDrained, false},
		{v1.SourceCLI, v1.SourceRevision, v1.PhaseDrained, false},
		{v1.SourceAnnotation, v1.SourceCLI, v1.PhaseReturning, false},
		{v1.SourceCLI, v1.SourceCLI, v1.PhaseFailed, true},
		{v1.SourceAnnotation, v1.SourceRevision, v1.PhaseDrained, true},
	} {
		first, second := testutil.Request("first", "a1").Maintain().From(test.first), testutil.Request("second", "a1").Maintain().From(test.second)
		first.Spec.Acknowledged = true
		verdict := decide(t, admission.Ledger{}, with(node("a1"), first, second,
			first.Drain("a1").InPhase(test.phase).Holding(v1.Slot{Pool: v1.DefaultPool}), second.Drain("a1").Queued(v1.OutlookClear))).Verdicts["second-a1"]
		assert.Equal(t, test.starts, verdict.Granted, "%+v", test)
		assert.Equal(t, !test.starts, verdict.Reason == v1.ReasonNodeBusy, "%+v", test)
	}
}

func TestADeadlineWaitsForACommandOnlyIfItHasOneToo(t *testing.T) {
	for source, starts := range map[string]bool{v1.SourceTrigger: true, v1.SourceCLI: false} {
		roll, notice := testutil.Request("roll", "a1").Maintain().From(v1.SourceCLI), testutil.Request("notice", "a1").Maintain().From(source).LostIn(time.Minute)
		verdict := decide(t, admission.Ledger{}, with(node("a1"), roll, notice,
			roll.Drain("a1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool}), notice.Drain("a1").Queued(v1.OutlookClear))).Verdicts["notice-a1"]
		assert.Equal(t, starts, verdict.Granted, source)
	}
}
