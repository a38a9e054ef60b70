package lifecycle

import (
	"cmp"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// returning lifts the cordon before it waits for recovery, since a pod may have nowhere else to go.
func (s *stepper) returning() {
	s.status.Exceptions, s.status.Notes = nil, nil
	maintain, cordoned := s.Drain.Spec.Mode == v1.ModeMaintain, s.hold != nil && s.node.Cordoned || s.isCordonUnclaimed()
	s.hold = nil

	illness, lag := recovery.Illness(s.View, s.node, s.status.Baseline), s.lag()
	soaking := maintain && s.isSoaking(illness == "" && !cordoned)
	switch {
	case maintain && s.node.Leaving:
		if cordoned {
			s.keepCordon()
		}
		s.say(v1.ReasonWaitingForNode, "Released, but the node is being removed from the cluster.")
	case cordoned && maintain && !s.node.Ready:
		s.keepCordon()
		s.say(v1.ReasonWaitingForNode, "Released. The node is uncordoned once it is Ready.")
	case cordoned && maintain && illness != "" && s.awaitsOwnPods():
		s.keepCordon()
		s.say(v1.ReasonWaitingForNode, "Released. The node stays cordoned while %s.", illness)
	case cordoned && s.status.Slot != nil:
		// Recovery is judged in the next step, when no pod is excused for being pinned to this node.
		s.say(v1.ReasonRecovering, "Released, and being uncordoned.")
	case maintain && illness != "":
		s.say(v1.ReasonWaitingForNode, "Released, but %s.", illness)
	case lag != "":
		s.say(v1.ReasonRecovering, "Released. %s", lag)
	case soaking:
		s.say(v1.ReasonSoaking, "Back in service. It keeps its slot until it has been healthy for %s.", text.Duration(s.pool.Soak()))
	default:
		s.complete()
		return
	}
	s.waiting()
	s.Awake = true
}

// dependencyPoll is how often a cordon looks for a pod that it keeps from running. Such a pod is on no node,
// so nothing else wakes this one for it.
const dependencyPoll = 10 * time.Second

// awaitsOwnPods keeps pods from landing before the network and device plugins are up, unless those may be
// waiting for a pod that the cordon keeps out.
func (s *stepper) awaitsOwnPods() bool {
	patience, bounded := recovery.CordonPatience(s.View, s.node, s.status.Baseline)
	s.wakeAt(s.Now.Add(dependencyPoll))
	if timeout := s.pool.Patience(s.spec); timeout > 0 {
		patience = min(patience, timeout/2)
	}
	released := s.Now
	if s.status.Wait != nil {
		released = s.status.Wait.Since.Time
	}
	return !bounded || s.isBefore(recovery.UpSince(s.node, s.status.Baseline, released).Add(patience))
}

// isSoaking keeps the soak's clock, which starts again whenever the node falls ill.
func (s *stepper) isSoaking(healthy bool) bool {
	if !healthy || s.pool.Soak() == 0 {
		s.status.HealthySince = nil
		return false
	}
	s.status.HealthySince = cmp.Or(s.status.HealthySince, new(s.stamp()))
	return s.isBefore(s.status.HealthySince.Add(s.pool.Soak() + time.Second))
}

func (s *stepper) complete() {
	if s.staysCordoned() {
		s.finish(v1.PhaseCompleted, v1.ReasonReturned, "Node %s is handed back. It stays cordoned, since that is not this drain's doing alone.", s.node.Name)
	} else {
		s.finish(v1.PhaseCompleted, v1.ReasonReturned, "Node %s is back in service.", s.node.Name)
	}
	s.Events = append(s.Events, events.Returned(s.Next))
}

// staysCordoned reports whether the node is cordoned for some reason besides this drain.
func (s *stepper) staysCordoned() bool {
	others := len(s.marks.Holds)
	if s.marks.HoldOf(s.Drain.Name) != nil {
		others--
	}
	return s.node.Cordoned && (!s.marks.Cordoned || others > 0)
}
