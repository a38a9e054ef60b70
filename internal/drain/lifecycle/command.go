package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// lostCommand is the failure of a command whose plugin went away without storing an outcome.
const lostCommand = "its command has no outcome, and the roll that ran it has stopped. The command may have been cut short, or may still run"

// awaitsCommand reports whether the drain waits for the outcome of roll's command. Unlike an agent, the
// plugin can still give one after the node has been uncordoned or deleted.
func (s *stepper) awaitsCommand() bool { return hostwork.RunsCommand(s.Drain) && s.isUpdating() }

// isAttended reports whether a plugin holds the request's lease.
func (s *stepper) isAttended() bool { return s.isBefore(hostwork.LeaseOf(s.Request).Expiry()) }

// isRebootAllThatWasLeft is true where the plugin left while it waited for a reboot, which has come since.
func (s *stepper) isRebootAllThatWasLeft() bool {
	succeeded := s.Drain.Annotations[hostwork.DoneAnnotation] != "" || s.Drain.Spec.Release && !hostwork.NeedsLease(s.Request)
	return hostwork.RunsCommand(s.Drain) && succeeded && !s.isAttended() &&
		(!s.hasNode() || s.node.BootID != s.Drain.Annotations[hostwork.BootIDAnnotation])
}

// hasLostCommand is true where the drain would wait for ever for an outcome. As long as nobody wants the node
// back, the same roll can be run again instead.
func (s *stepper) hasLostCommand() bool {
	// After an outage the plugin needs a moment to renew its lease.
	return s.awaitsCommand() && !s.isAttended() && (s.isOutOfOurHands() || hostwork.IsRecalled(s.Drain, s.Request)) && !s.isCatchingUp()
}

// isOutOfOurHands reports whether the node was deleted or uncordoned under a drain that had it.
func (s *stepper) isOutOfOurHands() bool {
	return !s.hasNode() || s.wasUncordoned() || s.status.Phase == v1.PhaseReturning
}

// wasTakenMidCommand is asked of a drain that is Returning. If its command has no success on record, only an
// uncordon or the node's deletion can have brought it there.
func (s *stepper) wasTakenMidCommand() bool {
	_, begun := s.Drain.Annotations[hostwork.BootIDAnnotation]
	return begun && (s.Drain.Annotations[hostwork.DoneAnnotation] == "" || !s.Drain.Spec.Release)
}

// keepSlotForCommand keeps the next node from starting before the outcome is known.
func (s *stepper) keepSlotForCommand() {
	if s.status.Phase != v1.PhaseReturning {
		s.enter(v1.PhaseReturning)
	}
	s.hold, s.status.Exceptions, s.status.Notes = nil, nil, nil
	what := "Someone has uncordoned the node."
	if !s.hasNode() {
		what, s.plan.Confirm.Objects = "The node has been deleted.", true
	}
	s.say(v1.ReasonUpdating, "%s The drain keeps its slot until its command has an outcome.", what)
	s.waiting()
}

// skippedCommand is true of a node that is handed back although roll's command never began for it.
func (s *stepper) skippedCommand() bool {
	_, begun := s.Drain.Annotations[hostwork.BootIDAnnotation]
	return hostwork.NeedsLease(s.Request) && !begun
}

// sayWhatCommandDoes is the word on a node that is drained for roll's command. It reports false for any other.
func (s *stepper) sayWhatCommandDoes(drained, cancelled string) bool {
	if !hostwork.NeedsLease(s.Request) && !s.awaitsCommand() {
		return false
	}
	holder := text.Line(hostwork.LeaseOf(s.Request).Holder, 128)
	switch begun := s.awaitsCommand(); {
	case !s.isAttended() && begun:
		s.say(v1.ReasonUnattended, "%s The roll has stopped before its command had an outcome. Run the same roll again, or cancel request %s, which fails this node.",
			drained, s.Drain.Spec.Request)
	case !s.isAttended():
		s.say(v1.ReasonUnattended, "%s The roll has stopped, so nobody runs its command. Run the same roll again, or cancel request %s.", drained, s.Drain.Spec.Request)
	case !begun:
		s.say(v1.ReasonUpdating, "%s Waiting for %s to run the command.", drained, holder)
	case s.Drain.Annotations[hostwork.DoneAnnotation] != "":
		s.say(v1.ReasonUpdating, "%s The command has succeeded, and %s waits for the node to reboot. %s", drained, holder, cancelled)
	default:
		s.say(v1.ReasonUpdating, "%s %s is running the command. %s", drained, holder, cancelled)
	}
	return true
}
