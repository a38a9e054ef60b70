package placement_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/drain/placement"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A row is a cluster besides n1 in zone a and n2 in zone b, and what becomes of the pods of n1.
type row struct {
	objects testutil.Objects
	// why is empty where every pod finds a node, and doubt where every pod can be judged.
	why, doubt string
}

func plannerOf(t *testing.T, objects ...testutil.Objects) (*placement.Planner, []*cluster.Pod) {
	t.Helper()
	facts, err := inspect.Of(nil, testutil.Plain(append(testutil.Objects{testutil.Worker("n1").Zone("a"), testutil.Worker("n2").Zone("b")}, slices.Concat(objects...)...)...)...)
	require.NoError(t, err)
	return placement.NewPlanner(facts.Snapshot, facts.Inventory), facts.Snapshot.PodsOn("n1")
}

func checkRows(t *testing.T, rows map[string]row) {
	t.Helper()
	for name, c := range rows {
		t.Run(name, func(t *testing.T) {
			planner, pods := plannerOf(t, c.objects)
			outcome := planner.Move(pods, sets.New("n1"))
			assert.Equal(t, outcome, planner.Move(pods, sets.New("n1")), "a trial leaves no trace")
			if c.doubt == "" {
				assert.Empty(t, outcome.Unjudged)
			} else {
				assert.Contains(t, fmt.Sprint(outcome.Unjudged), c.doubt)
			}
			if c.why == "" {
				assert.Empty(t, outcome.Stranded)
				return
			}
			require.Len(t, outcome.Stranded, 1)
			assert.Contains(t, slices.Collect(maps.Values(outcome.Stranded))[0].Why, c.why)
		})
	}
}

func with(pod testutil.PodBuilder, edit func(*corev1.PodSpec)) testutil.PodBuilder {
	edit(&pod.Spec)
	return pod
}

func spread(pod testutil.PodBuilder, key string, edits ...func(*corev1.TopologySpreadConstraint)) testutil.PodBuilder {
	rule := corev1.TopologySpreadConstraint{
		MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
	}
	for _, edit := range edits {
		edit(&rule)
	}
	pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, rule)
	return pod
}

func TestTopologySpread(t *testing.T) {
	type rule = corev1.TopologySpreadConstraint
	a, b := func() testutil.PodBuilder { return testutil.Pod("a") }, testutil.Pod("b").On("n2")
	honor := func(r *rule) { r.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) }
	onSSD := func() testutil.PodBuilder {
		return with(a(), func(spec *corev1.PodSpec) { spec.NodeSelector = map[string]string{"disk": "ssd"} })
	}
	ssd := testutil.Worker("n2").Label("disk", "ssd")
	const skewed = "topology spread constraint"
	checkRows(t, map[string]row{
		"the drained node holds the minimum down": {objects: testutil.Objects{spread(a(), host), b}, why: "cordoned and tainted nodes still count"},
		"unless taints are honored":               {objects: testutil.Objects{spread(a(), host, honor), b}},
		"and the pod does not tolerate them":      {objects: testutil.Objects{spread(a().ToleratesAll(), host, honor), b}, why: skewed},
		"too few domains":                         {objects: testutil.Objects{spread(a(), host, honor, func(r *rule) { r.MinDomains = new(int32(2)) }), b}, why: skewed},
		"a larger skew":                           {objects: testutil.Objects{spread(a(), host, func(r *rule) { r.MaxSkew = 2 }), b}},
		"a wish":                                  {objects: testutil.Objects{spread(a(), host, func(r *rule) { r.WhenUnsatisfiable = corev1.ScheduleAnyway }), b}},
		"another node in the zone":                {objects: testutil.Objects{spread(a(), zone), b, testutil.Worker("n3").Zone("a")}},
		"a node without the label":                {objects: testutil.Objects{spread(a(), zone), testutil.Worker("n2")}, why: skewed},
		"another namespace":                       {objects: testutil.Objects{spread(a(), host), testutil.Pod("b").On("n2").In("other")}},
		"another revision":                        {objects: testutil.Objects{spread(a().Label("v", "2"), host, func(r *rule) { r.MatchLabelKeys = []string{"v"} }), b}},
		"a node that it does not select":          {objects: testutil.Objects{spread(onSSD(), host), b, ssd}},
		"unless its selector is ignored": {
			objects: testutil.Objects{spread(onSSD(), host, func(r *rule) { r.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore) }), b, ssd}, why: skewed,
		},
	})
}

