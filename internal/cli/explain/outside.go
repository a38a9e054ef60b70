package explain

import (
	"fmt"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// outside returns nil unless the node's drain is another program's.
func (e *explainer) outside() *v1.Outside { return e.policy.Request.Outside() }

func (e *explainer) outsideSummary() string {
	name, by, status := e.node.Name, e.outside().By, e.drain.Status
	switch {
	case status.StartedAt == nil:
		return fmt.Sprintf("Node %s is to be drained by %s, whose evictions wait in the queue (request %s).", name, by, e.drain.Spec.Request)
	case status.Phase == v1.PhaseDraining:
		return fmt.Sprintf("Node %s is being drained by %s, for %s so far%s.", name, by, text.Duration(e.now.Sub(status.StartedAt.Time)), e.whatIsLeft())
	default:
		return fmt.Sprintf("Node %s was drained by %s.", name, by)
	}
}

// isUnsurged is true of another program's drain for which nodedrain starts no replacement.
func (e *explainer) isUnsurged() bool {
	if e.drain == nil {
		return e.node.Cordoned
	}
	return e.outside() != nil && model.Resolve(e.Snapshot, e.drain).OutsideDrains() == v1.OutsideObserve
}
