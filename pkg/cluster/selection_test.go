package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const gpu = "nvidia.com/gpu"

func claiming(pod *corev1.Pod) { pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "device"}} }

func TestWhichPodsARequestIsAbout(t *testing.T) {
	pod, gpus := func() testutil.PodBuilder { return testutil.Pod("p") }, v1.DrainRequestSpec{PodResource: gpu}
	both := v1.DrainRequestSpec{PodResource: gpu, PodSelector: testutil.Selector("team", "ml")}
	onlyAtStart := func(pod *corev1.Pod) { pod.Spec.InitContainers, pod.Spec.Containers = pod.Spec.Containers, nil }
	underAnotherName := func(pod *corev1.Pod) {
		pod.Status.ExtendedResourceClaimStatus = &corev1.PodExtendedResourceClaimStatus{}
	}
	for name, test := range map[string]struct {
		pod  testutil.PodBuilder
		spec v1.DrainRequestSpec
		want bool
	}{
		"any, in a whole drain":       {pod(), v1.DrainRequestSpec{}, true},
		"one that requests it":        {pod().Requests(gpu, "1"), gpus, true},
		"in an init container":        {pod().Requests(gpu, "1").Edit(onlyAtStart), gpus, true},
		"one that requests none":      {pod().Requests(gpu, "0"), gpus, false},
		"one with another device":     {pod().Requests("rdma/ib", "1"), gpus, false},
		"one with a claim":            {pod().Edit(claiming), gpus, true},
		"a DaemonSet's with a claim":  {pod().Of("DaemonSet", "d").Edit(claiming), gpus, true},
		"the scheduler's claim":       {pod().Requests("deviceclass.resource.kubernetes.io/gpu.nvidia.com", "1").Edit(underAnotherName), gpus, true},
		"a claim is no huge page":     {pod().Edit(claiming), v1.DrainRequestSpec{PodResource: "hugepages-2Mi"}, false},
		"the resource and the labels": {pod().Requests(gpu, "1").Label("team", "ml"), both, true},
		"only the resource":           {pod().Requests(gpu, "1"), both, false},
		"only the labels":             {pod().Label("team", "ml"), both, false},
	} {
		snapshot := testutil.Cluster(t, test.pod)
		assert.Equal(t, test.want, snapshot.SelectionOf(&v1.DrainRequest{Spec: test.spec})(snapshot.Pod(testutil.Namespace, "p")), name)
	}
}

func TestWhetherNodesHaveAResource(t *testing.T) {
	has := func(name, amount string) testutil.NodeBuilder { return testutil.Worker("n1").Offers(name, amount) }
	plain, claim := testutil.Worker("n1"), testutil.Pod("p").Edit(claiming)
	earlier := testutil.Request("r", "n1").With(func(spec *v1.DrainRequestSpec) { spec.PodResource = gpu })
	for name, test := range map[string]struct {
		objects testutil.Objects
		want    bool
	}{
		"a node lists it":                {testutil.Objects{has(gpu, "8")}, true},
		"its driver is broken":           {testutil.Objects{has(gpu, "0")}, true},
		"only another node does":         {testutil.Objects{plain, testutil.Worker("n2").Offers(gpu, "8")}, false},
		"a pod gets it by name from DRA": {testutil.Objects{plain, testutil.Pod("p").Requests(gpu, "1")}, true},
		"a pod has a claim":              {testutil.Objects{plain, claim}, true},
		"an earlier drain has moved it":  {testutil.Objects{plain, earlier, earlier.Drain("n1")}, true},
		"beside another kind of device":  {testutil.Objects{has("rdma/ib", "1"), claim}, true},
		"beside one of its domain":       {testutil.Objects{has("nvidia.com/gpu.shared", "8"), claim}, false},
		"beside another vendor's":        {testutil.Objects{has("amd.com/gpu", "8"), claim}, false},
	} {
		shown, _ := testutil.Cluster(t, test.objects...).ShowsResource([]string{"n1", "gone"}, gpu)
		assert.Equal(t, test.want, shown, name)
	}
}
