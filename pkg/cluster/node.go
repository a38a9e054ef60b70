package cluster

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Node is what draining needs to know of a Node.
type Node struct {
	Meta
	Labels map[string]string
	Taints []corev1.Taint
	// TaintsWritten is the latest time at which a taint can have been added, by the API server's clock. It may be zero.
	TaintsWritten time.Time
	Allocatable   corev1.ResourceList
	// Annotations holds nodedrain's annotations, and the few of others that it writes or answers.
	Annotations map[string]string
	// Conditions holds the conditions that nodedrain has written.
	Conditions []corev1.NodeCondition
	// Signals holds the other conditions, for triggers to match.
	Signals  []Signal
	Created  time.Time
	BootID   string
	Cordoned bool
	// CordonedBy is the field manager that set the cordon, where the API server recorded one.
	CordonedBy string
	// DesiredBy is the same for the annotation that asks for a drain.
	DesiredBy string
	Ready     bool
	// ReadySince is when a Ready node became so.
	ReadySince time.Time
	// Unreachable means that the kubelet has gone silent, so nothing is known about the node's pods.
	Unreachable bool
	// ControlPlane includes the nodes that run only etcd. Etcd means that a label says that the node runs it.
	ControlPlane, Etcd bool
	// Leaving means that the Node is being deleted, or that an autoscaler is removing it. Deleting means the former.
	Leaving, Deleting bool
	// ClosedAt is the latest time at which the node can have been cordoned or tainted for removal, by the API server's clock. It may be zero.
	ClosedAt time.Time
	// Autoscaled means that Karpenter made the node, that a label says so, or that an autoscaler is removing it.
	Autoscaled bool
	// Parked means that someone has labelled the node as down on purpose.
	Parked bool
}

var (
	// ownReasons has the types of condition that nodedrain writes, and the reason that goes with a type where there is only one.
	ownReasons = map[corev1.NodeConditionType]string{
		v1.NodeDrainInProgress: "", v1.NodeDrained: "",
		v1.NodeMaintenancePlanned: string(v1.PhaseQueued), v1.NodeMaintenanceInProgress: string(v1.ModeMaintain),
	}
	controlPlaneLabels = []string{
		"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master", etcdLabel,
		"node-role.kubernetes.io/controlplane",     // RKE
		"node.kubernetes.io/microk8s-controlplane", // MicroK8s
	}
)

// etcdLabel is set by RKE, RKE2 and K3s.
const etcdLabel = "node-role.kubernetes.io/etcd"

// NodeFrom returns what a snapshot keeps of a Node.
func NodeFrom(object *corev1.Node) *Node {
	hasRole := func(label string) bool {
		value, has := object.Labels[label]
		return has && value != "false"
	}
	node := &Node{
		Meta:        metaFrom(object),
		Labels:      object.Labels,
		Created:     object.CreationTimestamp.Time,
		BootID:      object.Status.NodeInfo.BootID,
		Taints:      object.Spec.Taints,
		Allocatable: object.Status.Allocatable,
		Cordoned:    object.Spec.Unschedulable,
		Parked:      object.Labels[v1.ParkedLabel] == "true",
		Annotations: keep(object.Annotations, func(key string) bool {
			return strings.HasPrefix(key, v1.GroupVersion.Group+"/") || slices.Contains(names.KeepNodeAnnotations, key) ||
				key == names.OpenShiftDesired || key == names.OpenShiftApplied || key == names.KarpenterDeadline
		}),
		ControlPlane: slices.ContainsFunc(controlPlaneLabels, hasRole),
		Etcd:         hasRole(etcdLabel),
	}
	isRemoved := node.HasTaint(names.RemovalTaints...)
	node.Deleting = object.DeletionTimestamp != nil
	node.Leaving = isRemoved || node.Deleting
	node.Autoscaled = isRemoved || object.Labels[names.KarpenterPoolLabel] != "" || object.Labels[v1.AutoscaledLabel] == "true"
	if len(node.Taints) > 0 {
		node.TaintsWritten = lastWrite(object, "taints")
	}
	if node.Cordoned {
		node.CordonedBy, node.ClosedAt = managerOf(object, "unschedulable"), lastWrite(object, "unschedulable")
	}
	if isRemoved {
		node.ClosedAt = node.TaintsWritten
	}
	for _, key := range []string{names.OpenShiftDesired, v1.DesiredAnnotation} {
		if node.Annotations[key] != "" {
			node.DesiredBy = managerOf(object, key)
		}
	}
	behind := clockLag(object)
	for _, condition := range object.Status.Conditions {
		if isOurs(condition) {
			node.Conditions = append(node.Conditions, condition)
			continue
		}
		node.Signals = append(node.Signals, signalFrom(condition, behind))
		if condition.Type == corev1.NodeReady {
			node.Ready = condition.Status == corev1.ConditionTrue
			node.Unreachable = condition.Status == corev1.ConditionUnknown
			if node.Ready {
				node.ReadySince = condition.LastTransitionTime.Time
			}
		}
	}
	return node
}

