package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestNoProblemOfAPoolHidesAnother(t *testing.T) {
	checks := checkPools(testutil.Cluster(t,
		testutil.Node("n1").Label("pool", "web"),
		testutil.Pool("web").Paused().With(func(spec *v1.DrainPoolSpec) { spec.FailureDomain.Label, spec.Gate = "zoen", "up" }),
		testutil.Pool("zz").With(func(spec *v1.DrainPoolSpec) {
			spec.NodeSelector, spec.Revision = testutil.Selector("pool", "web"), "v2"
		}),
	))
	want := []Check{
		{Verdict: Failed, Message: "failureDomain.label, zoen"},
		{Verdict: Unknown, Message: "no answer from the gate of pool web"},
		{Verdict: Warning, Message: "pool web is paused"},
		{Verdict: Warning, Message: "Revision v2 of pool zz reaches no node"},
		{Verdict: Warning, Message: "n1 (pool web)"},
	}
	require.Len(t, checks, len(want))
	for i, check := range checks {
		assert.Equal(t, want[i].Verdict, check.Verdict, check.Message)
		assert.Contains(t, check.Message, want[i].Message)
	}
}
