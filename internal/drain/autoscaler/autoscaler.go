// Package autoscaler weighs the evidence that a cluster adds nodes by itself. It is pure.
package autoscaler

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// StatusName is the ConfigMap that the Cluster Autoscaler keeps in its own namespace.
const StatusName = "cluster-autoscaler-status"

const (
	karpenterLabel = "karpenter.sh/nodepool"
	lastUpdated    = "cluster-autoscaler.kubernetes.io/last-updated"
	timeLayout     = "2006-01-02 15:04:05.999999999 -0700 MST"
	// abandonedAfter allows for a wrong clock. A running autoscaler writes its status several times a minute.
	abandonedAfter = time.Hour
)

// CouldAddNode names an autoscaler that may add a node for a Pending pod, or is empty. It takes the nodes
// that the pod could use if they had room, and the ConfigMaps named StatusName.
//
// A cloud's node group label is no evidence: a group of a fixed size has it too.
func CouldAddNode(nodes []*cluster.Node, statuses []*corev1.ConfigMap, now time.Time) string {
	switch {
	case slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return node.Labels[karpenterLabel] != "" }):
		return "Karpenter"
	case slices.ContainsFunc(statuses, func(status *corev1.ConfigMap) bool { return isCurrent(status, now) && canGrow(status) }):
		return "the Cluster Autoscaler"
	}
	return ""
}

func isCurrent(status *corev1.ConfigMap, now time.Time) bool {
	written, err := time.Parse(timeLayout, status.Annotations[lastUpdated])
	return err == nil && now.Sub(written) < abandonedAfter
}

// canGrow asks for any node group below its maximum. The status does not say which nodes a group has.
func canGrow(status *corev1.ConfigMap) bool {
	var parsed struct {
		NodeGroups []struct {
			Health struct{ CloudProviderTarget, MaxSize int }
		}
	}
	if yaml.Unmarshal([]byte(status.Data["status"]), &parsed) != nil {
		// Releases before 1.30 write prose. That one is running is all there is to go by.
		return true
	}
	for _, group := range parsed.NodeGroups {
		if group.Health.CloudProviderTarget < group.Health.MaxSize {
			return true
		}
	}
	return false
}
