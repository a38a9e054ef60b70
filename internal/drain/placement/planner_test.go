package placement_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

const host, zone = corev1.LabelHostname, corev1.LabelTopologyZone

func oneOf(key, value string) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}},
	}}}
}

func volume(claim, key, value string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}, Spec: corev1.PersistentVolumeSpec{
		ClaimRef:     &corev1.ObjectReference{Namespace: testutil.Namespace, Name: claim},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: oneOf(key, value)},
	}}
}

func mounting(source corev1.VolumeSource) testutil.PodBuilder {
	return testutil.Pod("a").Edit(func(pod *corev1.Pod) { pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}} })
}

func TestWhereThePodsOfANodeCanGo(t *testing.T) {
	pod, n2 := testutil.Pod, func() testutil.NodeBuilder { return testutil.Worker("n2").Zone("b") }
	stateful := mounting(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}})
	checkRows(t, map[string]row{
		"an empty node takes a pod":     {objects: testutil.Objects{pod("a").CPU("4")}},
		"a cordoned node takes none":    {objects: testutil.Objects{pod("a"), n2().Cordoned()}, why: "no other node is Ready and schedulable"},
		"nor does one that is down":     {objects: testutil.Objects{pod("a"), n2().NotReady()}, why: "no other node is Ready and schedulable"},
		"a bare pod has no replacement": {objects: testutil.Objects{pod("a").Bare(), n2().Cordoned()}},
		"a resident uses room":          {objects: testutil.Objects{pod("a").CPU("3"), pod("b").On("n2").CPU("1001m")}, why: "has room for its requests (cpu 3)"},
		"a finished one does not":       {objects: testutil.Objects{pod("a").CPU("3"), pod("b").On("n2").CPU("2").InPhase(corev1.PodSucceeded)}},
		"moving pods share the room":    {objects: testutil.Objects{pod("a").CPU("2"), pod("b").CPU("3")}, why: "has room for its requests (cpu 2)"},
		"a node passed over is used later": {
			objects: testutil.Objects{testutil.Worker("n3"), pod("a").CPU("2").Apart("db", host), pod("b").CPU("2"), pod("c").CPU("2"), pod("d").On("n2").CPU("2").Of("StatefulSet", "db")},
		},
		"a taint":           {objects: testutil.Objects{pod("a"), n2().Taint("gpu")}, why: "such as gpu:NoSchedule on n2"},
		"a tolerated taint": {objects: testutil.Objects{pod("a").ToleratesAll(), n2().Taint("gpu")}},
		"a selector": {
			objects: testutil.Objects{pod("a").Edit(func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"disk": "ssd"} })},
			why:     "no other node matches its nodeSelector (disk=ssd)",
		},
		"a node affinity": {
			objects: testutil.Objects{pod("a").Edit(func(pod *corev1.Pod) {
				pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: oneOf(zone, "a")}}
			})},
			why: "its node affinity (topology.kubernetes.io/zone=a)",
		},
		"its own anti-affinity":            {objects: testutil.Objects{pod("a").Apart("web", host), pod("b").On("n2")}, why: "a required anti-affinity (app=web"},
		"a resident's anti-affinity":       {objects: testutil.Objects{pod("a"), pod("b").On("n2").Apart("web", host)}, why: "a required anti-affinity (app=web"},
		"anti-affinity has one namespace":  {objects: testutil.Objects{pod("a").Apart("web", host), pod("b").On("n2").In("other")}},
		"a pod does not repel its heir":    {objects: testutil.Objects{pod("a").Apart("web", zone), n2().Zone("a")}},
		"a pod follows one that moves too": {objects: testutil.Objects{pod("a").Near("db", host), pod("b").Of("StatefulSet", "db")}},
		"but not one that stays":           {objects: testutil.Objects{pod("a").Near("db", host), pod("b").Of("DaemonSet", "db")}, why: "required pod affinity (app=db"},
		"a local volume":                   {objects: testutil.Objects{stateful, volume("data", host, "n1")}, why: "its volume pv is tied to kubernetes.io/hostname=n1"},
		"a volume in a zone of one node":   {objects: testutil.Objects{stateful, volume("data", zone, "a")}, why: "zone=a, where no other node is schedulable"},
		"a volume in a zone of two":        {objects: testutil.Objects{stateful, volume("data", zone, "a"), n2().Zone("a")}},
	})
}