// IsClosed reports whether the node is cordoned or tainted for removal, as every program leaves a node that it drains.
func (n *Node) IsClosed() bool { return n.Cordoned || n.HasTaint(names.RemovalTaints...) }

// HasTaint reports whether the node has a taint with one of these keys.
func (n *Node) HasTaint(keys ...string) bool {
	return slices.ContainsFunc(n.Taints, func(taint corev1.Taint) bool { return slices.Contains(keys, taint.Key) })
}

// isOurs goes by what a condition says, because the types are Kubernetes' own and have other writers too.
func isOurs(condition corev1.NodeCondition) bool {
	reason, isOwnType := ownReasons[condition.Type]
	return isOwnType && (reason == "" || reason == condition.Reason) && strings.HasPrefix(condition.Message, names.ConditionMark)
}

func signalFrom(condition corev1.NodeCondition, behind time.Duration) Signal {
	signal := Signal{Type: string(condition.Type), Status: condition.Status, Reason: condition.Reason, Message: condition.Message}
	if !condition.LastTransitionTime.IsZero() {
		signal.Since = condition.LastTransitionTime.Add(behind)
	}
	return signal
}

// clockLag returns how far a node's clock is behind the API server's. Each status that the kubelet writes has both times: its own
// as the heartbeat of Ready, and the server's in managedFields. Detectors run on the node, so they share its error.
func clockLag(object *corev1.Node) time.Duration {
	write := slices.IndexFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kubelet" && entry.Subresource == "status" && entry.Time != nil
	})
	ready := slices.IndexFunc(object.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && !condition.LastHeartbeatTime.IsZero()
	})
	if write < 0 || ready < 0 {
		return 0
	}
	// Both times are cut to whole seconds, so one second is no evidence.
	if lag := object.ManagedFields[write].Time.Sub(object.Status.Conditions[ready].LastHeartbeatTime.Time); lag.Abs() > time.Second {
		return lag
	}
	return 0
}

// manages reports whether an entry has a field. No other field of the object may have that name.
func manages(entry metav1.ManagedFieldsEntry, field string) bool {
	return entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:`+field+`"`)
}

// managerOf returns the first manager of a field.
func managerOf(object *corev1.Node, field string) string {
	for _, entry := range object.ManagedFields {
		if manages(entry, field) {
			return entry.Manager
		}
	}
	return ""
}

// lastWrite returns when a manager of a field last changed any of its fields, or zero.
func lastWrite(object metav1.Object, field string) (last time.Time) {
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil && entry.Time.After(last) && manages(entry, field) {
			last = entry.Time.Time
		}
	}
	return last
}

// Node returns the node of this name, or nil.
func (s Snapshot) Node(name string) *Node { return first[Node](s, nodes, byID, name) }

// Nodes returns every node, in order of name.
func (s Snapshot) Nodes() []*Node { return all[Node](s, nodes, byID) }