func TestPortsFeaturesAndSizes(t *testing.T) {
	listening := func(pod testutil.PodBuilder, port corev1.ContainerPort) testutil.PodBuilder {
		port.HostPort = 80
		return with(pod.CPU("0"), func(spec *corev1.PodSpec) { spec.Containers[0].Ports = []corev1.ContainerPort{port} })
	}
	a, b := func() testutil.PodBuilder { return testutil.Pod("a") }, func() testutil.PodBuilder { return testutil.Pod("b").On("n2") }
	here, there := corev1.ContainerPort{HostIP: "192.0.2.1"}, corev1.ContainerPort{HostIP: "192.0.2.2"}

	shrinking := b().CPU("1")
	shrinking.Status.Conditions = append(shrinking.Status.Conditions, corev1.PodCondition{Type: corev1.PodResizeInProgress, Status: corev1.ConditionTrue})
	shrinking.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", Resources: &corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("3")}}}}

	isolated := with(a(), func(spec *corev1.PodSpec) { spec.HostNetwork, spec.HostUsers = true, new(false) })
	declaring := testutil.Worker("n1")
	declaring.Status.DeclaredFeatures = []string{"UserNamespacesHostNetworkSupport"}

	twoTerms := a().Near("db", host)
	terms := &twoTerms.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*terms = append(*terms, a().Near("cache", host).Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)

	checkRows(t, map[string]row{
		"a port that is taken":           {objects: testutil.Objects{listening(a(), here), listening(b(), corev1.ContainerPort{})}, why: "host port 80/TCP"},
		"on another address":             {objects: testutil.Objects{listening(a(), here), listening(b(), there)}},
		"by another protocol":            {objects: testutil.Objects{listening(a(), here), listening(b(), corev1.ContainerPort{Protocol: corev1.ProtocolUDP})}},
		"a pod that has yet to shrink":   {objects: testutil.Objects{a().CPU("2"), shrinking}, why: "has room"},
		"a feature that a node lacks":    {objects: testutil.Objects{isolated, declaring}, why: "declares the feature UserNamespacesHostNetworkSupport"},
		"where no node declares any":     {objects: testutil.Objects{isolated}},
		"a tolerated cordon":             {objects: testutil.Objects{a().ToleratesAll(), testutil.Worker("n2").Cordoned()}},
		"one pod has to match all terms": {objects: testutil.Objects{twoTerms, b().Of("StatefulSet", "db"), testutil.Pod("c").On("n2").Of("StatefulSet", "cache")}, why: "pod affinity"},
	})
}

func TestVolumes(t *testing.T) {
	const driver = "ebs.csi.aws.com"
	disk := func(claim string, edits ...func(*corev1.PersistentVolume)) *corev1.PersistentVolume {
		pv := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: claim}, Spec: corev1.PersistentVolumeSpec{
			ClaimRef: &corev1.ObjectReference{Namespace: testutil.Namespace, Name: claim}, StorageClassName: "fast",
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: claim}},
		}}
		for _, edit := range edits {
			edit(pv)
		}
		return pv
	}
	using := func(pod testutil.PodBuilder, claim string) testutil.PodBuilder {
		return with(pod, func(spec *corev1.PodSpec) {
			spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}}}
		})
	}
	a, b := using(testutil.Pod("a"), "x"), using(testutil.Pod("b").On("n2"), "y")
	limitOfOne := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "n2"}, Spec: storagev1.CSINodeSpec{
		Drivers: []storagev1.CSINodeDriver{{Name: driver, Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(1))}}},
	}}
	inTree := func(pv *corev1.PersistentVolume) {
		pv.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-1"}}
	}
	inZones := func(zones string) func(*corev1.PersistentVolume) {
		return func(pv *corev1.PersistentVolume) {
			pv.Labels = map[string]string{corev1.LabelFailureDomainBetaZone: zones}
		}
	}
	stuck := &storagev1.VolumeAttachment{ObjectMeta: metav1.ObjectMeta{Name: "stuck"}, Spec: storagev1.VolumeAttachmentSpec{
		NodeName: "n2", Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: new("y")},
	}}
	csi := func(spec storagev1.CSIDriverSpec) *storagev1.CSIDriver {
		return &storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: driver}, Spec: spec}
	}
	scratch := mounting(corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}})
	class := func(provisioner string, zones ...string) *storagev1.StorageClass {
		class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "fast"}, Provisioner: provisioner, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer)}
		if len(zones) > 0 {
			class.AllowedTopologies = []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: zone, Values: zones}}}}
		}
		return class
	}
	immediate := class(driver)
	immediate.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	const full = "can attach another volume of " + driver

	checkRows(t, map[string]row{
		"below the limit":             {objects: testutil.Objects{a, disk("x"), limitOfOne}},
		"at the limit":                {objects: testutil.Objects{a, b, disk("x"), disk("y"), limitOfOne}, why: full},
		"a shared volume counts once": {objects: testutil.Objects{a, using(testutil.Pod("b").On("n2"), "x"), disk("x"), limitOfOne}},
		"a migrated volume counts":    {objects: testutil.Objects{a, b, disk("x"), disk("y", inTree), limitOfOne}, why: full},
		"so does a stuck attachment":  {objects: testutil.Objects{a, disk("x"), disk("y"), stuck, limitOfOne}, why: full},
		"a driver that a node needs":  {objects: testutil.Objects{a, disk("x"), csi(storagev1.CSIDriverSpec{PreventPodSchedulingIfMissing: new(true)})}, why: full},
		"a label of another zone":     {objects: testutil.Objects{a, disk("x", inZones("a"))}, why: "tied to failure-domain.beta.kubernetes.io/zone=a"},
		"a label of two zones":        {objects: testutil.Objects{a, disk("x", inZones("a__b"))}},
		"a node in no zone":           {objects: testutil.Objects{a, disk("x", inZones("a")), testutil.Worker("n2")}},

		"an ephemeral volume leaves its zone": {objects: testutil.Objects{scratch, disk("a-data", inZones("a")), class(driver)}},
		"unless its class keeps it there":     {objects: testutil.Objects{scratch, disk("a-data"), class(driver, "a")}, why: "volume of storage class fast is tied to"},
		"or chooses a zone itself":            {objects: testutil.Objects{scratch, disk("a-data", inZones("a")), immediate}, doubt: "chooses where"},
		"it counts against the limit":         {objects: testutil.Objects{scratch, b, disk("a-data"), disk("y"), class(driver), limitOfOne}, why: full},
		"nothing provisions it":               {objects: testutil.Objects{scratch, disk("a-data"), class("kubernetes.io/no-provisioner")}, doubt: "no provisioner"},
		"its driver tracks capacity":          {objects: testutil.Objects{scratch, disk("a-data"), class(driver), csi(storagev1.CSIDriverSpec{StorageCapacity: new(true)})}, doubt: "capacity"},
		"a disk without a claim":              {objects: testutil.Objects{mounting(corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{}})}, doubt: "without a claim"},
	})

	planner, pods := plannerOf(t, testutil.Objects{a, disk("x", func(pv *corev1.PersistentVolume) {
		pv.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
	})})
	surged := planner.Surge(pods, sets.New("n1"))
	assert.Contains(t, surged.Unsurged[a.UID].Why, "ReadWriteOncePod")
	assert.Empty(t, surged.Stranded, "the volume is free once its pod is gone")
}

