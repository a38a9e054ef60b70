package admission_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func jobOn(node, cpus string) testutil.PodBuilder {
	return testutil.Pod("job-" + node).OfJob("job-" + node).On(node).CPU(cpus).StartedAgo(time.Minute)
}

func worker(name string) testutil.NodeBuilder { return testutil.Worker(name).Zone(name[:1]) }

// busy gives each node 4 CPUs, and a young job that takes some of them.
func busy(cpus string, nodes ...string) (objects testutil.Objects) {
	for _, name := range nodes {
		objects = append(objects, worker(name), jobOn(name, cpus))
	}
	return objects
}

func full(nodes ...string) testutil.Objects { return busy("3", nodes...) }

// closedAhead returns the drains of the request r that have closed their nodes already.
func closedAhead(nodes ...string) (objects testutil.Objects) {
	for _, name := range nodes {
		objects = append(objects, worker(name).Taint(v1.ClosedTaint), testutil.Request("r").Drain(name).Queued(v1.OutlookSlow).With(func(status *v1.NodeDrainStatus) {
			status.Closing = &v1.Closing{Since: new(testutil.Ago(time.Minute))}
		}))
	}
	return objects
}

func poolWith(edit func(*v1.DrainPoolSpec)) testutil.Objects { return with(pool("1").With(edit)) }

func closeAhead(value string) testutil.Objects {
	return poolWith(func(spec *v1.DrainPoolSpec) { spec.CloseAhead = new(intstr.Parse(value)) })
}

// closings name the nodes of which each thing is asked.
type closings struct{ closed, excess, granted, aside string }

type closingRules map[string]struct {
	cluster []testutil.Objects
	want    closings
}

func (r closingRules) hold(t *testing.T) {
	for rule, test := range r {
		t.Run(rule, func(t *testing.T) {
			verdicts := decide(t, admission.Ledger{}, test.cluster...).Verdicts
			nodes := func(has func(admission.Verdict) bool) (names string) {
				for _, drain := range slices.Sorted(maps.Keys(verdicts)) {
					if _, node, _ := strings.Cut(drain, "-"); has(verdicts[drain]) {
						names += " " + node
					}
				}
				return strings.TrimSpace(names)
			}
			assert.Equal(t, test.want, closings{
				closed:  nodes(func(verdict admission.Verdict) bool { return verdict.Closed && !verdict.Granted }),
				excess:  nodes(func(verdict admission.Verdict) bool { return verdict.Excess }),
				granted: nodes(func(verdict admission.Verdict) bool { return verdict.Granted }),
				aside:   nodes(func(verdict admission.Verdict) bool { return verdict.StandAside }),
			})
		})
	}
}

func TestWhichNodesAreClosedAhead(t *testing.T) {
	zoneA, twoZones := asked("a1", "a2", "a3"), slices.Concat(asked("a1", "a2", "b1"), full("a1", "a2", "b1"))
	old := with(jobOn("a1", "3").StartedAgo(2*time.Hour), jobOn("a2", "3").StartedAgo(2*time.Hour))
	window := poolWith(func(spec *v1.DrainPoolSpec) { spec.Windows = []v1.Window{{Start: "11:00", Duration: "2h"}} })
	endsIn := func(node string, seconds int64) testutil.PodBuilder {
		return jobOn(node, "3").Edit(func(pod *corev1.Pod) { pod.Spec.ActiveDeadlineSeconds = &seconds })
	}
	closingRules{
		"all that are full":               {all(zoneA, full("a1", "a2", "a3")), closings{closed: "a1 a2 a3"}},
		"one with no job takes the slot":  {all(zoneA, full("a1", "a2")), closings{closed: "a1 a2", granted: "a3"}},
		"none whose slot nobody wants":    {all(asked("a1"), full("a1")), closings{granted: "a1"}},
		"none with closeAhead 0":          {all(zoneA, full("a1", "a2", "a3"), closeAhead("0")), closings{granted: "a1"}},
		"no more than closeAhead":         {all(zoneA, full("a1", "a2", "a3"), closeAhead("2")), closings{closed: "a1 a2", granted: "a3"}},
		"the fullest, below the limit":    {all(zoneA, busy("1", "a1"), busy("2", "a2"), full("a3")), closings{closed: "a2 a3", granted: "a1"}},
		"none in a pause":                 {all(zoneA, full("a1", "a2", "a3"), with(pool("1").Paused())), closings{}},
		"none of an urgent request":       {all(urgent("a1", "a2"), full("a1", "a2")), closings{granted: "a1 a2"}},
		"none in the control plane":       {all(asked("a1", "a2"), full("a1", "a2"), with(worker("a1").ControlPlane())), closings{granted: "a1"}},
		"one domain at a time":            {all(twoZones), closings{closed: "a1 a2"}},
		"its young jobs keep the turn":    {all(twoZones, closedAhead("a1", "a2")), closings{closed: "a1 a2"}},
		"its old ones do not":             {all(twoZones, closedAhead("a1", "a2"), old), closings{closed: "a1 a2 b1"}},
		"only jobs that end in a window":  {all(zoneA, full("a1", "a2", "a3"), window, with(endsIn("a2", 600), endsIn("a3", 7200))), closings{closed: "a2", granted: "a1"}},
		"not a node where that is futile": {all(zoneA, full("a1", "a2", "a3"), edited(asked("a1"), futile)), closings{closed: "a2 a3", granted: "a1"}},
	}.hold(t)
}

