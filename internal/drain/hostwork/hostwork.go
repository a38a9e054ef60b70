// Package hostwork has the one rule for when a node's host may be touched, and the one for when it is being
// touched. The agent's updater, roll --exec and a pool's update hook all follow them. Each stores its progress in its own
// way, and an adapter in task.go turns that into a Task. It is pure.
//
// Whoever touches a host asks MayBegin, stores that it has begun, and asks MayBegin again of fresh reads.
// Whoever returns a node to service stores that wish first, and then asks InProgress of a fresh read. So one
// of the two always sees the other.
//
// An agent or a roll writes down that it begins, and then reads the Node again, before it touches a host. The coordinator confirms
// the drain before it uncordons, so one of the two always sees the other. Both ask hostwork.
//
// A node has one command at a time. A roll's drain gets no slot while another Maintain drain of its node has one, and one plugin at
// a time holds a request's lease. A command that outlives its plugin keeps a file locked in the user's cache directory, and its
// repeat waits.
package hostwork

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// SentinelDrain starts the desired value with which an agent asks for its own reboot.
const SentinelDrain = "drain-reboot-"

// MayBegin reports whether the node is drained beyond doubt, and nobody has asked for it back. The node and
// the request are nil if they are gone.
func MayBegin(node *cluster.Node, drain *v1.NodeDrain, request *v1.DrainRequest) bool {
	if !MayContinue(node, drain) || drain.Status.Phase != v1.PhaseDrained || IsRecalled(drain, request) {
		return false
	}
	if request.IsPartial() {
		// The Node speaks only of all its pods. An agent or a hook may reboot the host, so only the command that the request was made for begins.
		return RunsCommand(drain) && meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDrained)
	}
	return slices.ContainsFunc(node.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == v1.NodeDrained && condition.Status == corev1.ConditionTrue
	})
}

// MayContinue is MayBegin for the later steps of work that has begun. A cancel waits for those, so only an
// uncordon or the end of the drain stops them.
func MayContinue(node *cluster.Node, drain *v1.NodeDrain) bool {
	return node != nil && drain != nil && node.UID == drain.Spec.NodeUID && node.Cordoned && holdsNode(drain)
}

// IsRecalled reports whether someone has asked for the drain to end.
func IsRecalled(drain *v1.NodeDrain, request *v1.DrainRequest) bool {
	return drain.Spec.Release || drain.Spec.Cancel || drain.Spec.Fail != "" || drain.DeletionTimestamp != nil ||
		request == nil || request.Spec.Cancel || request.DeletionTimestamp != nil
}

// InProgress reports whether an agent's or a roll's work on the host has begun under a drain, and has no outcome yet. A reboot is
// part of the work.
func InProgress(drain *v1.NodeDrain) bool {
	if RunsCommand(drain) {
		return hasCommandBegun(drain) && !drain.Status.Phase.Finished() && drain.Spec.Fail == "" && !CommandIsDone(drain)
	}
	state := drain.Status.UpdateState()
	return UsesAgent(drain) && holdsNode(drain) && (state == v1.UpdateApplying || state == v1.UpdateRebooting)
}

// RunsHook reports whether a hook's Job may be touching the drain's host.
func RunsHook(drain *v1.NodeDrain) bool {
	return drain.Status.Hook(v1.HookUpdate).IsActive() || drain.Status.Hook(v1.HookBeforeReturn).IsActive()
}

// HasUnconfirmedPods is true of a node that counts as drained because someone took it to be switched off. If anything can
// run there, so can those pods.
func HasUnconfirmedPods(drain *v1.NodeDrain) bool {
	exceptions := drain.Status.Exceptions
	return exceptions != nil && slices.ContainsFunc(exceptions.Pods, func(pod v1.PodEntry) bool { return pod.State == v1.PodUnconfirmed })
}

// UsesAgent is true of the drains under which an agent may touch its host.
func UsesAgent(drain *v1.NodeDrain) bool {
	source := model.SourceOf(drain)
	return source == model.FromRevision || source == model.FromAnnotation
}

// Excludes reports whether one drain of a node must not start until another has finished. An agent does one
// task at a time, whatever drains its node has. Nothing else keeps a command apart from other work.
func Excludes(a, b *v1.NodeDrain) bool {
	return a.Spec.NodeUID == b.Spec.NodeUID && a.Spec.Mode == v1.ModeMaintain && b.Spec.Mode == v1.ModeMaintain && (RunsCommand(a) || RunsCommand(b))
}

// IsExpected reports whether a request drains a node in order to update or reboot it. A plain desired
// annotation does not say what it is for.
func IsExpected(node *cluster.Node, request *v1.DrainRequest) bool {
	return request.Spec.Mode == v1.ModeMaintain &&
		(model.SourceOf(request) != model.FromAnnotation || strings.HasPrefix(node.Annotations[v1.DesiredAnnotation], SentinelDrain))
}

// holdsNode allows for a pod that lands on the node in mid-update, and takes its drain back to Draining.
func holdsNode(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseDrained || drain.Status.Phase == v1.PhaseDraining
}
