package precheck

import (
	"math"
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// lateWave is for the pods that others may need while they move.
const lateWave = 100

func (c *checker) waveOf(pod *cluster.Pod, rule v1.Rule) int32 {
	switch {
	case rule.Wave != nil:
		return *rule.Wave
	case pod.SystemCritical, slices.ContainsFunc(c.webhooks, func(webhook cluster.Webhook) bool { return webhook.ServedBy(pod) }):
		return lateWave
	default:
		return 0
	}
}

func holdLaterWaves(plans []Plan) {
	current := int32(math.MaxInt32)
	for _, plan := range plans {
		if holdsItsWave(plan) {
			current = min(current, plan.Wave)
		}
	}
	for i, plan := range plans {
		if plan.Wave > current && (plan.State == v1.PodNext || plan.State == v1.PodWaitsForBudget || plan.State == v1.PodSurging) {
			plans[i].State = v1.PodWaitsForWave
		}
	}
}

// holdsItsWave is true only of pods that the drain is moving. One that may stay for days, or that
// nothing will ever confirm gone, does not keep the rest waiting.
func holdsItsWave(plan Plan) bool {
	return plan.Moves() && slices.Contains([]v1.PodState{
		v1.PodNext, v1.PodWaitsForBudget, v1.PodShuttingDown, v1.PodDenied, v1.PodSurging, v1.PodKeptReady,
	}, plan.State)
}
