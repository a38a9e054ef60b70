package promises

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAPauseOrAHaltHoldsTheCordon(t *testing.T) {
	pause := func(s *story) { s.editPool(func(pool *v1.DrainPool) { pool.Spec.Paused = true }) }
	halt := func(s *story) {
		s.store(fixture.Request("b1", v1.DrainRequestSpec{}))
		s.editDrain("b1", func(status *v1.NodeDrainStatus) { status.Phase = v1.PhaseFailed })
		s.editPool(func(pool *v1.DrainPool) { pool.Status.HaltedBy = "b1" })
	}
	afterTheGrant := func(hold func(*story), d time.Duration) func(*story) {
		return func(s *story) { s.grant("a1", v1.DefaultPool); hold(s); s.pass(d); s.start("a1") }
	}
	checkStories(t, stories{
		"a pause before the request":    {breaks: LimitsHold, tell: func(s *story) { pause(s); s.start("a1") }},
		"a pause during beforeDrain":    {breaks: LimitsHold, tell: afterTheGrant(pause, time.Minute)},
		"a pause that races the cordon": {tell: afterTheGrant(pause, time.Second)},
		"an urgent request": {tell: func(s *story) {
			s.store(fixture.Request("a1", v1.DrainRequestSpec{Urgent: true}))
			pause(s)
			s.start("a1")
		}},
		"a repair": {breaks: LimitsHold, tell: func(s *story) { pause(s); s.repair("a1") }},
		"a started drain's cordon, after a crash": {tell: func(s *story) {
			s.grant("a1", v1.DefaultPool)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.StartedAt = s.time() })
			pause(s)
			s.pass(time.Minute)
			s.cordon(us, "a1", true)
		}},
		"a halt during beforeDrain":    {breaks: LimitsHold, tell: afterTheGrant(halt, time.Minute)},
		"a halt that races the cordon": {tell: afterTheGrant(halt, time.Second)},
		"a halt that has just been acknowledged": {tell: afterTheGrant(func(s *story) {
			halt(s)
			s.pass(time.Minute)
			s.store(fixture.Request("b1", v1.DrainRequestSpec{Acknowledged: true}))
		}, 0)},
	})
}

func TestADeadNodeHoldsItsDomainsTurn(t *testing.T) {
	nothing := func(*story) {}
	strand := func(s *story) {
		set := fixture.StatefulSet("store", 1)
		set.UID = "store"
		s.store(set)
		s.podOn("a2", "store-0", ownedBy("StatefulSet", "store"))
	}
	// startAfter takes a step, and starts a node once a2 has been down for some time.
	startAfter := func(step func(*story), d time.Duration, node string) func(*story) {
		return func(s *story) {
			s.pool(3, v1.OneDomain)
			strand(s)
			step(s)
			s.kill("a2")
			s.pass(d)
			s.start(node)
		}
	}
	ignoreFailures := func(s *story) { s.editPool(func(pool *v1.DrainPool) { pool.Spec.CountOutsideFailures = new(false) }) }
	label := func(key string) func(*story) {
		return func(s *story) { s.editNode(them, "a2", fixture.Labelled(key, "true")) }
	}
	retire := func(s *story) {
		s.editNode(them, "a2", func(node *corev1.Node) { node.Spec.Taints = []corev1.Taint{{Key: v1.RetiringTaint}} })
	}

	checkStories(t, stories{
		"another zone":                 {breaks: LimitsHold, tell: startAfter(nothing, time.Minute, "b1")},
		"its own zone":                 {tell: startAfter(nothing, time.Minute, "a1")},
		"a failure a moment ago":       {tell: startAfter(nothing, time.Second, "b1")},
		"a slot from before it":        {tell: startAfter(func(s *story) { s.grant("b1", v1.DefaultPool) }, time.Minute, "b1")},
		"a node that is down as well":  {tell: startAfter(func(s *story) { s.kill("b1") }, time.Minute, "b1")},
		"a parked node":                {tell: startAfter(label(v1.ParkedLabel), time.Minute, "b1")},
		"a retiring node":              {tell: startAfter(retire, time.Minute, "b1")},
		"countOutsideFailures off":     {tell: startAfter(ignoreFailures, time.Minute, "b1")},
		"no domains":                   {tell: startAfter(func(s *story) { s.pool(3, v1.NoDomains) }, time.Minute, "b1")},
		"a repair":                     {tell: func(s *story) { strand(s); s.kill("a2"); s.pass(time.Minute); s.repair("b1") }},
		"a dead node with no such pod": {tell: func(s *story) { s.kill("a2"); s.pass(time.Minute); s.start("b1") }},
	})
}
