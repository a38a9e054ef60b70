package scenarios

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

const (
	rackLabel    = "example.com/rack"
	diskLabel    = "example.com/disk"
	gpuResource  = "example.com/gpu"
	deviceDriver = "devices.example.com"
)

var (
	randomNamespaces = []string{metav1.NamespaceDefault, metav1.NamespacePublic}
	randomApps       = []string{"red", "green", "blue"}
	randomZones      = []string{"a", "b", "c"}
)

// randomCluster is a few small nodes, and pods with every kind of hard constraint. The first node is the one to
// drain. Most pods are bound to their nodes, so the cluster may break their rules, as one does whose labels changed.
type randomCluster struct {
	*rand.Rand
	prefix string
	// modern allows what the scheduler of Kubernetes 1.34 knows, and that of 1.30 does not.
	modern bool
	// odds has a chance for each kind of constraint. They differ by cluster, so that no kind always hides another.
	odds map[string]float64

	nodes []*corev1.Node
	// claims come first, then the early objects, and then the nodes.
	early, claims []sandbox.Object
	pods          []*corev1.Pod
}

func newRandomCluster(seed uint64, modern bool) *randomCluster {
	c := &randomCluster{Rand: rand.New(rand.NewPCG(seed, 0)), prefix: fmt.Sprintf("s%d-", seed), modern: modern, odds: map[string]float64{}}
	c.addClasses()
	for i := range 4 + c.IntN(2) {
		c.addNode(i)
	}
	for i, node := range c.nodes {
		count := 1 + c.IntN(3)
		if i == 0 {
			count = 8
		}
		// Its pods would be evicted in the middle of the test.
		if len(node.Spec.Taints) > 0 && node.Spec.Taints[0].Effect == corev1.TaintEffectNoExecute {
			count = 0
		}
		for range count {
			c.addPod(node)
		}
	}
	return c
}

func oneOf[T any](c *randomCluster, choices ...T) T { return choices[c.IntN(len(choices))] }

func (c *randomCluster) sometimes() bool { return c.IntN(4) == 0 }

func (c *randomCluster) has(kind string) bool {
	if _, drawn := c.odds[kind]; !drawn {
		c.odds[kind] = oneOf(c, 0, 0, 0, 0, 0.15, 0.6)
	}
	return c.Float64() < c.odds[kind]
}

func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

func (c *randomCluster) addClasses() {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: c.prefix + name} }
	c.early = append(c.early,
		&schedulingv1.PriorityClass{ObjectMeta: named("low"), Value: -5},
		&schedulingv1.PriorityClass{ObjectMeta: named("high"), Value: 100},
		&schedulingv1.PriorityClass{ObjectMeta: named("polite"), Value: 200, PreemptionPolicy: new(corev1.PreemptNever)},
		&nodev1.RuntimeClass{ObjectMeta: named("vm"), Handler: "vm", Overhead: &nodev1.Overhead{PodFixed: corev1.ResourceList{corev1.ResourceCPU: count(1)}}},
	)
	if !c.modern {
		return
	}
	c.early = append(c.early, &resourcev1.DeviceClass{ObjectMeta: named("any")})
	for _, namespace := range randomNamespaces {
		in := func(name string) metav1.ObjectMeta {
			return metav1.ObjectMeta{Namespace: namespace, Name: c.prefix + name}
		}
		c.early = append(c.early,
			&resourcev1.ResourceClaim{ObjectMeta: in("shared"), Spec: c.deviceRequest(1, "true")},
			&resourcev1.ResourceClaimTemplate{ObjectMeta: in("two"), Spec: resourcev1.ResourceClaimTemplateSpec{Spec: c.deviceRequest(2, "true")}},
			&resourcev1.ResourceClaimTemplate{ObjectMeta: in("fast"), Spec: resourcev1.ResourceClaimTemplateSpec{
				Spec: c.deviceRequest(1, `device.attributes["`+deviceDriver+`"].fast`),
			}},
		)
	}
}

func (c *randomCluster) deviceRequest(devices int64, expression string) resourcev1.ResourceClaimSpec {
	return resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{{
		Name: "device", Exactly: &resourcev1.ExactDeviceRequest{
			DeviceClassName: c.prefix + "any", Count: devices,
			Selectors: []resourcev1.DeviceSelector{{CEL: &resourcev1.CELDeviceSelector{Expression: expression}}},
		},
	}}}}
}

