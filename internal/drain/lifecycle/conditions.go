package lifecycle

import (
	"cmp"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// ErrorGracePeriod is how long an error has to last to be more than a passing one.
const ErrorGracePeriod = time.Minute

// setConditions fills in what follows from the phase, the reason and the clock.
func (d *drainPlanner) setConditions() {
	status := d.status
	if status.Phase == "" {
		return
	}
	status.ObservedGeneration = d.Drain.Generation
	if status.StartedAt != nil && !status.Phase.Finished() {
		status.Deadline = d.deadline()
	}
	unconfirmed := status.Reason == v1.ReasonUnconfirmed

	settled := status.Phase.Finished() || status.Phase == v1.PhaseDrained && status.Slot == nil
	notRecovered := ""
	if d.awaitsRecovery() {
		notRecovered = d.notRecovered()
	}
	d.noteError(d.lastError())
	d.setCondition(v1.ConditionProgressing, conditionStatus(!settled), status.Reason, notRecovered)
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

// lastError forgets that of a hook which is no longer asked for.
func (d *drainPlanner) lastError() error {
	attempt := d.Attempts[d.Drain.Name]
	if d.StartHook != nil && attempt.HookErr != nil {
		return attempt.HookErr
	}
	return cmp.Or(attempt.Err, d.clusterError())
}

func (d *drainPlanner) noteError(err error) {
	stored := d.status.Error
	switch {
	case d.status.Phase.Finished():
		d.status.Error = nil
	case err != nil:
		d.status.Error = &v1.DrainError{Message: text.Line(err.Error(), v1.MaxMessageLength/2), Since: d.timestamp()}
		_, d.status.Error.InCluster = errors.AsType[clusterError](err)
		if stored != nil {
			d.status.Error.Since = stored.Since
		}
	case stored != nil && !stored.InCluster && d.Evict && d.isCatchingUp():
		// A new leader has not tried yet, so it does not know that the error has ended.
	default:
		d.status.Error = nil
	}
	if d.status.Error != nil {
		d.setReason(v1.ReasonError, "%s", text.Sentence(d.status.Error.Message))
	}
}

func (d *drainPlanner) setDegraded() {
	status := d.status
	switch {
	case status.Error != nil && !d.Now.Before(status.Error.Since.Add(ErrorGracePeriod)):
		if before := meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded); before == nil || before.Reason != string(v1.ReasonError) {
			d.emit(v1.EventDrainError, wording.LastingError(d.Next, d.Now))
		}
		d.setCondition(v1.ConditionDegraded, metav1.ConditionTrue, v1.ReasonError, status.Error.Message)
	case status.Reason == v1.ReasonUpdateFailed && status.Slot != nil && status.Acknowledged && !d.hasNode():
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

func (d *drainPlanner) whyOverdue() string {
	if hook := d.status.ActiveHook(); hook != nil && d.status.Phase.Finished() {
		return "The drain has ended. " + hooks.Describe(hook)
	}
	if d.status.Phase.Finished() {
		return "The drain has ended, and keeps its slot. " + d.harm()
	}
	return d.status.Message
}

func (d *drainPlanner) setCondition(conditionType string, status metav1.ConditionStatus, reason v1.Reason, message string) {
	meta.SetStatusCondition(&d.status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: string(reason), Message: message,
		ObservedGeneration: d.Drain.Generation, LastTransitionTime: d.timestamp(),
	})
}

func conditionStatus(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// PlanAfterWriteError is the plan for when the Node cannot be written. Each drain stays in its phase, and says why.
func PlanAfterWriteError(in Input, err error) Plan {
	n := &nodePlanner{Input: in, node: in.Snapshot.Node(in.Node), pools: in.Snapshot.Pools()}
	for _, drain := range in.Snapshot.DrainsOn(in.Node) {
		if drain.Status.Phase.Finished() {
			continue
		}
		d := n.newDrainPlanner(drain)
		d.status.Phase = cmp.Or(d.status.Phase, v1.PhaseQueued)
		d.noteError(err)
		d.setDegraded()
		d.setTimers()
		d.KeepFinalizer = true
		n.plan.Steps = append(n.plan.Steps, d.Step)
	}
	return n.plan
}
