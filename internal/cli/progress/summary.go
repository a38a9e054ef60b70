package progress

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Summary is a request in the plugin's JSON output. Fields are added, and never changed.
type Summary struct {
	Name        string          `json:"name"`
	Mode        v1.Mode         `json:"mode"`
	Why         string          `json:"why,omitempty"`
	RequestedBy actors.Actor    `json:"requestedBy,omitzero"`
	CancelledBy actors.Actor    `json:"cancelledBy,omitzero"`
	CreatedAt   metav1.Time     `json:"createdAt"`
	Phase       v1.RequestPhase `json:"phase"`
	Reason      v1.Reason       `json:"reason"`
	Message     string          `json:"message"`
	Degraded    bool            `json:"degraded"`
	Nodes       int32           `json:"nodes"`
	Succeeded   int32           `json:"succeeded"`
	Cancelled   int32           `json:"cancelled"`
	Failed      int32           `json:"failed"`
	// TakesJoiners marks a Retire that taints the nodes which come to match it, even after its end.
	TakesJoiners bool `json:"takesJoiners,omitempty"`
	// Drains is left out of a list.
	Drains []DrainSummary `json:"drains,omitempty"`
}

// DrainSummary is one node of a Summary.
type DrainSummary struct {
	Node       string      `json:"node"`
	Name       string      `json:"name"`
	Phase      v1.Phase    `json:"phase"`
	Reason     v1.Reason   `json:"reason"`
	Message    string      `json:"message"`
	Degraded   bool        `json:"degraded"`
	Exceptions *v1.PodList `json:"exceptions,omitempty"`
}

// Summarize returns a request, and any of its drains, for a program to read.
func Summarize(request *v1.DrainRequest, drains []*v1.NodeDrain) Summary {
	status := request.Status
	summary := Summary{
		Name: request.Name, Mode: request.Spec.Mode, Why: text.Plain(request.Spec.Reason), CreatedAt: request.CreationTimestamp,
		Phase: cmp.Or(status.Phase, v1.RequestPending), Reason: status.Reason, Message: text.Plain(status.Message),
		Degraded: meta.IsStatusConditionTrue(status.Conditions, v1.ConditionDegraded),
		Nodes:    cmp.Or(status.Nodes, int32(len(request.Spec.Nodes))), Succeeded: status.Succeeded, Cancelled: status.Cancelled, Failed: status.Failed,
		TakesJoiners: requests.TakesJoiners(request), RequestedBy: actors.Requester(request),
	}
	if request.Spec.Cancel {
		summary.CancelledBy = actors.Canceller(request)
	}
	for _, drain := range drains {
		summary.Drains = append(summary.Drains, DrainSummary{
			Node: drain.Spec.NodeName, Name: drain.Name, Phase: cmp.Or(drain.Status.Phase, v1.PhaseQueued), Reason: drain.Status.Reason,
			Message: text.Plain(drain.Status.Message), Degraded: requests.IsDegraded(drain), Exceptions: drain.Status.Exceptions,
		})
	}
	return summary
}
