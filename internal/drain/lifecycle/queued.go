package lifecycle

import (
	"cmp"
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func (s *stepper) queued() {
	verdict, judged := s.Verdicts[s.Drain.Name]
	if !judged && s.status.Phase == "" && s.Attempts[s.Drain.Name].Err == nil {
		// The scheduler is about to see it. Waiting for that saves a write.
		return
	}
	s.status.Phase = v1.PhaseQueued
	if s.status.StartedAt == nil {
		s.status.Pool, s.status.Domain = s.pool.Name, s.pool.DomainOf(s.node)
	} else {
		s.keepCordon()
	}
	s.check()
	s.status.Outlook = s.Check.Outlook()
	if s.Drain.Status.Phase == "" && s.Drain.Spec.Late {
		s.Events = append(s.Events, events.Joined(s.Next, provider.GroupOf(s.node).TaintCommands))
	} else if s.Drain.Status.Phase == "" {
		s.Events = append(s.Events, events.Queued(s.Next, s.Request))
	}

	s.Awake = verdict.Awake || !judged && s.isNamedOnNode()
	switch {
	case verdict.Granted && s.mayStart():
		s.start(verdict.Slot)
	case judged:
		s.wait(verdict)
	}
}

func (s *stepper) isNamedOnNode() bool { return s.node.Annotations[v1.DrainAnnotation] == s.Drain.Name }

func (s *stepper) mayStart() bool {
	if s.hold != nil && s.status.StartedAt == nil {
		// The node was cordoned for it already, and the status was not written.
		return true
	}
	if s.Drain.Status.Outlook == v1.OutlookHeld {
		// The scheduler goes by the stored outlook, and may be dropping the slot.
		return false
	}
	if !s.node.Cordoned && slices.ContainsFunc(s.View.DrainsOn(s.Node), s.isOverruled) {
		// A new cordon would hide the uncordon from a drain whose status does not show it yet.
		return false
	}
	// The Node has to name the drain first. Then whoever frees the slot has to change the Node, which
	// makes a cordon that was on its way fail.
	return s.status.Outlook != v1.OutlookHeld && s.evicting == "" && s.plan.Confirm.Slot == "" && s.isNamedOnNode()
}

// isOverruled is true, on an uncordoned node, of a drain that has yet to end for that.
func (s *stepper) isOverruled(drain *v1.NodeDrain) bool {
	return drain.Spec.NodeUID == s.node.UID && (isHolding(drain) || s.marks.HoldOf(drain.Name) != nil)
}

func (s *stepper) wait(verdict admission.Verdict) {
	reason, message := cmp.Or(verdict.Reason, v1.ReasonPreChecking), cmp.Or(verdict.Message, "About to start.")
	// The verdict may be older than the pre-check that has just been made.
	switch held := s.status.Outlook == v1.OutlookHeld; {
	case held && reason != v1.ReasonPaused && reason != v1.ReasonHalted && reason != v1.ReasonOutsideWindow:
		reason, message = v1.ReasonNeedsDecision, "Request "+s.Request.Name+" needs a decision. "+events.Obstacles(s.Check.Obstacles())
	case reason == v1.ReasonNeedsDecision:
		reason, message = v1.ReasonPreChecking, "Decided, and back in the queue."
	}
	s.say(reason, "%s", message)
	if admission.RaisesAlarm(reason) {
		s.waiting()
	} else {
		s.status.Wait = nil
	}
}

// start cordons the node. The baseline is stored with the phase, before the first eviction.
func (s *stepper) start(slot v1.Slot) {
	s.plan.Confirm.Slot = s.Drain.Name
	// The Node does not show a drain that has started and ended since the view last heard of it.
	s.confirmDrain(s.Drain.Name)
	s.enter(v1.PhaseDraining)
	s.status.Slot, s.status.Pool, s.status.Domain = &slot, slot.Pool, slot.Domain
	s.pool = s.pools.NamedOrDefault(slot.Pool)
	if s.status.StartedAt == nil {
		s.recordStart()
	}
	// Not even an empty node is drained in this step: its pods count only as seen after the cordon.
	s.keepCordon()
	s.check()
	s.evict()
	s.Events = append(s.Events, events.Started(s.Next, s.Check))
}

func (s *stepper) recordStart() {
	since := s.stamp()
	if s.hold != nil {
		since = s.hold.Since
	}
	s.status.StartedAt, s.status.Wait = &since, &v1.Wait{Since: since}
	s.status.Baseline = recovery.NewBaseline(s.View, s.node)
	// After a crash the cordon is older than this snapshot, and the node may have been Ready then.
	s.status.Baseline.NotReady = !s.node.Ready && s.hold == nil
	s.countReadyNodes()
	s.status.Phase = cmp.Or(s.status.Phase, v1.PhaseQueued)
}
