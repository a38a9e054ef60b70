package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// returnIfDone is a drain's normal end: the node runs the pool's revision, or whoever asked for it has handed it back. Every
// phase before Returning starts with it, because that may happen early, or after a new pod has landed on the node.
func (d *drainPlanner) returnIfDone() result {
	switch {
	case d.isHostBusy():
		return proceed
	case d.isUpToDate():
		d.setRevision(d.Pool.Spec.Revision)
		if d.Status.Updated = true; d.Status.StartedAt != nil {
			return d.startReturning()
		}
		d.Status.Pool = d.Pool.Name
		return d.finish(v1.PhaseCompleted, v1.ReasonUpToDate, "Node %s runs revision %s, and needs no drain.", d.NodeName, d.Status.Revision)
	case d.release() == "":
		return proceed
	case d.Status.DrainedAt == nil:
		return d.cancel(v1.ReasonCancelled, d.release()+" before the node was drained")
	case hostwork.SkipsCommand(d.Drain):
		return d.cancel(v1.ReasonCancelled, d.release()+" before its command was run")
	default:
		return d.startReturning()
	}
}

func (d *drainPlanner) isDone() bool { return d.isUpToDate() || d.release() != "" }

// release says who has handed the node back, or is empty.
func (d *drainPlanner) release() string {
	switch {
	case d.Spec.Release:
		return "it was released"
	case d.Source == model.FromAnnotation && (d.desired.State == nodestate.DesiredUncordon || d.desired.State == nodestate.DesiredNone):
		return d.Handshake.Desired + " stopped asking for it"
	case d.Source == model.FromRevision && d.Pool.Spec.Revision == "":
		return "pool " + d.Pool.Name + " stopped asking for a revision"
	case d.Source == model.FromTrigger:
		return d.signals.Release(d.NodeDrain, d.wasUncordoned())
	default:
		return ""
	}
}

func (d *drainPlanner) howToRelease() string {
	switch {
	case d.Source == model.FromTrigger:
		return d.signals.HowToRelease(d.NodeDrain)
	case !d.IsMaintenance():
		return "It stays cordoned until someone uncordons or deletes it."
	case d.Source == model.FromAnnotation:
		return "To return it, set " + d.Handshake.Desired + "=uncordon."
	default:
		return "To return it, set spec.release on NodeDrain " + d.Name + "."
	}
}
