package simulation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// symptoms are what an outsider can see to be wrong with a node.
type symptoms struct{ down, pressure, taint, daemon bool }

func (s symptoms) any() bool { return s != symptoms{} }

// since leaves out those that the node had before.
func (s symptoms) since(before symptoms) symptoms {
	return symptoms{down: s.down, pressure: s.pressure && !before.pressure, taint: s.taint && !before.taint, daemon: s.daemon && !before.daemon}
}

// nodeIn returns the API server's own Node, at the version that a snapshot has, or nil.
func (w *world) nodeIn(snapshot cluster.Snapshot, name string) *corev1.Node {
	if node := snapshot.Node(name); node != nil {
		return w.nodes.at(node.ResourceVersion)
	}
	return nil
}

// storedPods does the same for some of a snapshot's pods.
func (w *world) storedPods(seen []*cluster.Pod) (pods []*corev1.Pod) {
	for _, pod := range seen {
		pods = append(pods, w.pods.at(pod.ResourceVersion))
	}
	return pods
}

func (w *world) symptomsIn(snapshot cluster.Snapshot, node *corev1.Node) symptoms {
	found := symptoms{down: !isReady(node), pressure: hasPressure(node), taint: hasTaint(node, startupTaint)}
	for _, pod := range w.storedPods(snapshot.PodsOn(node.Name)) {
		found.daemon = found.daemon || pod.Labels["app"] == network && !isServing(pod)
	}
	return found
}

// outset is what the cluster was like when a drain started.
type outset struct {
	symptoms symptoms
	// sound has the nodes that had no symptom.
	sound sets.Set[types.UID]
}

func (p *reconcile) noteOutset(drain *v1.NodeDrain, l *life) {
	l.outset = outset{sound: sets.New[types.UID]()}
	for _, seen := range p.snapshot.Nodes() {
		node := p.nodeIn(p.snapshot, seen.Name)
		found := p.symptomsIn(p.snapshot, node)
		// A watch may not have shown the pod yet.
		found.daemon = found.daemon || p.hasDefects && !slices.ContainsFunc(p.snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool { return pod.Labels["app"] == network })
		// Times are in whole seconds, so a node from the same second may be a replacement.
		if !found.any() && !isBeingRemoved(node) && node.CreationTimestamp.Before(drain.Status.StartedAt) {
			l.outset.sound.Insert(node.UID)
		}
		if node.UID == drain.Spec.NodeUID {
			l.outset.symptoms = found
		}
	}
}

// judgeHealth is for a drain with a slot that completes. Only its afterReturn can keep the slot any longer.
func (p *reconcile) judgeHealth(drain *v1.NodeDrain, l *life) {
	status, request := drain.Status, p.snapshot.RequestOf(drain)
	if drain.Spec.Mode != v1.ModeMaintain || status.StartedAt == nil || request == nil {
		return
	}
	node := p.nodeIn(p.snapshot, drain.Spec.NodeName)
	switch {
	case status.Reason == v1.ReasonNodeDeleted && status.DrainedAt != nil && !request.Spec.AcceptUnrecovered:
		p.judgeReplacement(drain, l)
	case status.Reason == v1.ReasonReturned && node != nil && node.UID == drain.Spec.NodeUID:
		found := p.symptomsIn(p.snapshot, node).since(l.outset.symptoms)
		if found.taint = found.taint && !request.Spec.AcceptNodeChanges; found.any() {
			p.breach("13: the slot of a broken node is freed", drain.Name)
		}
	}
}

// judgeReplacement looks for a node that the pool did not have to count on when the drain started. One that has a slot of its own
// will do in any state, since its drain waits for it.
func (p *reconcile) judgeReplacement(drain *v1.NodeDrain, l *life) {
	// An autoscaler that removes a node decides for itself whether to replace it.
	wasRemoved := slices.ContainsFunc(p.nodes.log, func(c change) bool {
		node := c.object.(*corev1.Node)
		return node.UID == drain.Spec.NodeUID && hasTaint(node, names.KarpenterTaint)
	})
	if wasRemoved || !l.outset.sound.Has(drain.Spec.NodeUID) || sharesSlot(p.snapshot.DrainsOn(l.node), drain) {
		return
	}
	if slices.ContainsFunc(p.snapshot.Drains(), func(other *v1.NodeDrain) bool {
		return other.Status.Slot != nil && !l.outset.sound.Has(other.Spec.NodeUID)
	}) {
		return
	}
	for _, seen := range p.snapshot.Nodes() {
		if node := p.nodeIn(p.snapshot, seen.Name); !l.outset.sound.Has(node.UID) && !p.symptomsIn(p.snapshot, node).any() {
			p.reach("a node is replaced")
			return
		}
	}
	if !p.havePoolsChanged() {
		p.breach("13: a slot is freed with no sound replacement", drain.Name)
	}
}

// sharesSlot reports whether another drain of the same node has a slot too, and so can be the one to wait for the node.
func sharesSlot(drains []*v1.NodeDrain, drain *v1.NodeDrain) bool {
	return slices.ContainsFunc(drains, func(other *v1.NodeDrain) bool {
		return other.Name != drain.Name && other.Spec.NodeUID == drain.Spec.NodeUID && other.Status.Slot != nil
	})
}

// havePoolsChanged is true if a node may ever have moved from one pool to another, and so have made up for a deleted one.
func (w *world) havePoolsChanged() bool {
	return w.relabelled || slices.ContainsFunc(w.pools.log, func(c change) bool { return c.gone || !slices.Contains(poolNames, c.name) })
}

// judgeReturn is for a node that has just been uncordoned. A drain that is cancelled gives it back as it is.
func (p *reconcile) judgeReturn(node *corev1.Node) {
	for _, drain := range p.snapshot.DrainsOn(node.Name) {
		l, request := p.lifeOf(drain.Name, node.Name), p.snapshot.RequestOf(drain)
		isCancelled := drain.Spec.Cancel || drain.DeletionTimestamp != nil || request == nil || request.Spec.Cancel || request.DeletionTimestamp != nil
		isReturning := drain.Spec.Mode == v1.ModeMaintain && drain.Status.DrainedAt != nil && !drain.Status.Phase.Finished() && l.holding && !l.erased
		if isReturning && !isCancelled && hasPressure(node) && !l.outset.symptoms.pressure {
			p.breach("13: a node with a full disk is uncordoned", drain.Name)
		}
	}
}

// judgeHealthAtRest looks for a broken node that its drain says nothing of.
func (w *world) judgeHealthAtRest() {
	snapshot := w.leaders[0].store.Snapshot()
	for _, drain := range w.drains.rows {
		node, status := w.nodes.get(drain.Spec.NodeName), drain.Status
		if drain.Spec.Mode != v1.ModeMaintain || status.Phase != v1.PhaseReturning || node == nil {
			continue
		}
		found := w.symptomsIn(snapshot, node).since(w.lifeOf(drain.Name, node.Name).outset.symptoms)
		switch {
		case !found.any() || found.down:
		case node.UID != drain.Spec.NodeUID:
			w.reach("a replacement is broken")
		case status.Error != nil:
			w.reach("a broken node is an error")
		case status.ActiveHook() == nil && !sharesSlot(w.drains.rows, drain) && (found.pressure || found.daemon && w.defectOf(node) == daemonCrashes):
			w.breach("13: a broken node is no error", drain.Name)
		default:
			w.reach("a broken node keeps its slot")
		}
	}
}
