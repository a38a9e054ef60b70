package lifecycle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// catchUp is how long a new leader works on a drain before it acts on what happened in its absence. A
// deadline that passed while nobody was evicting is no reason to fail or force at once.
const catchUp = 10 * time.Second

// throttleStep is how far a deadline moves at a time, which bounds the writes.
const throttleStep = 10 * time.Second

// noteThrottling keeps waits for our own rate limit off the clock. It stays at least half a step ahead, since
// the agent goes by the stored deadline.
func (s *stepper) noteThrottling() {
	if waited := s.Attempts[s.Drain.Name].Throttled; waited > 0 {
		s.status.ThrottledSeconds = max(s.status.ThrottledSeconds, int64((waited + throttleStep).Round(throttleStep).Seconds()))
	}
}

// plusThrottled extends a limit on waiting. Zero, which turns a limit off, stays zero.
func (s *stepper) plusThrottled(limit time.Duration) time.Duration {
	if limit == 0 {
		return 0
	}
	return limit + time.Duration(s.status.ThrottledSeconds)*time.Second
}

// waiting notes that the drain is in a wait that the timeout applies to.
func (s *stepper) waiting() {
	since := s.stamp()
	if s.status.Wait != nil && s.Drain.Status.Reason != v1.ReasonWaitingForJobs {
		since = s.status.Wait.Since
	}
	patience := s.pool.Patience(s.spec)
	if patience > 0 && s.status.Phase == v1.PhaseReturning && s.Drain.Spec.Mode == v1.ModeMaintain {
		// A soak is waiting on purpose.
		patience += s.pool.Soak()
	}
	if s.status.Phase == v1.PhaseDraining {
		patience = s.plusThrottled(patience)
	}
	s.status.Wait = &v1.Wait{Since: since, Until: after(since, patience)}
	if deadline := s.pendingDeadline(); deadline != nil && (s.status.Wait.Until == nil || deadline.Before(s.status.Wait.Until)) {
		s.status.Wait = &v1.Wait{Since: *s.status.StartedAt, Until: deadline}
	}
}

func (s *stepper) deadline() *metav1.Time {
	return after(*s.status.StartedAt, s.plusThrottled(s.pool.Timeout(s.spec)))
}

// pendingDeadline is the deadline for as long as it applies, which is until the first Drained.
func (s *stepper) pendingDeadline() *metav1.Time {
	if s.status.Phase != v1.PhaseDraining || s.status.DrainedAt != nil {
		return nil
	}
	return s.deadline()
}

// after returns nil for no timeout, and otherwise whole seconds, as a status stores them.
func after(since metav1.Time, timeout time.Duration) *metav1.Time {
	if timeout == 0 {
		return nil
	}
	return new(metav1.NewTime(since.Add(timeout + time.Second - 1).Truncate(time.Second)))
}

// isBefore reports whether a time is still to come, and asks for another pass then.
func (s *stepper) isBefore(at time.Time) bool {
	s.wakeAt(at)
	return s.Now.Before(at)
}

// isOverdue reports whether the deadline has passed before the first Drained.
func (s *stepper) isOverdue() bool {
	deadline := s.pendingDeadline()
	return deadline != nil && !s.Now.Before(deadline.Time)
}

// isPastDeadline reports whether onTimeout applies now.
func (s *stepper) isPastDeadline() bool {
	return s.isOverdue() && (s.pendingDeadline().After(s.Leader.Since) || !s.isCatchingUp())
}

func (s *stepper) isCatchingUp() bool { return s.isBefore(s.Leader.Since.Add(catchUp)) }

func (s *stepper) mustFail() bool {
	return s.pool.Spec.OnTimeout == v1.OnTimeoutFail && s.isPastDeadline()
}
