// Package names fixes the names of what nodedrain installs, and derives the names of what it creates.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The installation's objects.
const (
	DefaultNamespace = "nodedrain-system"
	// Coordinator names its Deployment, service account and Lease.
	Coordinator = "nodedrain-coordinator"
	// Agent names its DaemonSet, service account and admission policy.
	Agent = "nodedrain-agent"
	// Surge names the admission policy that confines the coordinator's patches of pods.
	Surge = "nodedrain-surge"
	// Host names the role and the admission policy of the component "host".
	Host = "nodedrain-host"
	// Placeholder names the PriorityClass, the admission policy and the app of the pods that ask for room.
	Placeholder = "nodedrain-placeholder"
	// Ledger names the ConfigMap that holds the slots.
	Ledger = "nodedrain-slots"
	// FieldManager is how the API server records our writes.
	FieldManager = "nodedrain"
	// Plugin is the field manager of kubectl nodedrain. Flux undoes the changes of every manager whose name begins with
	// "kubectl", and would end a pause at its next sync.
	Plugin = "nodedrain-plugin"
	// ConditionMark begins the message of each Node condition that we write, and tells it from someone else's. It is a stored format.
	ConditionMark = "See NodeDrain "
	// AppLabel tells the coordinator's pods from the agent's.
	AppLabel = "app.kubernetes.io/name"
)

// The pair of Node annotations with which OpenShift's machine-config daemon asks for a drain.
const (
	OpenShiftDesired = "machineconfiguration.openshift.io/desiredDrain"
	OpenShiftApplied = "machineconfiguration.openshift.io/lastAppliedDrain"
)

// AutoscalerStatus is the ConfigMap that the Cluster Autoscaler keeps in its own namespace.
const AutoscalerStatus = "cluster-autoscaler-status"

// KarpenterPoolLabel is on every node that Karpenter made.
const KarpenterPoolLabel = "karpenter.sh/nodepool"

// The taints on the nodes that the Cluster Autoscaler and Karpenter are removing.
const (
	AutoscalerTaint = "ToBeDeletedByClusterAutoscaler"
	KarpenterTaint  = "karpenter.sh/disrupted"
)

// RemovalTaints has both.
var RemovalTaints = []string{AutoscalerTaint, KarpenterTaint}

// KarpenterDoNotDisrupt is the annotation that keeps Karpenter from evicting a pod, or from disrupting a node.
const KarpenterDoNotDisrupt = "karpenter.sh/do-not-disrupt"

// SurgeAnnotation marks a pod whose replacement has been started ahead of its eviction.
const SurgeAnnotation = "nodedrain.dev/surge"

// KarpenterDeadline is the annotation with the time by which Karpenter will have deleted a node's pods. Karpenter keeps it on the
// NodeClaim, and needs nobody's help to meet it. It counts here where a Node has it too.
const KarpenterDeadline = "karpenter.sh/nodeclaim-termination-timestamp"

// IsNodeStateTaint reports whether Kubernetes sets the taint with this key while a node is cordoned, down or under pressure.
func IsNodeStateTaint(key string) bool { return strings.HasPrefix(key, "node.kubernetes.io/") }

// KeepNodeAnnotations keep the cluster autoscaler and Karpenter from removing a node while they are "true".
var KeepNodeAnnotations = []string{"cluster-autoscaler.kubernetes.io/scale-down-disabled", KarpenterDoNotDisrupt}

// PlaceholderPriority is that of the PriorityClass Placeholder. By default the Cluster Autoscaler adds no node for a lower one.
const PlaceholderPriority = -10

// KubeSchedulers filter and preempt as kube-scheduler does. GKE gives the last to every pod of a cluster that is set to
// pack its nodes tightly.
var KubeSchedulers = []string{"", corev1.DefaultSchedulerName, "gke.io/optimize-utilization-scheduler"}

// BeforeDrainLabel is the label by which the pod of a node's beforeDrain hook can avoid that node. Each node has a key of its
// own, so that the hooks of two nodes can still run on each other's.
func BeforeDrainLabel(node string) string { return "nodedrain.dev/before-drain-" + Digest(node) }

// NoRemediationLabel keeps medik8s NodeHealthCheck from rebooting or replacing a node while it is "true".
const NoRemediationLabel = "remediation.medik8s.io/exclude-from-remediation"

// Derive returns a valid object name that starts with as much of base as fits, and ends in a digest of
// the keys. Equal arguments give equal names, which makes creating an object safe to repeat.
func Derive(base string, keys ...string) string {
	return WithSuffix(base, "-"+Digest(keys...))
}

// WithSuffix cuts a valid name short enough that it stays valid with the suffix.
func WithSuffix(name, suffix string) string {
	room := validation.DNS1123SubdomainMaxLength - len(suffix)
	return strings.TrimRight(name[:min(room, len(name))], ".-") + suffix
}

// Digest returns ten characters that stand for the keys.
func Digest(keys ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(keys, "\x00")))
	return hex.EncodeToString(sum[:5])
}
