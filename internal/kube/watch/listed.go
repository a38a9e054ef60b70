package watch

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Listed is a kind that the snapshot does not hold, and that is only ever read with Pages.
func Listed[L runtime.Object](resource string, list func(context.Context, metav1.ListOptions) (L, error)) Source {
	return Source{
		Resource: resource,
		list: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return list(ctx, options)
		},
	}
}
