package cluster_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestWhichPoolTakesANode(t *testing.T) {
	all := testutil.Pool("zz").With(func(spec *v1.DrainPoolSpec) { spec.NodeSelector = testutil.Selector(corev1.LabelTopologyZone, "a") })
	snapshot := testutil.Cluster(t, all, testutil.Pool("web"),
		testutil.Node("both").Zone("a").Label("pool", "web"), testutil.Node("one").Zone("a"), testutil.Node("none"))
	for node, want := range map[string]string{"both": "web", "one": "zz", "none": "default"} {
		assert.Equal(t, want, snapshot.Pools().Of(snapshot.Node(node)).Name)
	}
}

func TestAPoolsDefaults(t *testing.T) {
	pool := testutil.Cluster(t).Pools().NamedOrDefault("gone")
	assert.Equal(t, time.Hour, pool.Timeout(&v1.DrainRequestSpec{}))
	assert.Zero(t, pool.Timeout(&v1.DrainRequestSpec{Timeout: "0s"}))
	assert.Equal(t, 1, pool.Limit(100))
	assert.Equal(t, v1.OnTimeoutAlert, pool.Spec.OnTimeout)
	assert.Equal(t, v1.FailureDomain{Label: corev1.LabelTopologyZone, Policy: v1.OneDomain, Scope: v1.ScopeCluster}, pool.Spec.FailureDomain)
}

func TestWhichTolerationsPassACordon(t *testing.T) {
	const exists = corev1.TolerationOpExists
	for toleration, want := range map[corev1.Toleration]bool{
		{Operator: exists}: true,
		{Operator: exists, Effect: corev1.TaintEffectNoSchedule}: true,
		{Key: corev1.TaintNodeUnschedulable}:                     true,
		{Operator: exists, Effect: corev1.TaintEffectNoExecute}:  false,
		{Operator: exists, Key: "gpu"}:                           false,
		{Key: corev1.TaintNodeUnschedulable, Value: "true"}:      false,
	} {
		pod := testutil.Pod("p")
		pod.Spec.Tolerations = []corev1.Toleration{toleration}
		assert.Equal(t, want, testutil.Cluster(t, pod).PodsOn("n1")[0].ToleratesCordon, toleration)
	}
}

func TestADeploymentAnswersForItsReplicaSets(t *testing.T) {
	snapshot := testutil.Cluster(t, testutil.Deployment("web", 3), testutil.ReplicaSet("old", "web", 1), testutil.ReplicaSet("new", "web", 3),
		testutil.Pod("p").Of("ReplicaSet", "old"), testutil.Pod("q").Of("ReplicaSet", "new"))
	owner := snapshot.WorkloadOf(snapshot.Pod(testutil.Namespace, "p"))
	wanted, _ := snapshot.Replicas(owner)
	assert.EqualValues(t, 3, wanted)
	assert.Len(t, snapshot.PodsOf(owner.UID), 2)
}

func TestThePinOfALocalVolumeIsFoundWithoutTryingEveryNode(t *testing.T) {
	pod := testutil.Pod("p")
	pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	in := func(key string, values ...string) corev1.NodeSelectorRequirement {
		return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
	}
	type term = []corev1.NodeSelectorRequirement
	snapshotWith := func(terms ...term) (cluster.Snapshot, *cluster.Pod) {
		reach := &corev1.NodeSelector{}
		for _, each := range terms {
			reach.NodeSelectorTerms = append(reach.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: each})
		}
		objects := testutil.Objects{pod, &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}, Spec: corev1.PersistentVolumeSpec{
			ClaimRef: &corev1.ObjectReference{Namespace: testutil.Namespace, Name: "data"}, NodeAffinity: &corev1.VolumeNodeAffinity{Required: reach},
		}}}
		for i := range 500 {
			objects = append(objects, testutil.Node(fmt.Sprint("n", i)).Zone("a").Label(corev1.LabelHostname, fmt.Sprint("n", i)))
		}
		snapshot := testutil.Cluster(t, objects...)
		return snapshot, snapshot.Pod(testutil.Namespace, "p")
	}
	here, zone := in(corev1.LabelHostname, "n1"), in(corev1.LabelTopologyZone, "a")
	for _, local := range []term{{here}, {zone, here}, {here, zone}, {in(corev1.LabelHostname, "n1", "n1", "gone")}} {
		snapshot, row := snapshotWith(local)
		assert.Equal(t, "n1", snapshot.PinnedTo(row).Name)
		assert.Less(t, testing.AllocsPerRun(1, func() { snapshot.PinnedTo(row) }), 100.0)
	}
	snapshot, row := snapshotWith(term{in(corev1.LabelHostname, "gone")}, term{here})
	assert.Equal(t, "n1", snapshot.PinnedTo(row).Name)
	snapshot, row = snapshotWith(term{here}, term{in(corev1.LabelHostname, "n2")})
	assert.Nil(t, snapshot.PinnedTo(row))
}

func TestAVolumePinsAPodToItsOnlyNode(t *testing.T) {
	pod := testutil.Pod("p").Unschedulable("no room. preemption: no victims")
	pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	inZone := corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{"a"}}
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}, Spec: corev1.PersistentVolumeSpec{
		ClaimRef: &corev1.ObjectReference{Namespace: testutil.Namespace, Name: "data"},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
		}},
	}}
	for zone, pinned := range map[string]bool{"b": true, "a": false} {
		snapshot := testutil.Cluster(t, pod, volume, testutil.Node("n1").Zone("a"), testutil.Node("n2").Zone(zone))
		row := snapshot.Pod(testutil.Namespace, "p")
		assert.Equal(t, pinned, snapshot.PinnedTo(row) != nil)
		assert.Equal(t, "no room.", row.NotReadyReason)
	}
}
