package sandbox

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/dynamic"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// An Object is any built-in resource, or one of nodedrain's. Patch, Delete and Get use only its type and name.
type Object interface {
	runtime.Object
	metav1.Object
}

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientscheme.AddToScheme(s))
	utilruntime.Must(v1.AddToScheme(s))
	return s
}()

// Create creates an object.
func (c *Cluster) Create(ctx context.Context, object Object) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	body := &unstructured.Unstructured{Object: fields}
	body.SetGroupVersionKind(kindOf(object))
	_, err = c.resourceOf(object).Create(ctx, body, metav1.CreateOptions{})
	return err
}

// Patch applies a JSON merge patch. It refuses a field that the schema does not know.
func (c *Cluster) Patch(ctx context.Context, object Object, patch string) error {
	options := metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err := c.resourceOf(object).Patch(ctx, object.GetName(), types.MergePatchType, []byte(patch), options)
	return err
}

// Delete deletes an object, and does not wait for it to go.
func (c *Cluster) Delete(ctx context.Context, object Object) error {
	return c.resourceOf(object).Delete(ctx, object.GetName(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

// Get returns the stored version of an object.
func Get[T Object](ctx context.Context, c *Cluster, object T) (stored T, err error) {
	body, err := c.resourceOf(object).Get(ctx, object.GetName(), metav1.GetOptions{})
	if err != nil {
		return stored, err
	}
	empty, err := scheme.New(kindOf(object))
	if err != nil {
		return stored, err
	}
	return empty.(T), runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, empty)
}

func (c *Cluster) resourceOf(object Object) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(kindOf(object))
	return c.dynamic.Resource(resource).Namespace(object.GetNamespace())
}

func kindOf(object Object) schema.GroupVersionKind {
	kinds, _, err := scheme.ObjectKinds(object)
	utilruntime.Must(err) // a type that is in no scheme is a mistake in the caller's code
	return kinds[0]
}
