package placement

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Planner tries out drains, each from the cluster as it is. It is not safe for concurrent use.
type Planner struct {
	inventory *Inventory
	hosts     map[string]*host
	tenants   map[types.UID]*tenant
	catalogue
	neighbours
}

type host struct {
	*corev1.Node
	// idle is what is free as the cluster is, and free what is free at this point of a trial.
	idle, free amounts
}

type tenant struct {
	*cluster.Pod
	*needs
	matchedBy []*term
}

// NewPlanner returns a Planner for the pods that both the view and the inventory have.
func NewPlanner(view cluster.Snapshot, inventory *Inventory) *Planner {
	p := &Planner{
		inventory: inventory, hosts: map[string]*host{}, tenants: map[types.UID]*tenant{}, catalogue: newCatalogue(),
		neighbours: neighbours{matched: map[domain]int{}, repelling: map[domain]int{}, matchedAnywhere: map[*term]int{}},
	}
	termsIn := map[string][]*term{}
	for _, t := range inventory.terms {
		termsIn[t.home] = append(termsIn[t.home], t)
	}
	for _, row := range view.Nodes() {
		object := inventory.nodes[row.Name]
		node := &host{Node: object, free: amountsOf(object.Status.Allocatable)}
		p.hosts[row.Name] = node
		if row.Ready && !row.Cordoned && !row.Leaving {
			p.open = append(p.open, node)
		}
		for _, pod := range view.PodsOn(row.Name) {
			if own := inventory.pods[pod.UID]; own != nil && pod.Live() {
				matchedBy := slices.DeleteFunc(slices.Concat(termsIn[pod.Namespace], termsIn[""]), func(t *term) bool { return !t.matches(view, pod) })
				p.tenants[pod.UID] = &tenant{Pod: pod, needs: own, matchedBy: matchedBy}
				p.occupy(p.tenants[pod.UID], node, 1)
			}
		}
		node.idle = maps.Clone(node.free)
	}
	return p
}

// Outcome is the result of a trial.
type Outcome struct {
	// Stranded says why each pod that found no node found none.
	Stranded map[types.UID]Obstacle
	// Used names the nodes that took a pod.
	Used sets.Set[string]
}

// Move takes nodes away, and looks for a place for the replacement of each of these pods. It passes over
// those that would get no replacement on another node.
func (p *Planner) Move(pods []*cluster.Pod, from sets.Set[string]) Outcome {
	return p.try(pods, from, 0)
}

// Surge is Move where each pod runs on until its replacement has a place, and so may repel it.
func (p *Planner) Surge(pods []*cluster.Pod, from sets.Set[string]) Outcome {
	return p.try(pods, from, 1)
}

// try takes as overlap how many times, 0 or 1, a pod still counts on its old node while it looks for a new one.
func (p *Planner) try(pods []*cluster.Pod, from sets.Set[string], overlap int) Outcome {
	var waiting []*tenant
	for _, pod := range pods {
		if moving := p.tenants[pod.UID]; moving != nil && pod.Owner.UID != "" && !pod.Static && !pod.OfDaemonSet() {
			waiting = append(waiting, moving)
			p.occupy(moving, p.hosts[pod.Node], -1)
			defer p.occupy(moving, p.hosts[pod.Node], 1)
		}
	}
	// A pod that follows another goes after it. Large ones go early, so that small ones do not break up their room.
	slices.SortStableFunc(waiting, func(a, b *tenant) int {
		return cmp.Or(
			cmp.Compare(len(a.near), len(b.near)),
			cmp.Compare(b.amounts[corev1.ResourceMemory], a.amounts[corev1.ResourceMemory]),
			cmp.Compare(b.amounts[corev1.ResourceCPU], a.amounts[corev1.ResourceCPU]))
	})

	outcome := Outcome{Stranded: map[types.UID]Obstacle{}, Used: sets.New[string]()}
	for _, pod := range waiting {
		s := search{Planner: p, pod: pod, from: from, volumes: p.volumesOf(pod), choices: p.choicesFor(pod.shape)}
		p.occupy(pod, p.hosts[pod.Node], overlap)
		if node := s.find(); node != nil {
			outcome.Used.Insert(node.Name)
			p.occupy(pod, node, 1)
			defer p.occupy(pod, node, -1)
		} else {
			outcome.Stranded[pod.UID] = s.obstacle()
		}
		p.occupy(pod, p.hosts[pod.Node], -overlap)
	}
	return outcome
}

// occupy puts a pod on a node with a delta of 1, and takes it off with -1.
func (p *Planner) occupy(pod *tenant, node *host, delta int) {
	for name, amount := range pod.amounts {
		node.free[name] -= int64(delta) * amount
	}
	p.count(pod, node, delta)
}

func (p *Planner) volumesOf(pod *tenant) []*volume {
	var tied []*volume
	for _, claim := range pod.Claims {
		if bound := p.inventory.volumes[pod.Namespace+"/"+claim]; bound != nil && !pod.ephemeral.Has(claim) {
			tied = append(tied, bound)
		}
	}
	return tied
}
