package promises

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAHookHoldsTheCordonUntilItsJobHasAnOutcome(t *testing.T) {
	uncordonAt := func(conditions ...batchv1.JobCondition) func(*story) {
		return func(s *story) {
			s.editPool(func(pool *v1.DrainPool) { pool.Spec.Hooks.Update = "patch" })
			s.start("a1")
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.DrainedAt = &metav1.Time{Time: s.End} })
			job := s.hook(v1.HookUpdate, "patch")
			job.Status.Conditions = conditions
			s.store(job)
			s.cordon(us, "a1", false)
		}
	}
	checkStories(t, stories{
		"a Job that runs":             {breaks: UpdatesAreAwaited, tell: uncordonAt()},
		"a Job that is bound to fail": {tell: uncordonAt(batchv1.JobCondition{Type: batchv1.JobFailureTarget, Status: corev1.ConditionTrue})},
	})
}
