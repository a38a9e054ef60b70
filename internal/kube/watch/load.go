package watch

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const pageSize = 500

// Read returns a snapshot of the sources as they are now.
func Read(ctx context.Context, sources ...Source) (cluster.Snapshot, error) {
	store := cluster.NewStore(nil)
	err := Load(ctx, store, sources...)
	return store.Snapshot(), err
}

// Load reads sources once, in order, and adds their objects to the store.
func Load(ctx context.Context, store *cluster.Store, sources ...Source) error {
	for _, source := range sources {
		if err := Pages(ctx, source, store.Put); err != nil {
			return err
		}
	}
	return nil
}

// Pages reads a source once, a page at a time, so that no more than one page of full objects is ever in
// memory.
func Pages(ctx context.Context, source Source, take func(...runtime.Object) error) error {
	_, err := pages(ctx, source, take)
	return err
}

// pages returns the version that all of the pages belong to.
func pages(ctx context.Context, source Source, take func(...runtime.Object) error) (version string, err error) {
	options := source.narrow(metav1.ListOptions{Limit: pageSize})
	for {
		page, err := source.list(ctx, options)
		if err != nil {
			return "", fmt.Errorf("listing %s: %w", source.Resource, err)
		}
		objects, err := meta.ExtractList(page)
		if err != nil {
			return "", err
		}
		list := page.(metav1.ListInterface)
		if err := take(objects...); err != nil || list.GetContinue() == "" {
			return list.GetResourceVersion(), err
		}
		options.Continue = list.GetContinue()
	}
}
