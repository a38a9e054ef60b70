package harness

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// FewestReady returns, and logs, the fewest Ready pods that each workload has had since the first
// request that was made after it. It goes by every stored version, so no dip is too brief to count.
func (s *Scenario) FewestReady() map[string]int {
	s.t.Helper()
	ready, fewest := map[string]sets.Set[types.UID]{}, map[string]int{}
	for _, change := range must(s.recorder.Record(s.ctx))(s).Changes {
		switch object := change.Object.(type) {
		case *v1.DrainRequest:
			for app, pods := range ready {
				if _, counting := fewest[app]; !counting && object.Status.Phase == "" {
					fewest[app] = pods.Len()
				}
			}
		case *corev1.Pod:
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
