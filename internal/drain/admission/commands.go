package admission

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// rollUnattended holds a node that would be drained for a command that nobody is there to run.
func (s *cycle) rollUnattended(c *candidate) string {
	return messageIf(hostwork.NeedsLease(c.request) && !hostwork.LeaseOf(c.request).AcceptsNodes(s.now.Time),
		"The roll has stopped, so nobody would run its command. Run the same roll again, or cancel request %s.", c.request.Name)
}

// requeueAtLeaseExpiry is for a request whose drains would become unattended then.
func (s *cycle) requeueAtLeaseExpiry(request *v1.DrainRequest) {
	if lease := hostwork.LeaseOf(request); hostwork.NeedsLease(request) && lease.AcceptsNodes(s.now.Time) {
		s.RequeueAt = when.Earliest(s.RequeueAt, lease.Expiry())
	}
}

const beingLost = "The node is about to be lost, so it is passed over. If it survives, it has its turn."

func (s *cycle) isForeign(name string) bool {
	drain := s.snapshot.Drain(name)
	return drain != nil && model.IsOutside(drain)
}

// nodeBeingEmptied lets a drain of our own take a node over from another program, which may have given up long ago.
func (s *cycle) nodeBeingEmptied(c *candidate) string {
	if other := s.use.evicting[c.node.Name]; other != "" && (c.is(foreign) || !s.isForeign(other)) {
		return "Waiting for " + other + ", another drain of this node."
	}
	return ""
}

// hostBusy keeps a command apart from any other work on the same host. The slots decide it, so that it
// holds across two leaders too.
func (s *cycle) hostBusy(c *candidate) string {
	if !s.use.nodes.Has(c.node.Name) {
		return ""
	}
	for _, other := range s.snapshot.DrainsOn(c.node.Name) {
		if _, held := s.Ledger.Slots[other.Name]; held && !other.Status.Phase.Finished() && hostwork.Excludes(c.drain, other) {
			return fmt.Sprintf("Waiting for request %s to finish its maintenance of this node.", other.Spec.Request)
		}
		// The hook may be touching the host, and the next revision must not be applied beside it.
		if hook := other.Status.ActiveHook(); hook != nil && other.Status.Updated && c.is(revision) && hook.Hook.IsOnHost() {
			return fmt.Sprintf("Waiting for hook %s of %s, another drain of this node.", hook.Hook, other.Name)
		}
	}
	return ""
}
