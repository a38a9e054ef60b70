package admission_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func watching(maxTriggered string) testutil.PoolBuilder {
	return pool("1").Triggers(testutil.KernelTrigger).With(func(spec *v1.DrainPoolSpec) { spec.MaxTriggered = new(intstr.Parse(maxTriggered)) })
}

// triggered returns sick nodes and their drains, t-name.
func triggered(nodes ...string) testutil.Objects {
	objects := queued(testutil.Request("t", nodes...).Aged(0).Triggered("kernel"))
	for _, name := range nodes {
		objects = append(objects, node(name).Deadlocked())
	}
	return objects
}

func TestTriggeredDrains(t *testing.T) {
	const tooMany = v1.ReasonTooManyTriggered
	closed := watching("3").With(func(spec *v1.DrainPoolSpec) { spec.Windows = []v1.Window{{Start: "02:00", Duration: "1h"}} })
	drained := node("b1").Deadlocked().HeldBy(nodestate.Hold{Drain: "old", OutlivesDrain: true})
	rules{
		"they go ahead of routine work":          {all(with(watching("3").MaxUnavailable("2")), asked("a1"), triggered("b1")), outcomes{"t-b1": granted, "r-a1": notYet}},
		"they take a slot like any other":        {all(with(watching("3")), running("a1", v1.PhaseDraining), triggered("a2")), outcomes{"t-a2": noSlot}},
		"other sick nodes do not hold them back": {all(with(watching("3"), node("c1").NotReady()), triggered("a1", "a2")), outcomes{"t-a1": granted, "t-a2": noSlot}},
		"nor does a closed window":               {all(with(closed), triggered("a1")), outcomes{"t-a1": granted}},
		"a pause does":                           {all(with(watching("3").Paused()), triggered("a1")), outcomes{"t-a1": v1.ReasonPaused}},
		"so does the breaker":                    {all(with(watching("20%")), triggered("a1", "a2")), outcomes{"t-a1": tooMany, "t-a2": tooMany}},
		"which counts drained nodes":             {all(with(watching("1"), drained), triggered("a1")), outcomes{"t-a1": tooMany}},
		"but not parked ones":                    {all(with(watching("1"), node("b1").Deadlocked().Label(v1.ParkedLabel, "true")), triggered("a1")), outcomes{"t-a1": granted}},
		"a sick node is an outside failure":      {all(with(watching("3"), node("b1").Deadlocked()), asked("a1")), outcomes{"r-a1": outside}},
		"also once it is drained":                {all(with(watching("3"), drained), asked("a1")), outcomes{"r-a1": outside}},
		"though not for its own routine drain":   {all(with(watching("3"), node("a1").Deadlocked()), asked("a1")), outcomes{"r-a1": granted}},
		"a sick control-plane node holds back the others": {
			all(with(watching("3").MaxUnavailable("3"), node("a1").ControlPlane(), node("a2").ControlPlane().Deadlocked()), asked("a1")),
			outcomes{"r-a1": v1.ReasonControlPlaneUnhealthy},
		},
		"but not their repair": {
			all(triggered("a1"), with(watching("3"), node("a1").ControlPlane().Deadlocked(), node("a2").ControlPlane().Deadlocked())), outcomes{"t-a1": granted},
		},
	}.hold(t)
}

func TestADeadlineStartsAtOnce(t *testing.T) {
	notice := testutil.Request("n", "a1").Triggered("spot").LostIn(time.Minute)
	unchecked := with(notice, notice.Drain("a1"))
	rules{
		"in a paused pool, with no pre-check": {all(with(pool("1").Paused()), unchecked), outcomes{"n-a1": granted}},
		"past the breaker":                    {all(with(watching("1"), node("b1").Deadlocked(), node("b2").Deadlocked()), unchecked), outcomes{"n-a1": granted}},
		"beside another zone":                 {all(running("b1", v1.PhaseDraining), unchecked), outcomes{"n-a1": granted}},
		"and over a drain of the same node":   {all(running("a1", v1.PhaseDraining), unchecked), outcomes{"n-a1": granted}},
	}.hold(t)
}
