package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// setTimers asks for a reconcile whenever time alone may change the answer to one of the planner's questions.
func (d *drainPlanner) setTimers() {
	status := d.status
	if status.Wait != nil && status.Wait.Until != nil {
		d.requeueAt(status.Wait.Until.Time)
	}
	if status.Error != nil {
		d.requeueAt(status.Error.Since.Add(ErrorGracePeriod))
	}
	if status.Error != nil || d.isOverdue() || d.awaitsCommand() {
		d.requeueAt(d.Leader.Since.Add(catchUp))
	}
	if status.StartedAt != nil && !status.Phase.Finished() && hostwork.RunsCommand(d.Drain) {
		d.requeueAt(hostwork.LeaseOf(d.Request).Expiry())
	}
	if status.Phase == v1.PhaseDraining {
		d.requeueAt(d.loadBalancersDoneAt())
		d.requeueAt(d.returnWindowEndsAt())
	}
	if status.Reason == v1.ReasonSoaking {
		d.requeueAt(d.soakEndsAt())
	}
	if d.awaitsRecovery() && d.notRecovered() != "" {
		d.requeueAt(d.podsLeftAt().Add(recovery.PresumedDeletedAfter))
	}
}
