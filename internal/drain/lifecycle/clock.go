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
func (d *drainPlanner) noteThrottling() {
	if waited := d.Attempts[d.Drain.Name].Throttled; waited > 0 {
		d.status.ThrottledSeconds = max(d.status.ThrottledSeconds, int64((waited + throttleStep).Round(throttleStep).Seconds()))
	}
}

// plusThrottled extends a limit on waiting. Zero, which turns a limit off, stays zero.
func (d *drainPlanner) plusThrottled(limit time.Duration) time.Duration {
	if limit == 0 {
		return 0
	}
	return limit + time.Duration(d.status.ThrottledSeconds)*time.Second
}

// markWaiting notes that the drain is in a wait that the timeout applies to.
func (d *drainPlanner) markWaiting() {
	since := d.timestamp()
	if d.status.Wait != nil && d.Drain.Status.Reason != v1.ReasonWaitingForJobs {
		since = d.status.Wait.Since
	}
	timeout := d.pool.WaitTimeout(d.spec)
	if timeout > 0 && d.status.Phase == v1.PhaseReturning && d.Drain.Spec.Mode == v1.ModeMaintain {
		// A soak is waiting on purpose.
		timeout += d.pool.Soak()
	}
	if d.status.Phase == v1.PhaseDraining {
		timeout = d.plusThrottled(timeout)
	}
	d.status.Wait = &v1.Wait{Since: since, Until: d.notBeforeLoss(after(since, timeout))}
	if deadline := d.pendingDeadline(); deadline != nil && (d.status.Wait.Until == nil || deadline.Before(d.status.Wait.Until)) {
		d.status.Wait = &v1.Wait{Since: *d.status.StartedAt, Until: deadline}
	}
}

func (d *drainPlanner) deadline() *metav1.Time {
	return d.notBeforeLoss(after(*d.status.StartedAt, d.plusThrottled(d.pool.Timeout(d.spec))))
}

// pendingDeadline is the deadline for as long as it applies, which is until the first Drained.
func (d *drainPlanner) pendingDeadline() *metav1.Time {
	if d.status.Phase != v1.PhaseDraining || d.status.DrainedAt != nil {
		return nil
	}
	return d.deadline()
}

// after returns nil for no timeout, and otherwise whole seconds, as a status stores them.
func after(since metav1.Time, timeout time.Duration) *metav1.Time {
	if timeout == 0 {
		return nil
	}
	return new(metav1.NewTime(since.Add(timeout + time.Second - 1).Truncate(time.Second)))
}

// isOverdue reports whether the deadline has passed before the first Drained.
func (d *drainPlanner) isOverdue() bool {
	deadline := d.pendingDeadline()
	return deadline != nil && !d.Now.Before(deadline.Time)
}

// isPastDeadline reports whether onTimeout applies now.
func (d *drainPlanner) isPastDeadline() bool {
	return d.isOverdue() && (d.pendingDeadline().After(d.Leader.Since) || !d.isCatchingUp())
}

func (d *drainPlanner) isCatchingUp() bool { return d.Now.Before(d.Leader.Since.Add(catchUp)) }

func (d *drainPlanner) mustForce() bool {
	return d.pool.Spec.OnTimeout == v1.OnTimeoutForce && d.isPastDeadline()
}

func (d *drainPlanner) mustFail() bool { return d.failsOnTimeout() && d.isPastDeadline() }

// failsOnTimeout is never true of a node that is being lost, since a failure would uncordon it.
func (d *drainPlanner) failsOnTimeout() bool {
	return d.pool.Spec.OnTimeout == v1.OnTimeoutFail && d.spec.CompleteBy == nil
}
