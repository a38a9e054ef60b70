package admission

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// A roll has up to three stages: the control plane, the other nodes, and those that are stuck.

// deferWorkers sets aside the workers of each roll whose control-plane nodes are not done. A kubelet may not be
// newer than its API server.
func (s *cycle) deferWorkers(queue []*candidate) []*candidate {
	if s.controlPlaneRolls.Len() == 0 {
		return queue
	}
	return slices.DeleteFunc(queue, func(c *candidate) bool {
		waits := !c.node.ControlPlane && !c.request.Spec.StartsAtOnce() && !c.slot.Repair && c.drain.Status.StartedAt == nil && s.controlPlaneRolls.Has(rollOf(c.request))
		switch {
		case waits && c.isStuck():
			// Its owners have the time that the control plane takes, too.
			s.Verdicts[c.drain.Name] = goesLast()
		case waits:
			s.Verdicts[c.drain.Name] = *wait(v1.ReasonControlPlaneBusy, "Waiting for the control-plane nodes, which go before workers.")
		}
		return waits
	})
}

// findControlPlaneRolls notes the rolls with a control-plane node that is queued, holds a slot, or has yet to get its NodeDrain.
func (s *cycle) findControlPlaneRolls(queue []*candidate) {
	for _, c := range queue {
		if c.node.ControlPlane && c.drain.Status.StartedAt == nil {
			s.controlPlaneRolls.Insert(rollOf(c.request))
		}
	}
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

// deferStuck sets aside the nodes that would keep their slots for long, while others want the same slots or turns.
func (s *cycle) deferStuck(queue []*candidate) []*candidate {
	if !slices.ContainsFunc(queue, (*candidate).isStuck) {
		return queue
	}
	// One candidate stands for all of its request in its pool.
	type peers struct {
		request *v1.DrainRequest
		pool    *cluster.Pool
	}
	others := map[peers]*candidate{}
	for _, c := range queue {
		if !c.isStuck() {
			others[peers{c.request, c.pool}] = c
		}
	}
	return slices.DeleteFunc(queue, func(c *candidate) bool {
		if !c.isStuck() {
			return false
		}
		for _, other := range others {
			if competes := other.pool == c.pool || c.slot.Group != "" && other.slot.Group == c.slot.Group; competes && !other.isBehind(c) {
				s.Verdicts[c.drain.Name] = goesLast()
				return true
			}
		}
		return false
	})
}

func goesLast() Verdict {
	return *wait(v1.ReasonGoesLast, "Other nodes go first, because this one has a blocker, or a pod to wait for that may outlast the timeout.")
}

// isStuck waits for the outlook, since only the node's own reconcile knows which blockers a surge would open.
func (c *candidate) isStuck() bool {
	return c.demand.Stuck && c.drain.Status.Outlook == v1.OutlookSlow && !c.request.Spec.StartsAtOnce() && !c.slot.Repair && c.drain.Status.StartedAt == nil
}
