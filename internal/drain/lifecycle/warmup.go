package lifecycle

import (
	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// noteWarmUps keeps the warm-ups that the drain waits for off its clock, and wakes it when they end.
func (d *drainPlanner) noteWarmUps(waits warmup.Waits) {
	baseline := d.Status.Baseline
	if len(waits) == 0 || baseline == nil {
		return
	}
	d.requeueAt(waits.Until())
	if baseline.WarmUps = warmup.StopClock(d.Drain, waits, d.Now); baseline.WarmUps != nil {
		// The drain's time for warm-ups may run out before they end.
		d.requeueAt(baseline.WarmUps.Until.Time)
	}
}

// noteRecoveryWarmUps is for those that only the slot waits for.
func (d *drainPlanner) noteRecoveryWarmUps() {
	if d.awaitsRecovery() {
		d.noteWarmUps(d.recovery().WarmUps())
	}
}

// hasYoungSibling reports whether a surged pod is better given back than evicted, because its replacement is still warming up.
func (n *nodePlanner) hasYoungSibling(pod *cluster.Pod) bool {
	if n.Snapshot.Pools().Of(n.node).MaxTeamDelay() == 0 {
		return false
	}
	for _, wait := range warmup.Young(n.Snapshot, n.Snapshot.PodsOf(pod.Owner.UID), n.Now) {
		if wait.Pod.Node != pod.Node {
			return true
		}
	}
	return false
}
