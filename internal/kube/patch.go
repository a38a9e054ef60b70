package kube

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Fields is one level of a patch. A nil value removes its field.
type Fields = map[string]any

// Merge sends a JSON merge patch.
func Merge[T any](ctx context.Context, client lean.Patcher[T], name string, change Fields, options metav1.PatchOptions) (patched T, err error) {
	body, err := json.Marshal(change)
	if err != nil {
		return patched, err
	}
	return client.Patch(ctx, name, types.MergePatchType, body, options)
}

// SetFinalizer returns the patch that adds or removes our finalizer, or nil if there is nothing to do. It
// replaces the whole list, so it applies only to the version that was seen.
func SetFinalizer(object metav1.Object, wanted bool) Fields {
	if slices.Contains(object.GetFinalizers(), v1.Finalizer) == wanted {
		return nil
	}
	finalizers := slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool { return name == v1.Finalizer })
	if wanted {
		finalizers = append(finalizers, v1.Finalizer)
	}
	return Fields{"metadata": Fields{"finalizers": finalizers, "resourceVersion": object.GetResourceVersion()}}
}
