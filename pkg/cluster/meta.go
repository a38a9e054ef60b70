package cluster

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Meta identifies one version of an object.
type Meta struct {
	Namespace       string
	Name            string
	UID             types.UID
	ResourceVersion string
}

// String returns namespace/name, or the name alone where there is no namespace.
func (m Meta) String() string {
	if m.Namespace == "" {
		return m.Name
	}
	return m.Namespace + "/" + m.Name
}

func (m Meta) meta() Meta { return m }

func (m Meta) isWithin(scope Meta) bool {
	return (scope.Namespace == "" || scope.Namespace == m.Namespace) && (scope.Name == "" || scope.Name == m.Name)
}

func metaFrom(object metav1.Object) Meta {
	return Meta{
		Namespace:       object.GetNamespace(),
		Name:            object.GetName(),
		UID:             object.GetUID(),
		ResourceVersion: object.GetResourceVersion(),
	}
}

// metaOf identifies a row. Requests and drains are stored as they are, and the rest embed a Meta.
func metaOf(row any) Meta {
	if object, ok := row.(metav1.Object); ok {
		return metaFrom(object)
	}
	return row.(interface{ meta() Meta }).meta()
}

// Owner is an object's controller, in the object's namespace. The zero Owner means that it has none.
type Owner struct {
	APIVersion string
	Kind       string
	Name       string
	UID        types.UID
}

// APIGroup returns the group of the owner's kind, which is empty for the core group.
func (o Owner) APIGroup() string {
	if group, _, grouped := strings.Cut(o.APIVersion, "/"); grouped {
		return group
	}
	return ""
}

// IsCustom reports whether the owner is a custom resource. Only their groups have a dot in their names.
func (o Owner) IsCustom() bool { return strings.Contains(o.APIGroup(), ".") }

// IsJob reports whether the owner is one of Kubernetes' own Jobs.
func (o Owner) IsJob() bool { return o.Kind == "Job" && o.APIGroup() == "batch" }

func ownerFrom(object metav1.Object) Owner { return ownerIn(metav1.GetControllerOfNoCopy(object)) }

func ownerIn(ref *metav1.OwnerReference) Owner {
	if ref == nil {
		return Owner{}
	}
	return Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, UID: ref.UID}
}

// keep returns the entries whose keys matter, or nil, so that most rows carry no map at all.
func keep(entries map[string]string, matters func(key string) bool) map[string]string {
	var kept map[string]string
	for key, value := range entries {
		if matters(key) {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}
