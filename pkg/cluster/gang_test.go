package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestAGangIsKnownByItsMarks(t *testing.T) {
	service := func() testutil.PodBuilder { return testutil.Pod("p").In("team") }
	job := func() testutil.PodBuilder { return service().OfJob("j") }
	inGroup := func(pod testutil.PodBuilder) testutil.PodBuilder {
		pod.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: new("g")}
		return pod
	}
	const jobSet, kueue, coscheduling = "jobset.sigs.k8s.io/jobset-name", "kueue.x-k8s.io/pod-group-name", "scheduling.x-k8s.io/pod-group"
	for name, test := range map[string]struct {
		pod  testutil.PodBuilder
		want string
	}{
		"a service":                        {service(), ""},
		"a Job":                            {job(), ""},
		"a JobSet":                         {job().Label(jobSet, "train"), "JobSet team/train"},
		"a JobSet with a scheduler's mark": {inGroup(job()).Label(jobSet, "train").Label(coscheduling, "g"), "JobSet team/train"},
		"a training job that restarts":     {service().Label("training.kubeflow.org/job-name", "bert"), "Kubeflow job team/bert"},
		"a LeaderWorkerSet's group":        {service().InLeaderWorkerSet("llm", "1"), "LeaderWorkerSet group team/llm/1"},
		"a group of one":                   {service().InLeaderWorkerSet("llm", "1").Annotate("leaderworkerset.sigs.k8s.io/size", "1"), ""},
		"half of a name":                   {service().Label("leaderworkerset.sigs.k8s.io/name", "llm"), ""},
		"a job in a PodGroup":              {inGroup(job()), "PodGroup team/g"},
		"a service in a PodGroup":          {inGroup(service()), ""},
		"a coscheduled job":                {job().Label(coscheduling, "g"), "coscheduling group team/g"},
		"a coscheduled service":            {service().Label(coscheduling, "g"), ""},
		"a Volcano job":                    {job().Label("volcano.sh/job-name", "mpi"), "Volcano job team/mpi"},
		"Volcano's group for any pod":      {job().Annotate("scheduling.k8s.io/group-name", "podgroup-1234"), ""},
		"a Kueue group":                    {job().Label(kueue, "g"), "Kueue group team/g"},
		"a Kueue group that serves":        {job().Label(kueue, "g").Annotate("kueue.x-k8s.io/pod-group-serving", "true"), ""},
	} {
		assert.Equal(t, test.want, testutil.Cluster(t, test.pod).Pod("team", "p").Gang(), name)
	}
}

func TestAGangsPodsAreThoseOfItsNamespaceAndGroup(t *testing.T) {
	snapshot := testutil.Cluster(t, testutil.Pod("alone"),
		testutil.Pod("a").InLeaderWorkerSet("llm", "1"), testutil.Pod("b").On("n2").InLeaderWorkerSet("llm", "1"),
		testutil.Pod("c").InLeaderWorkerSet("llm", "10"), testutil.Pod("d").In("other").InLeaderWorkerSet("llm", "1"))
	assert.Equal(t, snapshot.PodsNamed([]string{testutil.Namespace + "/a", testutil.Namespace + "/b"}),
		snapshot.PodsOfGang(snapshot.Pod(testutil.Namespace, "a").Gang()))
	assert.Empty(t, snapshot.PodsOfGang(""))
}
