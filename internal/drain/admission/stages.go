package admission

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A roll has up to three stages: the control plane, the other nodes, and those that are stuck.

// controlPlaneGoesFirst holds the workers of a roll whose control-plane nodes are not done. A kubelet may not be
// newer than its API server.
func (s *cycle) controlPlaneGoesFirst(c *candidate) string {
	return messageIf(s.controlPlaneRolls.Has(c.roll), "Waiting for the control-plane nodes, which go before workers.")
}

// findControlPlaneRolls notes the rolls with a control-plane node that holds a slot, or has yet to get its NodeDrain.
func (s *cycle) findControlPlaneRolls() {
	for name, entry := range s.Ledger.Slots {
		if drain := s.snapshot.Drain(name); entry.ControlPlane && drain != nil && s.snapshot.RequestOf(drain) != nil {
			s.controlPlaneRolls.Insert(rollOf(s.snapshot.RequestOf(drain)))
		}
	}
	for _, request := range s.snapshot.Requests() {
		// They are the first of its targets.
		if targets := request.Status.Targets; len(targets) > 0 && s.isUncreatedControlPlane(request, targets[0]) {
			s.controlPlaneRolls.Insert(rollOf(request))
		}
	}
}

func (s *cycle) isUncreatedControlPlane(request *v1.DrainRequest, target v1.Target) bool {
	node := s.snapshot.Node(target.Name)
	return node != nil && node.ControlPlane &&
		!slices.ContainsFunc(s.snapshot.DrainsOn(node.Name), func(drain *v1.NodeDrain) bool { return drain.Spec.Request == request.Name })
}

// rollOf is the same for all the requests of one pool's revision. No request's name has a space.
func rollOf(request *v1.DrainRequest) string {
	if pool := request.Annotations[v1.PoolAnnotation]; pool != "" {
		return "pool " + pool
	}
	return request.Name
}

const goesLast = "Other nodes go first, because this one has a blocker, or a pod to wait for that may outlast the timeout."

// othersGoFirst holds the nodes that would keep their slots for long, while others want the same slots or turns. A stuck
// worker says so behind the control plane too, so that its owners have that time as well.
func (s *cycle) othersGoFirst(c *candidate) string {
	goesFirst := func(other *line) bool {
		return competes(other.slot, c.slot) && !other.is(stuck) && !other.isBehind(c.line)
	}
	// A blocked node would never give its slot to a closed one whose jobs have ended.
	isClosed := func(other *line) bool {
		return competes(other.slot, c.slot) && other.is(closed) && !other.isBehind(c.line)
	}
	isLast := slices.ContainsFunc(s.open, goesFirst) || c.is(blocker) && slices.ContainsFunc(s.closedLines, isClosed)
	return messageIf(!c.is(controlPlane) && s.controlPlaneRolls.Has(c.roll) || isLast, goesLast)
}

func (s *cycle) noteControlPlaneRolls(lines []*line) {
	for _, l := range lines {
		if l.is(controlPlane) && !l.is(started) {
			s.controlPlaneRolls.Insert(l.roll)
		}
	}
}
