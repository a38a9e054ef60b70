package promises

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func fullDisk(node *corev1.Node) {
	node.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeDiskPressure, Effect: corev1.TaintEffectNoSchedule}}
}

func TestABrokenNodeKeepsItsSlot(t *testing.T) {
	type step = func(*story)
	nothing := func(*story) {}
	network := func(node string, ready corev1.ConditionStatus) step {
		return func(s *story) {
			pod := fixture.Pod("network-"+node, ownedBy("DaemonSet", "network"))
			pod.UID, pod.Spec.NodeName = types.UID(pod.Name), node
			s.setReady(ready, pod)
		}
	}
	fill := func(s *story) { s.editNode(them, "a1", fullDisk) }
	crash := network("a1", corev1.ConditionFalse)
	// maintain takes a step before the drain, one while the node is out, and one after its release.
	maintain := func(before, during, after step) step {
		return func(s *story) {
			s.store(fixture.Request("a1", v1.DrainRequestSpec{}))
			network("a1", corev1.ConditionTrue)(s)
			before(s)
			s.editDrain("a1", func(*v1.NodeDrainStatus) {})
			s.drains["a1"].Spec.Mode = v1.ModeMaintain
			s.start("a1")
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Phase, status.DrainedAt = v1.PhaseDrained, s.time() })
			during(s)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Phase = v1.PhaseReturning })
			after(s)
			s.freeSlot()
		}
	}
	replace := func(ready corev1.ConditionStatus, options ...fixture.NodeOption) step {
		return func(s *story) {
			s.remove(s.nodes["a1"])
			s.join("new", options...)
			network("new", ready)(s)
		}
	}
	then := func(first, second step) step { return func(s *story) { first(s); second(s) } }
	accept := func(s *story) { s.store(fixture.Request("a1", v1.DrainRequestSpec{AcceptUnrecovered: true})) }

	checkStories(t, stories{
		"a healthy node":                {tell: maintain(nothing, nothing, nothing)},
		"a disk that the update fills":  {breaks: BrokenNodeStops, tell: maintain(nothing, fill, nothing)},
		"with acceptUnrecovered":        {breaks: BrokenNodeStops, tell: maintain(accept, fill, nothing)},
		"one that was full before":      {tell: maintain(fill, nothing, nothing)},
		"one that has only just filled": {tell: maintain(nothing, nothing, fill)},
		"one that filled a while ago":   {breaks: BrokenNodeStops, tell: maintain(nothing, nothing, then(fill, func(s *story) { s.pass(time.Minute) }))},
		"a deleted request":             {tell: maintain(nothing, fill, func(s *story) { s.remove(fixture.Request("a1", v1.DrainRequestSpec{})) })},
		"a repair that has the node":    {tell: maintain(nothing, fill, func(s *story) { s.repair("a1") })},

		"a DaemonSet that the update breaks": {breaks: BrokenNodeStops, tell: maintain(nothing, crash, nothing)},
		"one that was broken before":         {tell: maintain(crash, nothing, nothing)},
		"one that recovers":                  {tell: maintain(nothing, crash, network("a1", corev1.ConditionTrue))},

		"a healthy replacement":        {tell: maintain(nothing, nothing, replace(corev1.ConditionTrue))},
		"a replacement's DaemonSet":    {breaks: BrokenNodeStops, tell: maintain(nothing, nothing, replace(corev1.ConditionFalse))},
		"a replacement's disk":         {breaks: BrokenNodeStops, tell: maintain(nothing, nothing, replace(corev1.ConditionTrue, fullDisk))},
		"a second replacement is good": {tell: maintain(nothing, nothing, then(replace(corev1.ConditionFalse), func(s *story) { s.join("newer") }))},
		"no replacement is asked for":  {tell: maintain(accept, nothing, replace(corev1.ConditionFalse))},
	})
}
