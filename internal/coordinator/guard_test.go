package coordinator

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// BenchmarkGuard has a program ask for all the pods of four cordoned nodes at once, and gives the time of each answer from that moment.
func BenchmarkGuard(b *testing.B) {
	const nodes, cordoned = 5000, 4
	store := cluster.NewStore(nil)
	for object := range testutil.Fleet(nodes) {
		if node, is := object.(*corev1.Node); is {
			node.Spec.Unschedulable = node.Name < testutil.FleetNode(cordoned)
		}
		require.NoError(b, store.Put(object))
	}
	guard := NewGuard(API{}, clock.RealClock{}, newQueue)
	defer guard.recording.queue.ShutDown()
	guard.Use(store)
	var pods []*cluster.Pod
	for i := range cordoned {
		pods = append(pods, store.Snapshot().PodsOn(testutil.FleetNode(i))...)
	}

	var times []time.Duration
	for b.Loop() {
		began, burst := time.Now(), make([]time.Duration, len(pods))
		var asking sync.WaitGroup
		for i, pod := range pods {
			asking.Go(func() {
				guard.Judge(b.Context(), webhook.Eviction{Namespace: pod.Namespace, Name: pod.Name})
				burst[i] = time.Since(began)
			})
		}
		asking.Wait()
		times = append(times, burst...)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
