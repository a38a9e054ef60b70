package placement

import (
	"cmp"
	"slices"
)

// preempt returns a node that takes the pod once some of lower priority are gone, and those pods. As in the
// scheduler, neither their budgets nor their devices count.
func (s *search) preempt() (*nodeInfo, []*podInfo) {
	if !s.pod.preempts || s.pod.priority <= s.lowestPriority {
		return nil, nil
	}
	for _, node := range s.candidates.tolerated {
		if !s.canReach(node) {
			continue
		}
		if victims := s.victimsOn(node); len(victims) > 0 {
			return node, victims
		}
	}
	return nil, nil
}

// victimsOn takes away every pod of lower priority, and then gives back each that can stay, the most
// important first. It leaves the node as it found it.
func (s *search) victimsOn(node *nodeInfo) (victims []*podInfo) {
	lower := slices.DeleteFunc(slices.Clone(node.pods), func(other *podInfo) bool { return other.priority >= s.pod.priority })
	if len(lower) == 0 {
		return nil
	}
	slices.SortFunc(lower, func(a, b *podInfo) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), a.Started.Compare(b.Started), cmp.Compare(a.UID, b.UID))
	})
	fits := func() bool {
		s.skews = s.skewsOf(s.pod, false)
		return s.failedFilter(node) == passed
	}
	occupy := func(pods []*podInfo, delta int) {
		for _, pod := range pods {
			s.occupy(pod, node, delta)
		}
	}
	occupy(lower, -1)
	if !fits() {
		occupy(lower, 1)
		return nil
	}
	for _, pod := range lower {
		if s.occupy(pod, node, 1); !fits() {
			s.occupy(pod, node, -1)
			victims = append(victims, pod)
		}
	}
	occupy(victims, 1)
	return victims
}
