package hostwork

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// The first release stored a roll differently, and such a roll may still be under way. Its request has no digest and no Lease.
// Where its plugin found a node rebooted, it took that for the command's success, and stored only spec.release, without
// DoneAnnotation. All that depends on this is here.

// NeedsLease is true of a request whose nodes start only while its Lease accepts them.
func NeedsLease(request *v1.DrainRequest) bool {
	return request != nil && request.Annotations[DigestAnnotation] != ""
}

// hasSucceeded reports whether a drain's command has, whether or not a reboot is still awaited.
func hasSucceeded(drain *v1.NodeDrain, request *v1.DrainRequest) bool {
	return drain.Annotations[DoneAnnotation] != "" || drain.Spec.Release && !NeedsLease(request)
}

// NeedsNoRepeat is hasSucceeded for a plugin that has adopted the roll, and so has given it a digest. It does not go by a
// reboot alone: someone may have rebooted a host whose command was cut short. The node is nil if it is gone.
func NeedsNoRepeat(drain *v1.NodeDrain, node *cluster.Node, waitForReboot bool) bool {
	wasReleased := drain.Spec.Release && drain.Status.Phase == v1.PhaseReturning
	return drain.Annotations[DoneAnnotation] != "" || waitForReboot && wasReleased && node != nil && HasRebooted(drain, node)
}

// CompletedItsCommand is true of a Completed drain whose command began. A failure would have ended it otherwise.
func CompletedItsCommand(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseCompleted && hasCommandBegun(drain)
}
