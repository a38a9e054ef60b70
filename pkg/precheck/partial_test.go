package precheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestOnlyTheChosenPodsAreExposedToAMaintenance(t *testing.T) {
	const gpu = "nvidia.com/gpu"
	skipped := func() testutil.PodBuilder { return testutil.Pod("p").Annotate(v1.ActionAnnotation, "Skip") }
	for name, test := range map[string]struct {
		pod     testutil.PodBuilder
		spec    v1.DrainRequestSpec
		exposed bool
	}{
		"without the resource":     {testutil.Pod("p"), v1.DrainRequestSpec{PodResource: gpu}, false},
		"outside the selector":     {testutil.Pod("p"), v1.DrainRequestSpec{PodSelector: testutil.Selector("app", "other")}, false},
		"skipped, and without it":  {skipped(), v1.DrainRequestSpec{PodResource: gpu}, false},
		"skipped, and with it":     {skipped().Requests(gpu, "1"), v1.DrainRequestSpec{PodResource: gpu}, true},
		"skipped in a whole drain": {skipped(), v1.DrainRequestSpec{}, true},
	} {
		test.spec.Mode = v1.ModeMaintain
		snapshot := testutil.Cluster(t, testutil.Worker("n1"), test.pod, testutil.Budget("b").MaxUnavailable("1").Counting(1, 2))
		policy := precheck.Policy{Pool: snapshot.Pools().Default(), Request: &v1.DrainRequest{Spec: test.spec}}
		result := precheck.Check(snapshot, snapshot.Node("n1"), policy, testutil.Now)
		assert.Len(t, result.Exceptions(), 1, name)
		assert.Equal(t, test.exposed, len(result.AwaitedBudgets) > 0, name)
		assert.Equal(t, test.exposed, len(result.Findings) > 0, name)
	}
}
