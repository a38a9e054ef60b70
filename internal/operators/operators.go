// Package operators says what other projects' pods, volumes and PodDisruptionBudgets mean to a drain.
// The knowledge is in operators.yaml, from which docs/reference/operators.md is generated. It is pure.
package operators

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// Project is what is known of one project.
type Project struct {
	Name    string   `json:"project"`
	Pods    []Pods   `json:"pods"`
	Budgets []Budget `json:"budgets"`
	// Proxy is nil unless the project adds such a container to other pods.
	Proxy *Proxy `json:"proxy"`
	// Gang is nil unless the project marks pods that stop together.
	Gang *Gang `json:"gang"`
}

// Proxy is a sidecar that does no work of its own, and runs until it is stopped. Its name alone identifies it.
type Proxy struct {
	Container string `json:"container"`
	// ExitsCleanly means that it answers SIGTERM with the exit code 0, within the default grace period.
	ExitsCleanly bool   `json:"exitsCleanly"`
	Source       string `json:"source"`
}

// Pods describes one kind of a project's pods. A pod matches if it has both Owners and Label, as far as
// they are given.
type Pods struct {
	// What names them, for people.
	What   string `json:"what"`
	Owners Owners `json:"owners"`
	// Label is a key, or key=value.
	Label string `json:"label"`

	// Runs says whether they end by themselves, where restartPolicy does not tell.
	Runs Lifetime `json:"runs"`
	// Scratch has patterns for the emptyDir volumes that hold nothing of value, though the pod makes them look like data.
	Scratch []string `json:"scratch"`
	// Optional names the emptyDir volumes that stay empty unless a flag or variable points there.
	Optional []string `json:"optional"`
	// Sidecars names the containers that only serve the pod's other containers, and end by themselves after those.
	Sidecars []string `json:"sidecars"`
	// Disposable means that a drain may evict them, whatever they tell the Cluster Autoscaler. Their controller ends with
	// them, so nothing waits for it to recover.
	Disposable bool `json:"disposable"`
	// BoundToNode means that they serve their node, and are not replaced on another.
	BoundToNode bool `json:"boundToNode"`
	// Migrates means that their operator may answer an eviction by moving them while they run.
	Migrates bool `json:"migrates"`
	// Workload says what has to recover, where that is not their controller.
	Workload *Workload `json:"workload"`
	// Source is the file that shows all this: the GitHub repository, a space, and the path.
	Source string `json:"source"`
}

// Lifetime is whether a pod ends by itself.
type Lifetime string

// The lifetimes.
const (
	AsService Lifetime = "Service"
	AsJob     Lifetime = "Job"
)

// Workload is a set of pods that outlives the UIDs of their controllers.
type Workload struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// NameLabel is the pod label that holds its name. Without one, it has the name of the pod's controller.
	NameLabel string `json:"nameLabel"`
}

// Budget describes one kind of a project's PDBs. A PDB matches by any one of Owners, Selects and Names, since
// some operators set owner references only in some releases.
type Budget struct {
	What   string `json:"what"`
	Owners Owners `json:"owners"`
	// Selects has labels in its selector, as key=value.
	Selects []string `json:"selects"`
	// Names has patterns.
	Names []string `json:"names"`

	// Opens completes "its operator opens it". It is empty for a PDB that the operator creates, and never opens.
	Opens string `json:"opens"`
	// Switchover means that the operator needs another Ready pod of the workload, on another node, for that.
	Switchover bool `json:"switchover"`
	// Advice says how to get its pods off a node, where to loosen the PDB would do harm.
	Advice string `json:"advice"`
	Source string `json:"source"`
}

// Owners are kinds of resource, as Kind.group, or Kind for the core group.
type Owners []string

//go:embed operators.yaml
var table []byte

// Projects is the whole table.
var Projects = func() (projects []Project) {
	if err := yaml.UnmarshalStrict(table, &projects); err != nil {
		panic("operators.yaml: " + err.Error())
	}
	return projects
}()

