package check_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestClosingNodesBesideAnAutoscalerIsARisk(t *testing.T) {
	busy := testutil.Objects{
		testutil.Worker("n1"), testutil.Worker("n2"),
		testutil.Pod("a").OfJob("a").On("n1").CPU("3"), testutil.Pod("b").OfJob("b").On("n2").CPU("3"),
	}
	autoscaled := testutil.Worker("n3").Label("karpenter.sh/nodepool", "general")
	off := testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.CloseAhead = new(intstr.FromInt32(0)) })
	for name, test := range map[string]struct {
		chosen int
		more   testutil.Objects
		isRisk bool
	}{
		"two nodes for one slot": {2, testutil.Objects{autoscaled}, true},
		"no autoscaler":          {2, nil, false},
		"one node":               {1, testutil.Objects{autoscaled}, false},
		"closeAhead is 0":        {2, testutil.Objects{autoscaled, off}, false},
	} {
		report := check.Check(factsOf(t, test.chosen, slices.Concat(busy, test.more)...), &v1.DrainRequest{}, testutil.Now)
		i := slices.Index(reasonsIn(report), v1.FindingClosingAddsNodes)
		if assert.Equal(t, test.isRisk, i >= 0, name) && test.isRisk {
			assert.Equal(t, v1.SeverityRisk, report.Findings[i].Severity)
			assert.Regexp(t, "^2 nodes would be closed .* An autoscaler may add a machine for each", report.Findings[i].Message)
			assert.Contains(t, report.Findings[i].Remedy, "closeAhead")
		}
	}
}
