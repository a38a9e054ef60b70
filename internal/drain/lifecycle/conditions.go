package lifecycle

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// setConditions fills in what follows from the phase, the reason and the clock.
func (d *drainPlanner) setConditions() {
	status := &d.Status
	if status.Phase == "" {
		return
	}
	status.ObservedGeneration = d.Generation
	if status.StartedAt != nil && !status.Phase.Finished() {
		status.Deadline = d.Deadline()
	}
	unconfirmed := status.Reason == v1.ReasonUnconfirmed

	settled := status.Phase.Finished() || status.Phase == v1.PhaseDrained && status.Slot == nil
	d.noteError(d.lastError())
	d.setCondition(v1.ConditionProgressing, conditionStatus(!settled), status.Reason, d.awaitedWorkloads())
	switch {
	case status.Phase == v1.PhaseDrained:
		d.setCondition(v1.ConditionDrained, metav1.ConditionTrue, drainedReason(status), wording.Exceptions(status.Exceptions))
	case unconfirmed:
		d.setCondition(v1.ConditionDrained, metav1.ConditionUnknown, v1.ReasonUnconfirmed, "The node is not Ready, and its pods may still run.")
	default:
		d.setCondition(v1.ConditionDrained, metav1.ConditionFalse, status.Reason, "")
	}
	d.setDegraded()
}

// awaitedWorkloads says which workloads the slot depends on, once their pods have left.
func (d *drainPlanner) awaitedWorkloads() string {
	if d.awaitsRecovery() {
		return d.recovery().Workloads()
	}
	return ""
}

func (d *drainPlanner) awaitsRecovery() bool {
	status := &d.Status
	return status.Phase == v1.PhaseDrained || status.Phase == v1.PhaseReturning || status.Reason == v1.ReasonRecovering || d.Node == nil
}

func (d *drainPlanner) setDegraded() {
	status := &d.Status
	switch {
	case status.Error != nil && !d.Now.Before(status.Error.Since.Add(ErrorGracePeriod)):
		d.raiseError(status.Error.Message, wording.LastingError(d.NodeDrain, d.Now))
	case reasons.Of(status.Reason).Degrades:
		d.raiseError(status.Message, "The drain of node "+d.NodeName+" needs a person. "+status.Message)
	case status.Reason == v1.ReasonUpdateFailed && status.Slot != nil && status.Acknowledged && d.Node == nil:
		d.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonUpdateFailed, d.whyOverdue())
	case status.Reason == v1.ReasonUpdateFailed && (status.Slot != nil && status.Wait == nil || !status.Acknowledged):
		d.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonUpdateFailed, status.Message)
	case status.Wait != nil && status.Wait.Until != nil && !d.Now.Before(status.Wait.Until.Time):
		d.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonTimedOut,
			"Past the timeout of "+text.Duration(status.Wait.Until.Sub(status.Wait.Since.Time))+". "+d.whyOverdue())
	default:
		d.setCondition(v1.ConditionDegraded, metav1.ConditionFalse, v1.ReasonAsExpected, "")
	}
}

// raiseError makes the drain Degraded, and emits the Warning if it was not so already.
func (d *drainPlanner) raiseError(message, warning string) {
	if before := meta.FindStatusCondition(d.Status.Conditions, v1.ConditionDegraded); before == nil || before.Reason != string(v1.ReasonError) {
		d.emit(v1.EventDrainError, nil, warning)
	}
	d.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonError, message)
}

func (d *drainPlanner) whyOverdue() string {
	if hook := d.Status.ActiveHook(); hook != nil && d.Status.Phase.Finished() {
		return "The drain has ended. " + hooks.Describe(hook)
	}
	if d.Status.Phase.Finished() {
		return "The drain has ended, and keeps its slot. " + d.recovery().UnhealthyReason()
	}
	return d.Status.Message
}

func (d *drainPlanner) setCondition(conditionType string, status metav1.ConditionStatus, reason v1.Reason, message string) {
	meta.SetStatusCondition(&d.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: string(reason), Message: message,
		ObservedGeneration: d.Generation, LastTransitionTime: d.timestamp(),
	})
}

func conditionStatus(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}
