package surge_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func replica(name string) testutil.PodBuilder {
	return testutil.Pod(name).Of("ReplicaSet", "web-v1").Label("app", "web")
}

// single is one replica under minAvailable: 1. Later objects replace its own of the same name.
func single(t *testing.T, changes ...runtime.Object) cluster.Snapshot {
	t.Helper()
	return testutil.Cluster(t, append(testutil.Objects{
		testutil.Node("n1"), testutil.Deployment("web", 1), testutil.ReplicaSet("web-v1", "web", 1), replica("old"),
		testutil.Budget("budget").MinAvailable("1").Counting(1, 1),
	}, changes...)...)
}

func outcome(snapshot cluster.Snapshot, policy surge.Policy, now time.Time) surge.Outcome {
	node := snapshot.Node("n1")
	return surge.Plan(snapshot, precheck.Check(snapshot, node, precheck.Policy{Pool: snapshot.Pools().Of(node)}, now).Pods, policy, now)
}

var whenNeeded = surge.Policy{When: v1.SurgeWhenNeeded, Timeout: time.Minute}

func patched(t *testing.T, pod *corev1.Pod, patch []byte) *corev1.Pod {
	t.Helper()
	original, err := json.Marshal(pod)
	require.NoError(t, err)
	merged, err := strategicpatch.StrategicMergePatch(original, patch, pod)
	require.NoError(t, err)
	next := &corev1.Pod{}
	require.NoError(t, json.Unmarshal(merged, next))
	return next
}

func surged(t *testing.T) *corev1.Pod {
	t.Helper()
	snapshot := single(t)
	return patched(t, replica("old").Pod, surge.StartPatch(snapshot, surge.Start{Pod: snapshot.Pod(testutil.Namespace, "old")}, testutil.Now))
}

func TestASurgeMovesOnlyTheControllerAndCanBeUndone(t *testing.T) {
	pod := surged(t)
	require.Len(t, pod.OwnerReferences, 1)
	assert.Equal(t, testutil.UID("web"), pod.OwnerReferences[0].UID)
	assert.Equal(t, replica("old").Labels, pod.Labels)
	assert.JSONEq(t, `{"replicaSet": "web-v1", "replicaSetUID": "uid-web-v1", "ready": 1, "since": "`+testutil.Now.UTC().Format(time.RFC3339)+`"}`,
		pod.Annotations[surge.Annotation], "a stored format")

	restored := patched(t, pod, surge.UndoPatch(single(t, pod).Pod(testutil.Namespace, "old")))
	require.Len(t, restored.OwnerReferences, 1)
	assert.Equal(t, testutil.UID("web-v1"), restored.OwnerReferences[0].UID)
	assert.Empty(t, restored.Annotations)
}

func TestWhichPodsAreSurged(t *testing.T) {
	roomy := testutil.Objects{testutil.Deployment("web", 2), replica("other").On("n2"), testutil.Budget("budget").MinAvailable("1").Counting(2, 2)}
	for rule, test := range map[string]struct {
		when    v1.Surge
		changes testutil.Objects
		starts  int
	}{
		"a strict PDB needs it":           {v1.SurgeWhenNeeded, nil, 1},
		"so does an only replica":         {v1.SurgeWhenNeeded, testutil.Objects{testutil.Budget("budget").Over("none")}, 1},
		"a PDB with room does not":        {v1.SurgeWhenNeeded, roomy, 0},
		"Always asks no questions":        {v1.SurgeAlways, roomy, 1},
		"Never means never":               {v1.SurgeNever, nil, 0},
		"an unready pod has none to lose": {v1.SurgeAlways, testutil.Objects{replica("old").Unready()}, 0},
		"a skipped pod stays":             {v1.SurgeAlways, testutil.Objects{replica("old").Annotate(v1.ActionAnnotation, "Skip")}, 0},
		"maxSurge bounds it":              {v1.SurgeAlways, testutil.Objects{testutil.Deployment("web", 2), replica("other")}, 1},
	} {
		assert.Len(t, outcome(single(t, test.changes...), surge.Policy{When: test.when}, testutil.Now).Start, test.starts, rule)
	}
}

func recreate() *appsv1.Deployment {
	deployment := testutil.Deployment("web", 1)
	deployment.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	return deployment
}

