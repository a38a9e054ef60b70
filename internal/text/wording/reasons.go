package wording

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Remedy says what would start a drain that stays queued even when no other drain runs. It is empty for the
// reasons that pass by themselves. The message that goes with a reason is the scheduler's, in the drain's status.
func Remedy(reason v1.Reason, pool string) (remedy, command string) {
	switch reason {
	case v1.ReasonPaused:
		return "resume the pool", "kubectl nodedrain resume " + pool
	case v1.ReasonHalted:
		return "look into the failure, and then acknowledge it", "kubectl nodedrain resume " + pool
	case v1.ReasonUnattended:
		return "run the same roll --exec again, or cancel its request", ""
	case v1.ReasonOutsideFailures:
		return "fix or uncordon those nodes, or raise the pool's maxUnavailable; label one that is down on purpose " + v1.ParkedLabel + "=true", ""
	case v1.ReasonTooManyTriggered:
		return "if the signal is wrong, fix its source or remove the trigger; if it is right, raise the pool's maxTriggered", "kubectl edit drainpool " + pool
	case v1.ReasonDomainLabelMissing:
		return "correct the pool's failureDomain.label, or label its nodes", "kubectl edit drainpool " + pool
	case v1.ReasonAfterInvalid:
		return "correct the pools' after", "kubectl edit drainpool " + pool
	case v1.ReasonOutsideWindow:
		return "wait for the window, or make the request urgent", ""
	case v1.ReasonGateClosed:
		return "fix what the gate's query finds, or change the pool's gate", ""
	case v1.ReasonControlPlaneUnhealthy:
		return "fix that node first", ""
	default:
		return "", ""
	}
}
