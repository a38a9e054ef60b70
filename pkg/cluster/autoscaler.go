package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// AutoscalerStatus is the ConfigMap in which a Cluster Autoscaler reports.
type AutoscalerStatus struct {
	Meta
	// Updated and Status are as it wrote them.
	Updated, Status string
	// Deleted is when the ConfigMap was seen to be gone, or zero while it exists.
	Deleted time.Time
}

func autoscalerStatusFrom(object *corev1.ConfigMap) *AutoscalerStatus {
	return &AutoscalerStatus{Meta: metaFrom(object), Updated: object.Annotations["cluster-autoscaler.kubernetes.io/last-updated"], Status: object.Data["status"]}
}

// AutoscalerStatuses returns those of every namespace.
func (s Snapshot) AutoscalerStatuses() []*AutoscalerStatus {
	return all[AutoscalerStatus](s, autoscalers, byID)
}

// DeleteAutoscalerStatus is Delete for that ConfigMap, except that its last content stays, marked as Deleted. A Cluster
// Autoscaler deletes it whenever it stops, so this is all that tells a restart from a cluster that has no autoscaler.
func (s *Store) DeleteAutoscalerStatus(object runtime.Object, now time.Time) error {
	table, row, err := rowFrom(object)
	if err != nil {
		return err
	}
	return s.write(func(w *writer) error {
		if old, is := w.stored(table, row).(*AutoscalerStatus); is {
			w.markDeleted(old, now)
		}
		return nil
	})
}

// ReplaceAutoscalerStatuses is Replace for those ConfigMaps. One that is missing stays, as after DeleteAutoscalerStatus.
func (s *Store) ReplaceAutoscalerStatuses(objects []runtime.Object, now time.Time) error {
	return s.write(func(w *writer) error {
		listed := map[string]bool{}
		for _, object := range objects {
			table, row, err := rowFrom(object)
			if err != nil {
				return err
			}
			listed[idOf(row)] = true
			w.put(table, w.stored(table, row), row)
		}
		for _, old := range w.before.AutoscalerStatuses() {
			if !listed[idOf(old)] {
				w.markDeleted(old, now)
			}
		}
		return nil
	})
}

func (w *writer) markDeleted(old *AutoscalerStatus, now time.Time) {
	if old.Deleted.IsZero() {
		deleted := *old
		deleted.Deleted = now
		w.put(autoscalers, old, &deleted)
	}
}
