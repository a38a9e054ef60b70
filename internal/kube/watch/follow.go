// Package watch fills the cluster view from the API server, once or for as long as it runs.
//
// Reflectors feed go-memdb directly. An informer would keep a second, full copy of every pod. Lists are compacted as they arrive,
// and pods share their labels with their siblings. The watches are internal: another program builds a snapshot with
// cluster.NewSnapshot or Store.Put, and needs no client of ours.
package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// watchLifetime is the least time before a watch is renewed, which is a request although nothing has changed. client-go's
// default is 5 minutes. A dead connection is found by HTTP/2's pings, and not by this.
const watchLifetime = 30 * time.Minute

// Follow keeps the store current until ctx ends. It returns true once every source has been read in
// full, or false if ctx ends first. Sources of one kind must differ in their namespace or name.
//
// It runs client-go's reflectors straight into the store. An informer would keep a second, full copy
// of every object.
func Follow(ctx context.Context, store *cluster.Store, sources ...Source) (filled bool) {
	sinks := make([]*sink, len(sources))
	for i, source := range sources {
		sinks[i] = &sink{store: store, scope: source.scope, filled: make(chan struct{})}
		options := cache.ReflectorOptions{Name: source.Resource, Backoff: reconnect(), MinWatchTimeout: watchLifetime}
		go cache.NewReflectorWithOptions(source.listWatch(), source.scope, sinks[i], options).RunWithContext(ctx)
	}
	for _, each := range sinks {
		select {
		case <-each.filled:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// reconnect caps client-go's back-off, which would leave a snapshot stale for up to a minute after an outage.
func reconnect() *wait.Backoff {
	return &wait.Backoff{Duration: 500 * time.Millisecond, Cap: 5 * time.Second, Factor: 2, Jitter: 1, Steps: 5}
}

func (s Source) listWatch() *cache.ListWatch {
	return &cache.ListWatch{
		// The reflector's own options are ignored. It starts with "any version", which can be older than what
		// the last leader wrote, and it lists again in one piece.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) { return s.listCompact(ctx) },
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return s.watch(ctx, s.narrow(options))
		},
	}
}

func (s Source) listCompact(ctx context.Context) (list *internalversion.List, err error) {
	list = &internalversion.List{}
	list.ResourceVersion, err = pages(ctx, s, func(page ...runtime.Object) error {
		for _, object := range page {
			compact, err := cluster.Compact(object)
			if err != nil {
				return err
			}
			list.Items = append(list.Items, compact)
		}
		return nil
	})
	return list, err
}

// sink is the store as one reflector sees it.
type sink struct {
	store  *cluster.Store
	scope  runtime.Object
	once   sync.Once
	filled chan struct{}
}

func (s *sink) Add(object any) error    { return s.store.Put(object.(runtime.Object)) }
func (s *sink) Update(object any) error { return s.store.Put(object.(runtime.Object)) }
func (s *sink) Resync() error           { return nil }

func (s *sink) Delete(object any) error { return s.store.Delete(object.(runtime.Object), time.Now()) }

// Transformer is for the objects that a reflector holds while a server streams it a list.
func (s *sink) Transformer() cache.TransformFunc {
	return func(object any) (any, error) { return cluster.Compact(object.(runtime.Object)) }
}

func (s *sink) Replace(items []any, _ string) error {
	objects := make([]runtime.Object, len(items))
	for i, item := range items {
		objects[i] = item.(runtime.Object)
	}
	if err := s.store.Replace(s.scope, objects, time.Now()); err != nil {
		return err
	}
	s.once.Do(func() { close(s.filled) })
	return nil
}
