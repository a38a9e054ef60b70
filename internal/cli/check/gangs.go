package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// gangNodesShown is how many of a gang's nodes a finding names.
const gangNodesShown = 8

// stoppedGangs names all of a gang's nodes, since the findings of several nodes are merged under one message.
func stoppedGangs(t *nodeCheck) {
	evicted := map[string][]precheck.Plan{}
	for _, plan := range t.removed {
		if gang := plan.Pod.Gang(); gang != "" && plan.Moves() {
			evicted[gang] = append(evicted[gang], plan)
		}
	}
	for gang, plans := range evicted {
		nodes, pods := sets.New[string](), 0
		for _, pod := range t.Snapshot.PodsOfGang(gang) {
			if pod.Live() && pod.Node != "" {
				nodes.Insert(pod.Node)
				pods++
			}
		}
		if nodes.Len() < 2 {
			continue
		}
		risk := v1.Finding{
			Reason: v1.FindingStopsGang, Subject: gang,
			Message: fmt.Sprintf("%s is a gang, so evicting one pod stops the others. It has %d pods, on %s",
				gang, pods, text.List(sets.List(nodes), gangNodesShown)),
			Remedy: "make sure that another replica can serve while it starts again",
		}
		if plans[0].Pod.RunsToCompletion {
			risk.Remedy = "let it finish with --action job=Wait, or make sure that it has a recent checkpoint"
		}
		t.warn(risk, plans...)
	}
}
