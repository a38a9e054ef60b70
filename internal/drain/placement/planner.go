package placement

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/placement/dra"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Planner tries out drains, each from the cluster as it is. It is not safe for concurrent use.
type Planner struct {
	snapshot  cluster.Snapshot
	inventory *Inventory
	nodeInfos map[string]*nodeInfo
	existing  map[types.UID]*podInfo
	podInfoOf func(*cluster.Pod) *podInfo
	// unschedulable are each budget's pods that are Pending already, and so use up some of its disruptions.
	unschedulable map[*cluster.Budget][]*podInfo
	// lowestPriority is that of any existing pod. A pod with no higher priority need not look for one to preempt.
	lowestPriority int32
	nodeIndex
	topologies map[topologyKey]*topology

	// The rest changes during a trial.
	affinityCounts
	// spreadOver counts the pods that a constraint selects, on each node that has any.
	spreadOver map[*spread]map[*nodeInfo]int
	// mounted counts the pods that use each ReadWriteOncePod volume.
	mounted map[*volume]int
	devices *dra.State
}

type nodeInfo struct {
	*corev1.Node
	isOpen bool
	// idle is what is free as the cluster is, and free what is free at this point of a trial.
	idle, free amounts
	pods       []*podInfo
	// attached are the volumes that have a VolumeAttachment here, whether or not a pod uses them.
	attached []*volume
}

// podInfo is a pod, or the replacement of one.
type podInfo struct {
	*cluster.Pod
	*needs
	matchedBy []*term
	countedBy []*spread
	volumes   []*volume
	claims    []*dra.Claim
	// replaces is set on a replacement.
	replaces *replacementInfo
}

// NewPlanner returns a Planner for the nodes and pods that both the snapshot and the inventory have.
func NewPlanner(snapshot cluster.Snapshot, inventory *Inventory) *Planner {
	p := &Planner{
		snapshot: snapshot, inventory: inventory, nodeInfos: map[string]*nodeInfo{}, existing: make(map[types.UID]*podInfo, len(inventory.pods)),
		unschedulable: map[*cluster.Budget][]*podInfo{}, lowestPriority: math.MaxInt32, nodeIndex: newNodeIndex(), topologies: map[topologyKey]*topology{},
		affinityCounts: affinityCounts{matched: map[domain]int{}, antiAffine: map[domain]int{}, matchedAnywhere: map[*term]int{}},
		spreadOver:     map[*spread]map[*nodeInfo]int{}, mounted: map[*volume]int{}, devices: dra.NewState(inventory.devices),
	}
	p.podInfoOf = p.matcher()
	for _, row := range snapshot.Nodes() {
		if inventory.nodes[row.Name] == nil {
			continue
		}
		node := p.addNodeInfo(row)
		for _, pod := range append(snapshot.PodsOn(row.Name), inventory.placeholders[row.Name]...) {
			if existing := p.podInfoOf(pod); existing != nil {
				p.existing[pod.UID], p.lowestPriority = existing, min(p.lowestPriority, existing.priority)
				p.occupy(existing, node, 1)
			}
		}
		node.idle = maps.Clone(node.free)
	}
	for _, name := range slices.SortedFunc(maps.Values(inventory.unscheduled), func(a, b types.NamespacedName) int { return cmp.Compare(a.Name, b.Name) }) {
		if pod := snapshot.Pod(name.Namespace, name.Name); pod != nil && pod.Node == "" && pod.Unschedulable && moves(pod) {
			if waiting, budgets := p.podInfoOf(pod), snapshot.BudgetsOver(pod); waiting != nil && len(budgets) == 1 {
				p.unschedulable[budgets[0]] = append(p.unschedulable[budgets[0]], waiting)
			}
		}
	}
	return p
}

