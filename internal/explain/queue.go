package explain

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// QueueRemedy says what would start a drain that stays queued even when no other drain runs. It is
// empty for the reasons that pass by themselves.
func QueueRemedy(reason v1.Reason, pool string) (remedy, command string) {
	switch reason {
	case v1.ReasonPaused:
		return "resume the pool", "kubectl nodedrain resume " + pool
	case v1.ReasonHalted:
		return "look into the failure, and then acknowledge it", "kubectl nodedrain resume " + pool
	case v1.ReasonOutsideFailures:
		return "mend or uncordon those nodes, or raise the pool's maxUnavailable", ""
	case v1.ReasonControlPlaneUnhealthy:
		return "mend that node first", ""
	default:
		return "", ""
	}
}
