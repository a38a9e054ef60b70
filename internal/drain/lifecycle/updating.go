package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func (s *stepper) isUpdating() bool {
	return hostwork.InProgress(s.Drain) && !s.isRebootAllThatWasLeft()
}

// aimAtRevision follows the pool. So a revision that is changed in mid-roll needs no second drain.
func (s *stepper) aimAtRevision() {
	if rollout.IsRevisionDrain(s.Drain) && s.pool.Spec.Revision != "" && (s.status.Phase != "" || s.Verdicts[s.Drain.Name] != admission.Verdict{}) {
		s.status.Revision = s.pool.Spec.Revision
	}
}

func (s *stepper) isUpToDate() bool {
	return rollout.IsRevisionDrain(s.Drain) && s.pool.Spec.Revision != "" && nodestate.Runs(s.node, s.pool.Spec.Revision)
}

func (s *stepper) upToDate() {
	s.status.Revision, s.status.Updated = s.pool.Spec.Revision, true
	if s.status.StartedAt == nil {
		s.status.Pool = s.pool.Name
		s.finish(v1.PhaseCompleted, v1.ReasonUpToDate, "Node %s runs revision %s, and needs no drain.", s.node.Name, s.status.Revision)
		return
	}
	s.enter(v1.PhaseReturning)
	s.returning()
}

// awaitUpdate is the word on a node that is drained for an update. It reports false for any other.
func (s *stepper) awaitUpdate(drained string) bool {
	forRevision := rollout.IsRevisionDrain(s.Drain)
	if forRevision && s.marks.Tampered {
		// After a failed update the annotation may name this very revision, and an updater could not show
		// its success by writing the same again.
		s.marks.Tampered, s.forgetRevision = false, true
	}
	waits := ""
	if s.cancellation() != "" {
		waits = "The drain is cancelled once that has an outcome."
	}
	switch state := s.status.UpdateState(); {
	case hostwork.RunsCommand(s.Drain):
		return s.sayWhatCommandDoes(drained, waits)
	case s.isUpdating() && state == v1.UpdateApplying:
		s.say(v1.ReasonUpdating, "The node is drained, and its agent is applying revision %s. %s", s.status.Report.Update.Revision, waits)
	case s.isUpdating():
		s.say(v1.ReasonUpdating, "The node is drained, and was told to reboot. Waiting for it to come back. %s", waits)
	case forRevision:
		s.say(v1.ReasonUpdating, "The node is drained. Waiting for an updater to set %s=%s.", v1.RevisionAnnotation, s.status.Revision)
	default:
		return false
	}
	return true
}

// doubtRevision is for an update that an uncordon leaves half-way. Its host may not run the old revision
// any more, so a rollback must not pass it over.
func (s *stepper) doubtRevision() {
	hasBegun := s.status.Phase == v1.PhaseDrained || s.status.Phase == v1.PhaseDraining
	if !rollout.IsRevisionDrain(s.Drain) || !hasBegun || s.status.UpdateState() == "" || !s.hasNode() || !s.wasUncordoned() {
		return
	}
	// The agent may have seen the uncordon first, and stood down already.
	update := s.status.Report.Update
	s.forgetRevision = s.forgetRevision || update.Attempts > 0 && !nodestate.Runs(s.node, update.Revision)
}

// updateFailure says why the node's maintenance has failed, or is empty.
func (s *stepper) updateFailure() string {
	switch {
	case s.Drain.Spec.Mode != v1.ModeMaintain || s.status.Phase == v1.PhaseReturning && !s.wasTakenMidCommand():
		return ""
	case s.Drain.Spec.Fail != "":
		return s.Drain.Spec.Fail
	case s.hasLostCommand():
		return lostCommand
	case hostwork.UsesAgent(s.Drain) && s.status.UpdateState() == v1.UpdateFailed:
		return cmp.Or(s.status.Report.Update.Message, "its agent gave no reason")
	default:
		return ""
	}
}

