package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Obstacle is why a pod finds no node.
type Obstacle struct {
	// Why is a clause, such as "no other node is schedulable".
	Why    string
	Remedy string
	// NewNodeHelps means that a node which an autoscaler adds could take the pod.
	NewNodeHelps bool
	// HonoringTaintsHelps means that a node would take it if its spread constraints had nodeTaintsPolicy: Honor.
	HonoringTaintsHelps bool
	Scope               Scope
	// beyondPlaceholder means that the pod needs something that a placeholder cannot ask for.
	beyondPlaceholder bool
}

// PlaceholderHelps reports whether a placeholder would have an autoscaler add the node that the pod needs.
func (o Obstacle) PlaceholderHelps() bool { return o.NewNodeHelps && !o.beyondPlaceholder }

// Scope is which pods an Obstacle's words are true of.
type Scope int

// The scopes.
const (
	Replicas Scope = iota
	ThisPod
	EveryPod
)

func (t *trial) obstacleTo(pod *podInfo) Obstacle {
	switch {
	case !moves(pod.Pod):
		return Obstacle{Why: "no controller replaces it", Remedy: "create it again on another node once it is evicted", Scope: ThisPod}
	case pod.replaces.boundTo != "":
		return Obstacle{Why: "its template has nodeName " + pod.replaces.boundTo, Remedy: "remove nodeName from the template"}
	}
	s := t.searchFor(pod)
	obstacle := s.obstacle()
	obstacle.NewNodeHelps = obstacle.NewNodeHelps && !pod.namesItsNodes() && !slices.ContainsFunc(s.confined, (*volume).isLocal)
	obstacle.beyondPlaceholder = obstacle.beyondPlaceholder || len(pod.devices) > 0 ||
		slices.ContainsFunc(pod.affinity, func(t *term) bool { return t.topologyKey == corev1.LabelHostname })
	return obstacle
}

// obstacle narrows the nodes down one constraint at a time, and blames the one that leaves none.
func (s *search) obstacle() Obstacle {
	if first(s.open, s.stays) == nil {
		return Obstacle{Why: "no other node is Ready and schedulable", Remedy: "add a node, or uncordon one", NewNodeHelps: true, Scope: EveryPod}
	}
	if s.isTiedByVolumes() {
		return s.tiedByVolume()
	}
	selected := first(s.candidates.selected, s.canReach)
	if selected == nil {
		return Obstacle{Why: "no " + s.candidate() + " matches " + s.pod.requirements(), Remedy: "add such a node, or relax that constraint", NewNodeHelps: true}
	}
	if node, failedFilter := s.nearestMiss(); node != nil {
		obstacle := s.blame(failedFilter, node)
		obstacle.beyondPlaceholder = failedFilter == byFeatures || failedFilter == byPorts || failedFilter == byVolumeLimit
		return obstacle
	}
	taint, _ := s.pod.untolerated(selected)
	return Obstacle{
		Why:    fmt.Sprintf("each %s that it could use has a taint that it does not tolerate, such as %s on %s", s.candidate(), taint.ToString(), selected.Name),
		Remedy: "add a node without the taint, or tolerate it", NewNodeHelps: true,
	}
}

// nearestMiss returns the node that passes the most filters, and the one that it does not.
func (s *search) nearestMiss() (nearest *nodeInfo, furthest filter) {
	last := byRoom
	if len(s.pod.claims) > 0 {
		last = byDevices
	}
	for _, node := range s.candidates.tolerated {
		if !s.canReach(node) {
			continue
		}
		if failedFilter := s.failedFilter(node); nearest == nil || failedFilter > furthest {
			nearest, furthest = node, failedFilter
		}
		if furthest >= last {
			break
		}
	}
	return nearest, furthest
}

