package simulation

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// nodeClient lets the real Node writer reach the model.
type nodeClient struct {
	corev1client.NodeInterface
	*pass
}

// patch has the fields of a Node or pod that nodedrain patches.
type patch struct {
	Metadata struct {
		ResourceVersion     string
		Annotations, Labels map[string]*string
		OwnerReferences     []metav1.OwnerReference
	}
	Spec   struct{ Unschedulable, Taints json.RawMessage }
	Status struct {
		Conditions []struct {
			corev1.NodeCondition
			Directive string `json:"$patch"`
		}
	}
}

func decode[T any](encoded []byte) (decoded T) {
	must(json.Unmarshal(encoded, &decoded))
	return decoded
}

func (p patch) appliesTo(version string) bool {
	return version != "" && (p.Metadata.ResourceVersion == "" || p.Metadata.ResourceVersion == version)
}

func merge(into *map[string]string, changes map[string]*string) {
	for key, value := range changes {
		switch {
		case value == nil:
			delete(*into, key)
		case *into == nil:
			*into = map[string]string{key: *value}
		default:
			(*into)[key] = *value
		}
	}
}

func (c nodeClient) Patch(_ context.Context, name string, _ types.PatchType, body []byte, options metav1.PatchOptions, _ ...string) (*corev1.Node, error) {
	var after *corev1.Node
	err := c.call("patch node", func() error {
		change, before := decode[patch](body), c.nodes.get(name)
		if !change.appliesTo(c.nodes.versionOf(name)) {
			return errStale
		}
		after = c.nodes.edit(before, func(node *corev1.Node) { change.applyTo(node, options.FieldManager) })
		c.judgeNode(before, after)
		return nil
	})
	return after, err
}

func (p patch) applyTo(node *corev1.Node, manager string) {
	merge(&node.Annotations, p.Metadata.Annotations)
	merge(&node.Labels, p.Metadata.Labels)
	if p.Spec.Unschedulable != nil {
		setCordon(node, decode[bool](p.Spec.Unschedulable), manager)
	}
	if p.Spec.Taints != nil {
		node.Spec.Taints = decode[[]corev1.Taint](p.Spec.Taints)
	}
	for _, change := range p.Status.Conditions {
		node.Status.Conditions = slices.DeleteFunc(node.Status.Conditions, func(old corev1.NodeCondition) bool { return old.Type == change.Type })
		if change.Directive == "" {
			node.Status.Conditions = append(node.Status.Conditions, change.NodeCondition)
		}
	}
	if p.Status.Conditions != nil {
		manage(node, metav1.ManagedFieldsEntry{Manager: manager, Subresource: "status"}, len(node.Status.Conditions) > 1)
	}
}

var cordonField = metav1.NewFieldsV1(`{"f:spec":{"f:unschedulable":{}}}`)

func setCordon(node *corev1.Node, cordoned bool, manager string) {
	if node.Spec.Unschedulable != cordoned {
		node.Spec.Unschedulable = cordoned
		manage(node, metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: cordonField}, cordoned)
	}
}

// cordonedBy is empty for a node that is schedulable.
func cordonedBy(node *corev1.Node) string {
	for _, entry := range node.ManagedFields {
		if entry.Subresource == "" {
			return entry.Manager
		}
	}
	return ""
}

// manage keeps one entry for the cordon and one for the conditions, for as long as those exist.
func manage(node *corev1.Node, entry metav1.ManagedFieldsEntry, exists bool) {
	node.ManagedFields = slices.DeleteFunc(node.ManagedFields, func(old metav1.ManagedFieldsEntry) bool { return old.Subresource == entry.Subresource })
	if exists {
		node.ManagedFields = append(node.ManagedFields, entry)
	}
}

// ledgerClient lets the real ledger reach the model.
type ledgerClient struct {
	corev1client.ConfigMapInterface
	*pass
}

func (c ledgerClient) ConfigMaps(string) corev1client.ConfigMapInterface { return c }

func (c ledgerClient) Get(_ context.Context, name string, _ metav1.GetOptions) (stored *corev1.ConfigMap, err error) {
	err = c.call("read the ledger", func() error {
		if stored = c.ledger.get(name); stored == nil {
			return apierrors.NewNotFound(corev1.Resource("configmaps"), name)
		}
		return nil
	})
	return stored, err
}

func (c ledgerClient) Create(_ context.Context, next *corev1.ConfigMap, _ metav1.CreateOptions) (*corev1.ConfigMap, error) {
	return next, c.write(next, c.ledger.create)
}

func (c ledgerClient) Update(_ context.Context, next *corev1.ConfigMap, _ metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	return next, c.write(next, c.ledger.update)
}

func (c ledgerClient) write(next *corev1.ConfigMap, store func(*corev1.ConfigMap) error) error {
	return c.call("write the ledger", func() error {
		before := c.ledger.get(next.Name)
		if err := store(next); err != nil {
			c.reach("the ledger's compare-and-swap fails")
			return err
		}
		c.noteGrants(before, next)
		return nil
	})
}
