package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// trial changes a Planner's cluster, and can take the changes back.
type trial struct {
	*Planner
	Outcome
	from sets.Set[string]
	undo []func()
	// freed are the nodes that lost pods to preemption or a placeholder, and so may have more room than they began with.
	freed []*nodeInfo
	// lost caches domainsLost.
	lost map[*topology]int
}

func newTrial(p *Planner, from sets.Set[string]) *trial {
	return &trial{Planner: p, from: from, lost: map[*topology]int{}, Outcome: Outcome{
		Stranded: map[types.UID]Obstacle{}, Unsurged: map[types.UID]Obstacle{}, Preempted: map[types.UID][]*cluster.Pod{},
		Unjudged: map[types.UID]string{}, Used: sets.New[string](),
	}}
}

// rollBackTo takes back all but the first changes.
func (t *trial) rollBackTo(changes int) {
	for _, undo := range slices.Backward(t.undo[changes:]) {
		undo()
	}
	t.undo = t.undo[:changes]
}

// replacementInfo is what only a replacement has.
type replacementInfo struct {
	// budget allows one more disruption when the replacement starts.
	budget *cluster.Budget
	// boundTo is the node that its template names.
	boundTo string
	// mayFitAnyway means that the filters here could refuse a node that the scheduler takes.
	mayFitAnyway bool
}

// replacementOf returns a copy of the pod, with new ones of the volumes and claims that end with it.
func (t *trial) replacementOf(pod *podInfo, budget *cluster.Budget) *podInfo {
	replacement := *pod
	replacement.replaces = &replacementInfo{budget: budget}
	if !moves(pod.Pod) {
		return &replacement
	}
	t.doubt(&replacement, pod.doubt)
	if own := t.inventory.templates[pod.Owner.UID]; own != nil {
		if replacement.replaces.boundTo = own.node; own.gate != "" {
			t.doubt(&replacement, gated(own.gate))
		}
	}
	if len(pod.ephemeral) > 0 {
		replacement.volumes = slices.Clone(pod.volumes)
		for i, v := range replacement.volumes {
			if v.isEphemeral {
				var doubt string
				replacement.volumes[i], doubt = t.inventory.renewed(v)
				t.doubt(&replacement, doubt)
			}
		}
	}
	var known bool
	if replacement.claims, known = t.devices.Renewed(pod.devices); !known {
		t.doubt(&replacement, "a ResourceClaim was not found in resource.k8s.io/v1")
	}
	return &replacement
}

// doubt records why the real scheduler may decide otherwise about a pod. Only the first reason is kept.
func (t *trial) doubt(pod *podInfo, why string) {
	if why != "" {
		t.Unjudged[pod.UID] = cmp.Or(t.Unjudged[pod.UID], why)
	}
}

// place finds a replacement a node, by preemption if it must.
func (t *trial) place(pod *podInfo) (victims []*podInfo, placed bool) {
	if !moves(pod.Pod) || pod.replaces.boundTo != "" {
		return nil, false
	}
	s := t.searchFor(pod)
	if s.isTiedByVolumes() {
		return nil, false
	}
	node := s.find()
	if node == nil {
		node, victims = s.preempt()
	}
	if node == nil {
		t.doubtFailure(s)
		return nil, false
	}
	for _, victim := range victims {
		t.remove(victim, node)
	}
	if len(victims) > 0 && !slices.Contains(t.freed, node) {
		t.freed = append(t.freed, node)
	}
	t.Used.Insert(node.Name)
	t.occupy(pod, node, 1)
	t.undo = append(t.undo, func() { t.occupy(pod, node, -1) })
	if len(pod.claims) > 0 {
		t.undo = append(t.undo, t.devices.Reserve(pod.claims, s.allocation))
	}
	return victims, true
}

// doubtFailure notes why a search that found no node proves nothing.
func (t *trial) doubtFailure(s *search) {
	if s.err != nil {
		s.pod.replaces.mayFitAnyway = true
		t.doubt(s.pod, fmt.Sprintf("devices could not be chosen (%v)", s.err))
	}
	for _, name := range slices.Sorted(maps.Keys(s.pod.amounts)) {
		if t.inventory.devices.Provides(name) {
			s.pod.replaces.mayFitAnyway = true
			t.doubt(s.pod, fmt.Sprintf("a DeviceClass provides the resource %s", name))
		}
	}
}

func (t *trial) remove(pod *podInfo, node *nodeInfo) {
	t.occupy(pod, node, -1)
	t.undo = append(t.undo, func() { t.occupy(pod, node, 1) })
	if len(pod.claims) > 0 {
		t.undo = append(t.undo, t.devices.Release(pod.claims))
	}
}
