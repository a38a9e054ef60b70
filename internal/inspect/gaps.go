package inspect

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Gap is a kind of object that the user may not list. A check with a gap never passes.
type Gap struct {
	// Resource is the name that RBAC knows.
	Resource string `json:"resource"`
	// Namespaces is empty where the whole cluster's were refused.
	Namespaces []string `json:"namespaces,omitempty"`
	// Unchecked is what could not be checked without it.
	Unchecked string `json:"unchecked"`
}

var unchecked = map[string]string{
	"nodes":                           "where pods can go, and the pools' limits",
	"pods":                            "anything about pods",
	"poddisruptionbudgets":            "disruption budgets",
	"namespaces":                      "rules that select namespaces",
	"persistentvolumes":               "volumes that tie a pod to a node or zone",
	"jobs":                            "Jobs on their last attempt",
	"deployments":                     replicaCounts,
	"replicasets":                     replicaCounts,
	"statefulsets":                    replicaCounts,
	"daemonsets":                      replicaCounts,
	"replicationcontrollers":          replicaCounts,
	"services":                        webhookBackends,
	"validatingwebhookconfigurations": webhookBackends,
	"mutatingwebhookconfigurations":   webhookBackends,
	"drainpools":                      "the pools' actions, timeouts and limits",
	"drainrequests":                   otherDrains,
	"nodedrains":                      otherDrains,
}

const (
	replicaCounts   = "workloads' replicas"
	webhookBackends = "admission webhooks' backends"
	otherDrains     = "drains under way, and halted pools"
)

// Lacks reports whether a resource could not be read, in some namespace or in all.
func (f *Facts) Lacks(resource string) bool {
	return slices.ContainsFunc(f.Gaps, func(gap Gap) bool { return gap.Resource == resource })
}

const quotas = "resourcequotas"

// QuotaGaps returns the gap, if any, in these namespaces' quotas. It is not among Gaps, since only a
// surge depends on a quota.
func (f *Facts) QuotaGaps(namespaces sets.Set[string]) []Gap {
	if !f.quotasRefused.Has(everywhere) {
		namespaces = namespaces.Intersection(f.quotasRefused)
	}
	if namespaces.Len() == 0 {
		return nil
	}
	return []Gap{{Resource: quotas, Namespaces: sets.List(namespaces), Unchecked: "whether a quota has room for a surge"}}
}

// refused records a gap. It keeps the gaps sorted, since the refusals come in any order.
func (f *Facts) refused(resource, namespace string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if resource == quotas {
		f.quotasRefused.Insert(namespace)
		return
	}
	at, found := slices.BinarySearchFunc(f.Gaps, resource, func(gap Gap, resource string) int { return strings.Compare(gap.Resource, resource) })
	if !found {
		f.Gaps = slices.Insert(f.Gaps, at, Gap{Resource: resource, Unchecked: cmp.Or(unchecked[resource], resource)})
	}
	if namespace != "" && !slices.Contains(f.Gaps[at].Namespaces, namespace) {
		f.Gaps[at].Namespaces = append(f.Gaps[at].Namespaces, namespace)
		slices.Sort(f.Gaps[at].Namespaces)
	}
}
