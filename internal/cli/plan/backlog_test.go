package plan_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestJobsThatWaitForANodeFillTheOpenOnes(t *testing.T) {
	for name, test := range map[string]struct {
		// hours are the lengths of the jobs that have just filled each of four nodes.
		hours      []int64
		closeAhead string
		hasBacklog bool
		want       time.Duration
	}{
		"with none, each node is free after its jobs":   {[]int64{10}, "0", false, 10*time.Hour + 4*time.Minute},
		"the waits add up":                              {[]int64{10}, "0", true, 40*time.Hour + time.Minute},
		"unless the nodes are closed":                   {[]int64{10}, "100%", true, 10*time.Hour + 4*time.Minute},
		"of which two are opened for their idle halves": {[]int64{1, 10}, "100%", true, 20*time.Hour + time.Minute},
	} {
		objects := testutil.Objects{pool("1").With(func(spec *v1.DrainPoolSpec) { spec.CloseAhead = new(intstr.Parse(test.closeAhead)) })}
		if test.hasBacklog {
			objects = append(objects, testutil.Pod("next").OfJob("next").Unschedulable("no room"))
		}
		var nodes []*corev1.Node
		for i := range 4 {
			nodes = append(nodes, testutil.Worker(fmt.Sprint("n", i)).Node)
			for _, hours := range test.hours {
				pod := testutil.Pod(fmt.Sprint("job-", i, "-", hours)).OfJob("batch").On(nodes[i].Name).StartedAgo(0).CPU(fmt.Sprint(4 / len(test.hours)))
				pod.Spec.ActiveDeadlineSeconds = new(hours * 3600)
				objects = append(objects, pod)
			}
		}
		facts, err := inspect.Of(nodes, testutil.Plain(objects...)...)
		require.NoError(t, err)
		got := plan.New(facts, request.DrainRequest, testutil.Now).Plan(plan.Options{NodeTime: new(time.Minute)})
		assert.InDelta(t, test.want.Seconds(), *got.EstimatedSeconds, 90, name)
	}
}
