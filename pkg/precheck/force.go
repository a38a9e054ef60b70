package precheck

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// margin is for a deletion to reach the kubelet.
	margin = 5 * time.Second
	// Outlived is how long after its completeBy a node that is still there shows that time to be wrong.
	Outlived = time.Minute
)

// Two things force a pod out, whatever holds it: the last moment before its node is lost, and a timeout under onTimeout:
// Force. Both set the plan's DeleteAt, and Forced once that has come.

// deleteAt brings a pod's DeleteAt forward, and reports whether that time has come.
func (c *checker) deleteAt(plan *Plan, at time.Time) bool {
	plan.DeleteAt = when.Earliest(plan.DeleteAt, at)
	return c.hasPassed(at)
}

// forceAtTimeout comes after the findings are made, and leaves each pod's state as it is. So the agent's Warning about the
// timeout still says what the drain was waiting for.
func (c *checker) forceAtTimeout(result *Result) {
	if c.policy.ForceAt.IsZero() {
		return
	}
	for i := range result.Pods {
		if plan := &result.Pods[i]; plan.yieldsToTimeout() && c.deleteAt(plan, c.policy.ForceAt) {
			*plan = plan.PastTimeout()
		}
	}
	if c.hasPassed(c.policy.ForceAt) {
		result.AwaitedBudgets = nil
	}
}

// yieldsToTimeout is false of a pod that is about to be deleted anyway, which is no cause for a Warning.
func (p Plan) yieldsToTimeout() bool {
	return p.Moves() && !p.OutOfTime && states[p.State].forcible && (p.Action == v1.ActionEvict || p.State != v1.PodNext)
}

// PastTimeout returns the plan as onTimeout: Force changes it.
func (p Plan) PastTimeout() Plan {
	if p.yieldsToTimeout() {
		p.Action, p.Forced = v1.ActionDelete, true
	}
	return p
}

// meetDeadline lets every pod stay until its last moment, and no longer.
func (c *checker) meetDeadline(plans []Plan) {
	if c.request.Spec.CompleteBy == nil {
		return
	}
	for i := range plans {
		if plans[i].Leaves() {
			c.meetDeadlineFor(&plans[i], c.request.Spec.CompleteBy.Time)
		}
	}
}

// isLateWaveDue leaves DNS and webhooks half of their time to move in turn. At their last moment they would all go at once.
func (c *checker) isLateWaveDue(plan Plan) bool {
	lost, began := c.request.Spec.CompleteBy, c.policy.CordonedAt
	if lost == nil || began.IsZero() || plan.Wave != lateWave || servesNode(plan.Pod) {
		return false
	}
	return c.hasPassed(began.Add((lost.Sub(began) - plan.GracePeriod() - margin) / 2))
}

func (c *checker) meetDeadlineFor(plan *Plan, lost time.Time) {
	grace := plan.GracePeriod()
	lastMoment := lost.Add(-grace - margin)
	if plan.Action == v1.ActionAsk {
		plan.Action = v1.ActionWait
		plan.State, _ = c.stateOf(*plan)
	}
	if plan.State == v1.PodFinishing {
		plan.Until = when.Earliest(plan.Until, lastMoment)
	}
	// To delete a pod that came back after that would only bring the next.
	cameBack := plan.State == v1.PodKeepsReturning && (plan.Pod.Started.IsZero() || plan.Pod.Started.After(lastMoment))
	if cameBack || !c.deleteAt(plan, lastMoment) {
		return
	}
	plan.Forced, plan.OutOfTime = true, true
	if plan.Pod.Terminating {
		return
	}
	if plan.Action != v1.ActionDelete {
		plan.Action = v1.ActionEvict
	}
	plan.State, plan.Detail, plan.Until = v1.PodNext, "", when.Never
	// With a grace period of 0, the API server would not wait for the pod to stop at all.
	if left := max(time.Second, lost.Sub(c.now)); left < grace && c.now.Before(lost.Add(Outlived)) {
		plan.GracePeriodSeconds = new(int64(left / time.Second))
	}
}

// underDeadline turns a blocker into a risk where the pod is deleted in the end anyway.
func (c *checker) underDeadline(finding v1.Finding) v1.Finding {
	if c.request.Spec.CompleteBy != nil && finding.Severity == v1.SeverityBlocker && finding.Reason != v1.FindingKeepsReturning {
		finding.Severity = v1.SeverityRisk
		finding.Message += "; at their last moment before the node is lost, the pods are deleted"
	}
	return finding
}
