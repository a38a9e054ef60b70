package explain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestOnlyASlotHolderOfItsOwnGroupHoldsUpADomain(t *testing.T) {
	apart := func(spec *v1.DrainPoolSpec) { spec.FailureDomain.Scope = v1.ScopePool }
	request, ahead := testutil.Request("r", "n1").InPhase(v1.RequestInProgress), testutil.Request("ahead", "n2", "n3").InPhase(v1.RequestInProgress)
	holder := func(node, pool string) testutil.DrainBuilder {
		return ahead.Drain(node).InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: pool, Domain: "b", Group: pool + ":topology.kubernetes.io/zone"})
	}
	causes := explained(t, testutil.Node("n1").Zone("a").Label("pool", "web"), testutil.Objects{
		testutil.Pool("db").With(apart), testutil.Node("n2").Zone("b").Label("pool", "db"), holder("n2", "db"),
		testutil.Pool("web").With(apart), testutil.Node("n3").Zone("b").Label("pool", "web"), holder("n3", "web"),
		request, ahead, request.Drain("n1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) {
			status.Reason, status.Pool, status.Domain = v1.ReasonWaitingForDomain, "web", "a"
		}),
	}).Causes
	require.Len(t, causes[0].Because, 1)
	assert.Contains(t, causes[0].Because[0].Message, "node n3 holds a slot")
}

func TestADrainFarBackInItsQueueIsExplainedByWhatHoldsItsPool(t *testing.T) {
	gated := testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.Gate = "up == 0" })
	gated.Status.Conditions = []metav1.Condition{
		{
			Type: v1.ConditionGateClosed, Status: metav1.ConditionTrue, ObservedGeneration: gated.Generation,
			Reason: string(v1.ReasonGateClosed), Message: "It returns a series.",
		},
	}
	request := testutil.Request("r", "n1").InPhase(v1.RequestInProgress)
	drain := request.Drain("n1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonWaitingForSlot })
	for message, pool := range map[string]testutil.PoolBuilder{
		"Pool default is paused": testutil.Pool(v1.DefaultPool).Paused(), "It returns a series": gated,
	} {
		cause := explained(t, testutil.Node("n1"), testutil.Objects{pool, request, drain}).Causes[0]
		assert.Contains(t, cause.Message, message)
		assert.True(t, cause.Blocked, message)
	}
}