func (s *search) blame(failedFilter filter, node *nodeInfo) Obstacle {
	noneUsable := "no " + s.candidate() + " that it could use "
	switch failedFilter {
	case byFeatures:
		return Obstacle{Why: noneUsable + "declares the feature " + s.missingFeature(node), Remedy: "add or upgrade a node", NewNodeHelps: true}
	case byExclusiveVolume:
		return Obstacle{Why: fmt.Sprintf("its volume %s is ReadWriteOncePod, and in use", s.volumeInUse().name),
			Remedy: "give each pod a volume of its own", Scope: ThisPod}
	case byAntiAffinity:
		t := s.violatedAntiAffinity(s.pod, node)
		return Obstacle{
			Why:    fmt.Sprintf("a required anti-affinity (%s, by %s) rules out each %s", t.pods, t.topologyKey, s.candidate()),
			Remedy: "add a node, or make the anti-affinity preferred", NewNodeHelps: true,
		}
	case byAffinity:
		t := s.unmetAffinity(s.pod, node)
		return Obstacle{
			Why:    fmt.Sprintf("no %s satisfies its required pod affinity (%s, by %s)", s.candidate(), t.pods, t.topologyKey),
			Remedy: "move the pods that it follows too, or make the affinity preferred",
			// The pods that it follows may be in a zone that has no other node.
			NewNodeHelps: t.topologyKey != corev1.LabelHostname && s.matchedAnywhere[t] > 0,
		}
	case bySpread:
		return s.skewed(violatedSpread(s.skews, node))
	case byPorts:
		port, _ := takenPort(s.pod, node)
		return Obstacle{Why: fmt.Sprintf("%shas host port %d/%s free", noneUsable, port.HostPort, port.Protocol),
			Remedy: "add a node, or drop the host port", NewNodeHelps: true}
	case byVolumeLimit:
		return Obstacle{Why: noneUsable + "can attach another volume of " + s.inventory.exhaustedDriver(s.pod, node),
			Remedy: "add a node with that CSI driver", NewNodeHelps: true}
	case byDevices:
		if claim := s.devices.InUse(s.pod.claims); claim != "" {
			return Obstacle{
				Why:    fmt.Sprintf("%shas its devices, and other pods keep its ResourceClaim %s where it is", noneUsable, claim),
				Remedy: "move the pods that share the claim together, or give each a claim of its own",
			}
		}
		return Obstacle{Why: noneUsable + "has free devices for its ResourceClaims", Remedy: "add a node with such devices, or free some", NewNodeHelps: true}
	default:
		return Obstacle{Why: noneUsable + "has room for " + s.pod.size(), Remedy: "add a node, or lower its requests", NewNodeHelps: true}
	}
}

func (s *search) skewed(rule *spread) Obstacle {
	obstacle := Obstacle{
		Why:    fmt.Sprintf("its topology spread constraint (maxSkew %d, by %s) rules out each %s", rule.maxSkew, rule.topologyKey, s.candidate()),
		Remedy: "add a node where it has the fewest pods, or set whenUnsatisfiable to ScheduleAnyway", NewNodeHelps: true,
	}
	s.skews = s.skewsOf(s.pod, true)
	if obstacle.HonoringTaintsHelps = first(s.candidates.tolerated, s.accepts) != nil; obstacle.HonoringTaintsHelps {
		obstacle.Why += ", because cordoned and tainted nodes still count"
		obstacle.Remedy = "add a node, or set the constraint's nodeTaintsPolicy to Honor, which restarts its pods"
	}
	return obstacle
}

func (s *search) candidate() string {
	if len(s.confined) > 0 {
		return "other node within reach of its volume"
	}
	return "other node"
}

func (s *search) tiedByVolume() Obstacle {
	var ties []string
	for _, v := range s.confined {
		ties = append(ties, fmt.Sprintf("volume %s is tied to %s", v.name, v.where))
	}
	obstacle := Obstacle{Why: "its " + strings.Join(ties, " and its "), Scope: ThisPod}
	if slices.ContainsFunc(s.confined, (*volume).isLocal) {
		obstacle.Remedy = "move its data first, or let it be Pending until the node is back"
		return obstacle
	}
	obstacle.Why += ", where no other node is schedulable"
	obstacle.Remedy, obstacle.NewNodeHelps = "add a node there", true
	return obstacle
}

// isLocal also knows the labels of drivers such as TopoLVM and OpenEBS, which end in node or nodename.
func (v *volume) isLocal() bool {
	return slices.ContainsFunc([]string{corev1.LabelHostname, metav1.ObjectNameField, "/node", "/nodename"}, func(key string) bool {
		return strings.Contains(v.where, key+"=")
	})
}

// namesItsNodes reports whether the pod can use only nodes that it names, and so no new one.
func (c *constraint) namesItsNodes() bool {
	names := func(each corev1.NodeSelectorRequirement) bool {
		return each.Operator == corev1.NodeSelectorOpIn && (each.Key == corev1.LabelHostname || each.Key == metav1.ObjectNameField)
	}
	required := requiredNodes(&c.spec)
	return c.spec.NodeSelector[corev1.LabelHostname] != "" || required != nil &&
		!slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
			return !slices.ContainsFunc(slices.Concat(term.MatchExpressions, term.MatchFields), names)
		})
}

func (s *shape) requirements() string {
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
