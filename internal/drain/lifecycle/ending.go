package lifecycle

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// finish ends the drain and gives up its need for the cordon.
func (s *stepper) finish(phase v1.Phase, reason v1.Reason, format string, args ...any) {
	if rollout.IsRevisionDrain(s.Drain) && s.status.Revision == "" {
		s.status.Pool, s.status.Revision = s.pool.Name, s.pool.Spec.Revision
	}
	s.enter(phase)
	s.say(reason, format, args...)
	s.status.FinishedAt, s.status.Exceptions, s.status.Notes = new(s.stamp()), nil, nil
	s.hold = nil
	s.keepSlotWhileIll()
}

func (s *stepper) cancel(reason v1.Reason, why string) {
	s.finish(v1.PhaseCancelled, reason, "The drain of node %s is cancelled: %s. %s", s.node.Name, why, s.aftermath())
	s.Events = append(s.Events, events.Cancelled(s.Next))
}

// mayFail is false while the request has an acknowledgement. That covers the failures so far, so it has to
// be gone before there is another. It can go once those have each taken note of it.
func (s *stepper) mayFail() bool {
	if s.spec.Acknowledged {
		s.Unacknowledge = !slices.ContainsFunc(s.View.DrainsOf(s.Request), func(other *v1.NodeDrain) bool {
			return other.Status.Phase == v1.PhaseFailed && !other.Status.Acknowledged
		})
		s.wakeAt(s.Now.Add(time.Second))
	}
	return !s.spec.Acknowledged
}

func (s *stepper) fail() {
	if !s.mayFail() {
		return
	}
	s.plan.Confirm.Pods, s.plan.Confirm.Objects = true, true
	s.check()
	why := events.Waiting(s.Check)
	if attached := s.attached(); len(attached) > 0 {
		why += " Still attached: " + text.List(attached, 3) + "."
	}
	s.finish(v1.PhaseFailed, v1.ReasonTimedOut, "The drain of node %s gave up after its timeout of %s, with %s remaining. %s %s",
		s.node.Name, text.Duration(s.pool.Timeout(s.spec)), text.Count(len(s.remaining()), "pod"), s.aftermath(), why)
	s.Events = append(s.Events, events.Failed(s.Next))
}

// aftermath says how a drain that stops early leaves its node.
func (s *stepper) aftermath() string {
	switch {
	case s.status.StartedAt == nil && s.hold == nil && s.Drain.Spec.Mode == v1.ModeRetire:
		return "No pod was touched."
	case s.status.StartedAt == nil && s.hold == nil:
		return "The node was not touched."
	case s.staysCordoned():
		return "The node stays cordoned, since that is not this drain's doing alone."
	default:
		return "The node is schedulable again."
	}
}

// leaveCordoned ends a drain whose result stays although nobody is left to look after it.
func (s *stepper) leaveCordoned() {
	s.plan.Confirm.Objects = true
	s.finish(v1.PhaseCompleted, v1.ReasonRequestDeleted, "Request %s is gone. The node stays as it is.", s.Drain.Spec.Request)
	if s.node.Cordoned {
		s.keepCordon()
	}
}

func (s *stepper) afterEnd() {
	if s.hold != nil && (!s.hold.Lasting || !s.node.Cordoned) {
		s.hold = nil
	}
	superseded := rollout.IsSetAside(s.Drain) && s.status.Revision != s.pool.Spec.Revision
	if s.status.Phase == v1.PhaseFailed && s.pool.Spec.Revision == "" {
		// Another revision answers a failure. Having none leaves the node as the failure left it.
		superseded = false
	}
	s.status.Acknowledged = s.status.Acknowledged || superseded || s.status.Phase == v1.PhaseFailed && s.spec.Acknowledged
	if s.status.Reason == v1.ReasonUpdateFailed {
		s.afterFailedUpdate()
		return
	}
	s.keepSlotWhileIll()
}

// keepSlotWhileIll lets a drain that stopped early go on counting against the limits for as long as its
// node is worse off than it was.
func (s *stepper) keepSlotWhileIll() {
	if s.status.Phase != v1.PhaseCompleted && s.status.Slot != nil && s.harm() != "" {
		s.waiting()
		s.Awake = true
		return
	}
	s.freeSlot()
}

// harm says how the drain's node, or the cluster without it, is worse off than before the drain, or is empty.
func (s *stepper) harm() string {
	baseline := s.status.Baseline
	switch {
	case !s.hasNode():
		_, loss := s.loss()
		return loss
	case baseline != nil && baseline.NotReady:
		return ""
	default:
		return text.Sentence(recovery.Illness(s.View, s.node, baseline))
	}
}

// freeSlot also ends the wait that the slot was kept for, which would otherwise time out.
func (s *stepper) freeSlot() { s.status.Slot, s.status.Wait, s.status.Baseline = nil, nil, nil }