func overQuota() *appsv1.ReplicaSet {
	set := testutil.ReplicaSet("web-v1", "web", 1)
	set.Status.Conditions = []appsv1.ReplicaSetCondition{{Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota"}}
	return set
}

func TestASurgeThatCannotWorkSaysWhyAndHoldsNothing(t *testing.T) {
	claiming := replica("old").Edit(func(pod *corev1.Pod) {
		pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	})
	for why, changes := range map[string]testutil.Objects{
		"is a StatefulSet":  {replica("old").Of("StatefulSet", "db").Label("app", "web"), testutil.StatefulSet("db", 1), testutil.Budget("budget").MaxUnavailable("0").Counting(1, 1)},
		"Recreate":          {recreate()},
		"ReadWriteOnce":     {claiming},
		"exceeded quota":    {overQuota()},
		"in a rollout":      {testutil.ReplicaSet("web-v2", "web", 1)},
		"would not open":    {testutil.Budget("budget").MinAvailable("3").Counting(1, 1)},
		"more than one PDB": {testutil.Budget("second").MinAvailable("0").Counting(1, 1)},
	} {
		got := outcome(single(t, changes...), whenNeeded, testutil.Now)
		assert.Empty(t, got.Start, why)
		require.Len(t, got.Notes, 1, why)
		assert.Empty(t, got.Notes[0].State, why)
		assert.Contains(t, got.Notes[0].Message, why)
	}
}

func TestHowASurgeGoesOn(t *testing.T) {
	pending := replica("new").Unschedulable("0/2 nodes are available")
	opened := testutil.Budget("budget").MinAvailable("1").Counting(2, 2)
	for rule, test := range map[string]struct {
		changes              testutil.Objects
		waited               time.Duration
		wanted, held, gaveUp bool
	}{
		"it waits for its replacement":          {testutil.Objects{replica("new").On("n2").Unready()}, time.Hour, true, true, false},
		"and for the PDB to count that":         {testutil.Objects{replica("new").On("n2")}, 0, true, true, false},
		"then it goes":                          {testutil.Objects{replica("new").On("n2"), opened}, 0, true, false, false},
		"a scale-up asks for no more Ready":     {testutil.Objects{replica("new").On("n2"), opened, testutil.Deployment("web", 5)}, 0, true, false, false},
		"an autoscaler gets time to add room":   {testutil.Objects{pending}, time.Minute - time.Second, true, true, false},
		"but not for ever":                      {testutil.Objects{pending}, time.Minute, false, false, true},
		"a full quota ends it at once":          {testutil.Objects{overQuota()}, 0, false, false, true},
		"a rollout gets the pod back":           {testutil.Objects{testutil.ReplicaSet("web-v2", "web", 1)}, 0, false, false, false},
		"so does a scale to zero":               {testutil.Objects{testutil.Deployment("web", 0)}, 0, false, false, false},
		"and a change of strategy to Recreate ": {testutil.Objects{recreate()}, 0, false, false, false},
	} {
		snapshot := single(t, append(test.changes, surged(t))...)
		got := outcome(snapshot, whenNeeded, testutil.Now.Add(test.waited))
		held := got.Holds(precheck.Plan{Pod: snapshot.Pod(testutil.Namespace, "old")})
		assert.Equal(t, []bool{test.wanted, test.held, test.gaveUp}, []bool{got.Wanted.Has(testutil.UID("old")), held, len(got.GaveUp) > 0}, rule)
	}
}

func TestASurgeThatWasGivenUpIsTriedAgainOnlyLater(t *testing.T) {
	policy := whenNeeded
	policy.Moved = []v1.MovedWorkload{{UID: testutil.UID("web"), FailedSurge: &v1.FailedSurge{Message: "no room", At: testutil.Ago(0)}}}
	soon := outcome(single(t), policy, testutil.Now)
	assert.Empty(t, soon.Start)
	assert.Contains(t, soon.Notes[0].Message, "no room")
	assert.Len(t, outcome(single(t), policy, soon.RequeueAt).Start, 1)
}

func TestACopiedOrBrokenMarkIsNoSurge(t *testing.T) {
	mark := surged(t).Annotations[surge.Annotation]
	for _, pod := range []testutil.PodBuilder{replica("old").Annotate(surge.Annotation, mark), replica("old").Of("Deployment", "web").Annotate(surge.Annotation, "{")} {
		assert.False(t, surge.IsSurged(single(t, pod).Pod(testutil.Namespace, "old")))
	}
}

func TestOnANodeThatKarpenterRemovesASurgedPodIsMarkedUntilItIsGivenBack(t *testing.T) {
	assert.NotContains(t, surged(t).Annotations, names.KarpenterDoNotDisrupt)

	leaving := testutil.Node("n1").Taint(names.KarpenterTaint)
	marked := patched(t, replica("old").Pod, surge.StartPatch(single(t, leaving), surge.Start{Pod: single(t).Pod(testutil.Namespace, "old")}, testutil.Now))
	assert.Equal(t, "true", marked.Annotations[names.KarpenterDoNotDisrupt])
	assert.Empty(t, patched(t, marked, surge.UndoPatch(single(t, leaving, marked).Pod(testutil.Namespace, "old"))).Annotations)
}
