package testutil

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// PodsPerNode gives a Fleet of 5,000 nodes the 150,000 pods that Kubernetes supports.
const PodsPerNode = 30

const (
	fleetDaemonSets = 3
	fleetReplicas   = PodsPerNode - fleetDaemonSets
	// A namespace then has 2,700 pods. Kubernetes is tested with up to 3,000.
	workloadsPerNamespace = 100
)

// FleetNode names a Fleet's node.
func FleetNode(i int) string {
	return fmt.Sprintf("ip-10-0-%03d-%03d.eu-west-1.compute.internal", i/250, i%250)
}

// Fleet yields a healthy cluster of this many nodes in three zones, for benchmarks. Each node has three
// DaemonSets' pods. There are as many budgets and workloads as nodes, and one in five is a StatefulSet.
//
// Every object is decoded again, as if it came from an API server, so no two share any memory.
func Fleet(nodes int) iter.Seq[runtime.Object] {
	return func(yield func(runtime.Object) bool) {
		for i := range nodes {
			for _, object := range append(fleetNode(i, nodes), fleetWorkload(i, nodes)...) {
				if !yield(asServed(object)) {
					return
				}
			}
		}
	}
}

func fleetNode(i, nodes int) Objects {
	name := FleetNode(i)
	node := Worker(name).Zone("eu-west-1"+string(rune('a'+i%3))).Label(corev1.LabelHostname, name).Label(corev1.LabelOSStable, "linux").
		Label(corev1.LabelArchStable, "amd64").Label(corev1.LabelInstanceTypeStable, "m6i.4xlarge").Label(corev1.LabelTopologyRegion, "eu-west-1")
	node.Status.Allocatable = corev1.ResourceList{"cpu": resource.MustParse("16"), "memory": resource.MustParse("64Gi"), "pods": resource.MustParse("110")}
	objects := Objects{node.Node}
	for d := range fleetDaemonSets {
		app := "node-agent-" + strconv.Itoa(d)
		if i == 0 {
			objects = append(objects, in("kube-system", DaemonSet(app, int32(nodes))))
		}
		objects = append(objects, fleetPod("kube-system", app+"-"+digest(name)[:5]+strconv.Itoa(i), app, name).Of("DaemonSet", app).Label("app", app).Pod)
	}
	return objects
}

func fleetWorkload(i, nodes int) Objects {
	namespace, app := fmt.Sprintf("team-%03d", i/workloadsPerNamespace), fmt.Sprintf("checkout-api-%04d", i)
	set, stateful := app+"-"+digest(app)[:10], i%5 == 0

	budget := Budget(app+"-pdb").Over(app).MaxUnavailable("1").Counting(fleetReplicas, fleetReplicas)
	objects := Objects{in(namespace, budget.PodDisruptionBudget)}
	if stateful {
		objects = append(objects, in(namespace, StatefulSet(app, fleetReplicas)))
	} else {
		objects = append(objects, in(namespace, Deployment(app, fleetReplicas)), in(namespace, ReplicaSet(set, app, fleetReplicas)))
	}
	for r := range fleetReplicas {
		node, index := FleetNode((i+r*7)%nodes), strconv.Itoa(r)
		var pod PodBuilder
		if stateful {
			pod = fleetPod(namespace, app+"-"+index, app, node).Of("StatefulSet", app).Label("controller-revision-hash", set).
				Label("statefulset.kubernetes.io/pod-name", app+"-"+index).Label("apps.kubernetes.io/pod-index", index)
		} else {
			pod = fleetPod(namespace, set+"-"+digest(set + index)[:5]+index, app, node).Of("ReplicaSet", set).Label("pod-template-hash", digest(app)[:10])
		}
		objects = append(objects, pod.Label("app", app).Pod)
	}
	return objects
}

// fleetPod is about 6 KB as JSON, a third of it managed fields.
func fleetPod(namespace, name, app, node string) PodBuilder {
	pod := Pod(name).In(namespace).On(node).Label("app.kubernetes.io/name", app).Label("app.kubernetes.io/version", "1.42.7").
		Annotate("prometheus.io/scrape", "true").Annotate("checksum/config", digest(app))
	container := corev1.Container{
		Name: "main", Image: "registry.invalid/" + app + "@sha256:" + digest(app),
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("250m"), "memory": resource.MustParse("1Gi")}},
	}
	var managed strings.Builder
	for e := range 32 {
		variable := "SETTING_NUMBER_" + strconv.Itoa(e)
		container.Env = append(container.Env, corev1.EnvVar{Name: variable, Value: strings.Repeat("x", 56)})
		fmt.Fprintf(&managed, `"k:{\"name\":\"%s\"}":{".":{},"f:name":{},"f:value":{}},`, variable)
	}
	pod.Spec.Containers = []corev1.Container{container}
	pod.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeNotReady, Operator: "Exists", Effect: "NoExecute", TolerationSeconds: new(int64(300))}}
	pod.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager: "kube-controller-manager", Operation: "Update", FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:env":{` + managed.String() + `".":{}}}`),
	}}
	return pod
}

func in[T metav1.Object](namespace string, object T) T {
	object.SetNamespace(namespace)
	return object
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// asServed gives an object a version and UIDs of the real length, and sends it over the wire.
func asServed(object runtime.Object) runtime.Object {
	meta := object.(metav1.Object)
	long := func(uid types.UID) types.UID { return types.UID(digest(string(uid))[:36]) }
	meta.SetUID(long(meta.GetUID()))
	meta.SetResourceVersion("123456789")
	for i, owner := range meta.GetOwnerReferences() {
		meta.GetOwnerReferences()[i].UID = long(owner.UID)
	}
	wire := object.(interface {
		Marshal() ([]byte, error)
		Unmarshal([]byte) error
		Reset()
	})
	// Neither fails for an object that was built in memory.
	encoded, _ := wire.Marshal()
	wire.Reset()
	_ = wire.Unmarshal(encoded)
	return object
}