func (p *Planner) addNodeInfo(row *cluster.Node) *nodeInfo {
	object := p.inventory.nodes[row.Name]
	node := &nodeInfo{Node: object, free: amountsOf(object.Status.Allocatable)}
	p.nodeInfos[row.Name] = node
	// A node that is not Ready, or is being removed, takes no pod. One that tolerates its taints would not stay Ready there.
	if row.Ready && !row.Leaving && (p.inventory.sample == nil || p.inventory.sample.Has(row.Name)) {
		p.open, node.isOpen = append(p.open, node), true
	}
	for _, attachment := range p.snapshot.AttachmentsOn(row.Name) {
		if v := p.inventory.volumes[attachment.Volume]; v != nil {
			node.attached = append(node.attached, v)
		}
	}
	return node
}

// matcher returns the function that works out which rules select a pod. That returns nil for a pod which
// takes no room, or soon will not.
func (p *Planner) matcher() func(*cluster.Pod) *podInfo {
	termsIn, spreadsIn := map[string][]*term{}, map[string][]*spread{}
	for _, key := range slices.Sorted(maps.Keys(p.inventory.terms)) {
		t := p.inventory.terms[key]
		termsIn[t.home] = append(termsIn[t.home], t)
	}
	for _, rule := range p.inventory.spreads {
		spreadsIn[rule.namespace], p.spreadOver[rule] = append(spreadsIn[rule.namespace], rule), map[*nodeInfo]int{}
	}
	return func(pod *cluster.Pod) *podInfo {
		own := p.inventory.pods[pod.UID]
		if own == nil || !pod.Live() {
			return nil
		}
		found := &podInfo{Pod: pod, needs: own, volumes: p.inventory.volumesOf(pod, own), claims: p.devices.Claims(own.devices)}
		for _, terms := range [][]*term{termsIn[pod.Namespace], termsIn[""]} {
			for _, t := range terms {
				if t.matches(p.snapshot, pod) {
					found.matchedBy = append(found.matchedBy, t)
				}
			}
		}
		for _, rule := range spreadsIn[pod.Namespace] {
			if rule.counts(pod) {
				found.countedBy = append(found.countedBy, rule)
			}
		}
		return found
	}
}

// moves reports whether a pod gets a replacement that may go to another node.
func moves(pod *cluster.Pod) bool { return pod.Owner.UID != "" && !pod.Static && !pod.OfDaemonSet() }

// occupy puts a pod on a node with a delta of 1, and takes it off with -1. It leaves the pod's devices alone.
func (p *Planner) occupy(pod *podInfo, node *nodeInfo, delta int) {
	held := pod.amounts
	if pod.resized != nil && pod.replaces == nil {
		held = pod.resized
	}
	for name, amount := range held {
		node.free[name] -= int64(delta) * amount
	}
	if delta > 0 {
		node.pods = append(node.pods, pod)
	} else {
		at := slices.Index(node.pods, pod)
		node.pods = slices.Delete(node.pods, at, at+1)
	}
	p.count(pod, node, delta)
	for _, rule := range pod.countedBy {
		if p.spreadOver[rule][node] += delta; p.spreadOver[rule][node] == 0 {
			delete(p.spreadOver[rule], node)
		}
	}
	for _, v := range pod.volumes {
		if v.onePod {
			p.mounted[v] += delta
		}
	}
}

// disruptionsAllowedBy returns how many of a budget's pods may be missing once all that can start have. A budget that
// never allows an eviction counts as not limited: the pre-check reports it, and no placement would open it.
func (p *Planner) disruptionsAllowedBy(budget *cluster.Budget) (allowed int, limited bool) {
	spare := int(budget.ExpectedPods - budget.DesiredHealthy)
	if allowed = spare - len(p.unschedulable[budget]); budget.DisruptionsAllowed() > 0 {
		return max(allowed, int(budget.DisruptionsAllowed())), true
	}
	return allowed, spare > 0
}

// NodesLike returns a pod's own node, and the others that its selectors and tolerations allow.
func (p *Planner) NodesLike(pod *cluster.Pod) []*cluster.Node {
	var nodes []*cluster.Node
	if own := p.snapshot.Node(pod.Node); own != nil {
		nodes = append(nodes, own)
	}
	for _, node := range p.eligibleFor(p.inventory.pods[pod.UID].constraint).tolerated {
		nodes = append(nodes, p.snapshot.Node(node.Name))
	}
	return nodes
}
