package lifecycle

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// nodeDeleted is a step of a drain whose Node is gone. A slot stands for a loss of capacity, so the drain
// keeps it until that loss is made good.
func (d *drainPlanner) nodeDeleted() {
	reason, loss := d.loss()
	d.trackSoak(loss == "" && d.status.Slot != nil && recovery.AwaitsReplacement(d.Next) && !d.spec.AcceptUnrecovered)
	switch {
	case loss == "" && !d.isSoaking():
		d.plan.Confirm.Objects = true
		d.finish(v1.PhaseCompleted, v1.ReasonNodeDeleted, "Node %s has been deleted.", d.Node)
		return
	case d.cancellation() != "":
		d.plan.Confirm.Objects = true
		d.finish(v1.PhaseCancelled, v1.ReasonCancelled, "The drain of node %s is cancelled: %s. The node has been deleted.", d.Node, d.cancellation())
		return
	case d.status.Phase != v1.PhaseReturning:
		d.plan.Confirm.Objects = true
		d.enter(v1.PhaseReturning)
		d.status.Exceptions, d.status.Notes = nil, nil
	}
	switch {
	case d.awaitsAfterReturn():
		// The workloads may not recover before it has run.
	case d.isSoaking():
		d.setReason(v1.ReasonSoaking, "The node has been replaced. It keeps its slot until the pool has been whole for %s.", text.Duration(d.pool.Soak()))
	default:
		d.setReason(reason, "The node has been deleted, and keeps its slot. %s To skip these waits for all of its nodes, set acceptUnrecovered on request %s.", loss, d.Drain.Spec.Request)
	}
	d.markWaiting()
	d.Awake = true
}

// countReadyNodes stores, once, what a replacement has to restore should the node be deleted.
func (d *drainPlanner) countReadyNodes() {
	switch baseline := d.status.Baseline; {
	case d.Drain.Spec.Mode != v1.ModeMaintain || d.node.Autoscaled:
		baseline.ReadyNodes = 0
	case baseline.ReadyNodes == 0 && d.status.Slot != nil:
		recovery.RecordPeers(d.Snapshot, d.Next)
	}
}

// loss says what a deleted node's slot still waits for, or is empty.
func (d *drainPlanner) loss() (v1.Reason, string) {
	if d.status.Slot == nil || d.status.StartedAt == nil || d.spec.AcceptUnrecovered {
		return "", ""
	}
	notRecovered := d.notRecovered()
	if !recovery.AwaitsReplacement(d.Next) {
		return v1.ReasonRecovering, notRecovered
	}
	vacancy := recovery.VacancyOf(d.Snapshot, d.Next, d.spec.AcceptNodeChanges)
	if vacancy.Short == 0 {
		return v1.ReasonRecovering, notRecovered
	}
	newcomer := ""
	if vacancy.Newcomer != "" {
		newcomer = fmt.Sprintf("Node %s is new, but %s.", vacancy.Newcomer, vacancy.Message)
	}
	if vacancy.Kind == recovery.Changed {
		newcomer += " " + d.howToAcceptChanges()
	}
	return v1.ReasonWaitingForNode, text.Plain(fmt.Sprintf("Waiting for a replacement: pool %s is %s short of the %d Ready that it had. %s %s",
		d.pool.Name, text.Count(vacancy.Short, "node"), d.status.Baseline.ReadyNodes, newcomer, notRecovered))
}
