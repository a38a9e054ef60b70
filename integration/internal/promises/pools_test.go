package promises

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// grant gives a node's drain a slot in a pool, and leaves it Queued.
func (s *story) grant(node, pool string) {
	s.editDrain(node, func(status *v1.NodeDrainStatus) {
		status.Phase, status.Pool, status.Slot = v1.PhaseQueued, pool, &v1.Slot{Pool: pool}
	})
}

func TestASlotOutlivesItsPool(t *testing.T) {
	workers := func() *v1.DrainPool {
		return fixture.Workers(v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(2))})
	}
	deleteNodeAndPool := func(s *story) {
		s.store(workers())
		s.editDrain("a1", func(*v1.NodeDrainStatus) {})
		s.grant("a1", "workers")
		s.drains["a1"].Spec.Mode, s.drains["a1"].Status.DrainedAt = v1.ModeMaintain, s.time()
		s.remove(workers())
		s.remove(s.nodes["a1"])
	}
	checkStories(t, stories{
		"a cordon under the deleted pool's limit": {tell: func(s *story) {
			s.store(workers())
			s.grant("a1", "workers")
			s.grant("a2", "workers")
			s.remove(workers())
			s.cordon(us, "a1", true)
		}},
		"a new drain beside it": {breaks: LimitsHold, tell: func(s *story) {
			s.store(workers())
			s.grant("a1", "workers")
			s.remove(workers())
			s.grant("a2", v1.DefaultPool)
		}},
		"freed once its node is replaced": {tell: func(s *story) { deleteNodeAndPool(s); s.store(ready(fixture.Node("new"))); s.freeSlot() }},
		"freed before that":               {breaks: LossMadeGood, tell: func(s *story) { deleteNodeAndPool(s); s.freeSlot() }},
	})
}

func TestADrainKeepsItsPool(t *testing.T) {
	deletes := Allowed{Deletes: true}
	own := v1.DrainPoolSpec{Revision: "v2", Hooks: v1.Hooks{AfterReturn: "ours"}}
	// startIn starts a1 in the pool workers, beside a default pool with other settings.
	startIn := func(s *story, spec v1.DrainPoolSpec) {
		s.editPool(func(pool *v1.DrainPool) {
			pool.Spec.OnTimeout, pool.Spec.Revision, pool.Spec.Hooks.AfterReturn = v1.OnTimeoutForce, "v9", "theirs"
		})
		s.store(fixture.Workers(spec))
		s.grant("a1", "workers")
		s.start("a1")
	}
	orphan := func(spec v1.DrainPoolSpec, then func(*story)) func(*story) {
		return func(s *story) {
			startIn(s, spec)
			s.remove(fixture.Workers(spec))
			s.pass(time.Minute)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Pool = v1.DefaultPool })
			then(s)
		}
	}
	revise := func(revision string) func(*story) {
		return func(s *story) { s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Revision = revision }) }
	}
	desire := func(revision string) func(*story) {
		return func(s *story) {
			s.editNode(us, "a1", func(node *corev1.Node) { node.Annotations = map[string]string{v1.DesiredRevisionAnnotation: revision} })
		}
	}
	afterReturn := func(cronJob string) func(*story) {
		return func(s *story) { s.cordon(us, "a1", false); s.hook(v1.HookAfterReturn, cronJob) }
	}
	deleteWeb := func(s *story) { s.deletePod(s.web) }
	forces := v1.DrainPoolSpec{OnTimeout: v1.OnTimeoutForce}

	checkStories(t, stories{
		"its own revision":                    {tell: orphan(own, func(s *story) { revise("v2")(s); desire("v2")(s) })},
		"another's revision":                  {breaks: KeepsItsPool, tell: orphan(own, revise("v9"))},
		"another's revision asked for":        {breaks: KeepsItsPool, tell: orphan(own, desire("v9"))},
		"another's revision before it starts": {tell: func(s *story) { s.grant("a1", "workers"); revise("v9")(s) }},
		"its own hook":                        {tell: orphan(own, afterReturn("ours"))},
		"another's hook":                      {breaks: KeepsItsPool, tell: orphan(own, afterReturn("theirs"))},

		"another's Force":           {breaks: KeepsItsPool, allowed: deletes, tell: orphan(own, deleteWeb)},
		"its deleted pool's Force":  {breaks: KeepsItsPool, allowed: deletes, tell: orphan(forces, deleteWeb)},
		"its deleted pool's Delete": {allowed: deletes, tell: orphan(v1.DrainPoolSpec{Actions: v1.Actions{v1.KindUnmanaged: v1.ActionDelete}}, deleteWeb)},
		"its request's Delete": {allowed: deletes, tell: orphan(own, func(s *story) {
			s.store(fixture.Request("a1", v1.DrainRequestSpec{DisableEviction: true}))
			deleteWeb(s)
		})},
		"its own Force, on a node that has left the pool": {allowed: deletes, tell: func(s *story) {
			startIn(s, forces)
			s.editNode(them, "a1", fixture.NoWorkloads())
			deleteWeb(s)
		}},
	})
}
