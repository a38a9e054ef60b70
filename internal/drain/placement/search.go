package placement

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/placement/dra"
)

// search is one replacement's look for a node.
type search struct {
	*trial
	pod     *placedPod
	choices *choices
	// confined are its volumes that only some nodes can reach.
	confined []*volume
	skews    []skew
	// allocation is the devices that it would get on the last node that passed. err is why some node's
	// devices could not be judged.
	allocation dra.Allocation
	err        error
}

func (t *trial) searchFor(pod *placedPod) *search {
	s := &search{trial: t, pod: pod, choices: t.choicesFor(pod.shape), skews: t.skewsOf(pod, false)}
	for _, v := range pod.volumes {
		if v.isConfined() {
			s.confined = append(s.confined, v)
		}
	}
	return s
}

// A filter is a hard constraint. Selectors and taints are not among them: the catalogue has applied those.
type filter int

// The filters, in the order in which they are applied.
const (
	byFeatures filter = iota
	byExclusiveVolume
	byAntiAffinity
	byAffinity
	bySpread
	byPorts
	byVolumeLimit
	byRoom
	byDevices
	passed
)

// refusal returns the first filter that keeps the pod off a node.
func (s *search) refusal(node *host) filter {
	switch {
	case s.missingFeature(node) != "":
		return byFeatures
	case s.volumeInUse() != nil:
		return byExclusiveVolume
	case s.repelledBy(s.pod, node) != nil:
		return byAntiAffinity
	case s.misses(s.pod, node) != nil:
		return byAffinity
	case skewedBy(s.skews, node) != nil:
		return bySpread
	case s.lacksPort(node):
		return byPorts
	case s.inventory.exhaustedDriver(s.pod, node) != "":
		return byVolumeLimit
	case !s.pod.fitsIn(node.free):
		return byRoom
	case !s.getsDevices(node):
		return byDevices
	}
	return passed
}

func (s *search) suits(node *host) bool { return s.isWithinReach(node) && s.refusal(node) == passed }

func (s *search) find() *host {
	if node := s.choices.find(s.suits); node != nil {
		return node
	}
	return first(s.freed, func(node *host) bool { return slices.Contains(s.choices.tolerated, node) && s.suits(node) })
}

// isTied reports whether the pod's volumes rule out every node that stays. For a local volume, that takes no search.
func (s *search) isTied() bool {
	return len(s.confined) > 0 && !slices.ContainsFunc(s.around(s.confined[0]), func(nodes []*host) bool { return first(nodes, s.isWithinReach) != nil })
}

// stays leaves out the drained nodes even for a pod that tolerates a cordon: to land there is not to move.
func (s *search) stays(node *host) bool {
	return !s.from.Has(node.Name) && (!node.Spec.Unschedulable || s.pod.ToleratesCordon)
}

func (s *search) isWithinReach(node *host) bool {
	return s.stays(node) && !slices.ContainsFunc(s.confined, func(v *volume) bool { return !v.reaches(node) })
}

func (s *search) missingFeature(node *host) string {
	for _, feature := range s.pod.features {
		if s.inventory.declaresFeatures && !slices.Contains(node.Status.DeclaredFeatures, feature) {
			return feature
		}
	}
	return ""
}

func (s *search) volumeInUse() *volume {
	for _, v := range s.pod.volumes {
		if v.onePod && s.mounted[v] > 0 {
			return v
		}
	}
	return nil
}

func (s *search) lacksPort(node *host) bool {
	_, taken := takenPort(s.pod, node)
	return taken
}

func (s *search) getsDevices(node *host) bool {
	if len(s.pod.claims) == 0 {
		return true
	}
	// An error may take long to reach, and would come again on each node of the same kind.
	if s.err != nil {
		return false
	}
	allocation, fits, err := s.devices.Allocate(s.pod.claims, node.Node)
	if s.err = err; fits {
		s.allocation = allocation
	}
	return fits
}

func first(nodes []*host, is func(*host) bool) *host {
	if i := slices.IndexFunc(nodes, is); i >= 0 {
		return nodes[i]
	}
	return nil
}
