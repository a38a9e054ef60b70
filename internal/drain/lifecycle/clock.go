package lifecycle

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// catchUp is how long a new leader works on a drain before it acts on what happened in its absence. A
// deadline that passed while nobody was evicting is no reason to fail or force at once.
const catchUp = 10 * time.Second

func (n *nodePlanner) isCatchingUp() bool { return n.Now.Before(n.Leader.Since.Add(catchUp)) }

// throttleStep is how far a deadline moves at a time, which bounds the writes.
const throttleStep = 10 * time.Second

// noteThrottling keeps waits for our own rate limit off the clock. It stays at least half a step ahead, since
// the agent goes by the stored deadline.
func (d *drainPlanner) noteThrottling() {
	if waited := d.Attempts[d.Name].Throttled; waited > 0 {
		d.Status.ThrottledSeconds = max(d.Status.ThrottledSeconds, int64((waited + throttleStep).Round(throttleStep).Seconds()))
	}
}

// runClock notes that the drain is in a wait that the timeout applies to. A wait for jobs, which may have taken weeks, is
// no part of the next.
func (d *drainPlanner) runClock() {
	since := d.timestamp()
	if d.Status.Wait != nil && d.stored.Status.Reason != v1.ReasonWaitingForJobs {
		since = d.Status.Wait.Since
	}
	d.Status.Wait = d.WaitFrom(since)
}

// onTimeoutAt returns when this leader applies a pool's onTimeout, if that is the given one, and otherwise zero.
func (d *drainPlanner) onTimeoutAt(onTimeout v1.TimeoutPolicy) time.Time {
	switch deadline := d.PendingDeadline(); {
	case deadline == nil || d.OnTimeout() != onTimeout:
		return when.Never
	case deadline.After(d.Leader.Since):
		return deadline.Time
	default:
		return d.Leader.Since.Add(catchUp)
	}
}

// setTimers asks for a reconcile whenever time alone may change the answer to one of the planner's questions.
func (d *drainPlanner) setTimers() {
	status := &d.Status
	if status.Wait != nil && status.Wait.Until != nil {
		d.requeueAt(status.Wait.Until.Time)
	}
	d.requeueAt(d.onTimeoutAt(v1.OnTimeoutFail))
	if status.StartedAt == nil {
		d.requeueAt(d.Pool.RushAt(d.Request, d.Now))
	}
	if status.Error != nil {
		d.requeueAt(status.Error.Since.Add(ErrorGracePeriod))
		d.requeueAt(d.Leader.Since.Add(catchUp))
	}
	if status.StartedAt != nil && !status.Phase.Finished() {
		for _, task := range d.tasks() {
			d.requeueAt(task.ChangesAt)
			if task.Orphaned != "" {
				d.requeueAt(d.Leader.Since.Add(catchUp))
			}
		}
	}
	if status.Phase == v1.PhaseDraining {
		d.requeueAt(d.LoadBalancersDoneAt())
		d.requeueAt(d.returnWindowEndsAt())
	}
	if status.Reason == v1.ReasonSoaking {
		d.requeueAt(d.SoakEndsAt())
	}
	if d.awaitedWorkloads() != "" {
		d.requeueAt(d.recovery().PodsLeftAt().Add(recovery.PresumedDeletedAfter))
		d.requeueAt(d.recovery().WarmUps().Until())
	}
}
