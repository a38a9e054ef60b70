package harness

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// FewestReady returns, and logs, the fewest Ready pods that each workload has had since the first
// request that was made after it. It goes by every stored version, so no dip is too brief to count.
func (s *Scenario) FewestReady() map[string]int {
	s.t.Helper()
	return s.fewestReadySince(func(object runtime.Object) bool {
		request, is := object.(*v1.DrainRequest)
		return is && request.Status.Phase == ""
	})
}

// FewestReadyOnceClosed is FewestReady for other programs' drains, which begin when a node is cordoned or tainted for removal.
func (s *Scenario) FewestReadyOnceClosed() map[string]int {
	s.t.Helper()
	return s.fewestReadySince(func(object runtime.Object) bool {
		node, is := object.(*corev1.Node)
		return is && cluster.NodeFrom(node).IsClosed()
	})
}

func (s *Scenario) fewestReadySince(begins func(runtime.Object) bool) map[string]int {
	s.t.Helper()
	ready, fewest := map[string]sets.Set[types.UID]{}, map[string]int{}
	for _, change := range must(s.recorder.Record(s.ctx))(s).Changes {
		if begins(change.Object) {
			for app, pods := range ready {
				if _, counting := fewest[app]; !counting {
					fewest[app] = pods.Len()
				}
			}
		}
		if object, isPod := change.Object.(*corev1.Pod); isPod {
			app := object.Labels[fixture.AppLabel]
			if object.Namespace != fixture.Namespace {
				continue
			}
			if ready[app] == nil {
				ready[app] = sets.New[types.UID]()
			}
			if ready[app].Delete(object.UID); IsServing(*object) && !change.Deleted {
				ready[app].Insert(object.UID)
			}
			if earlier, counting := fewest[app]; counting {
				fewest[app] = min(earlier, ready[app].Len())
			}
		}
	}
	s.t.Logf("The fewest Ready pods: %v", fewest)
	return fewest
}

// IsServing reports whether a pod is Ready. One that is shutting down is not: its Services have dropped it.
func IsServing(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
