package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// AutoscalerStatus is the ConfigMap in which a Cluster Autoscaler reports.
type AutoscalerStatus struct {
	Meta
	// Updated and Status are as it wrote them.
	Updated, Status string
	// Deleted is when the ConfigMap was seen to be gone, or zero while it exists. The row outlives it because a Cluster
	// Autoscaler deletes the ConfigMap whenever it stops, so nothing else tells a restart from a cluster that has no autoscaler.
	Deleted time.Time
}

func autoscalerStatusFrom(object *corev1.ConfigMap) *AutoscalerStatus {
	updated := object.Annotations["cluster-autoscaler.kubernetes.io/last-updated"]
	return &AutoscalerStatus{Meta: metaFrom(object), Updated: updated, Status: object.Data["status"]}
}

// AutoscalerStatuses returns those of every namespace.
func (s Snapshot) AutoscalerStatuses() []*AutoscalerStatus {
	return all[AutoscalerStatus](s, autoscalers, byID)
}

// HasAutoscaler reports whether anything shows that nodes are added on demand.
func (s Snapshot) HasAutoscaler() bool {
	return len(s.AutoscalerStatuses()) > 0 || first[Node](s, nodes, byAutoscaled, autoscaled) != nil
}
