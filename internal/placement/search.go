package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Obstacle is why a pod finds no node.
type Obstacle struct {
	// Why is a clause, such as "no other node is schedulable".
	Why    string
	Remedy string
	// NewNodeHelps means that a node which an autoscaler adds could take the pod.
	NewNodeHelps bool
	Scope        Scope
}

// Scope is which pods an Obstacle's words are true of.
type Scope int

// The scopes.
const (
	Replicas Scope = iota
	ThisPod
	EveryPod
)

// search is one pod's look for a node.
type search struct {
	*Planner
	pod     *tenant
	from    sets.Set[string]
	volumes []*volume
	choices *choices
}

func (s search) find() *host {
	if s.isTied() {
		return nil
	}
	return s.choices.find(func(node *host) bool {
		return s.isWithinReach(node) && s.pod.fitsIn(node.free) && s.suitsNeighbours(node)
	})
}

// isTied reports whether the pod's volumes rule out every node that stays. For a local volume, that takes no search.
func (s search) isTied() bool {
	return len(s.volumes) > 0 && !slices.ContainsFunc(s.around(s.volumes[0]), func(nodes []*host) bool { return first(nodes, s.isWithinReach) != nil })
}

func (s search) stays(node *host) bool { return !s.from.Has(node.Name) }

func (s search) isWithinReach(node *host) bool {
	return s.stays(node) && !slices.ContainsFunc(s.volumes, func(v *volume) bool {
		reaches, _ := v.reach.Match(node.Node)
		return !reaches
	})
}

func (s search) suitsNeighbours(node *host) bool {
	return s.repelledBy(s.pod, node) == nil && s.misses(s.pod, node) == nil
}

func first(nodes []*host, is func(*host) bool) *host {
	if i := slices.IndexFunc(nodes, is); i >= 0 {
		return nodes[i]
	}
	return nil
}

// obstacle narrows the nodes down one constraint at a time, and blames the one that leaves none.
func (s search) obstacle() Obstacle {
	if first(s.open, s.stays) == nil {
		return Obstacle{Why: "no other node is Ready and schedulable", Remedy: "add a node, or uncordon one", NewNodeHelps: true, Scope: EveryPod}
	}
	if s.isTied() {
		return s.tiedByVolume()
	}
	selected := first(s.choices.selected, s.isWithinReach)
	if selected == nil {
		return Obstacle{Why: "no " + s.candidate() + " matches " + s.pod.wish(), Remedy: "add such a node, or relax that constraint", NewNodeHelps: true}
	}
	tolerated := first(s.choices.tolerated, s.isWithinReach)
	if tolerated == nil {
		taint, _ := s.pod.untolerated(selected)
		return Obstacle{
			Why:    fmt.Sprintf("each %s that it could use has a taint that it does not tolerate, such as %s on %s", s.candidate(), taint.ToString(), selected.Name),
			Remedy: "add a node without the taint, or tolerate it", NewNodeHelps: true,
		}
	}
	if first(s.choices.tolerated, func(node *host) bool { return s.isWithinReach(node) && s.suitsNeighbours(node) }) != nil {
		return Obstacle{
			Why:    fmt.Sprintf("no %s that it could use has room for %s", s.candidate(), s.pod.size()),
			Remedy: "add a node, or lower its requests", NewNodeHelps: true,
		}
	}
	if t := s.repelledBy(s.pod, tolerated); t != nil {
		return Obstacle{
			Why:    fmt.Sprintf("a required anti-affinity (%s, by %s) rules out each %s", t.pods, t.topologyKey, s.candidate()),
			Remedy: "add a node, or make the anti-affinity preferred", NewNodeHelps: true,
		}
	}
	t := s.misses(s.pod, tolerated)
	return Obstacle{
		Why:    fmt.Sprintf("no %s satisfies its required pod affinity (%s, by %s)", s.candidate(), t.pods, t.topologyKey),
		Remedy: "move the pods that it follows too, or make the affinity preferred",
	}
}

func (s search) candidate() string {
	if len(s.volumes) > 0 {
		return "other node within reach of its volume"
	}
	return "other node"
}

func (s search) tiedByVolume() Obstacle {
	var ties []string
	for _, v := range s.volumes {
		ties = append(ties, fmt.Sprintf("volume %s is tied to %s", v.name, v.where))
	}
	obstacle := Obstacle{Why: "its " + strings.Join(ties, " and its "), Scope: ThisPod}
	if strings.Contains(obstacle.Why, corev1.LabelHostname+"=") {
		obstacle.Remedy = "move its data first, or let it be Pending until the node is back"
		return obstacle
	}
	obstacle.Why += ", where no other node is schedulable"
	obstacle.Remedy, obstacle.NewNodeHelps = "add a node there", true
	return obstacle
}

func (s *shape) wish() string {
	var parts []string
	if len(s.spec.NodeSelector) > 0 {
		parts = append(parts, fmt.Sprintf("its nodeSelector (%s)", labels.Set(s.spec.NodeSelector)))
	}
	if required := requiredNodes(&s.spec); required != nil {
		parts = append(parts, fmt.Sprintf("its node affinity (%s)", describe(required)))
	}
	return strings.Join(parts, " and ")
}

func (s *shape) size() string {
	if len(s.requests) == 0 {
		return "one more pod"
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s.requests)) {
		parts = append(parts, fmt.Sprintf("%s %s", name, new(s.requests[name])))
	}
	return "its requests (" + strings.Join(parts, ", ") + ")"
}
