package cli

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// readPools reads files as kubectl apply -f does, and keeps their DrainPools.
func readPools(files []string) ([]*unstructured.Unstructured, error) {
	if len(files) == 0 {
		return nil, nil
	}
	found, err := resource.NewLocalBuilder().Unstructured().FilenameParam(false, &resource.FilenameOptions{Filenames: files}).Flatten().Do().Infos()
	if err != nil {
		return nil, usage("-f: %v", err)
	}
	var pools []*unstructured.Unstructured
	for _, each := range found {
		if object, ok := each.Object.(*unstructured.Unstructured); ok && object.GroupVersionKind() == v1.GroupVersion.WithKind("DrainPool") {
			pools = append(pools, object)
		}
	}
	if len(pools) == 0 {
		return nil, usage("-f: there is no DrainPool of %s in %s", v1.GroupVersion, strings.Join(files, ", "))
	}
	return pools, nil
}

// suppose puts pools among the facts. Where the API server has their schema, it checks them in a dry run.
func (s *session) suppose(ctx context.Context, facts *inspect.Facts, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		pool := &v1.DrainPool{}
		encoded, err := object.MarshalJSON()
		if err == nil {
			err = yaml.UnmarshalStrict(encoded, pool)
		}
		if err != nil {
			return usage("-f: DrainPool %s: %v", object.GetName(), err)
		}
		if facts.Installed {
			if err := s.dryRunPool(ctx, pool); apierrors.IsForbidden(err) {
				facts.Gaps = append(facts.Gaps, inspect.Gap{Unchecked: "pool " + pool.Name + " against its schema", Reason: "you may not apply DrainPools"})
			} else if err != nil {
				return usage("-f: %v", err)
			}
		}
		if err := facts.Suppose(pool); err != nil {
			return err
		}
	}
	return nil
}

// dryRunPool tries to create a pool, which has the API server judge the file alone. It does that before it looks for one of that name.
func (s *session) dryRunPool(ctx context.Context, pool *v1.DrainPool) error {
	fresh := &v1.DrainPool{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}, Spec: pool.Spec}
	if _, err := s.client.Pools.Create(ctx, fresh, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}
