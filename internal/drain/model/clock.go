package model

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// IsBeingLost reports whether the request has a completeBy, at which the node will be gone whatever the drain does.
func (d Drain) IsBeingLost() bool { return d.Asked.CompleteBy != nil }

// LostAt returns the completeBy of a drain that is still active, or zero.
func (d Drain) LostAt() time.Time {
	if !d.IsBeingLost() || !IsActive(d.Status.Phase) {
		return when.Never
	}
	return d.Asked.CompleteBy.Time
}

// IsRushed reports whether the node is lost so soon after this time that the drain waits for no limit and no hook.
func (d Drain) IsRushed(at time.Time) bool { return d.Pool.IsRushed(d.Request, at) }

// OnTimeout never fails the drain of a node that is being lost, since a failure would uncordon it. Another program's drain is
// not ours to fail or to force.
func (d Drain) OnTimeout() v1.TimeoutPolicy {
	if d.Pool.Spec.OnTimeout == v1.OnTimeoutFail && d.IsBeingLost() || d.Source == FromOutside {
		return v1.OnTimeoutAlert
	}
	return d.Pool.Spec.OnTimeout
}

// Throttled is how long the drain has waited for the eviction rate limit. That is our own doing, so no timeout counts it.
func (d Drain) Throttled() time.Duration {
	return time.Duration(d.Status.ThrottledSeconds) * time.Second
}

// WarmedUp is how long the drain has given replacements to warm up. That is waiting on purpose, so no timeout counts it either.
func (d Drain) WarmedUp() time.Duration {
	if spent := d.Status.Baseline.WarmUpsSoFar(); spent != nil {
		return time.Duration(spent.Seconds) * time.Second
	}
	return 0
}

// warmedUpAfter is at least as much of that as came after a time.
func (d Drain) warmedUpAfter(since metav1.Time) time.Duration {
	if spent := d.Status.Baseline.WarmUpsSoFar(); spent != nil {
		return min(d.WarmedUp(), max(0, spent.Until.Sub(since.Time)))
	}
	return 0
}

// Deadline returns when a started drain times out, or nil for never.
func (d Drain) Deadline() *metav1.Time {
	if baseline := d.Status.Baseline; baseline != nil && baseline.AwaitedStep {
		// After a long bake, a pod that lands would find the deadline passed, and be forced out or fail the drain at once.
		return nil
	}
	return d.notBeforeLoss(after(*d.Status.StartedAt, d.Pool.Timeout(d.Asked), d.Throttled()+d.WarmedUp()))
}

// PendingDeadline is the Deadline for as long as it applies, which is until the node is first empty.
func (d Drain) PendingDeadline() *metav1.Time {
	if d.Status.Phase != v1.PhaseDraining || d.Status.DrainedAt != nil {
		return nil
	}
	return d.Deadline()
}

// WaitFrom returns the wait that the drain is in, if that began at since. The Deadline takes its place if it comes sooner.
func (d Drain) WaitFrom(since metav1.Time) *v1.Wait {
	var extra time.Duration
	switch {
	case d.Status.Phase == v1.PhaseDraining:
		extra = d.Throttled()
	case d.Status.Phase == v1.PhaseReturning && d.IsMaintenance():
		// A soak is waiting on purpose.
		extra = d.Pool.Soak()
	}
	until := after(since, d.Pool.WaitTimeout(d.Asked), extra+d.warmedUpAfter(since))
	if d.Status.Phase == v1.PhaseDraining && !d.usesOthersTime(until) {
		until = d.notBeforeLoss(until)
	}
	if deadline := d.PendingDeadline(); deadline != nil && (until == nil || deadline.Before(until)) {
		return &v1.Wait{Since: *d.Status.StartedAt, Until: deadline}
	}
	return &v1.Wait{Since: since, Until: until}
}

// after returns nil for no timeout.
func after(since metav1.Time, timeout, extra time.Duration) *metav1.Time {
	if timeout == 0 {
		return nil
	}
	return new(metav1.NewTime(when.RoundUp(since.Add(timeout + extra))))
}

// usesOthersTime is true where a request's other nodes still wait for their turns at this time. Unless someone hears of a drain
// that is stuck, they all start at once in the end.
func (d Drain) usesOthersTime(at *metav1.Time) bool {
	return at != nil && d.Request != nil && d.Request.Status.Nodes > 1 && !d.IsRushed(at.Time)
}

// notBeforeLoss keeps a timeout from passing while the pods are using the time that their node has left.
func (d Drain) notBeforeLoss(timesOut *metav1.Time) *metav1.Time {
	if timesOut != nil && d.IsBeingLost() && timesOut.Before(d.Asked.CompleteBy) {
		return d.Asked.CompleteBy.DeepCopy()
	}
	return timesOut
}

// LoadBalancersDoneAt returns when a started drain has given load balancers their time, or zero.
func (d Drain) LoadBalancersDoneAt() time.Time {
	delay := d.Pool.LoadBalancerDelay()
	if delay == 0 {
		return when.Never
	}
	if d.IsBeingLost() {
		// The rest is for the pods to leave within their PDBs.
		delay = min(delay, d.Asked.CompleteBy.Sub(d.Status.StartedAt.Time)/4)
	}
	// The start is stored in whole seconds, so the cordon may have come almost a second after it.
	return d.Status.StartedAt.Add(delay + time.Second)
}

// SoakEndsAt returns zero unless the drain's node is soaking.
func (d Drain) SoakEndsAt() time.Time {
	if d.Status.HealthySince == nil {
		return when.Never
	}
	return d.Status.HealthySince.Add(d.Pool.Soak() + time.Second)
}
