package promises

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A Recorder keeps every version of the objects that the promises are about.
//
// It orders them by resourceVersion. The API does not promise that versions of
// different resources compare, but in a sandbox all are revisions of one etcd.
type Recorder struct {
	cluster *sandbox.Cluster
	sources []*source
}

// A source records one resource.
type source struct {
	client *cache.ListWatch

	mu      sync.Mutex
	changes []Change
	latest  map[types.UID]uint64 // of the objects that exist
	err     error
}

// StartRecorder records until the context ends.
func StartRecorder(ctx context.Context, cluster *sandbox.Cluster) (*Recorder, error) {
	client := cluster.Client
	r := &Recorder{cluster: cluster, sources: []*source{
		sourceOf(client.CoreV1().Nodes()),
		sourceOf(client.CoreV1().Pods(corev1.NamespaceAll)),
		sourceOf(client.CoreV1().Events(corev1.NamespaceAll)),
		sourceOf(client.CoreV1().PersistentVolumes()),
		sourceOf(client.StorageV1().VolumeAttachments()),
		sourceOf(client.PolicyV1().PodDisruptionBudgets(corev1.NamespaceAll)),
		sourceOf(client.BatchV1().Jobs(v1.HookNamespace)),
		sourceOf(client.AppsV1().Deployments(corev1.NamespaceAll)),
		sourceOf(client.AppsV1().ReplicaSets(corev1.NamespaceAll)),
		sourceOf(client.AppsV1().StatefulSets(corev1.NamespaceAll)),
		sourceOf(client.CoreV1().Namespaces()),
		sourceOf(client.CoreV1().Services(corev1.NamespaceAll)),
		sourceOf(client.AdmissionregistrationV1().ValidatingWebhookConfigurations()),
		sourceOf(client.AdmissionregistrationV1().MutatingWebhookConfigurations()),
		sourceOf(client.Pools),
		sourceOf(client.Requests),
		sourceOf(client.Drains),
	}}
	for _, s := range r.sources {
		if err := s.start(ctx); err != nil {
			return nil, fmt.Errorf("starting to record: %w", err)
		}
	}
	return r, nil
}

// Record returns all that happened up to now, without the daemons' logs.
func (r *Recorder) Record(ctx context.Context) (Record, error) {
	record := Record{End: time.Now()}
	var complete uint64 // every source has every change up to this version
	for _, s := range r.sources {
		version, changes, err := s.catchUp(ctx)
		if err != nil {
			return Record{}, fmt.Errorf("recording: %w", err)
		}
		complete = cmp.Or(complete, version)
		record.Changes = append(record.Changes, changes...)
	}
	record.Changes = slices.DeleteFunc(record.Changes, func(c Change) bool { return versionOf(c.Object) > complete })
	slices.SortStableFunc(record.Changes, func(a, b Change) int { return cmp.Compare(versionOf(a.Object), versionOf(b.Object)) })

	var err error
	record.Calls, err = r.cluster.Calls()
	return record, err
}

type listWatcher[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func sourceOf[L runtime.Object](client listWatcher[L]) *source {
	return &source{latest: map[types.UID]uint64{}, client: &cache.ListWatch{
		WatchFuncWithContext: client.Watch,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
	}}
}

// start uses a bare watch. An informer would hide a gap by listing again.
func (s *source) start(ctx context.Context) error {
	version, objects, err := s.list(ctx)
	if err != nil {
		return err
	}
	for _, object := range objects {
		s.add(watch.Event{Type: watch.Added, Object: object})
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, strconv.FormatUint(version, 10), s.client)
	if err != nil {
		return err
	}
	go func() {
		for event := range watcher.ResultChan() {
			s.add(event)
		}
	}()
	return nil
}

func (s *source) add(event watch.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, ok := event.Object.(metav1.Object)
	if !ok {
		s.err = fmt.Errorf("a watch failed: %v", event.Object)
		return
	}
	deleted := event.Type == watch.Deleted
	s.changes = append(s.changes, Change{At: time.Now(), Object: event.Object, Deleted: deleted})
	if s.latest[object.GetUID()] = versionOf(event.Object); deleted {
		delete(s.latest, object.GetUID())
	}
}

// catchUp waits until the watch agrees with a fresh list, and returns that list's version.
func (s *source) catchUp(ctx context.Context) (version uint64, changes []Change, err error) {
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		listVersion, objects, err := s.list(ctx)
		if err != nil {
			return false, err
		}
		listed := map[types.UID]uint64{}
		for _, object := range objects {
			listed[object.(metav1.Object).GetUID()] = versionOf(object)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		version, changes = listVersion, slices.Clone(s.changes)
		return maps.Equal(listed, s.latest), s.err
	})
	return version, changes, err
}

func (s *source) list(ctx context.Context) (version uint64, objects []runtime.Object, err error) {
	list, err := s.client.ListWithContext(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, nil, err
	}
	objects, err = meta.ExtractList(list)
	return versionOf(list), objects, err
}

func versionOf(object runtime.Object) uint64 {
	version, _ := strconv.ParseUint(object.(metav1.Common).GetResourceVersion(), 10, 64) // etcd's revisions are numbers
	return version
}
