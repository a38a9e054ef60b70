package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// roll returns the roll whose steps the drain has yet to get past, or nil.
func (d *drainPlanner) roll() *canary.Roll {
	status := &d.Status
	if !d.IsMaintenance() || d.Request == nil || status.DrainedAt != nil {
		return nil
	}
	if status.Slot != nil && status.Slot.Repair || d.Pool.StartsAtOnce(d.Request, d.Now) || d.Asked.Together || d.retriesUpdate() {
		return nil
	}
	return canary.Of(d.Snapshot, canary.PoolOf(d.pools, d.NodeDrain, d.Node), d.Request, d.Now)
}

// retriesUpdate reports whether the last work on the host has failed. The update has reached that node already, and it must not go
// back into service as it is.
func (d *drainPlanner) retriesUpdate() bool {
	var last *v1.NodeDrain
	for _, other := range d.otherDrains() {
		if at := other.Status.DrainedAt; other.Spec.Mode == v1.ModeMaintain && at != nil && (last == nil || last.Status.DrainedAt.Before(at)) {
			last = other
		}
	}
	return d.Node.Cordoned && (d.marks.Tampered || last != nil && last.Status.Reason == v1.ReasonUpdateFailed)
}

// awaitStep keeps an empty node short of the phase Drained, which every updater takes as its cue.
func (d *drainPlanner) awaitStep() result {
	roll := d.roll()
	if roll == nil {
		return proceed
	}
	d.requeueAt(d.Pool.RushAt(d.Request, d.Now))
	if d.runPrecheck(); !d.isEmpty() || roll.MayUpdate(d.NodeDrain) {
		return proceed
	}
	d.keepCordon()
	d.Status.Baseline.AwaitedStep = true
	if !model.AwaitsStep(d.stored) {
		d.Status.Wait = nil
	}
	const held = "The node is ready for its update, which starts once the nodes before it have proved themselves. %s"
	if roll.BakingSince == nil {
		return d.await(v1.ReasonWaitingForStep, held, roll.Message)
	}
	d.setReason(v1.ReasonBaking, held, roll.Message)
	d.Status.Wait, d.step.Awake = nil, true
	return stop
}

// isRollStopped reports whether the drain's roll waits for a person. That may take days, and after a regression the pods need
// every good node, so a node that is not updated yet goes back into service. So does one whose pods would be down for a whole bake.
func (d *drainPlanner) isRollStopped() bool {
	roll := d.roll()
	if roll != nil && roll.IsBaking() {
		return d.Status.StartedAt == nil || canary.StrandsPods(d.Snapshot, d.NodeDrain) || canary.Regressed(roll.Pool) != nil
	}
	return roll != nil && (roll.IsStopped() || canary.Regressed(roll.Pool) != nil)
}

// isPausedByStep is for a drain that has a grant from before the pause.
func (d *drainPlanner) isPausedByStep() bool {
	return !d.Verdicts[d.Name].Slot.Repair && d.isRollStopped()
}
