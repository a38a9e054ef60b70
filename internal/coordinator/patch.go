package coordinator

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type resource interface {
	metav1.Object
	runtime.Object
}

type patcher[T resource] interface {
	Patch(ctx context.Context, name string, kind types.PatchType, data []byte, options metav1.PatchOptions, subresources ...string) (T, error)
}

type fields = map[string]any

// patch changes some fields of exactly the version of an object that was seen.
func patch[T resource](ctx context.Context, t *term, client patcher[T], object T, metadata, spec fields) (T, error) {
	metadata["resourceVersion"] = object.GetResourceVersion()
	body, err := json.Marshal(fields{"metadata": metadata, "spec": spec})
	if err != nil {
		return object, err
	}
	object, err = client.Patch(ctx, object.GetName(), types.MergePatchType, body, metav1.PatchOptions{FieldManager: names.FieldManager})
	return object, t.wrote(object, err)
}

// setFinalizer adds or removes ours, and leaves other people's.
func setFinalizer[T resource](ctx context.Context, t *term, client patcher[T], object T, wanted bool) (T, error) {
	if slices.Contains(object.GetFinalizers(), v1.Finalizer) == wanted {
		return object, nil
	}
	finalizers := slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool { return name == v1.Finalizer })
	if wanted {
		finalizers = append(finalizers, v1.Finalizer)
	}
	return patch(ctx, t, client, object, fields{"finalizers": finalizers}, fields{})
}

func (t *term) unacknowledge(ctx context.Context, request *v1.DrainRequest) error {
	_, err := patch(ctx, t, t.client.Requests, request, fields{}, fields{"acknowledged": nil})
	return err
}
