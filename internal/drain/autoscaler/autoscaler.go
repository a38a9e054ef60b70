// Package autoscaler weighs the evidence that a cluster adds nodes by itself. It is pure.
//
// The Cluster Autoscaler deletes its ConfigMap when it stops, and first writes Initializing when it starts. The leader goes by the
// last status for 10 minutes. That is only in its memory, so check, plan and a new leader see no autoscaler meanwhile.
package autoscaler

import (
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	timeLayout = "2006-01-02 15:04:05.999999999 -0700 MST"
	// abandonedAfter allows for a wrong clock. A running autoscaler writes its status several times a minute.
	abandonedAfter = time.Hour
	// restartsWithin is how long a deleted status still counts. It allows for the autoscaler's pod to move to another node,
	// pull its image and win its election. After that, the autoscaler is taken to have been uninstalled.
	restartsWithin = 10 * time.Minute
)

// CouldAddNode names an autoscaler that may add a node for a Pending pod, or is empty. It takes the nodes
// that the pod could use if they had room.
//
// A cloud's node group label is no evidence: a group of a fixed size has it too.
func CouldAddNode(nodes []*cluster.Node, statuses []*cluster.AutoscalerStatus, now time.Time) string {
	switch {
	case slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return node.Labels[names.KarpenterPoolLabel] != "" }):
		return "Karpenter"
	case slices.ContainsFunc(statuses, func(status *cluster.AutoscalerStatus) bool { return isCurrent(status, now) && canGrow(status) }):
		return "the Cluster Autoscaler"
	case slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return node.Labels[v1.AutoscaledLabel] == "true" }):
		return "the autoscaler"
	}
	return ""
}

func isCurrent(status *cluster.AutoscalerStatus, now time.Time) bool {
	written, err := time.Parse(timeLayout, status.Updated)
	return err == nil && now.Sub(written) < abandonedAfter && (status.Deleted.IsZero() || now.Sub(status.Deleted) < restartsWithin)
}

// canGrow asks for any node group that is below its maximum, or whose last node is on its way. The status does not say which nodes a group has.
func canGrow(status *cluster.AutoscalerStatus) bool {
	var parsed struct {
		AutoscalerStatus string
		NodeGroups       []struct {
			Health  struct{ CloudProviderTarget, MaxSize int }
			ScaleUp struct{ Status string }
		}
	}
	if yaml.Unmarshal([]byte(status.Status), &parsed) != nil {
		// Releases before 1.30 write prose. That one is running is all there is to go by.
		return true
	}
	if parsed.AutoscalerStatus == "Initializing" {
		// It lists no node groups until its first scan. A needless wait costs time, and a needless eviction costs an outage.
		return true
	}
	for _, group := range parsed.NodeGroups {
		if group.Health.CloudProviderTarget < group.Health.MaxSize || group.ScaleUp.Status == "InProgress" {
			return true
		}
	}
	return false
}
