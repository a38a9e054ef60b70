package inspect

import (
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

// unchecked says what cannot be checked without any one of some resources.
var unchecked = map[string][]string{
	"where pods can go, and the pools' limits":      {"nodes"},
	"anything about pods":                           {"pods"},
	"PodDisruptionBudgets":                          {"poddisruptionbudgets"},
	"Pod Security, and whatever selects namespaces": {"namespaces"},
	"whether pods could be created again":           {"serviceaccounts", "priorityclasses", "resourcequotas", "limitranges", "persistentvolumeclaims"},
	"volumes that tie a pod to a node or zone":      {"persistentvolumes"},
	"how many volumes a node can attach":            {"csinodes", "csidrivers", "volumeattachments"},
	"where ephemeral volumes can be made":           {"storageclasses"},
	"which nodes have devices free":                 {"deviceclasses", "devicetaintrules", "resourceclaims", "resourceslices"},
	"Jobs on their last attempt":                    {"jobs"},
	"workloads' replicas":                           {"deployments", "replicasets", "statefulsets", "daemonsets", "replicationcontrollers"},
	"admission webhooks' backends":                  {"services", "validatingwebhookconfigurations", "mutatingwebhookconfigurations"},
	"the pools' actions, timeouts and limits":       {"drainpools"},
	"teams' windows, freezes and warm-ups":          {policies},
	"drains under way, and halted pools":            {"drainrequests", "nodedrains"},
}

func gapFor(resource string) Gap {
	for what, resources := range unchecked {
		if slices.Contains(resources, resource) {
			return Gap{Resource: resource, Unchecked: what}
		}
	}
	return Gap{Resource: resource, Unchecked: resource}
}

// Lacks reports whether a resource could not be read, in some namespace or in all.
func (f *Facts) Lacks(resource string) bool {
	return slices.ContainsFunc(f.Gaps, func(gap Gap) bool { return gap.Resource == resource })
}

const configMaps, policies = "configmaps", "drainpolicies"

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
		f.Gaps = slices.Insert(f.Gaps, at, gapFor(resource))
	}
	if namespace != "" && !slices.Contains(f.Gaps[at].Namespaces, namespace) {
		f.Gaps[at].Namespaces = append(f.Gaps[at].Namespaces, namespace)
		slices.Sort(f.Gaps[at].Namespaces)
	}
}
