package lifecycle

import (
	"cmp"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (s *stepper) drained() {
	s.check()
	if len(s.remaining()) == 0 {
		s.stayDrained()
		return
	}
	s.enter(v1.PhaseDraining)
	s.carryOn()
}

func (s *stepper) stayDrained() {
	s.keepCordon()
	s.status.Exceptions = nil
	if exceptions := append(s.Check.Exceptions(), s.Check.In(v1.PodUnconfirmed)...); len(exceptions) > 0 {
		s.status.Exceptions = new(precheck.List(exceptions))
	}
	drained := strings.TrimSpace("The node is drained. " + events.Exceptions(s.status.Exceptions))

	lag := s.lag()
	switch {
	case s.awaitUpdate(drained):
	case s.Drain.Spec.Mode == v1.ModeMaintain:
		s.say(v1.ReasonAwaitingRelease, "%s %s %s", drained, s.howToRelease(), lag)
	case lag != "":
		s.say(v1.ReasonRecovering, "%s %s", drained, lag)
	default:
		s.status.Slot, s.status.Wait = nil, nil
		s.say(drainedReason(s.status), "%s It stays cordoned until someone uncordons or deletes it.", drained)
		return
	}
	s.waiting()
	s.Awake = true
}

func (s *stepper) howToRelease() string {
	if isFromAnnotation(s.Drain) {
		return "To return it, set " + s.Handshake.Desired + "=uncordon."
	}
	return "To return it, set spec.release on NodeDrain " + s.Drain.Name + "."
}

// lag says which moved workloads the drain's slot still waits for, or is empty.
func (s *stepper) lag() string {
	if s.status.Slot == nil || s.spec.AcceptUnrecovered {
		return ""
	}
	since := s.podsLeftAt()
	lagging := recovery.Lagging(s.View, s.status.Baseline, s.Now.Sub(since))
	if len(lagging) == 0 {
		return ""
	}
	s.wakeAt(since.Add(recovery.Presumption))
	s.lagging = "Not recovered yet: " + text.List(lagging, 2) + "."
	return s.lagging
}

// podCollection is how long Kubernetes takes to remove the pods of a deleted node.
const podCollection = time.Minute

// podsLeftAt returns since when the moved pods' controllers have had the chance to replace them.
func (s *stepper) podsLeftAt() time.Time {
	switch wait := s.status.Wait; {
	case s.hasNode() || s.status.DrainedAt != nil:
		return cmp.Or(s.status.DrainedAt, s.status.StartedAt).Time
	case wait != nil && s.status.Phase != v1.PhaseDraining:
		return wait.Since.Add(podCollection)
	default:
		return s.Now.Add(podCollection)
	}
}

func drainedReason(status *v1.NodeDrainStatus) v1.Reason {
	if status.Exceptions != nil {
		return v1.ReasonWithExceptions
	}
	return v1.ReasonEmpty
}
