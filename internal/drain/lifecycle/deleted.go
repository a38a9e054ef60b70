package lifecycle

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// nodeDeleted is a step of a drain whose Node is gone. A slot stands for a loss of capacity, so the drain
// keeps it until that loss is made good.
func (s *stepper) nodeDeleted() {
	reason, loss := s.loss()
	isSoaking := s.status.Slot != nil && recovery.AwaitsReplacement(s.Next) && !s.spec.AcceptUnrecovered && s.isSoaking(loss == "")
	switch {
	case loss == "" && !isSoaking:
		s.plan.Confirm.Objects = true
		s.finish(v1.PhaseCompleted, v1.ReasonNodeDeleted, "Node %s has been deleted.", s.Node)
		return
	case s.cancellation() != "":
		s.plan.Confirm.Objects = true
		s.finish(v1.PhaseCancelled, v1.ReasonCancelled, "The drain of node %s is cancelled: %s. The node has been deleted.", s.Node, s.cancellation())
		return
	case s.status.Phase != v1.PhaseReturning:
		s.plan.Confirm.Objects = true
		s.enter(v1.PhaseReturning)
		s.status.Exceptions, s.status.Notes = nil, nil
	}
	if isSoaking {
		s.say(v1.ReasonSoaking, "The node has been replaced. It keeps its slot until the pool has been whole for %s.", text.Duration(s.pool.Soak()))
	} else {
		s.say(reason, "The node has been deleted, and keeps its slot. %s To go on without that, set acceptUnrecovered on request %s.", loss, s.Drain.Spec.Request)
	}
	s.waiting()
	s.Awake = true
}

// countReadyNodes stores, once, what a replacement has to restore should the node be deleted.
func (s *stepper) countReadyNodes() {
	switch baseline := s.status.Baseline; {
	case s.Drain.Spec.Mode != v1.ModeMaintain || s.node.Autoscaled:
		baseline.ReadyNodes = 0
	case baseline.ReadyNodes == 0 && s.status.Slot != nil:
		baseline.ReadyNodes = recovery.ReadyNodes(s.View, s.status.Slot)
	}
}

// loss says what a deleted node's slot still waits for, or is empty.
func (s *stepper) loss() (v1.Reason, string) {
	if s.status.Slot == nil || s.status.StartedAt == nil || s.spec.AcceptUnrecovered {
		return "", ""
	}
	lag := s.lag()
	if !recovery.AwaitsReplacement(s.Next) {
		return v1.ReasonRecovering, lag
	}
	if ready, before := recovery.ReadyNodesFor(s.View, s.Next), s.status.Baseline.ReadyNodes; ready < before {
		return v1.ReasonWaitingForNode, text.Plain(fmt.Sprintf("Waiting for a replacement: pool %s is %s short of the %d Ready that it had. %s",
			s.pool.Name, text.Count(before-ready, "node"), before, lag))
	}
	return v1.ReasonRecovering, lag
}
