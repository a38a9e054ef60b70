package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (d *drainPlanner) drained() result {
	return run(d.returnIfDone, d.followPoolRevision, d.drainAgainIfPodLanded, d.stayDrained)
}

// stayDrained is also the last step of Draining.
func (d *drainPlanner) stayDrained() result {
	d.keepCordon()
	d.Status.Exceptions = nil
	if exceptions := append(d.check.Exceptions(), d.check.In(v1.PodUnconfirmed)...); len(exceptions) > 0 {
		d.Status.Exceptions = new(precheck.List(exceptions))
	}
	return run(d.awaitUpdate, d.awaitRelease, d.freeSlotOnceRecovered)
}

func (d *drainPlanner) drainAgainIfPodLanded() result {
	if d.runPrecheck(); len(d.remaining()) == 0 {
		return proceed
	}
	d.enter(v1.PhaseDraining)
	return d.continueDraining()
}

// awaitRelease is for a maintenance that nodedrain knows nothing about, such as a repair by hand.
func (d *drainPlanner) awaitRelease() result {
	if !d.IsMaintenance() {
		return proceed
	}
	return d.await(v1.ReasonAwaitingRelease, "%s %s %s", d.drainedMessage(), d.howToRelease(), d.recovery().Workloads())
}

func (d *drainPlanner) freeSlotOnceRecovered() result {
	if lagging := d.recovery().Workloads(); lagging != "" {
		return d.await(v1.ReasonRecovering, "%s %s", d.drainedMessage(), lagging)
	}
	d.Status.Slot, d.Status.Wait = nil, nil
	d.setReason(drainedReason(&d.Status), "%s %s", d.drainedMessage(), d.howToRelease())
	return stop
}

func (d *drainPlanner) drainedMessage() string {
	if d.Request.IsPartial() && d.Status.Exceptions != nil {
		return "The node is drained of the chosen pods only. " + wording.Exceptions(d.Status.Exceptions)
	}
	return "The node is drained. " + wording.Exceptions(d.Status.Exceptions)
}

func drainedReason(status *v1.NodeDrainStatus) v1.Reason {
	if status.Exceptions != nil {
		return v1.ReasonWithExceptions
	}
	return v1.ReasonEmpty
}
