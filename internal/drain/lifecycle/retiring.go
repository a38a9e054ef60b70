package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// needsSlot is true of a pod that the drain is still moving. One that it has given up on is not, nor one
// that stays for the node's jobs, or a single such pod would keep every other node of the pool waiting.
func needsSlot(plan precheck.Plan) bool {
	return plan.Moves() && plan.State != v1.PodKeepsReturning && plan.State != v1.PodUnconfirmed && plan.State != v1.PodServesNode
}

// letFinish is a step of a Retire with nothing to move. It gives up its slot once what it moved has
// recovered.
func (s *stepper) letFinish() {
	recovery.RecordVolumes(s.View, s.status.Baseline, s.Check.Pods)
	if lag := s.lag(); lag != "" {
		s.say(v1.ReasonRecovering, "Its services have left. %s", lag)
	} else {
		s.status.Slot = nil
		s.sayWhatRemains(v1.ReasonWaitingForJobs)
	}
	if s.status.Reason == v1.ReasonWaitingForJobs {
		// The agent sleeps too. A whole pool's watches and heartbeats, for weeks, would tell nothing new.
		s.status.Wait = &v1.Wait{Since: *s.status.StartedAt, Until: s.pendingDeadline()}
		return
	}
	s.waiting()
	s.Awake = true
}

// needForTaint returns a Retire's hold on the taint. That begins in the queue, and ends with the cordon.
func (s *stepper) needForTaint() *nodestate.Hold {
	phase := s.status.Phase
	if s.Drain.Spec.Mode != v1.ModeRetire || !s.hasNode() || phase == "" || phase != v1.PhaseQueued && s.hold == nil {
		return nil
	}
	return &nodestate.Hold{Drain: s.Drain.Name, Since: s.Drain.CreationTimestamp, Lasting: s.isLasting()}
}