// addNode gives it no label for its system, which keeps nodedrain's own pods away.
func (c *randomCluster) addNode(i int) {
	name := fmt.Sprintf("%sn%d", c.prefix, i)
	room := corev1.ResourceList{
		corev1.ResourceCPU: count(3 + c.IntN(10)), corev1.ResourceMemory: resource.MustParse(oneOf(c, "4Gi", "16Gi")),
		corev1.ResourcePods: count(oneOf(c, 4, 20, 20, 20)), gpuResource: count(c.IntN(7)),
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name, diskLabel: oneOf(c, "ssd", "ssd", "hdd")}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}
	if c.IntN(8) > 0 {
		node.Labels[corev1.LabelTopologyZone] = oneOf(c, randomZones...)
	}
	if !c.sometimes() {
		node.Labels[rackLabel] = oneOf(c, "1", "2")
	}
	if i > 0 && c.has("taint") {
		effect := oneOf(c, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
		node.Spec.Taints = []corev1.Taint{{Key: "team", Value: oneOf(c, "x", "y"), Effect: effect}}
	}
	node.Spec.Unschedulable = i > 0 && c.IntN(10) == 0
	c.nodes = append(c.nodes, node)

	c.early = append(c.early, &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{
		Name: "disks.example.com", NodeID: name, Allocatable: &storagev1.VolumeNodeResources{Count: new(oneOf[int32](c, 1, 2, 9))},
	}}}})
	if !c.modern {
		return
	}
	slice := &resourcev1.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: resourcev1.ResourceSliceSpec{
		Driver: deviceDriver, NodeName: &name, Pool: resourcev1.ResourcePool{Name: name, ResourceSliceCount: 1},
	}}
	devices := c.IntN(4)
	if i == 0 {
		devices = 8
	}
	for device := range devices {
		slice.Spec.Devices = append(slice.Spec.Devices, resourcev1.Device{
			Name: fmt.Sprint("d", device), Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{"fast": {BoolValue: new(c.IntN(2) == 0)}},
		})
	}
	c.early = append(c.early, slice)
}

func (c *randomCluster) addPod(node *corev1.Node) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprintf("%sp%02d", c.prefix, len(c.pods)), Namespace: randomNamespaces[0],
			Labels: map[string]string{fixture.AppLabel: oneOf(c, randomApps...), "version": oneOf(c, "1", "1", "2")},
		},
		Spec: corev1.PodSpec{NodeName: node.Name, TerminationGracePeriodSeconds: new(int64(0)), Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}},
	}
	if c.sometimes() {
		pod.Namespace = randomNamespaces[1]
	}
	c.askForRoom(&pod.Spec)
	c.chooseNodes(&pod.Spec)
	c.chooseNeighbours(pod)
	for range 2 {
		if c.has("volume") {
			c.mount(pod)
		}
	}
	if c.modern && c.has("device") {
		claim := corev1.PodResourceClaim{Name: "device", ResourceClaimTemplateName: new(c.prefix + oneOf(c, "two", "fast"))}
		if c.sometimes() {
			claim = corev1.PodResourceClaim{Name: "device", ResourceClaimName: new(c.prefix + "shared")}
		}
		pod.Spec.ResourceClaims = []corev1.PodResourceClaim{claim}
	}
	c.pods = append(c.pods, pod)
}

func (c *randomCluster) container(name string) corev1.Container {
	container := corev1.Container{Name: name, Image: "never-pulled", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{}}}
	if c.has("cpu") {
		container.Resources.Requests[corev1.ResourceCPU] = resource.MustParse(oneOf(c, "500m", "1", "2"))
	}
	if c.has("memory") {
		container.Resources.Requests[corev1.ResourceMemory] = resource.MustParse(oneOf(c, "1Gi", "2Gi"))
	}
	if c.has("gpu") {
		container.Resources.Limits = corev1.ResourceList{gpuResource: count(1)}
	}
	return container
}

func (c *randomCluster) askForRoom(spec *corev1.PodSpec) {
	spec.Containers = []corev1.Container{c.container("main")}
	listener := &spec.Containers[0]
	for i := range 2 {
		if c.has("init") {
			spec.InitContainers = append(spec.InitContainers, c.container(fmt.Sprint("init", i)))
			if c.IntN(2) == 0 {
				spec.InitContainers[len(spec.InitContainers)-1].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			}
		}
	}
	if c.modern && len(spec.InitContainers) > 0 && c.IntN(2) == 0 {
		listener = &spec.InitContainers[0]
	}
	if c.has("port") {
		listener.Ports = []corev1.ContainerPort{{
			ContainerPort: 80, HostPort: oneOf[int32](c, 80, 80, 81), HostIP: oneOf(c, "", "", "192.0.2.1", "192.0.2.2"),
			Protocol: oneOf(c, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP),
		}}
	}
	if c.has("overhead") {
		spec.RuntimeClassName = new(c.prefix + "vm")
	}
	if len(spec.InitContainers) == 0 && c.modern && c.has("pod-level") {
		spec.Resources = &corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: count(2 + c.IntN(2))}}
	}
	if c.IntN(3) == 0 {
		spec.PriorityClassName = c.prefix + oneOf(c, "low", "high", "high", "polite")
	}
}

func selectorOfNodes(requirements ...corev1.NodeSelectorRequirement) *corev1.NodeSelector {
	selector := &corev1.NodeSelector{}
	for _, each := range requirements {
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{each}})
	}
	return selector
}

