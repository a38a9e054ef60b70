package lifecycle

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// clockTolerance is how far ahead the clock of whoever wrote a node's updated-at may be.
const clockTolerance = time.Hour

// recordUpdate keeps on the Node when it was last updated and rebooted, since its drains are deleted with their requests.
func (n *nodePlanner) recordUpdate(state *nodestate.State, steps []Step) {
	if n.node.UpdatedAt().After(n.Now.Add(clockTolerance)) {
		// A mistyped year would keep the node out of every round, and from ever being overdue.
		state.Annotations[v1.UpdatedAtAnnotation] = ""
	}
	for _, step := range steps {
		status := &step.Next.Status
		if !step.Drain.Status.Phase.Finished() && status.Phase.Finished() && n.hasUpdated(step) {
			state.Annotations[v1.UpdatedAtAnnotation] = n.Now.UTC().Format(time.RFC3339)
		}
		if baseline := status.Baseline; baseline != nil && baseline.Boot != nil {
			if at := baseline.Boot.RebootedAt; at != nil && at.After(n.node.RebootedAt()) {
				state.Annotations[v1.RebootedAtAnnotation] = at.UTC().Format(time.RFC3339)
			}
		}
	}
}

// hasUpdated reports whether a drain that has ended is proof that its host is up to date. A repair by hand, a reboot, or a command for
// some of the node's pods says nothing of that, and must not put the node's next round off.
func (n *nodePlanner) hasUpdated(step Step) bool {
	status := &step.Next.Status
	// The updater has looked at the host for this very round, and may have found nothing to do.
	passedRound := status.Updated && v1.IsRound(status.Revision)
	return passedRound || requests.ResultOf(step.Next) == requests.Updated ||
		hostwork.CompletedItsCommand(step.Next) && step.Request != nil && !step.Request.IsPartial()
}
