package forecast

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Candidate returns a node's entry for an admission.Preview.
func (f Forecast) Candidate(snapshot cluster.Snapshot, node *cluster.Node, policy precheck.Policy, now time.Time) admission.Candidate {
	for pod := range f.Surging {
		policy.Notes = append(slices.Clip(policy.Notes), v1.PodNote{UID: pod, State: v1.PodSurging})
	}
	candidate := admission.Candidate{Node: node, Outlook: f.Outlook(), Demand: admission.DemandOf(snapshot, node, f.Result, policy, now)}
	if candidate.Outlook == v1.OutlookHeld {
		// The others go first while it waits for its answer.
		candidate.Outlook = v1.OutlookSlow
	}
	return candidate
}