func (c *randomCluster) nodeRequirement() corev1.NodeSelectorRequirement {
	return oneOf(c,
		corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{oneOf(c, randomZones...), "a"}},
		corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{oneOf(c, randomZones...)}},
		corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{oneOf(c, c.nodes...).Name}},
		corev1.NodeSelectorRequirement{Key: rackLabel, Operator: oneOf(c, corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist)},
		corev1.NodeSelectorRequirement{Key: rackLabel, Operator: corev1.NodeSelectorOpGt, Values: []string{"1"}},
	)
}

func (c *randomCluster) chooseNodes(spec *corev1.PodSpec) {
	if c.has("selector") {
		spec.NodeSelector = map[string]string{diskLabel: "ssd"}
	}
	if c.has("node affinity") {
		spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = selectorOfNodes(c.nodeRequirement(), c.nodeRequirement())
	}
	if c.IntN(2) == 0 {
		spec.Tolerations = []corev1.Toleration{oneOf(c,
			corev1.Toleration{Key: "team", Operator: corev1.TolerationOpExists},
			corev1.Toleration{Key: "team", Value: "x", Effect: corev1.TaintEffectNoSchedule},
		)}
	}
	// It may come back to the drained node, and then has no need to preempt.
	if c.IntN(10) == 0 {
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists})
		spec.PriorityClassName = c.prefix + "polite"
	}
}

func (c *randomCluster) podSelector(pod *corev1.Pod) *metav1.LabelSelector {
	app := func(name string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{fixture.AppLabel: name}}
	}
	if c.IntN(12) == 0 {
		return oneOf(c, nil, &metav1.LabelSelector{})
	}
	own := app(pod.Labels[fixture.AppLabel])
	return oneOf(c, own, own, app(oneOf(c, randomApps...)), &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: fixture.AppLabel, Operator: metav1.LabelSelectorOpNotIn, Values: []string{oneOf(c, randomApps...)}},
	}})
}

func (c *randomCluster) podTerms(pod *corev1.Pod) (terms []corev1.PodAffinityTerm) {
	for range oneOf(c, 1, 1, 2) {
		term := corev1.PodAffinityTerm{TopologyKey: oneOf(c, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone, rackLabel), LabelSelector: c.podSelector(pod)}
		switch c.IntN(8) {
		case 0:
			term.Namespaces = []string{oneOf(c, randomNamespaces...)}
		case 1:
			term.NamespaceSelector = &metav1.LabelSelector{}
		case 2:
			term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: oneOf(c, randomNamespaces...)}}
		}
		if term.LabelSelector != nil && c.sometimes() {
			*oneOf(c, &term.MatchLabelKeys, &term.MismatchLabelKeys) = []string{"version"}
		}
		terms = append(terms, term)
	}
	return terms
}

func (c *randomCluster) chooseNeighbours(pod *corev1.Pod) {
	if c.has("affinity") {
		pod.Spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: c.podTerms(pod)}
	}
	if c.has("anti-affinity") {
		pod.Spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: c.podTerms(pod)}
	}
	policy := func() *corev1.NodeInclusionPolicy {
		return oneOf(c, nil, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore))
	}
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone, rackLabel} {
		if !c.has("spread by " + key) {
			continue
		}
		rule := corev1.TopologySpreadConstraint{
			TopologyKey: key, MaxSkew: oneOf[int32](c, 1, 1, 2), WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: c.podSelector(pod),
			NodeAffinityPolicy: policy(), NodeTaintsPolicy: policy(),
		}
		if c.sometimes() {
			rule.MinDomains = new(oneOf[int32](c, 2, 3, 4))
		} else if c.IntN(8) == 0 {
			rule.WhenUnsatisfiable = corev1.ScheduleAnyway
		}
		if rule.LabelSelector != nil && c.sometimes() {
			rule.MatchLabelKeys = []string{"version", "absent"}
		}
		pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, rule)
	}
}

// mount gives the pod a new volume, or one that another pod has.
func (c *randomCluster) mount(pod *corev1.Pod) {
	var claim sandbox.Object
	if len(c.claims) > 0 && c.sometimes() {
		claim = oneOf(c, c.claims...)
	}
	if claim == nil || claim.GetNamespace() != pod.Namespace {
		volume := fixture.Volume(fmt.Sprintf("%sv%d", c.prefix, len(c.claims)), oneOf(c, corev1.ReadWriteOnce, corev1.ReadWriteMany, corev1.ReadWriteOncePod))
		switch c.IntN(6) {
		case 0:
			volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: selectorOfNodes(c.nodeRequirement())}
		case 1:
			volume.Labels = map[string]string{oneOf(c, corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone): oneOf(c, "a", "b", "b__c")}
		}
		claim = fixture.Claim(volume)
		claim.SetNamespace(pod.Namespace)
		volume.Spec.ClaimRef.Namespace = pod.Namespace
		c.early, c.claims = append(c.early, volume), append(c.claims, claim)
	}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: fmt.Sprint("data", len(pod.Spec.Volumes)), VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.GetName()},
	}})
}