// failUpdate leaves the node as it is, since nobody knows what state its host is in.
func (s *stepper) failUpdate() {
	if !s.hasNode() {
		s.plan.Confirm.Objects = true
	}
	if s.hasLostCommand() {
		// The plugin stores an outcome before it gives up its lease, and the view may have only the latter.
		s.confirmDrain(s.Drain.Name)
	}
	if !s.mayFail() {
		if s.status.Phase == v1.PhaseDrained && s.isOutOfOurHands() {
			s.enter(v1.PhaseDraining)
		}
		return
	}
	why, slot := strings.TrimSuffix(text.Plain(s.updateFailure()), "."), s.status.Slot
	touched := s.status.StartedAt != nil
	if s.status.UpdateState() == v1.UpdateFailed && s.status.Report.Update.Revision != "" {
		// If the pool has moved on meanwhile, that acknowledges this failure.
		s.status.Revision = s.status.Report.Update.Revision
	}
	aftermath := "The node stays cordoned."
	switch {
	case !s.hasNode():
		aftermath = "The node has been deleted."
	case !touched:
		aftermath = "The node was not touched."
	case !s.node.Cordoned:
		aftermath = "Someone has uncordoned the node."
	}
	s.status.Pool = s.pool.Name
	s.finish(v1.PhaseFailed, v1.ReasonUpdateFailed, "The update of node %s failed: %s. %s Pool %s is halted.", s.Node, why, aftermath, s.pool.Name)
	s.Events = append(s.Events, events.Failed(s.Next))

	if !s.hasNode() {
		s.status.Slot = slot
		return
	}
	s.marks.Tampered = s.marks.Tampered || touched && rollout.IsRevisionDrain(s.Drain)
	if touched && s.node.Cordoned {
		s.keepFailedCordon()
		s.status.Slot, s.status.Wait, s.Awake = slot, nil, false
	}
}

func (s *stepper) keepFailedCordon() {
	s.keepCordon()
	s.hold.Lasting, s.hold.Failed = true, true
}

// guardsFailure keeps a NodeDrain that was deleted in mid-update until its failure is acknowledged. The pool
// is halted only for as long as the drain exists.
func (s *stepper) guardsFailure() bool {
	return s.status.Reason == v1.ReasonUpdateFailed && !s.status.Acknowledged && s.Drain.DeletionTimestamp != nil &&
		s.Request != nil && s.Request.DeletionTimestamp == nil
}

// afterFailedUpdate keeps the slot for as long as the cordon. A deleted node has none, so its slot stays until
// the failure is acknowledged and the loss made good.
func (s *stepper) afterFailedUpdate() {
	if !s.hasNode() {
		if s.status.Acknowledged {
			s.keepSlotWhileIll()
		}
		return
	}
	if s.status.Slot != nil && s.isCordonUnclaimed() {
		s.keepFailedCordon()
	}
	released := s.Drain.Spec.Release || isFromAnnotation(s.Drain) && s.desired.Wish == nodestate.WishUncordon
	if released {
		s.hold = nil
	}
	// The hold is gone from the Node once the next maintenance has taken over.
	if s.hold == nil {
		s.freeSlot()
	}
}

// withoutSuperseded drops the holds of failed updates once another maintenance holds the node.
func withoutSuperseded(holds []nodestate.Hold) []nodestate.Hold {
	if !slices.ContainsFunc(holds, func(hold nodestate.Hold) bool { return hold.Keeps && !hold.Failed }) {
		return holds
	}
	return slices.DeleteFunc(holds, func(hold nodestate.Hold) bool { return hold.Failed })
}

// announceRevision tells an updater that the node is its to work on.
func (n *nodePass) announceRevision(state *NodeState, next *nodestate.Marks, steps []Step) {
	next.Tampered = n.marks.Tampered && n.pools.Of(n.node).Spec.Revision != ""
	state.Annotations[v1.DesiredRevisionAnnotation] = ""
	for _, step := range steps {
		if rollout.IsRevisionDrain(step.Drain) && step.Next.Status.Phase == v1.PhaseDrained {
			state.Annotations[v1.DesiredRevisionAnnotation] = step.Next.Status.Revision
		}
	}
	// Without the mark, nothing would say that the annotation is not to be believed.
	if n.forgetRevision || n.marks.Tampered && !next.Tampered {
		state.Annotations[v1.RevisionAnnotation] = ""
	}
}
