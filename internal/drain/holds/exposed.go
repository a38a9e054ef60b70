package holds

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// exposedElsewhere returns the Ready pods that stay on other nodes whose hosts are being worked on, and so may stop at any moment.
func exposedElsewhere(in Input) (exposed []*cluster.Pod) {
	for _, drain := range in.Snapshot.DrainsUnderWay() {
		stayers := drain.Status.Exceptions
		if stayers == nil || drain.Spec.Mode != v1.ModeMaintain || drain.Spec.NodeName == in.Node.Name {
			continue
		}
		isAffected := in.Snapshot.SelectionOf(in.Snapshot.RequestOf(drain))
		for _, entry := range stayers.Pods {
			if pod := in.Snapshot.Pod(entry.Namespace, entry.Name); pod != nil && pod.UID == entry.UID && pod.Serving() && isAffected(pod) {
				exposed = append(exposed, pod)
			}
		}
	}
	return exposed
}

// SpareForExposed holds those of going that their PDB would let go only because it still counts an exposed pod as healthy.
func SpareForExposed(in Input, going []precheck.Plan) (notes []v1.PodNote) {
	spent, exposedIn := map[*cluster.Budget]int32{}, map[*cluster.Budget]*cluster.Pod{}
	for _, pod := range exposedElsewhere(in) {
		for _, budget := range in.Snapshot.BudgetsOver(pod) {
			spent[budget]++
			exposedIn[budget] = pod
		}
	}
	for _, plan := range going {
		if len(plan.Budgets) != 1 || plan.Action != v1.ActionEvict || !plan.Pod.Serving() || plan.OutOfTime || exposedIn[plan.Budgets[0]] == nil {
			continue
		}
		budget := plan.Budgets[0]
		if spent[budget]++; spent[budget] > budget.DisruptionsAllowed() {
			exposed := exposedIn[budget]
			notes = append(notes, v1.PodNote{
				UID: plan.Pod.UID, State: v1.PodKeptReady,
				Message: "PDB " + budget.String() + " counts on " + exposed.Name + ", which stays on node " + exposed.Node + " during its maintenance",
			})
		}
	}
	return notes
}
