package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// addQuota records a quota, unless it has scopes: which pods those cover is not worked out here.
func (inv *Inventory) addQuota(quota *corev1.ResourceQuota) {
	if len(quota.Spec.Scopes) == 0 && quota.Spec.ScopeSelector == nil {
		inv.quotas[quota.Namespace] = append(inv.quotas[quota.Namespace], quota)
	}
}

// FullQuota says which quota would refuse one more pod like this one, or is empty.
func (inv *Inventory) FullQuota(pod *cluster.Pod) string {
	own := inv.pods[pod.UID]
	if own == nil {
		return ""
	}
	for _, quota := range inv.quotas[pod.Namespace] {
		for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
			more, used, hard := own.charge(name), quota.Status.Used[name], quota.Status.Hard[name]
			total := used.DeepCopy()
			total.Add(more)
			if !more.IsZero() && total.Cmp(hard) > 0 {
				return fmt.Sprintf("quota %s/%s has no room for another pod (%s: %s of %s used)", quota.Namespace, quota.Name, name, &used, &hard)
			}
		}
	}
	return ""
}

// charge is how much of a quota's resource one such pod uses.
func (s *shape) charge(name corev1.ResourceName) resource.Quantity {
	if name == corev1.ResourcePods || name == "count/pods" {
		return *resource.NewQuantity(1, resource.DecimalSI)
	}
	if limited, isLimit := strings.CutPrefix(string(name), "limits."); isLimit {
		return s.limits[corev1.ResourceName(limited)]
	}
	return s.requests[corev1.ResourceName(strings.TrimPrefix(string(name), corev1.DefaultResourceRequestsPrefix))]
}
