package admission

import (
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// isUnattended is true of a candidate whose node would be drained for a command that nobody is there to run.
func (p *pass) isUnattended(c *candidate) bool {
	if !hostwork.NeedsLease(c.request) {
		return false
	}
	lease := hostwork.LeaseOf(c.request)
	if !lease.AcceptsNodes(p.now.Time) {
		return true
	}
	p.Again = when.Earliest(p.Again, lease.Expiry())
	return false
}

// waitForHost keeps a command apart from any other work on the same host. The slots decide it, so that it
// holds across two leaders too.
func (p *pass) waitForHost(c *candidate) *Verdict {
	if !p.use.nodes.Has(c.node.Name) {
		return nil
	}
	for _, other := range p.view.DrainsOn(c.node.Name) {
		if _, held := p.Ledger.Slots[other.Name]; held && !other.Status.Phase.Finished() && hostwork.Excludes(c.drain, other) {
			return wait(v1.ReasonNodeBusy, "Waiting for request %s to finish its maintenance of this node.", other.Spec.Request)
		}
	}
	return nil
}
