package placement

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/placement/dra"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// search looks for a node for one replacement.
type search struct {
	*trial
	pod        *podInfo
	candidates *candidates
	// confined are its volumes that only some nodes can reach.
	confined []*volume
	skews    []skew
	// allocation is the devices that it would get on the last node that passed. err is why some node's
	// devices could not be judged.
	allocation dra.Allocation
	err        error
}

func (t *trial) searchFor(pod *podInfo) *search {
	s := &search{trial: t, pod: pod, candidates: t.candidatesFor(pod.shape), skews: t.skewsOf(pod, false)}
	for _, v := range pod.volumes {
		if v.isConfined() {
			s.confined = append(s.confined, v)
		}
	}
	return s
}

// A filter is a hard constraint. Selectors and taints are not among them: the nodeIndex has applied those.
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

// failedFilter returns the first filter that keeps the pod off a node.
func (s *search) failedFilter(node *nodeInfo) filter {
	switch {
	case s.missingFeature(node) != "":
		return byFeatures
	case s.volumeInUse() != nil:
		return byExclusiveVolume
	case s.violatedAntiAffinity(s.pod, node) != nil:
		return byAntiAffinity
	case s.unmetAffinity(s.pod, node) != nil:
		return byAffinity
	case violatedSpread(s.skews, node) != nil:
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

func (s *search) accepts(node *nodeInfo) bool {
	return s.canReach(node) && s.failedFilter(node) == passed
}

func (s *search) find() *nodeInfo {
	if node := s.candidates.find(s.accepts); node != nil {
		return node
	}
	return first(s.freed, func(node *nodeInfo) bool { return slices.Contains(s.candidates.tolerated, node) && s.accepts(node) })
}

// isTiedByVolumes reports whether the pod's volumes rule out every node that stays. For a local volume, that takes no search.
func (s *search) isTiedByVolumes() bool {
	return len(s.confined) > 0 && !slices.ContainsFunc(s.snapshot.NodesAround(s.confined[0].selector), func(row *cluster.Node) bool {
		node := s.nodeInfos[row.Name]
		return node != nil && node.isOpen && s.canReach(node)
	})
}

// stays leaves out the drained nodes even for a pod that tolerates a cordon, since a replacement there has not moved.
func (s *search) stays(node *nodeInfo) bool {
	return !s.from.Has(node.Name) && (!node.Spec.Unschedulable || s.pod.ToleratesCordon)
}

func (s *search) canReach(node *nodeInfo) bool {
	return s.stays(node) && !slices.ContainsFunc(s.confined, func(v *volume) bool { return !v.reaches(node) })
}

func (s *search) missingFeature(node *nodeInfo) string {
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

func (s *search) lacksPort(node *nodeInfo) bool {
	_, taken := takenPort(s.pod, node)
	return taken
}

func (s *search) getsDevices(node *nodeInfo) bool {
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

func first(nodes []*nodeInfo, is func(*nodeInfo) bool) *nodeInfo {
	if i := slices.IndexFunc(nodes, is); i >= 0 {
		return nodes[i]
	}
	return nil
}
