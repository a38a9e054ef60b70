package overview

import (
	"strings"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Wait is some nodes that wait for a request's notBefore, or for the same DrainPolicies.
type Wait struct {
	Reason v1.Reason `json:"reason"`
	// Message is about the first of the Nodes.
	Message string   `json:"message"`
	Nodes   []string `json:"nodes"`
}

func plannedOf(snapshot cluster.Snapshot) (waits []Wait) {
	seen := map[string]int{}
	for _, drain := range snapshot.Drains() {
		status, cause := &drain.Status, drain.Spec.Request
		switch {
		case status.Reason == v1.ReasonWaitingForTeam && status.Teams != nil:
			cause = strings.Join(status.Teams.Policies, ",")
		case status.Reason != v1.ReasonScheduled:
			continue
		}
		if _, known := seen[cause]; !known {
			seen[cause], waits = len(waits), append(waits, Wait{Reason: status.Reason, Message: text.Plain(status.Message)})
		}
		waits[seen[cause]].Nodes = append(waits[seen[cause]].Nodes, drain.Spec.NodeName)
	}
	return waits
}
