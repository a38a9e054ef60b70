package admission

import (
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// isUnattended is true of a candidate whose node would be drained for a command that nobody is there to run.
func (s *cycle) isUnattended(c *candidate) bool {
	return hostwork.NeedsLease(c.request) && !hostwork.LeaseOf(c.request).AcceptsNodes(s.now.Time)
}

// requeueAtLeaseExpiry is for a candidate that would become unattended then.
func (s *cycle) requeueAtLeaseExpiry(c *candidate) {
	if hostwork.NeedsLease(c.request) && !s.isUnattended(c) {
		s.RequeueAt = when.Earliest(s.RequeueAt, hostwork.LeaseOf(c.request).Expiry())
	}
}

// waitForHost keeps a command apart from any other work on the same host. The slots decide it, so that it
// holds across two leaders too. A node that is about to be lost is emptied all the same.
func (s *cycle) waitForHost(c *candidate) *Verdict {
	onlyEvicts := !hostwork.RunsCommand(c.drain) && !hostwork.UsesAgent(c.drain)
	if !s.use.nodes.Has(c.node.Name) || c.request.Spec.CompleteBy != nil && onlyEvicts {
		return nil
	}
	for _, other := range s.snapshot.DrainsOn(c.node.Name) {
		if _, held := s.Ledger.Slots[other.Name]; held && !other.Status.Phase.Finished() && hostwork.Excludes(c.drain, other) {
			return wait(v1.ReasonNodeBusy, "Waiting for request %s to finish its maintenance of this node.", other.Spec.Request)
		}
		// The hook may be touching the host, and the next revision must not be applied beside it.
		if hook := other.Status.ActiveHook(); hook != nil && other.Status.Updated && rollout.IsRevisionDrain(c.drain) && hook.Hook.IsOnHost() {
			return wait(v1.ReasonNodeBusy, "Waiting for hook %s of %s, another drain of this node.", hook.Hook, other.Name)
		}
	}
	return nil
}
