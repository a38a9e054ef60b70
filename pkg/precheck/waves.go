package precheck

import (
	"math"
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// lateWave is for the pods that others may need while they move.
	lateWave = 100
	// lastWave comes after any that a rule can give. Longhorn keeps its budget until no other pod has a volume.
	lastWave = 1_000_001
)

func (c *checker) waveOf(pod *cluster.Pod, rule v1.Rule) int32 {
	switch {
	case rule.Wave != nil:
		return *rule.Wave
	case pod.BoundToNode:
		return lastWave
	case pod.SystemCritical, slices.ContainsFunc(c.webhooks, func(webhook cluster.Webhook) bool { return webhook.ServedBy(pod) }):
		return lateWave
	default:
		return 0
	}
}

// servesNode is true of a pod that the node's other pods may need, and that no pod elsewhere stands in for.
func servesNode(pod *cluster.Pod) bool { return pod.NodeCritical || pod.BoundToNode }

// LeavesLast reports whether the pod serves the node, and no rule has moved it to an early wave.
func (p Plan) LeavesLast() bool { return servesNode(p.Pod) && p.Wave >= lateWave }

// keepBoundPods lets a pod that is bound to the node stay with any pod that stays by choice. It would not run
// elsewhere anyway, and a skipped pod may have its disks from it.
func (c *checker) keepBoundPods(plans []Plan) {
	staysByChoice := func(plan Plan) bool { return plan.State == v1.PodSkipped && !plan.Pod.BoundToNode }
	if c.request.Outside() != nil || !slices.ContainsFunc(plans, staysByChoice) {
		return
	}
	for i, plan := range plans {
		if _, decided := c.request.Spec.PodActions[plan.Pod.UID]; plan.Pod.BoundToNode && plan.Pod.Live() && !decided {
			plans[i].Action, plans[i].State = v1.ActionSkip, v1.PodSkipped
		}
	}
}

func (c *checker) holdLaterWaves(plans []Plan) {
	moving, staying := int32(math.MaxInt32), int32(math.MaxInt32)
	for _, plan := range plans {
		if plan.Moves() && states[plan.State].holdsWave {
			moving = min(moving, plan.Wave)
		}
		if plan.State == v1.PodFinishing || plan.State == v1.PodNeedsDecision {
			staying = min(staying, plan.Wave)
		}
	}
	for i, plan := range plans {
		switch {
		case plan.Late, plan.State != v1.PodNext && plan.State != v1.PodWaitsForBudget && plan.State != v1.PodSurging:
		case plan.Wave > staying && servesNode(plan.Pod):
			plans[i].State = v1.PodServesNode
		case plan.Wave == lateWave && !plan.Pod.Ready && !servesNode(plan.Pod):
			// It serves nobody here, and the others may be waiting for it to run elsewhere.
		case plan.Wave > moving && !c.isLateWaveDue(plan):
			plans[i].State = v1.PodWaitsForWave
		}
	}
}
