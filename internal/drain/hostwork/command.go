package hostwork

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// What roll --exec stores. These are a stored format.
const (
	// DigestAnnotation, on a request, tells its command from others.
	DigestAnnotation = "nodedrain.dev/exec-digest"
	// LeaseAnnotation, on a request, is a Lease as JSON.
	LeaseAnnotation = "nodedrain.dev/exec-lease"
	// BootIDAnnotation, on a NodeDrain, means that the command has begun. It is the node's boot ID at that time.
	BootIDAnnotation = "nodedrain.dev/exec-boot-id"
	// DoneAnnotation, on a NodeDrain, means that the command has succeeded.
	DoneAnnotation = "nodedrain.dev/exec-done"
)

// LeaseDuration is how long a Lease lasts without being renewed.
const LeaseDuration = 20 * time.Second

// Lease says that a plugin is there to run a request's command. It is an annotation, because the right to
// make a request must be enough to hold it.
type Lease struct {
	// Holder is user@machine, for people. ID is unique to one run of the plugin.
	Holder string `json:"holder"`
	ID     string `json:"id"`
	// RenewTime is by the API server's clock.
	RenewTime metav1.Time `json:"renewTime"`
	// Stopping means that the holder finishes the nodes that are out, and wants no more.
	Stopping bool `json:"stopping,omitempty"`
}

// LeaseOf returns a request's Lease, or the zero one. The request may be nil.
func LeaseOf(request *v1.DrainRequest) Lease {
	var lease Lease
	if request == nil || request.Annotations[LeaseAnnotation] == "" || json.Unmarshal([]byte(request.Annotations[LeaseAnnotation]), &lease) != nil {
		return Lease{}
	}
	return lease
}

// Expiry is when the holder counts as gone.
func (l Lease) Expiry() time.Time { return l.RenewTime.Add(LeaseDuration) }

// IsHeld reports whether the holder is still there.
func (l Lease) IsHeld(now time.Time) bool { return now.Before(l.Expiry()) }

// AcceptsNodes reports whether the holder would run the command for one more node.
func (l Lease) AcceptsNodes(now time.Time) bool { return l.IsHeld(now) && !l.Stopping }

// LeaseChanged reports whether a change to a request is more than a renewal in good time.
func LeaseChanged(before, after *v1.DrainRequest, now time.Time) bool {
	a, b := LeaseOf(before), LeaseOf(after)
	return NeedsLease(before) != NeedsLease(after) || a.ID != b.ID || a.Stopping != b.Stopping || a.IsHeld(now) != b.IsHeld(now)
}

// Digest identifies what a roll does to each node.
func Digest(command string, waitForReboot bool) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%t %s", waitForReboot, command)))
}

// RunsCommand is true of the drains of roll --exec, which is the plugin's only way to make a Maintain request.
func RunsCommand(drain *v1.NodeDrain) bool {
	return drain.Spec.Mode == v1.ModeMaintain && model.SourceOf(drain) == model.FromPlugin
}

// CommandIsDone reports whether a drain's command has succeeded, and any reboot is no longer waited for.
// spec.release alone does not say so, since anyone may set it while the command runs.
func CommandIsDone(drain *v1.NodeDrain) bool {
	return drain.Annotations[DoneAnnotation] != "" && drain.Spec.Release && drain.Spec.Fail == ""
}

func hasCommandBegun(drain *v1.NodeDrain) bool {
	_, begun := drain.Annotations[BootIDAnnotation]
	return begun
}

// SkipsCommand is true of a drain whose roll has not begun its command, and so would miss the node if it were handed back now.
func SkipsCommand(drain model.Drain) bool {
	return NeedsLease(drain.Request) && !hasCommandBegun(drain.NodeDrain)
}

// HasRebooted reports whether a node has since its command began. It is true of a deleted node, which has no boot to wait for.
func HasRebooted(drain *v1.NodeDrain, node *cluster.Node) bool {
	return node == nil || node.BootID != drain.Annotations[BootIDAnnotation]
}
