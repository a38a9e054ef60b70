package admission

import (
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These are the start checks that hold a drain which is next to start, until enough is known about its node.

const awaitsPreCheck = "Next to start, once the pre-check is in."

func (*cycle) noOutlook(c *candidate) string {
	status, state := &c.drain.Status, c.drain.Status.UpdateState()
	// The update hook may yet find that the node needs no drain.
	isChecking := state == v1.UpdateChecking && status.Report.Reporter == v1.ReporterAgent || state == v1.UpdateFailed
	return messageIf(status.Outlook == "" || isChecking, awaitsPreCheck)
}

// noReport also waits for the last of a request's NodeDrains to be created, so that they start in order.
func (*cycle) noReport(c *candidate) string {
	uncreated := len(c.request.Status.Targets)
	return messageIf(c.drain.Status.Report == nil || uncreated > 0 && uncreated <= CreateBatch, awaitsPreCheck)
}

// stillTainting keeps pods from moving onto a request's other nodes. A drain has a phase only after its
// Node has been written. A large Maintain does not wait: its taint only saves a second move.
func (s *cycle) stillTainting(c *candidate) string {
	request := c.request
	if request.Spec.Mode == v1.ModeDrain || request.Spec.Mode == v1.ModeMaintain && request.Status.Nodes > CreateBatch {
		return ""
	}
	isNew := func(drain *v1.NodeDrain) bool { return drain.Status.Phase == "" }
	return messageIf(len(request.Status.Targets) > 0 || slices.ContainsFunc(s.snapshot.DrainsOf(request), isNew), awaitsPreCheck)
}
