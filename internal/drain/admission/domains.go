package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// MissingDomainLabels says, by pool, that none of its nodes has its failureDomain.label. They would all count
// as one domain, and so every zone could be drained at once.
//
// The default label is never missing: a cluster may well have no zones.
func MissingDomainLabels(snapshot cluster.Snapshot) map[string]string {
	pools, missing := snapshot.Pools(), map[string]string{}
	unproven := map[string]bool{}
	for _, pool := range pools {
		if domains := pool.Spec.FailureDomain; domains.Policy != v1.NoDomains && domains.Label != corev1.LabelTopologyZone {
			unproven[pool.Name] = true
		}
	}
	if len(unproven) == 0 {
		return missing
	}
	for _, node := range snapshot.Nodes() {
		switch pool := pools.Of(node); {
		case !unproven[pool.Name]:
		case pool.DomainOf(node) != "":
			delete(unproven, pool.Name)
			delete(missing, pool.Name)
		case missing[pool.Name] == "":
			missing[pool.Name] = fmt.Sprintf("Pool %s starts no drain, because none of its nodes has its failureDomain.label, %s.",
				pool.Name, pool.Spec.FailureDomain.Label)
		}
	}
	return missing
}
