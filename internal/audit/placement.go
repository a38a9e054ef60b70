package audit

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/placement"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func nowhereToGo(t *trial) {
	if t.Lacks("nodes") {
		return
	}
	away := sets.New[string]()
	for _, node := range t.nodes {
		away.Insert(node.Name)
	}
	pods := make([]*cluster.Pod, len(t.removed))
	for i, plan := range t.removed {
		pods[i] = plan.Pod
	}
	stranded := t.forecaster.Planner().Move(pods, away).Stranded
	for _, plan := range t.removed {
		obstacle, found := stranded[plan.Pod.UID]
		if !found {
			continue
		}
		risk := v1.Finding{Reason: v1.FindingNowhereToGo, Subject: t.workloadOf(plan.Pod), Remedy: obstacle.Remedy}
		if obstacle.Scope == placement.ThisPod {
			risk.Subject = "pod " + plan.Pod.String()
		}
		risk.Message = risk.Subject + " has nowhere to go: " + obstacle.Why
		if obstacle.Scope == placement.EveryPod {
			risk.Subject, risk.Message = "", "pods have nowhere to go: "+obstacle.Why
		}
		if obstacle.NewNodeHelps {
			risk.Remedy += "; an autoscaler may add room by itself"
		}
		t.warn(risk, plan)
	}
}
