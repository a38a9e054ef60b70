package hooks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func jobFor(t *testing.T, point v1.HookPoint, pod corev1.PodSpec, others ...runtime.Object) *batchv1.Job {
	cronJob := &batchv1.CronJob{}
	cronJob.Spec.JobTemplate.Spec = batchv1.JobSpec{TTLSecondsAfterFinished: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: pod}}
	drain, run := testutil.Request("r").Drain("n1").NodeDrain, &v1.HookRun{Hook: point, CronJob: strings.Repeat("x", 52), Revision: "v2"}
	run.Job = JobName(drain, run)
	return Job(testutil.Cluster(t, append(others, testutil.Node("n1"))...), cronJob, drain, run)
}

func TestAJobKeepsItsTemplateButOutlivesItsTTL(t *testing.T) {
	job := jobFor(t, v1.HookAfterReturn, corev1.PodSpec{InitContainers: []corev1.Container{{Env: []corev1.EnvVar{{Name: "HOST", Value: "$(NODE)"}, {Name: "NODE", Value: "stale"}}}}})
	assert.Len(t, job.Name, 63)
	assert.Nil(t, job.Spec.TTLSecondsAfterFinished)
	assert.Nil(t, job.Spec.Template.Spec.Affinity)
	assert.Equal(t, []corev1.EnvVar{{Name: "NODE", Value: "n1"}, {Name: "REVISION", Value: "v2"}, {Name: "DRAIN", Value: "r-n1"}, {Name: "HOST", Value: "$(NODE)"}},
		job.Spec.Template.Spec.InitContainers[0].Env)
}

func TestBeforeDrainAvoidsItsNodeOnlyWhereItCanRunOnAnother(t *testing.T) {
	for name, test := range map[string]struct {
		other  testutil.NodeBuilder
		pod    corev1.PodSpec
		avoids bool
	}{
		"a plain node":        {testutil.Node("n2"), corev1.PodSpec{}, true},
		"one that is down":    {testutil.Node("n2").NotReady(), corev1.PodSpec{}, false},
		"a tainted one":       {testutil.Node("n2").Taint("gpu"), corev1.PodSpec{}, false},
		"a tolerated taint":   {testutil.Node("n2").Taint("gpu"), corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}}, true},
		"one without a label": {testutil.Node("n2"), corev1.PodSpec{NodeSelector: map[string]string{"a": "b"}}, false},
	} {
		assert.Equal(t, test.avoids, jobFor(t, v1.HookBeforeDrain, test.pod, test.other).Spec.Template.Spec.Affinity != nil, name)
	}
}

func TestAnUpdateIsDeletedWithItsNode(t *testing.T) {
	update, after := jobFor(t, v1.HookUpdate, corev1.PodSpec{}), jobFor(t, v1.HookAfterReturn, corev1.PodSpec{})
	assert.Empty(t, Prunable(testutil.Cluster(t, update, after, testutil.Node("n1"))))

	successor := testutil.Node("n1")
	successor.UID = "another"
	pruned := Prunable(testutil.Cluster(t, update, after, successor))
	require.Len(t, pruned, 1)
	assert.Equal(t, update.Name, pruned[0].Name)
}