func TestWhatOnlyTheTemplateOrAnotherSchedulerKnows(t *testing.T) {
	by := func(scheduler string) testutil.PodBuilder {
		return with(testutil.Pod("a"), func(spec *corev1.PodSpec) { spec.SchedulerName = scheduler })
	}
	gated, bound := testutil.StatefulSet("web", 1), testutil.StatefulSet("web", 1)
	gated.Spec.Template.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	bound.Spec.Template.Spec.NodeName = "n1"
	checkRows(t, map[string]row{
		"another scheduler":    {objects: testutil.Objects{by("volcano")}, doubt: "the scheduler volcano"},
		"GKE's packing":        {objects: testutil.Objects{by("gke.io/optimize-utilization-scheduler")}},
		"a gate":               {objects: testutil.Objects{testutil.Pod("a"), gated}, doubt: "example.com/quota"},
		"a gate of Kueue's":    {objects: testutil.Objects{testutil.Pod("a").Label("kueue.x-k8s.io/managed", "true")}, doubt: "Kueue"},
		"a group":              {objects: testutil.Objects{with(testutil.Pod("a"), func(spec *corev1.PodSpec) { spec.SchedulingGroup = &corev1.PodSchedulingGroup{} })}, doubt: "group"},
		"a template that pins": {objects: testutil.Objects{testutil.Pod("a"), bound}, why: "its template has nodeName n1"},
	})
}

func TestPreemption(t *testing.T) {
	at := func(priority int32, pod testutil.PodBuilder) testutil.PodBuilder {
		return with(pod, func(spec *corev1.PodSpec) { spec.Priority = &priority })
	}
	residents := testutil.Objects{at(1, testutil.Pod("kept").On("n2").CPU("1")), at(0, testutil.Pod("victim").On("n2").CPU("3"))}

	planner, pods := plannerOf(t, residents, testutil.Objects{at(2, testutil.Pod("a").CPU("2")), at(0, testutil.Pod("b").CPU("1"))})
	outcome := planner.Move(pods, sets.New("n1"))
	assert.Empty(t, outcome.Stranded, "the second pod takes the room that is left over")
	assert.Equal(t, "map[uid-a:[shop/victim]]", fmt.Sprint(outcome.Preempted))
	assert.Equal(t, outcome, planner.Move(pods, sets.New("n1")), "a trial leaves no trace")

	polite := with(at(2, testutil.Pod("a").CPU("2")), func(spec *corev1.PodSpec) { spec.PreemptionPolicy = new(corev1.PreemptNever) })
	checkRows(t, map[string]row{
		"a pod that never preempts": {objects: append(testutil.Objects{polite}, residents...), why: "has room"},
		"an equal priority":         {objects: append(testutil.Objects{at(1, testutil.Pod("a").CPU("4"))}, residents...), why: "has room"},
	})
}
