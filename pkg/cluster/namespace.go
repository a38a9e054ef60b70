package cluster

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Namespace is a Namespace's labels, which a pool's rules select by.
type Namespace struct {
	Meta
	Labels map[string]string
}

func namespaceFrom(object *corev1.Namespace) *Namespace {
	return &Namespace{Meta: metaFrom(object), Labels: object.Labels}
}

// NamespaceLabels returns a namespace's labels. One that the snapshot lacks has just the label that
// Kubernetes gives every namespace.
func (s Snapshot) NamespaceLabels(name string) map[string]string {
	type labelsOf string
	return memoize(s, labelsOf(name), func() map[string]string {
		if namespace := first[Namespace](s, namespaces, byID, name); namespace != nil {
			return namespace.Labels
		}
		return map[string]string{corev1.LabelMetadataName: name}
	})
}

// NamespaceUID is empty for a namespace that the snapshot lacks.
func (s Snapshot) NamespaceUID(name string) types.UID {
	if namespace := first[Namespace](s, namespaces, byID, name); namespace != nil {
		return namespace.UID
	}
	return ""
}
