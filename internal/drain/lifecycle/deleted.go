package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (d *drainPlanner) endIfDeleted() result {
	switch {
	case d.Node == nil:
		return d.awaitReplacement()
	case d.OutlivesRequest() && (d.Request == nil || d.DeletionTimestamp != nil):
		return d.leaveCordoned()
	default:
		return proceed
	}
}

// awaitReplacement is the step of a drain whose Node is gone. It keeps its slot until that loss is made good.
func (d *drainPlanner) awaitReplacement() result {
	reason, awaited := d.recovery().AfterDeletion()
	d.trackSoak(awaited == "" && d.recovery().NeedsReplacement())
	switch {
	case awaited == "" && !d.isSoaking():
		return d.finish(v1.PhaseCompleted, v1.ReasonNodeDeleted, "Node %s has been deleted.", d.NodeName)
	case d.Cancellation() != "":
		return d.finish(v1.PhaseCancelled, v1.ReasonCancelled,
			"The drain of node %s is cancelled: %s. The node has been deleted.", d.NodeName, d.Cancellation())
	}
	d.waitWithoutNode()
	switch {
	case d.runAfterReturn() == stop:
		// The workloads may not recover before it has run.
		return stop
	case d.isSoaking():
		return d.await(v1.ReasonSoaking,
			"The node has been replaced. It keeps its slot until the pool has been whole for %s.", text.Duration(d.Pool.Soak()))
	default:
		return d.await(reason, "The node has been deleted, and keeps its slot. %s "+
			"To skip these waits for all of its nodes, set acceptUnrecovered on request %s.", awaited, d.Spec.Request)
	}
}

// waitWithoutNode is for a drain that keeps its slot after its node has been deleted or uncordoned.
func (d *drainPlanner) waitWithoutNode() {
	if d.Status.Phase != v1.PhaseReturning {
		d.enter(v1.PhaseReturning)
	}
	d.hold, d.Status.Exceptions, d.Status.Notes = nil, nil, nil
}

// countReadyNodes stores, once, what a replacement has to restore should the node be deleted.
func (d *drainPlanner) countReadyNodes() {
	switch baseline := d.Status.Baseline; {
	case !d.IsMaintenance() || d.Node.Autoscaled:
		baseline.ReadyNodes = 0
	case baseline.ReadyNodes == 0 && d.Status.Slot != nil:
		recovery.RecordPeers(d.Snapshot, d.NodeDrain)
	}
}

// leaveCordoned ends a drain whose result stays although nobody is left to look after it.
func (d *drainPlanner) leaveCordoned() result {
	if d.Node.Cordoned {
		d.skipHook(v1.HookAfterReturn, "the node stays cordoned")
	}
	d.finish(v1.PhaseCompleted, v1.ReasonRequestDeleted, "Request %s is gone. The node stays as it is.", d.Spec.Request)
	if d.Node.Cordoned {
		d.keepCordon()
	}
	return stop
}
