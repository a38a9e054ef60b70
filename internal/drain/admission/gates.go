package admission

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Gate is the last answer of a pool's gate, its health checks and its hooks' CronJobs. The zero Gate has none yet, and lets nothing start.
type Gate struct {
	Answered bool
	// Reason and Why are empty unless the gate is closed.
	Reason v1.Reason
	Why    string
	// OpenFor names the drains for which an open answer is recent enough.
	OpenFor sets.Set[string]
}

// Message says why a pool's gate is closed.
func (g Gate) Message(pool string) string {
	if g.Reason == v1.ReasonGateClosed || g.Reason == v1.ReasonGateInvalid || g.Reason == v1.ReasonGateUnanswered {
		return "The gate of pool " + pool + " is closed: " + g.Why + "."
	}
	// A full stop would spoil a command or an expression at the end.
	return "Pool " + pool + " starts no drain: " + g.Why
}

// awaitGate returns the verdict of a candidate that needs a newer answer before it starts, or nil.
func (s *cycle) awaitGate(c *candidate) *Verdict {
	gate, gated := s.gates[c.pool.Name]
	if !gated || c.request.Spec.StartsAtOnce() || gate.OpenFor.Has(c.drain.Name) || s.passesGate(c) {
		return nil
	}
	s.AwaitingGate[c.pool.Name] = append(s.AwaitingGate[c.pool.Name], c.drain.Name)
	if c.drain.Status.Reason == v1.ReasonGateClosed {
		// One stray open answer must not restart its timeout.
		return c.unchanged()
	}
	return wait(v1.ReasonPreChecking, "Next to start, once the checks of pool %s have answered.", c.pool.Name)
}

// wasHeldByGate is true where the gate held a candidate under an earlier leader or query, and has not
// answered since.
func (s *cycle) wasHeldByGate(c *candidate) bool {
	gate, gated := s.gates[c.pool.Name]
	return gated && !gate.Answered && c.drain.Status.Reason == v1.ReasonGateClosed
}

// passesGate is true where the gate may stay closed until the candidate's node has been drained. It is never true of a hook
// that cannot run, since a repair needs its hooks too.
func (s *cycle) passesGate(c *candidate) bool {
	reason := s.gates[c.pool.Name].Reason
	return c.slot.Repair && (reason == v1.ReasonGateClosed || reason == v1.ReasonGateUnanswered || reason == v1.ReasonUnhealthy) || s.retriesUnhealthy(c)
}

// retriesUnhealthy is true where a health check is false, and a failed update has left the candidate's node out of service.
// The check may stay false until that node is back, and another try takes nothing more away.
func (s *cycle) retriesUnhealthy(c *candidate) bool {
	return s.gates[c.pool.Name].Reason == v1.ReasonUnhealthy && c.node.Cordoned && slices.ContainsFunc(s.snapshot.DrainsOn(c.node.Name), func(drain *v1.NodeDrain) bool {
		return drain.Status.Reason == v1.ReasonUpdateFailed && drain.Status.Slot != nil && drain.Status.DrainedAt != nil && drain.Spec.NodeUID == c.node.UID
	})
}
