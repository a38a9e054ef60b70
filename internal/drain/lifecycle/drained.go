package lifecycle

import (
	"cmp"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (d *drainPlanner) drained() {
	d.runPrecheck()
	if len(d.remaining()) == 0 {
		d.stayDrained()
		return
	}
	d.enter(v1.PhaseDraining)
	d.continueDraining()
}

// isStillDrained is for a step that leaves the phase as it is.
func (d *drainPlanner) isStillDrained() bool {
	if d.wasDeletedOrUncordoned() {
		return false
	}
	d.runPrecheck()
	return len(d.remaining()) == 0
}

func (d *drainPlanner) stayDrained() {
	d.keepCordon()
	d.status.Exceptions = nil
	if exceptions := append(d.Check.Exceptions(), d.Check.In(v1.PodUnconfirmed)...); len(exceptions) > 0 {
		d.status.Exceptions = new(precheck.List(exceptions))
	}
	drained := strings.TrimSpace("The node is drained. " + wording.Exceptions(d.status.Exceptions))

	notRecovered := d.notRecovered()
	switch {
	case d.handleUpdate(drained):
	case d.Drain.Spec.Mode == v1.ModeMaintain:
		d.setReason(v1.ReasonAwaitingRelease, "%s %s %s", drained, d.howToRelease(), notRecovered)
	case notRecovered != "":
		d.setReason(v1.ReasonRecovering, "%s %s", drained, notRecovered)
	default:
		d.status.Slot, d.status.Wait = nil, nil
		d.setReason(drainedReason(d.status), "%s %s", drained, d.howToRelease())
		return
	}
	d.markWaiting()
	d.Awake = true
}

func (d *drainPlanner) howToRelease() string {
	switch {
	case triggers.Of(d.Drain) != "":
		return d.howTriggerReleases()
	case d.Drain.Spec.Mode != v1.ModeMaintain:
		return "It stays cordoned until someone uncordons or deletes it."
	case isFromAnnotation(d.Drain):
		return "To return it, set " + d.Handshake.Desired + "=uncordon."
	default:
		return "To return it, set spec.release on NodeDrain " + d.Drain.Name + "."
	}
}

// awaitsRecovery reports whether the pods have left, so that the slot now depends on their workloads.
func (d *drainPlanner) awaitsRecovery() bool {
	status := d.status
	return status.Phase == v1.PhaseDrained || status.Phase == v1.PhaseReturning || status.Reason == v1.ReasonRecovering || !d.hasNode()
}

// notRecovered says which moved workloads the drain's slot still waits for, or is empty.
func (d *drainPlanner) notRecovered() string {
	if d.status.Slot == nil || d.status.StartedAt == nil || d.spec.AcceptUnrecovered {
		return ""
	}
	var lagging []string
	for _, shortfall := range recovery.Shortfalls(d.Snapshot, d.status.Baseline, d.Now.Sub(d.podsLeftAt())) {
		lagging = append(lagging, shortfall.String())
	}
	if len(lagging) == 0 {
		return ""
	}
	return "Not recovered yet: " + text.List(lagging, 2) + "."
}

// podCollection is how long Kubernetes takes to remove the pods of a deleted node.
const podCollection = time.Minute

// podsLeftAt returns since when the moved pods' controllers have had the chance to replace them.
func (d *drainPlanner) podsLeftAt() time.Time {
	switch wait := d.status.Wait; {
	case d.hasNode() || d.status.DrainedAt != nil:
		return cmp.Or(d.status.DrainedAt, d.status.StartedAt).Time
	case wait != nil && d.status.Phase != v1.PhaseDraining:
		return wait.Since.Add(podCollection)
	default:
		return d.Now.Add(podCollection)
	}
}

func drainedReason(status *v1.NodeDrainStatus) v1.Reason {
	if status.Exceptions != nil {
		return v1.ReasonWithExceptions
	}
	return v1.ReasonEmpty
}