func futile(status *v1.NodeDrainStatus) { status.Closing = &v1.Closing{Futile: true} }

func TestWhichNodesStayClosed(t *testing.T) {
	both := func(cpus string) testutil.Objects {
		return slices.Concat(asked("a1", "a2"), busy(cpus, "a1", "a2"), closedAhead("a1", "a2"))
	}
	night := poolWith(func(spec *v1.DrainPoolSpec) { spec.Windows = []v1.Window{{Start: "22:00", Duration: "1h"}} })
	web := func(cpus string) testutil.Objects {
		return with(testutil.Pod("web").CPU(cpus).Unschedulable("no room"))
	}
	pendingFor := func(age time.Duration) testutil.Objects {
		pod := testutil.Pod("web").CPU("1").Unschedulable("no room")
		for i := range pod.Status.Conditions {
			pod.Status.Conditions[i].LastTransitionTime = testutil.Ago(age)
		}
		return with(pod)
	}
	closingRules{
		"while their jobs run":            {all(both("3")), closings{closed: "a1 a2"}},
		"with maxUnavailable idle":        {all(both("2")), closings{closed: "a1 a2"}},
		"not for long with more":          {all(both("1")), closings{closed: "a1 a2", excess: "a2"}},
		"not in a pause":                  {all(both("3"), with(pool("1").Paused())), closings{}},
		"not outside the window":          {all(both("3"), night), closings{}},
		"not beyond a lowered closeAhead": {all(both("3"), closeAhead("1")), closings{closed: "a1", granted: "a2"}},
		"not one that a service needs":    {all(both("3"), web("1"), running("a3", v1.PhaseDrained)), closings{closed: "a2", excess: "a1"}},
		"nor is that cordoned at once":    {all(both("3"), pendingFor(time.Second)), closings{closed: "a2", excess: "a1"}},
		"unless the pod does not land":    {all(both("3"), pendingFor(time.Hour)), closings{closed: "a2", granted: "a1", excess: "a1"}},
		"unless that fits on none":        {all(both("3"), web("2")), closings{closed: "a1 a2"}},
		"a job opens none":                {all(both("3"), with(jobOn("next", "1").Unschedulable("no room"))), closings{closed: "a1 a2"}},
		"a free one goes first":           {all(asked("a1", "a2", "a3"), full("a2"), closedAhead("a2", "a3")), closings{closed: "a2", granted: "a3"}},
	}.hold(t)
}

func TestAGangsNodesAreClosedTogether(t *testing.T) {
	gang := func(cpus string, nodes ...string) (objects testutil.Objects) {
		for _, name := range nodes {
			objects = append(objects, worker(name), jobOn(name, cpus).Label("jobset.sigs.k8s.io/jobset-name", "train-"+nodes[0]))
		}
		return objects
	}
	evict := poolWith(func(spec *v1.DrainPoolSpec) { spec.Actions = v1.Actions{v1.KindJob: v1.ActionEvict} })
	closingRules{
		"across domains":                     {all(asked("a1", "b1"), gang("3", "a1", "b1")), closings{closed: "a1 b1"}},
		"after the others, to be evicted":    {all(asked("a1", "a2", "a3"), gang("3", "a1", "a2"), evict), closings{granted: "a3"}},
		"and then even past the idle bound":  {all(asked("a1", "a2"), gang("1", "a1", "a2"), evict), closings{closed: "a1 a2"}},
		"none starts before all are tainted": {all(asked("a1", "a2"), gang("3", "a1", "a2"), evict, closedAhead("a1")), closings{closed: "a1 a2"}},
		"then one does":                      {all(asked("a1", "a2"), gang("3", "a1", "a2"), evict, closedAhead("a1", "a2")), closings{closed: "a2", granted: "a1"}},
	}.hold(t)
}

func TestWhichDrainsStandAside(t *testing.T) {
	waiting := slices.Concat(running("a1", v1.PhaseDraining), full("a1"), with(worker("a1").Cordoned()))
	closingRules{
		"one whose slot is wanted":    {all(waiting, asked("a2")), closings{aside: "a1"}},
		"or whose domain's turn is":   {all(waiting, asked("b1"), with(pool("2"))), closings{aside: "a1"}},
		"not while nobody waits":      {all(waiting), closings{}},
		"not for a node with a job":   {all(waiting, asked("a2"), full("a2")), closings{closed: "a2"}},
		"not with a service to evict": {all(waiting, asked("a2"), with(testutil.Pod("web").On("a1"))), closings{}},
		"not with closeAhead 0":       {all(waiting, asked("a2"), closeAhead("0")), closings{}},
	}.hold(t)
}
