package placement_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/inspect"
	"github.com/nodedrain/nodedrain/internal/placement"
)

const host, zone = corev1.LabelHostname, corev1.LabelTopologyZone

func oneOf(key, value string) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}},
	}}}
}

func volume(claim, key, value string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}, Spec: corev1.PersistentVolumeSpec{
		ClaimRef:     &corev1.ObjectReference{Namespace: given.Namespace, Name: claim},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: oneOf(key, value)},
	}}
}

func mounting(source corev1.VolumeSource) given.PodBuilder {
	return given.Pod("a").Edit(func(pod *corev1.Pod) { pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}} })
}

func TestWhereThePodsOfANodeCanGo(t *testing.T) {
	pod, n2 := given.Pod, func() given.NodeBuilder { return given.Worker("n2").Zone("b") }
	stateful := mounting(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}})
	for name, c := range map[string]struct {
		objects given.Objects
		// why is empty where every pod finds a node.
		why string
	}{
		"an empty node takes a pod":     {given.Objects{pod("a").CPU("4")}, ""},
		"a cordoned node takes none":    {given.Objects{pod("a"), n2().Cordoned()}, "no other node is Ready and schedulable"},
		"nor does one that is down":     {given.Objects{pod("a"), n2().NotReady()}, "no other node is Ready and schedulable"},
		"a bare pod has no replacement": {given.Objects{pod("a").Bare(), n2().Cordoned()}, ""},
		"a resident uses room":          {given.Objects{pod("a").CPU("3"), pod("b").On("n2").CPU("1001m")}, "has room for its requests (cpu 3)"},
		"a finished one does not":       {given.Objects{pod("a").CPU("3"), pod("b").On("n2").CPU("2").InPhase(corev1.PodSucceeded)}, ""},
		"moving pods share the room":    {given.Objects{pod("a").CPU("2"), pod("b").CPU("3")}, "has room for its requests (cpu 2)"},
		"a node passed over is used later": {
			given.Objects{given.Worker("n3"), pod("a").CPU("2").Apart("db", host), pod("b").CPU("2"), pod("c").CPU("2"), pod("d").On("n2").CPU("2").Of("StatefulSet", "db")}, "",
		},
		"a taint":           {given.Objects{pod("a"), n2().Taint("gpu")}, "such as gpu:NoSchedule on n2"},
		"a tolerated taint": {given.Objects{pod("a").ToleratesAll(), n2().Taint("gpu")}, ""},
		"a selector": {
			given.Objects{pod("a").Edit(func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"disk": "ssd"} })},
			"no other node matches its nodeSelector (disk=ssd)",
		},
		"a node affinity": {
			given.Objects{pod("a").Edit(func(pod *corev1.Pod) {
				pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: oneOf(zone, "a")}}
			})},
			"its node affinity (topology.kubernetes.io/zone=a)",
		},
		"its own anti-affinity":            {given.Objects{pod("a").Apart("web", host), pod("b").On("n2")}, "a required anti-affinity (app=web"},
		"a resident's anti-affinity":       {given.Objects{pod("a"), pod("b").On("n2").Apart("web", host)}, "a required anti-affinity (app=web"},
		"anti-affinity has one namespace":  {given.Objects{pod("a").Apart("web", host), pod("b").On("n2").In("other")}, ""},
		"a pod does not repel its heir":    {given.Objects{pod("a").Apart("web", zone), n2().Zone("a")}, ""},
		"a pod follows one that moves too": {given.Objects{pod("a").Near("db", host), pod("b").Of("StatefulSet", "db")}, ""},
		"but not one that stays":           {given.Objects{pod("a").Near("db", host), pod("b").Of("DaemonSet", "db")}, "required pod affinity (app=db"},
		"a local volume":                   {given.Objects{stateful, volume("data", host, "n1")}, "its volume pv is tied to kubernetes.io/hostname=n1"},
		"a volume in a zone of one node":   {given.Objects{stateful, volume("data", zone, "a")}, "zone=a, where no other node is schedulable"},
		"a volume in a zone of two":        {given.Objects{stateful, volume("data", zone, "a"), n2().Zone("a")}, ""},
		"an ephemeral volume is made anew": {
			given.Objects{mounting(corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}), volume("a-data", host, "n1")}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			facts, err := inspect.Of(nil, given.Plain(append(given.Objects{given.Worker("n1").Zone("a"), n2()}, c.objects...)...)...)
			require.NoError(t, err)
			planner := placement.NewPlanner(facts.View, facts.Inventory)
			outcome := planner.Move(facts.View.PodsOn("n1"), sets.New("n1"))
			assert.Equal(t, outcome, planner.Move(facts.View.PodsOn("n1"), sets.New("n1")), "a trial leaves no trace")
			if c.why == "" {
				assert.Empty(t, outcome.Stranded)
				return
			}
			require.Len(t, outcome.Stranded, 1)
			assert.Contains(t, slices.Collect(maps.Values(outcome.Stranded))[0].Why, c.why)
		})
	}
}
