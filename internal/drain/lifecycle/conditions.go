package lifecycle

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// ErrorPatience is how long an error has to last to be more than a passing one.
const ErrorPatience = time.Minute

// conclude fills in what follows from the phase, the reason and the clock.
func (s *stepper) conclude() {
	status := s.status
	status.ObservedGeneration = s.Drain.Generation
	if status.StartedAt != nil && !status.Phase.Finished() {
		status.Deadline = s.deadline()
	}
	unconfirmed := status.Reason == v1.ReasonUnconfirmed
	s.noteError(s.Attempts[s.Drain.Name].Err)

	settled := status.Phase.Finished() || status.Phase == v1.PhaseDrained && status.Slot == nil
	s.setCondition(v1.ConditionProgressing, conditionStatus(!settled), status.Reason, s.lagging)
	switch {
	case status.Phase == v1.PhaseDrained:
		s.setCondition(v1.ConditionDrained, metav1.ConditionTrue, drainedReason(status), events.Exceptions(status.Exceptions))
	case unconfirmed:
		s.setCondition(v1.ConditionDrained, metav1.ConditionUnknown, v1.ReasonUnconfirmed, "The node is not Ready, and its pods may still run.")
	default:
		s.setCondition(v1.ConditionDrained, metav1.ConditionFalse, status.Reason, "")
	}
	s.judgeDegraded()
}

func (s *stepper) noteError(err error) {
	stored := s.status.Error
	switch {
	case s.status.Phase.Finished():
		s.status.Error = nil
	case err != nil:
		s.status.Error = &v1.DrainError{Message: text.Line(err.Error(), v1.MaxMessageLength/2), Since: s.stamp()}
		if stored != nil {
			s.status.Error.Since = stored.Since
		}
	case stored != nil && s.Evict && s.isCatchingUp():
		// A new leader has not tried yet, so it does not know that the error has ended.
	default:
		s.status.Error = nil
	}
	if s.status.Error != nil {
		s.say(v1.ReasonError, "%s", text.Sentence(s.status.Error.Message))
	}
}

func (s *stepper) judgeDegraded() {
	status := s.status
	switch {
	case status.Error != nil && !s.isBefore(status.Error.Since.Add(ErrorPatience)):
		if before := meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded); before == nil || before.Reason != string(v1.ReasonError) {
			s.Events = append(s.Events, events.Error(s.Next, s.Now))
		}
		s.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonError, status.Error.Message)
	case status.Reason == v1.ReasonUpdateFailed && status.Slot != nil && status.Acknowledged && !s.hasNode():
		s.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonUpdateFailed, s.whyOverdue())
	case status.Reason == v1.ReasonUpdateFailed && (status.Slot != nil || !status.Acknowledged):
		s.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonUpdateFailed, status.Message)
	case status.Wait != nil && status.Wait.Until != nil && !s.isBefore(status.Wait.Until.Time):
		s.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonTimedOut,
			"Past the timeout of "+text.Duration(status.Wait.Until.Sub(status.Wait.Since.Time))+". "+s.whyOverdue())
	default:
		s.setCondition(v1.ConditionDegraded, metav1.ConditionFalse, v1.ReasonAsExpected, "")
	}
}

func (s *stepper) whyOverdue() string {
	if s.status.Phase.Finished() {
		return "The drain has ended, and keeps its slot. " + s.harm()
	}
	return s.status.Message
}

func (s *stepper) setCondition(conditionType string, status metav1.ConditionStatus, reason v1.Reason, message string) {
	meta.SetStatusCondition(&s.status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: string(reason), Message: message,
		ObservedGeneration: s.Drain.Generation, LastTransitionTime: s.stamp(),
	})
}

func conditionStatus(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// Stalled is the plan for when the Node cannot be written. Each drain stays in its phase, and says why.
func Stalled(in Input, err error) Plan {
	n := &nodePass{Input: in, node: in.View.Node(in.Node), pools: in.View.Pools()}
	for _, drain := range in.View.DrainsOn(in.Node) {
		if drain.Status.Phase.Finished() {
			continue
		}
		s := n.newStepper(drain)
		s.status.Phase = cmp.Or(s.status.Phase, v1.PhaseQueued)
		s.noteError(err)
		s.judgeDegraded()
		s.KeepFinalizer = true
		n.plan.Steps = append(n.plan.Steps, s.Step)
	}
	return n.plan
}