// Pod is all that the table says of one pod. Several entries can match it, such as a database's and a
// service mesh's.
type Pod struct {
	// Owner is the reference by which it was recognised, which need not be marked as its controller.
	Owner       *metav1.OwnerReference
	Runs        Lifetime
	Disposable  bool
	BoundToNode bool
	Migrates    bool
	Workload    *Workload

	scratch, optional, sidecars []string
}

// IsScratch reports whether the emptyDir of this name may be lost.
func (p Pod) IsScratch(volume string) bool { return matchesAny(p.scratch, volume) }

// IsOptional reports whether the emptyDir of this name stays empty unless a setting points there.
func (p Pod) IsOptional(volume string) bool { return slices.Contains(p.optional, volume) }

// IsSidecar reports whether the container of this name only serves the others.
func (p Pod) IsSidecar(container string) bool {
	return slices.Contains(p.sidecars, container) || ProxyNamed(container) != nil
}

// ProxyNamed returns the proxy that a container of this name is, or nil.
func ProxyNamed(container string) *Proxy {
	for i := range Projects {
		if proxy := Projects[i].Proxy; proxy != nil && proxy.Container == container {
			return proxy
		}
	}
	return nil
}

// OfPod looks a pod up. Where entries disagree, the first counts.
func OfPod(object *metav1.ObjectMeta) (pod Pod) {
	for _, project := range Projects {
		for i := range project.Pods {
			entry := &project.Pods[i]
			owner := entry.Owners.find(object.OwnerReferences)
			if (owner != nil || len(entry.Owners) == 0) && has(object.Labels, entry.Label) {
				pod.add(entry, owner)
			}
		}
	}
	return pod
}

func (p *Pod) add(entry *Pods, owner *metav1.OwnerReference) {
	p.Owner = cmp.Or(p.Owner, owner)
	p.Runs = cmp.Or(p.Runs, entry.Runs)
	p.Disposable = p.Disposable || entry.Disposable
	p.Workload = cmp.Or(p.Workload, entry.Workload)
	p.BoundToNode, p.Migrates = p.BoundToNode || entry.BoundToNode, p.Migrates || entry.Migrates
	p.scratch, p.sidecars = append(p.scratch, entry.Scratch...), append(p.sidecars, entry.Sidecars...)
	p.optional = append(p.optional, entry.Optional...)
}

// OfBudget returns the first entry that matches a PDB and the name of its project, or nil.
func OfBudget(object *policyv1.PodDisruptionBudget) (entry *Budget, project string) {
	var selected map[string]string
	if object.Spec.Selector != nil {
		selected = object.Spec.Selector.MatchLabels
	}
	for _, project := range Projects {
		for i := range project.Budgets {
			entry := &project.Budgets[i]
			if entry.Owners.find(object.OwnerReferences) != nil || matchesAny(entry.Names, object.Name) ||
				slices.ContainsFunc(entry.Selects, func(label string) bool { return has(selected, label) }) {
				return entry, project.Name
			}
		}
	}
	return nil, ""
}

// find returns the reference to one of the kinds, or nil.
func (o Owners) find(references []metav1.OwnerReference) *metav1.OwnerReference {
	for _, name := range o {
		for i := range references {
			// This runs for every pod in the cluster, so the cheap test comes first.
			if reference := &references[i]; strings.HasPrefix(name, reference.Kind) && name == kindOf(reference) {
				return reference
			}
		}
	}
	return nil
}

func kindOf(reference *metav1.OwnerReference) string {
	if group, _, grouped := strings.Cut(reference.APIVersion, "/"); grouped {
		return reference.Kind + "." + group
	}
	return reference.Kind
}

// has takes a key, key=value, or nothing, which every map has.
func has(entries map[string]string, wanted string) bool {
	if wanted == "" {
		return true
	}
	key, value, exact := strings.Cut(wanted, "=")
	actual, present := entries[key]
	return present && (!exact || actual == value)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// A test sees to it that every pattern is valid.
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
