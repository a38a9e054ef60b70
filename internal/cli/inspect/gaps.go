package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/names"
)

// Gap is a kind of object that the user may not list, or something else that cannot be judged. A check with
// a gap never passes.
type Gap struct {
	// Resource is the name that RBAC knows. It is empty where no right is missing.
	Resource string `json:"resource"`
	// Namespaces is empty where the whole cluster's were refused.
	Namespaces []string `json:"namespaces,omitempty"`
	// Unchecked is what could not be checked without it.
	Unchecked string `json:"unchecked"`
	// Reason says why, where no right is missing.
	Reason string `json:"reason,omitempty"`
}

var unchecked = map[string]string{
	"nodes":                           "where pods can go, and the pools' limits",
	"pods":                            "anything about pods",
	"poddisruptionbudgets":            "PodDisruptionBudgets",
	"namespaces":                      "Pod Security, and whatever selects namespaces",
	"serviceaccounts":                 replacements,
	"priorityclasses":                 replacements,
	"resourcequotas":                  replacements,
	"limitranges":                     replacements,
	"persistentvolumeclaims":          replacements,
	"persistentvolumes":               "volumes that tie a pod to a node or zone",
	"csinodes":                        volumeLimits,
	"csidrivers":                      volumeLimits,
	"volumeattachments":               volumeLimits,
	"storageclasses":                  "where ephemeral volumes can be made",
	"deviceclasses":                   devices,
	"devicetaintrules":                devices,
	"resourceclaims":                  devices,
	"resourceslices":                  devices,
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
	replacements    = "whether pods could be created again"
	volumeLimits    = "how many volumes a node can attach"
	devices         = "which nodes have devices free"
	replicaCounts   = "workloads' replicas"
	webhookBackends = "admission webhooks' backends"
	otherDrains     = "drains under way, and halted pools"
)

// Lacks reports whether a resource could not be read, in some namespace or in all.
func (f *Facts) Lacks(resource string) bool {
	return slices.ContainsFunc(f.Gaps, func(gap Gap) bool { return gap.Resource == resource })
}

const configMaps = "configmaps"

// AutoscalerGaps returns the gap, if any, in the Cluster Autoscaler's status. It is not among Gaps, since only a
// deadlock depends on them.
func (f *Facts) AutoscalerGaps() []Gap {
	if !f.statusesRefused {
		return nil
	}
	return []Gap{{Resource: configMaps, Unchecked: "whether the Cluster Autoscaler could add a node (the ConfigMap " + names.AutoscalerStatus + ")"}}
}

// refused records a gap. It keeps the gaps sorted, since the refusals come in any order.
func (f *Facts) refused(resource, namespace string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if resource == configMaps {
		f.statusesRefused = true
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
