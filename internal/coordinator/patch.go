package coordinator

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type resource interface {
	metav1.Object
	runtime.Object
}

// patch changes some fields of an object, unless there are none to change.
func patch[T resource](ctx context.Context, t *Term, client lean.Patcher[T], object T, change kube.Fields) (T, error) {
	if change == nil {
		return object, nil
	}
	object, err := kube.Merge(ctx, client, object.GetName(), change, metav1.PatchOptions{FieldManager: names.FieldManager})
	return object, t.wrote(object, err)
}

func (t *Term) unacknowledge(ctx context.Context, request *v1.DrainRequest) error {
	_, err := patch(ctx, t, t.api.Requests, request, kube.Fields{
		"metadata": kube.Fields{"resourceVersion": request.ResourceVersion},
		"spec":     kube.Fields{"acknowledged": nil},
	})
	return err
}
