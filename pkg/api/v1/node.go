package v1

import corev1 "k8s.io/api/core/v1"

// Annotations on a Node.
const (
	// DesiredAnnotation asks for a Maintain drain with "drain" or "drain-<id>". "uncordon",
	// "uncordon-<id>" or its removal releases or cancels that drain. Anyone may write it.
	DesiredAnnotation = "nodedrain.dev/desired"
	// AppliedAnnotation is a copy of DesiredAnnotation, present only while that is true.
	AppliedAnnotation = "nodedrain.dev/applied"
	// StateAnnotation is the Phase of the node's drain.
	StateAnnotation = "nodedrain.dev/state"
	// MessageAnnotation says where the node's drain stands, in one line for people. New words alone may take 30 s to show.
	MessageAnnotation = "nodedrain.dev/message"
	// DrainAnnotation names the node's NodeDrain, and wakes its agent.
	DrainAnnotation = "nodedrain.dev/drain"
	// DesiredRevisionAnnotation is the pool's revision, present only while the node is drained for it, and no update hook is set.
	DesiredRevisionAnnotation = "nodedrain.dev/desired-revision"
	// RevisionAnnotation is the configuration that the node runs. The updater writes it.
	RevisionAnnotation = "nodedrain.dev/revision"
	// UpdatedAtAnnotation is when the node last finished an update, in RFC 3339. Whoever updates a node in another way may write it too.
	UpdatedAtAnnotation = "nodedrain.dev/updated-at"
	// RebootedAtAnnotation is when the node last rebooted during a drain, in RFC 3339.
	RebootedAtAnnotation = "nodedrain.dev/rebooted-at"
)

// ParkedLabel says, with the value "true", that a node is down on purpose. It is then no outside failure,
// and no revision or trigger takes it.
const ParkedLabel = "nodedrain.dev/parked"

// AutoscaledLabel says, with the value "true", that an autoscaler adds nodes like this one for Pending pods.
// Karpenter and the Cluster Autoscaler are recognised without it.
const AutoscaledLabel = "nodedrain.dev/autoscaled"

// RetiringTaint is the key of the NoSchedule taint on the nodes of a Retire request.
const RetiringTaint = "nodedrain.dev/retiring"

// RegressedTaint is the key of the NoSchedule taint on the nodes whose update has harmed workloads.
const RegressedTaint = "nodedrain.dev/regressed"

// UpcomingTaint is the key of the PreferNoSchedule taint on cordoned nodes, and on most of those that wait for a Maintain
// drain or a trigger's. It sends evicted pods to nodes that are done, so that few move twice.
const UpcomingTaint = "nodedrain.dev/upcoming"

// Conditions on a Node, under the names that Kubernetes reserves for them. Each is present only while
// a drain has something to say about the node.
const (
	// NodeDrainInProgress is True while pods are leaving.
	NodeDrainInProgress corev1.NodeConditionType = "DrainInProgress"
	// NodeDrained is True while the whole node is drained.
	NodeDrained corev1.NodeConditionType = "Drained"
	// NodeMaintenancePlanned is True while a Maintain drain is queued.
	NodeMaintenancePlanned corev1.NodeConditionType = "MaintenancePlanned"
	// NodeMaintenanceInProgress is True from a Maintain drain's cordon until the node is back in service.
	NodeMaintenanceInProgress corev1.NodeConditionType = "MaintenanceInProgress"
)
