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

// isTrouble is true of an answer that may come from the state of the cluster. Any other is a mistake in what is asked.
func isTrouble(reason v1.Reason) bool {
	return reason == v1.ReasonGateClosed || reason == v1.ReasonGateUnanswered || reason == v1.ReasonUnhealthy
}

// gateSays returns a check that holds while the pool's gate is closed for one of these reasons.
func gateSays(anyOf ...v1.Reason) func(*cycle, *candidate) string {
	return func(s *cycle, c *candidate) string {
		gate := s.gates[c.pool.Name]
		return messageIf(slices.Contains(anyOf, gate.Reason), "%s", gate.Message(c.pool.Name))
	}
}

func (s *cycle) gateBroken(c *candidate) string {
	gate := s.gates[c.pool.Name]
	return messageIf(gate.Reason != "" && !isTrouble(gate.Reason), "%s", gate.Message(c.pool.Name))
}

const awaitsAnswer = "Waiting for the checks of pool %s to answer."

// gateNotAskedYet goes on holding the drains that a gate held under an earlier leader or query, so that they keep their clocks.
func (s *cycle) gateNotAskedYet(c *candidate) string {
	gate, gated := s.gates[c.pool.Name]
	return messageIf(gated && !gate.Answered, awaitsAnswer, c.pool.Name)
}

// noNewAnswer holds a candidate until the gate has been asked after it became free to start. One that has got this far with
// the gate closed may pass it.
func (s *cycle) noNewAnswer(c *candidate) string {
	gate, gated := s.gates[c.pool.Name]
	return messageIf(gated && gate.Reason == "" && !gate.OpenFor.Has(c.name), awaitsAnswer, c.pool.Name)
}

func (s *cycle) askGate(c *candidate) {
	s.AwaitingGate[c.pool.Name] = append(s.AwaitingGate[c.pool.Name], c.name)
}
