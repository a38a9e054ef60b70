package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// inventoryFor returns as much of an Inventory as a snapshot has, and a Simulation depends on. With a sample, it leaves
// out the other nodes' pods, apart from those that a rule of the moving pods may select.
func inventoryFor(snapshot cluster.Snapshot, simulation Simulation, sample []*cluster.Node) *Inventory {
	r := rowReader{Inventory: NewInventory(), snapshot: snapshot, known: map[equivalenceClass]*needs{}}
	r.sample, r.placeholders = sets.New[string](), map[string][]*cluster.Pod{}
	for _, node := range sample {
		r.sample.Insert(node.Name)
		r.readNode(node)
		r.readPods(snapshot.PodsOn(node.Name))
	}
	for _, pod := range simulation.Placeholders {
		r.placeholders[pod.Node] = append(r.placeholders[pod.Node], pod)
	}
	r.readPods(slices.Collect(maps.Values(simulation.Placeholders)))

	moving, neighbourhoods := slices.Concat(simulation.Pending, simulation.Leaving), sets.New[string]()
	r.readPods(moving)
	for _, pod := range moving {
		if node := snapshot.Node(pod.Node); node != nil {
			r.readNode(node)
		}
		r.readVolumes(pod)
		if r.pods[pod.UID].looksBeyondItsNode() {
			neighbourhoods.Insert(pod.Namespace)
		}
	}
	if neighbourhoods.Len() > 0 {
		for _, node := range snapshot.Nodes() {
			r.readNode(node)
		}
		for namespace := range neighbourhoods {
			r.readPods(snapshot.PodsIn(namespace))
		}
	}
	return r.Inventory
}

func (n *needs) looksBeyondItsNode() bool {
	return len(n.affinity)+len(n.spreads) > 0 || slices.ContainsFunc(n.antiAffinity, func(t *term) bool { return t.topologyKey != corev1.LabelHostname })
}

type rowReader struct {
	*Inventory
	snapshot cluster.Snapshot
	known    map[equivalenceClass]*needs
}

// equivalenceClass is a set of pods that the scheduler treats alike, and that can so share one record.
type equivalenceClass struct {
	cluster.Needs
	owner     types.UID
	namespace string
}

func (r rowReader) readNode(node *cluster.Node) {
	if r.nodes[node.Name] == nil {
		r.addNode(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels},
			Spec:       corev1.NodeSpec{Taints: node.Taints, Unschedulable: node.Cordoned}, Status: corev1.NodeStatus{Allocatable: node.Allocatable},
		})
	}
}

func (r rowReader) readPods(pods []*cluster.Pod) {
	for _, pod := range pods {
		class := equivalenceClass{pod.Needs, pod.Owner.UID, pod.Namespace}
		if known := r.known[class]; known != nil && len(known.ephemeral) == 0 {
			r.pods[pod.UID] = known
			continue
		}
		r.addPod(&corev1.Pod{Spec: pod.Needs.Spec(), ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Labels: pod.Labels, OwnerReferences: []metav1.OwnerReference{{Kind: pod.Owner.Kind}},
		}})
		// addPod took the pod for unscheduled, because that spec has no nodeName. The Simulation says which really are.
		delete(r.unscheduled, pod.UID)
		r.known[class] = r.pods[pod.UID]
	}
}

func (r rowReader) readVolumes(pod *cluster.Pod) {
	for _, claim := range pod.Claims {
		if bound := r.snapshot.VolumeOf(pod.Namespace, claim); bound != nil {
			r.addVolume(&corev1.PersistentVolume{
				ObjectMeta: metav1.ObjectMeta{Name: bound.Name, Labels: bound.Zones},
				Spec: corev1.PersistentVolumeSpec{
					ClaimRef: &corev1.ObjectReference{Namespace: pod.Namespace, Name: claim}, NodeAffinity: &corev1.VolumeNodeAffinity{Required: bound.Reach},
				},
			})
		}
	}
}
