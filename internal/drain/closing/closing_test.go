package closing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func job(name string) testutil.PodBuilder { return testutil.Pod(name).OfJob(name) }

func TestHowMuchOfANodeIsIdle(t *testing.T) {
	const gpu = "nvidia.com/gpu"
	daemon := testutil.Pod("logs").Of("DaemonSet", "logs").CPU("2")
	for name, test := range map[string]struct {
		pods testutil.Objects
		want closing.Share
	}{
		"all of an empty one":                  {nil, closing.Whole},
		"or of one with only a DaemonSet":      {testutil.Objects{daemon}, closing.Whole},
		"or whose job has ended":               {testutil.Objects{job("a").CPU("3").InPhase(corev1.PodSucceeded)}, closing.Whole},
		"what a small job leaves":              {testutil.Objects{job("a").CPU("1")}, 750},
		"of what the DaemonSets leave":         {testutil.Objects{daemon, job("a").CPU("1")}, 500},
		"nothing if no such job would fit":     {testutil.Objects{job("a").CPU("3")}, 0},
		"unless a smaller one of its own does": {testutil.Objects{job("a").CPU("2500m"), job("b").CPU("500m")}, 250},
		"by the scarcest resource":             {testutil.Objects{job("a").CPU("1"), job("b").Requests(gpu, "7")}, 125},
	} {
		snapshot := testutil.Cluster(t, append(test.pods, testutil.Worker("n1").Offers(gpu, "8"))...)
		assert.Equal(t, test.want, closing.CapacityOf(snapshot, snapshot.Node("n1")).Idle, name)
	}
}

func TestWhichPodsAClosedNodeWouldTake(t *testing.T) {
	closed := func() testutil.NodeBuilder { return testutil.Worker("n1").Taint(v1.ClosedTaint) }
	pending := func(cpu string) testutil.PodBuilder { return testutil.Pod("web").CPU(cpu).Unschedulable("no room") }
	for name, test := range map[string]struct {
		node testutil.NodeBuilder
		pod  testutil.PodBuilder
		want bool
	}{
		"one that fits":             {closed(), pending("1"), true},
		"not one that is too large": {closed(), pending("2"), false},
		"not past another taint":    {closed().Taint("gpu"), pending("1"), false},
		"not past a cordon":         {closed().Cordoned(), pending("1"), false},
		"not against its selector":  {closed(), pending("1").Selects("disk", "ssd"), false},
	} {
		snapshot := testutil.Cluster(t, test.node, test.pod, job("a").CPU("3"))
		node := snapshot.Node("n1")
		assert.Equal(t, test.want, closing.CapacityOf(snapshot, node).WouldTake(snapshot, node, snapshot.Pod(testutil.Namespace, "web")), name)
	}
}

func TestWhatANodeWaitsFor(t *testing.T) {
	in := testutil.Now.Add
	young := func(name string) testutil.PodBuilder { return job(name).StartedAgo(10 * time.Minute) }
	lasting := func(length time.Duration) testutil.PodBuilder {
		return young("timed").Edit(func(pod *corev1.Pod) { pod.Spec.ActiveDeadlineSeconds = new(int64(length.Seconds())) })
	}
	member := func(name, node string) testutil.PodBuilder {
		return young(name).On(node).Label("jobset.sigs.k8s.io/jobset-name", "train")
	}
	onlyJobs := func(endsBy, longAt time.Time) closing.Work {
		return closing.Work{HasJobs: true, OnlyJobs: true, EndsBy: endsBy, LongAt: longAt}
	}
	var unknown time.Time
	gang, anHourOld := testutil.Objects{member("a", "n1"), member("b", "n2")}, in(50*time.Minute)
	for name, test := range map[string]struct {
		pods    testutil.Objects
		request v1.DrainRequestSpec
		want    closing.Work
		gangs   int
	}{
		"no job":                   {pods: testutil.Objects{testutil.Pod("web")}},
		"a job":                    {pods: testutil.Objects{young("a")}, want: onlyJobs(unknown, anHourOld)},
		"a job and a service":      {pods: testutil.Objects{young("a"), testutil.Pod("web")}, want: closing.Work{HasJobs: true, LongAt: anHourOld}},
		"a job and a question":     {pods: testutil.Objects{young("a"), testutil.Pod("bare").Bare()}},
		"a short timeout":          {pods: testutil.Objects{young("a")}, request: v1.DrainRequestSpec{Timeout: "15m"}, want: onlyJobs(unknown, in(5*time.Minute))},
		"a near deadline":          {pods: testutil.Objects{lasting(30 * time.Minute)}, want: onlyJobs(in(20*time.Minute), anHourOld)},
		"a far one is long":        {pods: testutil.Objects{lasting(10 * time.Hour)}, want: onlyJobs(in(590*time.Minute), in(-10*time.Minute))},
		"one of two has no end":    {pods: testutil.Objects{lasting(30 * time.Minute), young("a")}, want: onlyJobs(unknown, anHourOld)},
		"a gang on this node only": {pods: testutil.Objects{member("a", "n1"), member("b", "n1")}, want: onlyJobs(unknown, anHourOld)},
		"a gang to wait for":       {pods: gang, want: onlyJobs(unknown, anHourOld), gangs: 1},
		"a gang to evict": {
			pods: gang, request: v1.DrainRequestSpec{Actions: v1.Actions{v1.KindJob: v1.ActionEvict}}, want: closing.Work{StopsGang: true}, gangs: 1,
		},
	} {
		snapshot := testutil.Cluster(t, append(testutil.Objects{testutil.Worker("n1"), testutil.Worker("n2")}, test.pods...)...)
		policy := precheck.Policy{Pool: snapshot.Pools().Default(), Request: &v1.DrainRequest{Spec: test.request}}
		work := closing.WorkOf(snapshot, precheck.Check(snapshot, snapshot.Node("n1"), policy, testutil.Now), policy, testutil.Now)
		assert.Len(t, work.Gangs, test.gangs, name)
		work.Gangs, work.EndsBy, work.LongAt = nil, work.EndsBy.UTC(), work.LongAt.UTC()
		assert.Equal(t, test.want, work, name)
	}
}
