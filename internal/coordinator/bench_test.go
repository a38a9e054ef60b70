package coordinator

import (
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func atBothSizes(b *testing.B, run func(b *testing.B, nodes int)) {
	for _, nodes := range []int{500, 5000} {
		b.Run(fmt.Sprintf("nodes=%d", nodes), func(b *testing.B) {
			b.ReportAllocs()
			run(b, nodes)
		})
	}
}

// BenchmarkLoad does what a reflector does with a list. Decoding is left out of the time.
func BenchmarkLoad(b *testing.B) {
	atBothSizes(b, func(b *testing.B, nodes int) {
		for b.Loop() {
			b.StopTimer()
			before := liveHeap()
			store := cluster.NewStore(nil)
			load(b, store, nodes, b.StartTimer)
			b.StopTimer()
			b.ReportMetric(float64(liveHeap()-before)/float64(nodes*testutil.PodsPerNode), "heap-B/pod")
			runtime.KeepAlive(store)
			b.StartTimer()
		}
	})
}

// BenchmarkSchedulingCycle has every node in the queue of a roll. Before each cycle, a pod has changed on one of them.
func BenchmarkSchedulingCycle(b *testing.B) {
	atBothSizes(b, func(b *testing.B, nodes int) {
		term, pod := queuedFleet(b, nodes), somePod(nodes)
		cycle := func() admission.Decision {
			changed := term.scheduler.changes.Take()
			return term.scheduler.queue.Admit(admission.Input{Snapshot: term.store.Snapshot(), Changed: changed, Now: testutil.Now})
		}
		began := time.Now()
		verdicts := cycle().Verdicts
		first := time.Since(began)
		require.Len(b, verdicts, nodes-1)
		giveSoftTaints(b, term, nodes, verdicts)
		// Until the collector has run once, each cycle would also pay for memory that is new to the process.
		for cycles := collections(); collections() < cycles+2; {
			cycle()
		}
		for version := 200_000_000; b.Loop(); version++ {
			pod.ResourceVersion = strconv.Itoa(version)
			require.NoError(b, term.store.Put(pod))
			require.NotEmpty(b, cycle().Verdicts)
		}
		b.ReportMetric(first.Seconds(), "first-cycle-s")
	})
}

// giveSoftTaints does to the Nodes what their reconciles would.
func giveSoftTaints(b testing.TB, t *Term, nodes int, verdicts map[string]admission.Verdict) {
	for object := range testutil.Fleet(nodes) {
		if node, is := object.(*corev1.Node); is && verdicts["all-"+node.Name].Upcoming {
			node.ResourceVersion, node.Spec.Taints = "", []corev1.Taint{{Key: v1.UpcomingTaint, Effect: corev1.TaintEffectPreferNoSchedule}}
			require.NoError(b, t.store.Put(node))
		}
	}
}

// BenchmarkPodChange stores and routes a pod that turns Ready or unready, on a queued node.
func BenchmarkPodChange(b *testing.B) {
	atBothSizes(b, func(b *testing.B, nodes int) {
		term, pod, version := queuedFleet(b, nodes), somePod(nodes), 200_000_000
		for b.Loop() {
			version++
			pod.ResourceVersion = strconv.Itoa(version)
			pod.Status.Conditions[0].Status = []corev1.ConditionStatus{corev1.ConditionTrue, corev1.ConditionFalse}[version%2]
			require.NoError(b, term.store.Put(pod))
		}
		require.Zero(b, term.scheduling.queue.Len(), "a scheduling pass is due")
	})
}

func load(b testing.TB, store *cluster.Store, nodes int, compacted func()) {
	kinds, lists := map[string]apiruntime.Object{}, map[string][]apiruntime.Object{}
	for object := range testutil.Fleet(nodes) {
		compact, err := cluster.Compact(object)
		require.NoError(b, err)
		kind := fmt.Sprintf("%T", object)
		kinds[kind], lists[kind] = reflect.New(reflect.TypeOf(object).Elem()).Interface().(apiruntime.Object), append(lists[kind], compact)
	}
	compacted()
	for kind, list := range lists {
		require.NoError(b, store.Replace(kinds[kind], list, testutil.Now))
	}
}

// queuedFleet returns a term that routes changes and runs no reconcile. One node is draining, and the rest wait.
func queuedFleet(b testing.TB, nodes int) *Term {
	t := NewTerm(Config{}, API{}, clock.RealClock{}, newQueue)
	load(b, t.store, nodes, func() {})
	request := testutil.Request("all").Maintain().InPhase(v1.RequestInProgress)
	objects := testutil.Objects{request}
	for i, node := range t.store.Snapshot().Nodes() {
		drain := request.Drain(node.Name).Queued(v1.OutlookClear)
		if drain.Spec.NodeUID = node.UID; i == 0 {
			drain.InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool})
		}
		objects = append(objects, drain)
	}
	require.NoError(b, t.store.Put(testutil.Plain(objects...)...))
	t.synced.Store(true)
	runtime.GC()
	return t
}

func somePod(nodes int) *corev1.Pod {
	for object := range testutil.Fleet(nodes) {
		if pod, is := object.(*corev1.Pod); is && pod.OwnerReferences[0].Kind == "ReplicaSet" {
			return pod
		}
	}
	return nil
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func collections() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumGC
}
