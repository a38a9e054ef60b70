package lifecycle

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

const (
	// returnWindow is the longest that Drained waits to see where a pod that tolerates the cordon lands.
	returnWindow = 5 * time.Second
	// catchUp is how long a new leader works on a drain before it acts on what happened in its absence.
	// A deadline that passed while nobody was evicting is no reason to fail or force at once.
	catchUp = 10 * time.Second
)

func (s *stepper) draining() {
	s.check()
	switch {
	case len(s.remaining()) == 0 && !s.awaitsReturn():
		s.plan.Confirm.Pods = true
		s.enter(v1.PhaseDrained)
		if s.status.DrainedAt == nil {
			s.status.DrainedAt = new(s.stamp())
		}
		s.stayDrained()
		s.Events = append(s.Events, events.Drained(s.Next, s.Now))
	case len(s.remaining()) > 0 && s.mustFail():
		s.fail()
	default:
		s.evict()
	}
}

// evict is a step of a drain that is not done yet.
func (s *stepper) evict() {
	s.keepCordon()
	s.check()
	s.waiting()
	s.Awake = true
	s.status.Exceptions = nil
	if s.evicting != "" {
		s.say(v1.ReasonNodeBusy, "Waiting for %s, another drain of this node.", s.evicting)
		return
	}
	s.evicting, s.Evict = s.Drain.Name, true
	s.Force = s.pool.Spec.OnTimeout == v1.OnTimeoutForce && s.isPastDeadline()
	recovery.Record(s.View, s.status.Baseline, s.Check.Pods)

	remaining := len(s.Check.Remaining())
	if remaining == 0 {
		s.say(v1.ReasonEvicting, "Making sure that the node stays empty.")
		return
	}
	s.status.Baseline.EmptyAt = nil
	s.say(s.drainingReason(), "%s remaining. %s", text.Count(remaining, "pod"), events.Waiting(s.Check))
	if s.status.Reason == v1.ReasonUnconfirmed {
		s.say(v1.ReasonUnconfirmed, "%s If the machine is off, delete its Node, or set acceptUnconfirmed on request %s.",
			s.status.Message, s.Drain.Spec.Request)
	}
}

func (s *stepper) drainingReason() v1.Reason {
	switch {
	case len(s.Check.In(v1.PodUnconfirmed)) == len(s.Check.Remaining()):
		return v1.ReasonUnconfirmed
	case len(s.Check.In(v1.PodNeedsDecision)) > 0:
		return v1.ReasonNeedsDecision
	case len(s.Check.Obstacles()) > 0:
		return v1.ReasonBlocked
	default:
		return v1.ReasonEvicting
	}
}

// awaitsReturn keeps an empty node from being called drained just before a pod lands on it.
func (s *stepper) awaitsReturn() bool {
	baseline := s.status.Baseline
	if !recovery.MayReturn(s.View, baseline) {
		return false
	}
	if baseline.EmptyAt == nil {
		baseline.EmptyAt = new(s.stamp())
	}
	until := baseline.EmptyAt.Add(returnWindow)
	s.wakeAt(until)
	return s.Now.Before(until)
}

// isOverdue reports whether the deadline has passed before the first Drained.
func (s *stepper) isOverdue() bool {
	if s.status.Phase != v1.PhaseDraining || s.status.DrainedAt != nil {
		return false
	}
	deadline := s.timeoutAfter(*s.status.StartedAt)
	return deadline != nil && !s.Now.Before(deadline.Time)
}

// isPastDeadline reports whether onTimeout applies now.
func (s *stepper) isPastDeadline() bool {
	return s.isOverdue() && (s.timeoutAfter(*s.status.StartedAt).After(s.Leader.Since) || !s.isCatchingUp())
}

func (s *stepper) isCatchingUp() bool {
	until := s.Leader.Since.Add(catchUp)
	s.wakeAt(until)
	return s.Now.Before(until)
}

func (s *stepper) mustFail() bool {
	return s.pool.Spec.OnTimeout == v1.OnTimeoutFail && s.isPastDeadline()
}
