package promises

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// closeAhead closes a1 and a2, which have 4 CPUs and a pod that takes some of them.
func (s *story) closeAhead(cpus string) {
	for _, name := range []string{"a1", "a2"} {
		s.podOn(name, "job-"+name, fixture.NeedsCPU(cpus))
		s.editDrain(name, func(status *v1.NodeDrainStatus) { status.Phase = v1.PhaseQueued })
		s.editNode(them, name, fixture.CPUs(4))
		s.editNode(us, name, func(node *corev1.Node) {
			node.Spec.Taints = []corev1.Taint{{Key: v1.ClosedTaint, Effect: corev1.TaintEffectNoSchedule}}
		})
	}
}

func TestClosingAheadIsBounded(t *testing.T) {
	closedFor := func(wait time.Duration, cpus string, then func(*story)) func(*story) {
		return func(s *story) { s.closeAhead(cpus); then(s); s.pass(wait) }
	}
	pool := func(edit func(*v1.DrainPool)) func(*story) { return func(s *story) { s.editPool(edit) } }
	drain := func(edit func(*v1.NodeDrainStatus)) func(*story) { return func(s *story) { s.editDrain("a2", edit) } }
	nothing, pause := func(*story) {}, pool(func(pool *v1.DrainPool) { pool.Spec.Paused = true })
	halt := pool(func(pool *v1.DrainPool) { pool.Status.HaltedBy = "r" })
	limit := pool(func(pool *v1.DrainPool) { pool.Spec.CloseAhead = new(intstr.FromInt32(1)) })
	bake := pool(func(pool *v1.DrainPool) {
		pool.Status.Rollouts = []v1.RolloutStatus{{Request: "a1", Phase: v1.RolloutBaking}}
	})
	cancel := drain(func(status *v1.NodeDrainStatus) { status.Phase = v1.PhaseCancelled })
	gang := drain(func(status *v1.NodeDrainStatus) { status.Closing = &v1.Closing{Gangs: []string{"train"}} })

	checkStories(t, stories{
		"full nodes":                        {tell: closedFor(time.Hour, "3", nothing)},
		"maxUnavailable is idle":            {tell: closedFor(time.Hour, "2", nothing)},
		"more is idle":                      {breaks: ClosingIsBounded, tell: closedFor(time.Hour, "1", nothing)},
		"more is idle for a minute":         {tell: closedFor(time.Minute, "1", nothing)},
		"more is idle for a gang":           {tell: closedFor(time.Hour, "1", gang)},
		"in a pause":                        {breaks: ClosingIsBounded, tell: closedFor(time.Minute, "3", pause)},
		"in a pause that has only now come": {tell: closedFor(time.Second, "3", pause)},
		"in a halt":                         {breaks: ClosingIsBounded, tell: closedFor(time.Minute, "3", halt)},
		"in a bake":                         {breaks: ClosingIsBounded, tell: closedFor(time.Minute, "3", bake)},
		"after a cancel":                    {breaks: ClosingIsBounded, tell: closedFor(time.Minute, "3", cancel)},
		"beyond closeAhead":                 {breaks: ClosingIsBounded, tell: closedFor(time.Minute, "3", limit)},
	})
}
