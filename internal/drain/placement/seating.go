package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Seating asks which of some pods could move now. Unlike a Drain, it leaves a pod that finds no node where it is.
type Seating struct {
	// Coming stand for replacements that have no node yet, or do not exist yet. They choose first.
	Coming []*cluster.Pod
	// Leaving choose in their order. Their nodes take no pod.
	Leaving []*cluster.Pod
	// Placeholders are those that have a node, by the pod that each is for.
	Placeholders map[types.UID]*cluster.Pod
}

// sampleSize is how many nodes are tried before all of them are. In a large cluster with room, that is usually enough.
const sampleSize = 50

// Seat says why each leaving pod that finds no node finds none. It needs only a snapshot, and so does not know
// about devices or volume limits.
func Seat(snapshot cluster.Snapshot, seating Seating) (*Planner, map[types.UID]Obstacle) {
	nodes := slices.DeleteFunc(snapshot.Nodes(), func(node *cluster.Node) bool { return !node.Ready || node.Cordoned || node.Leaving })
	// The newest have had the least time to fill.
	slices.SortStableFunc(nodes, func(a, b *cluster.Node) int { return b.ReadySince.Compare(a.ReadySince) })
	for size := min(sampleSize, len(nodes)); ; size = len(nodes) {
		p := NewPlanner(snapshot, inventoryFor(snapshot, seating, nodes[:size]))
		stranded := p.seat(seating)
		if size == len(nodes) || !slices.ContainsFunc(slices.Collect(maps.Values(stranded)), func(o Obstacle) bool { return o.NewNodeHelps }) {
			return p, stranded
		}
	}
}

func (p *Planner) seat(seating Seating) map[types.UID]Obstacle {
	t := newTrial(p, sets.New[string]())
	for _, pod := range seating.Leaving {
		t.from.Insert(pod.Node)
	}
	for _, pod := range seating.Coming {
		like := *pod
		like.Terminating, like.Phase = false, corev1.PodPending
		t.place(t.replacementOf(p.tenantOf(&like), nil))
	}
	for _, pod := range seating.Leaving {
		if tenant := p.tenants[pod.UID]; tenant != nil && tenant.isWithin(p.hosts[pod.Node]) {
			t.seat(tenant, seating.Placeholders[pod.UID])
		}
	}
	return t.Stranded
}

// isWithin is false of a pod that runs on a node which, by its status, has no such resources. Something else,
// such as a DeviceClass, provides them, so nothing is known about the other nodes either.
func (pod *placedPod) isWithin(own *host) bool {
	for name := range pod.amounts {
		if _, has := own.Status.Allocatable[name]; !has {
			return false
		}
	}
	return true
}

func (t *trial) seat(pod *placedPod, placeholder *cluster.Pod) {
	before := len(t.undo)
	t.remove(pod, t.hosts[pod.Node])
	if placeholder != nil {
		// An earlier pod may have preempted it.
		if held := t.tenants[placeholder.UID]; held != nil && slices.Contains(t.hosts[held.Node].tenants, held) {
			t.remove(held, t.hosts[held.Node])
			t.freed = append(t.freed, t.hosts[held.Node])
		}
	}
	heir, modest := t.replacementOf(pod, nil), *pod.needs
	// To push out a pod is to move the outage, unless it runs below the default priority in order to be pushed out.
	heir.needs, modest.priority = &modest, min(pod.priority, 0)
	if _, placed := t.place(heir); placed {
		return
	}
	t.Stranded[pod.UID] = t.obstacleTo(heir)
	t.rollBackTo(before)
	// One that has to be near a pod that stays needs the same new node.
	for _, other := range t.hosts[pod.Node].tenants {
		if t.Stranded[other.UID].PlaceholderHelps() && slices.ContainsFunc(pod.near, func(near *term) bool { return slices.Contains(other.matchedBy, near) }) {
			t.Stranded[pod.UID] = t.Stranded[other.UID]
		}
	}
}
