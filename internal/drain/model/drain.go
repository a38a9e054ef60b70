// Package model resolves a NodeDrain once: its node, request, pool and source, and the clocks and hooks that follow from those.
// It is pure.
//
// A deadline ends the limits at a time that follows from the request alone, not from an estimate of the work. So the pre-check can
// name it, and it does not move.
package model

import (
	"cmp"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Drain is a NodeDrain with all that it refers to. Its methods read the NodeDrain's present status, so they follow a planner
// that is changing a copy.
type Drain struct {
	*v1.NodeDrain
	// Node is nil if it is gone, also where another node has taken its name.
	Node *cluster.Node
	// Request is nil if it is gone. Asked is its spec, or is empty then, with what has been accepted for this node alone.
	Request *v1.DrainRequest
	Asked   *v1.DrainRequestSpec
	// Pool has the settings that apply, also when that pool has been deleted.
	Pool   *cluster.Pool
	Source Source
}

// Resolve looks up what a NodeDrain refers to.
func Resolve(snapshot cluster.Snapshot, drain *v1.NodeDrain) Drain {
	d := Drain{NodeDrain: drain, Request: snapshot.RequestOf(drain), Asked: &v1.DrainRequestSpec{}, Source: SourceOf(drain)}
	if d.Request != nil {
		d.Asked = &d.Request.Spec
	}
	if own := &drain.Spec; own.AcceptUnconfirmed || own.AcceptUnrecovered || own.AcceptNodeChanges {
		d.Asked = new(*d.Asked)
		d.Asked.AcceptUnconfirmed = d.Asked.AcceptUnconfirmed || own.AcceptUnconfirmed
		d.Asked.AcceptUnrecovered = d.Asked.AcceptUnrecovered || own.AcceptUnrecovered
		d.Asked.AcceptNodeChanges = d.Asked.AcceptNodeChanges || own.AcceptNodeChanges
	}
	d.Node = snapshot.NodeOf(drain)
	d.Pool = snapshot.Pools().OfDrain(drain, d.Node)
	return d
}

// IsActive reports whether a drain in this phase still works toward an empty node, or keeps it empty.
func IsActive(phase v1.Phase) bool { return !phase.Finished() && phase != v1.PhaseReturning }

// NeedsCordon reports whether a drain's status says that it has cordoned its node, and still needs that.
func NeedsCordon(drain *v1.NodeDrain) bool {
	return drain.Status.StartedAt != nil && IsActive(drain.Status.Phase) && !IsOutside(drain)
}

// AwaitsStep is true of a drain that has emptied its node, and whose roll lets no update begin yet.
func AwaitsStep(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseDraining && (drain.Status.Reason == v1.ReasonWaitingForStep || drain.Status.Reason == v1.ReasonBaking)
}

// IsMaintenance reports whether the node is to come back.
func (d Drain) IsMaintenance() bool { return d.Spec.Mode == v1.ModeMaintain }

// LeavesCordon reports whether the drain has reached an end that leaves its node out of service.
func (d Drain) LeavesCordon() bool {
	return !d.IsMaintenance() && d.Status.DrainedAt != nil && d.Source != FromOutside
}

// OutlivesRequest reports whether the cordon is the result of a finished request, and so stays when that is deleted.
func (d Drain) OutlivesRequest() bool {
	return d.LeavesCordon() && (d.Request == nil || d.Request.Status.Phase.Finished())
}

// Cancellation says why the drain is to stop, or is empty.
func (d Drain) Cancellation() string {
	switch {
	case d.Spec.Cancel:
		return "it was cancelled for this node" + actors.Canceller(d.NodeDrain).By()
	case d.DeletionTimestamp != nil:
		return "its NodeDrain was deleted"
	case d.OutlivesRequest():
		return ""
	case d.Request == nil || d.Request.DeletionTimestamp != nil:
		return "request " + d.Spec.Request + " was deleted"
	case d.Asked.Cancel:
		return "request " + d.Spec.Request + " was cancelled" + actors.Canceller(d.Request).By()
	default:
		return ""
	}
}

// CronJobFor names the CronJob that the drain runs at a point, or is empty. One that starts in a rush has no time for hooks,
// unless an earlier beforeDrain has to be undone, or the drain is for a revision and could not end without its update.
func (d Drain) CronJobFor(point v1.HookPoint) string {
	undoes := point == v1.HookAfterReturn && d.Status.Hook(v1.HookBeforeDrain) != nil
	updates := point.IsOnHost() && d.Source == FromRevision
	if d.Source == FromOutside || d.IsRushed(cmp.Or(d.Status.StartedAt, &d.CreationTimestamp).Time) && !undoes && !updates {
		return ""
	}
	return d.Pool.Spec.Hooks.At(point)
}

// OutsideDrains returns what is done about the other program's drain that this one follows. Evictions that the webhook has not
// seen can only be observed.
func (d Drain) OutsideDrains() v1.OutsideDrains {
	if outside := d.Request.Outside(); outside == nil || outside.LastAskedAt == nil {
		return v1.OutsideObserve
	}
	return d.Pool.Spec.OutsideDrains
}
