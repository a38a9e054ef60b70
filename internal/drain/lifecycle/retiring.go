package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// needsSlot is true of a pod that the drain is still moving. One that it has given up on is not, nor one
// that stays for the node's jobs, or a single such pod would keep every other node of the pool waiting.
func needsSlot(plan precheck.Plan) bool {
	return plan.Moves() && plan.State != v1.PodKeepsReturning && plan.State != v1.PodUnconfirmed && plan.State != v1.PodServesNode && plan.State != v1.PodMovesTogether
}

// letFinish is a step of a Retire with nothing to move. It gives up its slot once what it moved has
// recovered.
func (d *drainPlanner) letFinish() {
	recovery.RecordVolumes(d.Snapshot, d.status.Baseline, d.Check.Pods)
	if notRecovered := d.notRecovered(); notRecovered != "" {
		d.setReason(v1.ReasonRecovering, "Its services have left. %s", notRecovered)
	} else {
		d.status.Slot = nil
		d.describeRemaining(v1.ReasonWaitingForJobs)
	}
	if d.status.Reason == v1.ReasonWaitingForJobs {
		// The agent sleeps too. A whole pool's watches, for weeks, would tell nothing new.
		d.status.Wait = &v1.Wait{Since: *d.status.StartedAt, Until: d.pendingDeadline()}
		return
	}
	d.markWaiting()
	d.Awake = true
}

// needForTaint returns a Retire's hold on the taint. That begins in the queue, and ends with the cordon.
func (d *drainPlanner) needForTaint() *nodestate.Hold {
	phase := d.status.Phase
	if d.Drain.Spec.Mode != v1.ModeRetire || !d.hasNode() || phase == "" || phase != v1.PhaseQueued && d.hold == nil {
		return nil
	}
	return &nodestate.Hold{Drain: d.Drain.Name, Since: d.Drain.CreationTimestamp, Lasting: d.isLasting()}
}
