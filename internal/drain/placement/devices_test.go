package placement_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

const gpus = "gpu.example.com"

var gpuClass = &resourcev1.DeviceClass{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}, Spec: resourcev1.DeviceClassSpec{ExtendedResourceName: new("example.com/gpu")}}

func devicesOn(node string, count int) *resourcev1.ResourceSlice {
	slice := &resourcev1.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: resourcev1.ResourceSliceSpec{
		Driver: gpus, NodeName: &node, Pool: resourcev1.ResourcePool{Name: node, ResourceSliceCount: 1},
	}}
	for i := range count {
		slice.Spec.Devices = append(slice.Spec.Devices, resourcev1.Device{Name: fmt.Sprint("d", i)})
	}
	return slice
}

// claimOn returns a claim for one device, which some pods have on a node.
func claimOn(node, name string, users int) *resourcev1.ResourceClaim {
	return &resourcev1.ResourceClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: testutil.Namespace, Name: name},
		Spec: resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{{
			Name: "gpu", Exactly: &resourcev1.ExactDeviceRequest{DeviceClassName: "gpu", AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: 1},
		}}}},
		Status: resourcev1.ResourceClaimStatus{ReservedFor: make([]resourcev1.ResourceClaimConsumerReference, users), Allocation: &resourcev1.AllocationResult{
			NodeSelector: oneOf(host, node),
			Devices:      resourcev1.DeviceAllocationResult{Results: []resourcev1.DeviceRequestAllocationResult{{Driver: gpus, Pool: node, Device: "d0"}}},
		}},
	}
}

func withOwnClaim(name string) testutil.PodBuilder {
	return testutil.Pod(name).Edit(func(pod *corev1.Pod) {
		pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu", ResourceClaimTemplateName: new("gpu")}}
		pod.Status.ResourceClaimStatuses = []corev1.PodResourceClaimStatus{{Name: "gpu", ResourceClaimName: &name}}
	})
}

func sharingClaim(name string) testutil.PodBuilder {
	return with(testutil.Pod(name), func(spec *corev1.PodSpec) {
		spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu", ResourceClaimName: new("shared")}}
	})
}

func TestDevices(t *testing.T) {
	own := func(more testutil.Objects) testutil.Objects {
		return append(testutil.Objects{gpuClass, withOwnClaim("a"), claimOn("n1", "a", 1)}, more...)
	}
	broken := &resourcev1.DeviceTaintRule{Spec: resourcev1.DeviceTaintRuleSpec{
		DeviceSelector: &resourcev1.DeviceTaintSelector{Pool: new("n2")}, Taint: resourcev1.DeviceTaint{Key: "broken", Effect: resourcev1.DeviceTaintEffectNoSchedule},
	}}
	hard := claimOn("n1", "a", 1)
	hard.Spec.Devices.Requests[0].Exactly.Count = 12
	hard.Spec.Devices.Requests = append(hard.Spec.Devices.Requests, resourcev1.DeviceRequest{Name: "more", Exactly: hard.Spec.Devices.Requests[0].Exactly})
	extended := with(testutil.Pod("a").CPU("0"), func(spec *corev1.PodSpec) {
		spec.Containers[0].Resources.Requests["example.com/gpu"] = resource.MustParse("1")
	})
	const none = "has free devices"
	checkRows(t, map[string]row{
		"a free device":                  {objects: own(testutil.Objects{devicesOn("n2", 1)})},
		"no device":                      {objects: own(nil), why: none},
		"one that is taken":              {objects: own(testutil.Objects{devicesOn("n2", 1), claimOn("n2", "other", 1)}), why: none},
		"one for two pods":               {objects: own(testutil.Objects{devicesOn("n2", 1), withOwnClaim("b"), claimOn("n1", "b", 1)}), why: none},
		"one that a rule taints":         {objects: own(testutil.Objects{devicesOn("n2", 1), broken}), why: none},
		"a shared claim moves with all":  {objects: testutil.Objects{gpuClass, sharingClaim("a"), sharingClaim("b"), claimOn("n1", "shared", 2), devicesOn("n2", 1)}},
		"and stays for one":              {objects: testutil.Objects{gpuClass, sharingClaim("a"), claimOn("n1", "shared", 2), devicesOn("n2", 1)}, why: "keep its ResourceClaim shared"},
		"an API that is too old":         {objects: testutil.Objects{withOwnClaim("a")}, doubt: "resource.k8s.io/v1"},
		"a class that is gone":           {objects: testutil.Objects{withOwnClaim("a"), claimOn("n1", "a", 1), devicesOn("n2", 1)}, doubt: "DeviceClass gpu"},
		"a search without end":           {objects: own(testutil.Objects{hard, devicesOn("n2", 23)}), doubt: "too many combinations"},
		"an extended resource of claims": {objects: testutil.Objects{gpuClass, extended}, doubt: "provides the resource example.com/gpu"},
	})
}

func TestASurgeNeedsASecondDevice(t *testing.T) {
	everywhere := devicesOn("n1", 1)
	everywhere.Spec.NodeName, everywhere.Spec.AllNodes = nil, new(true)
	planner, pods := plannerOf(t, testutil.Objects{gpuClass, withOwnClaim("a"), claimOn("n1", "a", 1), everywhere})
	outcome := planner.Surge(pods, sets.New("n1"))
	assert.Contains(t, outcome.Unsurged[pods[0].UID].Why, "free devices")
	assert.Empty(t, outcome.Stranded)
}

func TestDevicesAreSharedByCapacity(t *testing.T) {
	share := func(node, name, memory string) *resourcev1.ResourceClaim {
		claim, amount := claimOn(node, name, 1), map[resourcev1.QualifiedName]resource.Quantity{"memory": resource.MustParse(memory)}
		claim.Spec.Devices.Requests[0].Exactly.Capacity = &resourcev1.CapacityRequirements{Requests: amount}
		result := &claim.Status.Allocation.Devices.Results[0]
		result.ShareID, result.ConsumedCapacity = new(types.UID(name)), amount
		return claim
	}
	slice := devicesOn("n2", 1)
	slice.Spec.Devices[0].AllowMultipleAllocations = new(true)
	slice.Spec.Devices[0].Capacity = map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{"memory": {Value: resource.MustParse("8Gi")}}
	for memory, stranded := range map[string]int{"4Gi": 0, "5Gi": 1} {
		planner, pods := plannerOf(t, testutil.Objects{gpuClass, slice, withOwnClaim("a"), share("n1", "a", memory), share("n2", "other", "4Gi")})
		for range 2 {
			assert.Len(t, planner.Move(pods, sets.New("n1")).Stranded, stranded, memory)
		}
	}
}
