package inspect_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestEveryPodIsReadWhereThatIsCheapOrDecisive(t *testing.T) {
	for name, c := range map[string]struct {
		nodes          int
		maxUnavailable string
		want           bool
	}{
		"a small cluster with zones":   {100, "2", true},
		"a large one":                  {300, "2", false},
		"unless a PDB has to open too": {300, "1", true},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAPI(c.nodes, "1")
			a.nodes[0].Labels[corev1.LabelTopologyZone] = "a"
			a.pods = append(a.pods, testutil.Pod("b").On("n0").Pod)
			a.others = map[string][]any{"poddisruptionbudgets": {testutil.Budget("web").MaxUnavailable(c.maxUnavailable).Counting(4, 4).PodDisruptionBudget}}
			a.codes["configmaps"] = http.StatusForbidden
			facts, err := a.read(t, 1)
			require.NoError(t, err)
			assert.Equal(t, c.want, slices.Contains(a.podLists, "all"))
			assert.Empty(t, facts.Gaps)
			assert.Len(t, facts.AutoscalerGaps(), 1, "it is for a check to say whether that matters")
		})
	}
}

func TestThePodsThatSpreadOrRepelAreRead(t *testing.T) {
	a := newAPI(2, "1")
	web, db := testutil.StatefulSet("web", 1), testutil.StatefulSet("db", 1)
	web.Spec.Selector = &metav1.LabelSelector{MatchLabels: web.Spec.Template.Labels}
	db.Spec.Template.Spec.Affinity, db.Status.Replicas = testutil.Pod("db").Apart("web", corev1.LabelTopologyZone).Spec.Affinity, 1
	a.others = map[string][]any{"statefulsets": {web, db}}
	a.pods[0].Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "front"}},
	}}
	_, err := a.read(t, 1)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"n0", "n1", "shop app=web", "shop app=db", "shop tier=front"}, a.podLists)
}

func TestARightIsNeededOnlyForWhatThePodsUse(t *testing.T) {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}, Spec: corev1.PersistentVolumeSpec{
		ClaimRef:               &corev1.ObjectReference{Namespace: testutil.Namespace, Name: "a-data"},
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disks"}},
	}}
	storage, devices := []string{"csidrivers", "csinodes", "storageclasses", "volumeattachments"}, []string{"deviceclasses", "devicetaintrules", "resourceclaims", "resourceslices"}
	for name, c := range map[string]struct {
		edit func(own, neighbour *corev1.PodSpec)
		want []string
	}{
		"nothing": {edit: func(_, _ *corev1.PodSpec) {}},
		"an ephemeral volume": {func(own, _ *corev1.PodSpec) {
			own.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}}}
		}, slices.Insert(slices.Clone(storage), 2, "persistentvolumeclaims")},
		"a device": {func(own, _ *corev1.PodSpec) {
			own.ResourceClaims = []corev1.PodResourceClaim{{ResourceClaimName: new("gpu")}}
		}, devices},
		"a priority": {func(own, _ *corev1.PodSpec) { own.PriorityClassName = "high" }, []string{"priorityclasses"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAPI(2, "1")
			a.others = map[string][]any{"persistentvolumes": {volume}}
			for _, resource := range slices.Concat(storage, devices, []string{"persistentvolumeclaims", "priorityclasses", "limitranges"}) {
				a.codes[resource] = http.StatusForbidden
			}
			c.edit(&a.pods[0].Spec, &a.pods[1].Spec)
			facts, err := a.read(t, 1)
			require.NoError(t, err)
			var refused []string
			for _, gap := range facts.Gaps {
				refused = append(refused, gap.Resource)
			}
			assert.Equal(t, c.want, refused)
		})
	}
}
