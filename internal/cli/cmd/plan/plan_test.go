package plan

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/testutil/clitest"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestHowAPlanLooks(t *testing.T) {
	objects := testutil.Objects{
		testutil.Pool("default").MaxUnavailable("3").With(func(spec *v1.DrainPoolSpec) { spec.Windows = []v1.Window{{Start: "22:00", Duration: "1h"}} }),
		testutil.StatefulSet("kafka", 3), testutil.Budget("kafka").Over("kafka").MaxUnavailable("1").Counting(3, 3),
	}
	var nodes []*corev1.Node
	for i := range 3 {
		name := fmt.Sprint("kafka-", i)
		nodes = append(nodes, testutil.Worker(name).Zone("a").Node)
		objects = append(objects, testutil.Pod(name).Of("StatefulSet", "kafka").On(name).ReadySince(testutil.Now.Add(-52*time.Minute)))
	}
	for i, zone := range []string{"a", "a", "a", "b", "b"} {
		nodes = append(nodes, testutil.Worker(fmt.Sprint("web-", i)).Zone(zone).Node)
	}
	healthy, err := inspect.Of(nodes, testutil.Plain(objects...)...)
	require.NoError(t, err)

	options := plan.Options{NodeTime: new(5 * time.Minute)}
	for file, facts := range map[string]*inspect.Facts{"plan.golden": healthy, "plan-unknown.golden": clitest.TroubledCluster(t, 3, nil)} {
		foreseen := plan.New(facts, testutil.Request("r").Maintain().DrainRequest, testutil.Now).Plan(options)
		clitest.AssertLooksLike(t, file, "", func(out *output.Printer) { printPlan(out, foreseen, options) })
		if facts == healthy {
			clitest.AssertLooksLike(t, "plan-json.golden", "json", func(out *output.Printer) { require.NoError(t, out.Report(foreseen, nil)) })
		}
	}
}

func TestAPlanNamesWhatAnAutoscalerMakesOfClosedNodes(t *testing.T) {
	for file, label := range map[string]string{"plan-closing.golden": "pool", "plan-autoscaled.golden": "karpenter.sh/nodepool"} {
		var nodes []*corev1.Node
		var jobs testutil.Objects
		for i := range 3 {
			name := fmt.Sprint("batch-", i)
			nodes = append(nodes, testutil.Worker(name).Label(label, "batch").Node)
			jobs = append(jobs, testutil.Pod(name).OfJob(name).On(name).CPU("3").Edit(func(pod *corev1.Pod) {
				pod.Spec.ActiveDeadlineSeconds = new(int64(2+i) * 3600)
			}))
		}
		facts, err := inspect.Of(nodes, testutil.Plain(jobs...)...)
		require.NoError(t, err)
		options := plan.Options{NodeTime: new(5 * time.Minute)}
		foreseen := plan.New(facts, testutil.Request("r").Maintain().DrainRequest, testutil.Now).Plan(options)
		require.Equal(t, &plan.Closing{Nodes: []string{"batch-0", "batch-1", "batch-2"}, AddsNodes: label != "pool"}, foreseen.Closing)
		clitest.AssertLooksLike(t, file, "", func(out *output.Printer) { printPlan(out, foreseen, options) })
	}
}
