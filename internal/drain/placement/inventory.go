// Package placement plays a drain through, and tells which replacements would find no node and which
// PodDisruptionBudgets would then stay closed. It is pure.
//
// It follows the filters and the preemption of the default kube-scheduler. Of several nodes that pass, it
// takes the first, where the scheduler takes the best. What it cannot judge, it reports as such.
//
// It takes the first node that fits, where the scheduler takes the best, and none that is not Ready or is being removed. It cannot
// judge a pod with another scheduler, a scheduling gate or group, claims before Kubernetes 1.34, an ephemeral volume that depends on
// storage capacity, or an in-tree disk without a claim.
package placement

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/drain/placement/dra"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Inventory is what the scheduler would go by, besides the snapshot. Pods that ask for the same share
// one record of it. It is not safe for concurrent use.
type Inventory struct {
	nodes map[string]*corev1.Node
	pods  map[types.UID]*needs
	// unscheduled are the pods that have no node.
	unscheduled map[types.UID]types.NamespacedName
	shapes      map[shapeKey]*shape
	// lastShape is that of the pod that was added last, and lastSpec its spec.
	lastShape *shape
	lastSpec  corev1.PodSpec
	// constraints, terms and spreads are by their encodings.
	constraints map[string]*constraint
	terms       map[string]*term
	spreads     map[string]*spread
	// templates are by workload, and antiAffinities by namespace.
	templates      map[types.UID]*template
	antiAffinities map[string][]antiAffinityTerm
	storage
	devices *dra.Inventory

	// placeholders are by the nodes that they are bound to.
	placeholders map[string][]*cluster.Pod
	// sample names the only nodes that can take a pod, unless it is nil.
	sample sets.Set[string]
	// selectsNamespaces means that a term goes by the labels of namespaces.
	selectsNamespaces bool
	// declaresFeatures means that a node does. Otherwise the scheduler is too old to ask for any.
	declaresFeatures bool
}

// needs is what one pod asks of a node and its neighbours.
type needs struct {
	*shape
	affinity, antiAffinity []*term
	spreads                []*spread
	ports                  []corev1.ContainerPort
	// resized is what the pod holds on its node, where that is not what its replacement asks for.
	resized amounts
	// ephemeral names the claims that end with the pod, and so tie its replacement to nothing.
	ephemeral []string
	// inline are the disks that it mounts without a claim.
	inline  []*volume
	devices []dra.Ref
	// doubt says why the pod's own spec keeps its replacement from being judged, or is empty.
	doubt    string
	priority int32
	preempts bool
}

// NewInventory returns an empty Inventory.
func NewInventory() *Inventory {
	return &Inventory{
		nodes: map[string]*corev1.Node{}, pods: map[types.UID]*needs{}, unscheduled: map[types.UID]types.NamespacedName{},
		shapes: map[shapeKey]*shape{}, constraints: map[string]*constraint{}, terms: map[string]*term{}, spreads: map[string]*spread{},
		templates: map[types.UID]*template{}, antiAffinities: map[string][]antiAffinityTerm{},
		storage: newStorage(), devices: dra.NewInventory(),
	}
}

// Add records an object, if it is of a kind that bears on placement.
func (inv *Inventory) Add(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Pod:
		inv.addPod(object)
	case *corev1.Node:
		inv.addNode(object)
	case *corev1.PersistentVolume:
		inv.addVolume(object)
	case *storagev1.CSINode:
		inv.csiNodes[object.Name] = object.Spec.Drivers
	case *storagev1.CSIDriver:
		inv.drivers[object.Name] = object.Spec
	case *storagev1.StorageClass:
		inv.classes[object.Name] = object
	case *appsv1.Deployment:
		inv.addTemplate(object, &object.Spec.Template, object.Status.Replicas)
	case *appsv1.ReplicaSet:
		inv.addTemplate(object, &object.Spec.Template, object.Status.Replicas)
	case *appsv1.StatefulSet:
		inv.addTemplate(object, &object.Spec.Template, object.Status.Replicas)
	case *corev1.ReplicationController:
		inv.addTemplate(object, object.Spec.Template, object.Status.Replicas)
	case *batchv1.Job:
		inv.addTemplate(object, &object.Spec.Template, object.Status.Active)
	default:
		inv.devices.Add(object)
	}
}

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

func (inv *Inventory) addNode(node *corev1.Node) {
	// A node that is closed ahead is opened again for a service's pod that finds no other.
	taints := slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool { return taint.Key == v1.ClosedTaint })
	// The node controller adds the taint a moment after a cordon. Add it here, so that taints alone decide.
	if node.Spec.Unschedulable && !slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return taint.MatchTaint(&cordon) }) {
		taints = append(slices.Clip(taints), cordon)
	}
	inv.declaresFeatures = inv.declaresFeatures || len(node.Status.DeclaredFeatures) > 0
	inv.nodes[node.Name] = &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels},
		Spec:       corev1.NodeSpec{Taints: taints, Unschedulable: node.Spec.Unschedulable},
		Status:     corev1.NodeStatus{Allocatable: node.Status.Allocatable, DeclaredFeatures: node.Status.DeclaredFeatures},
	}
}

func (inv *Inventory) addPod(pod *corev1.Pod) {
	own := &needs{
		shape: inv.shapeOf(pod), antiAffinity: inv.antiAffinityOf(pod), ports: hostPortsOf(&pod.Spec), resized: resizedAmounts(pod),
		devices: dra.RefsOf(pod), priority: ptr.Deref(pod.Spec.Priority, 0),
		preempts: ptr.Deref(pod.Spec.PreemptionPolicy, corev1.PreemptLowerPriority) != corev1.PreemptNever,
	}
	own.ephemeral, own.inline = ownVolumesOf(pod)
	if isReplacedElsewhere(pod) {
		own.affinity, own.spreads, own.doubt = inv.affinityOf(pod), inv.spreadsOf(pod), doubtAbout(pod)
	}
	inv.pods[pod.UID] = own
	if pod.Spec.NodeName == "" {
		inv.unscheduled[pod.UID] = types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
	}
}

func isReplacedElsewhere(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind != "DaemonSet" && owner.Kind != "Node" })
}
