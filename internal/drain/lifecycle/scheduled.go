package lifecycle

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// isEarly is true until the request's notBefore.
func (d *drainPlanner) isEarly() bool { return !d.hasStarted() && d.Now.Before(d.Request.StartsAt()) }

// measureJobs notes how long jobs run here, which says how early to close the node. Their pods may be deleted as soon as they end,
// so one that still runs counts with its age.
func (d *drainPlanner) measureJobs() result {
	if !d.isEarly() {
		return proceed
	}
	d.requeueAt(d.Request.StartsAt())
	longest := time.Duration(d.Status.LongestJobSeconds) * time.Second
	var oldest time.Time
	for _, plan := range d.check.Pods {
		switch {
		case plan.State == v1.PodFinishing && !plan.Pod.Started.IsZero():
			oldest = when.Earliest(oldest, plan.Pod.Started)
			longest = max(longest, closing.RoundLength(d.Now.Sub(plan.Pod.Started)))
		case plan.Pod.RanFor() > 0 && plan.Pod.HookOf() == "":
			longest = max(longest, closing.RoundLength(plan.Pod.RanFor()))
		}
	}
	if d.Status.LongestJobSeconds = int64(longest.Seconds()); !oldest.IsZero() {
		d.requeueAt(oldest.Add(longest))
	}
	return proceed
}

// peersDelay is how long a unit's first nodes wait for the cordons of the others, unless those run a hook.
const peersDelay = 10 * time.Second

// awaitsPeers keeps a unit's pods from moving onto its other nodes.
func (d *drainPlanner) awaitsPeers() bool {
	if !d.Asked.Together || d.IsRushed(d.Now) {
		return false
	}
	until := d.Status.StartedAt.Add(peersDelay)
	d.requeueAt(until)
	return slices.ContainsFunc(d.Snapshot.DrainsOf(d.Request), func(peer *v1.NodeDrain) bool {
		node := d.Snapshot.NodeOf(peer)
		return peer.Name != d.Name && admission.IsQueued(peer) && node != nil && !node.Cordoned && (peer.Status.Slot != nil || d.Now.Before(until))
	})
}
