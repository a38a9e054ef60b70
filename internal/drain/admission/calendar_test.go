package admission_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func startsIn(d time.Duration) func(*v1.DrainRequestSpec) {
	return func(spec *v1.DrainRequestSpec) { spec.NotBefore = new(testutil.Ago(-d)) }
}

func rack(nodes ...string) testutil.Objects {
	return queued(testutil.Request("rack", nodes...).With(func(spec *v1.DrainRequestSpec) { spec.Together = true }))
}

var forAWeek = []v1.Freeze{{Until: metav1.NewTime(testutil.Now.Add(7 * 24 * time.Hour)), Reason: "release"}}

func TestStartTimesAndFreezes(t *testing.T) {
	later := func(nodes ...string) testutil.RequestBuilder {
		return testutil.Request("t", nodes...).With(startsIn(time.Hour))
	}
	frozen := with(pool("1").With(func(spec *v1.DrainPoolSpec) { spec.Freezes = forAWeek }))
	rules{
		"a request waits for its time, and holds up no other": {
			all(queued(later("a1").Aged(time.Hour)), asked("b1")), outcomes{"t-a1": v1.ReasonScheduled, "r-b1": granted},
		},
		"even if it is urgent": {all(queued(later("a1").With(func(spec *v1.DrainRequestSpec) { spec.Urgent = true }))), outcomes{"t-a1": v1.ReasonScheduled}},
		"or has a deadline":    {all(queued(later("a1").LostIn(61 * time.Minute))), outcomes{"t-a1": v1.ReasonScheduled}},
		"then it obeys the limits": {
			all(queued(testutil.Request("t", "a1", "a2").With(startsIn(0)))), outcomes{"t-a1": granted, "t-a2": noSlot},
		},
		"a freeze holds routine drains": {all(frozen, asked("a1")), outcomes{"r-a1": v1.ReasonOutsideWindow}},
		"but no urgent one":             {all(frozen, urgent("a1")), outcomes{"u-a1": granted}},
	}.hold(t)
}

func TestNodesThatGoTogether(t *testing.T) {
	const waits = v1.ReasonWaitingTogether
	web := with(testutil.Pool("web"), node("b1").Label("pool", "web"))
	rules{
		"pass the limits of every pool": {all(web, rack("a1", "a2", "b1")), outcomes{"rack-a1": granted, "rack-a2": granted, "rack-b1": granted}},
		"wait until nothing else is out, and hold back the next": {
			all(with(pool("9")), running("a3", v1.PhaseDraining), rack("a1", "b1"), asked("a2")), outcomes{"rack-a1": waits, "rack-b1": waits, "r-a2": waits},
		},
		"but not an urgent drain": {
			all(running("a3", v1.PhaseDraining), rack("a1"), urgent("c1")), outcomes{"rack-a1": waits, "u-c1": granted},
		},
		"all wait for one pool's pause, and meanwhile hold back nothing": {
			all(with(testutil.Pool("web").Paused(), node("b1").Label("pool", "web")), rack("a1", "b1"), asked("c1")),
			outcomes{"rack-a1": waits, "rack-b1": v1.ReasonPaused, "r-c1": granted},
		},
		"wait for another node that is down": {all(with(pool("9"), node("c1").NotReady()), rack("a1", "a2")), outcomes{"rack-a1": outside, "rack-a2": outside}},
		"but not for one of their own":       {all(with(node("a2").NotReady()), rack("a1", "a2")), outcomes{"rack-a1": granted, "rack-a2": granted}},
		"keep the control-plane rule": {
			all(with(node("a1").ControlPlane(), node("a2").ControlPlane()), rack("a1", "a2", "a3")),
			outcomes{"rack-a1": granted, "rack-a2": v1.ReasonControlPlaneBusy, "rack-a3": granted},
		},
	}.hold(t)
}

func TestDrainPolicies(t *testing.T) {
	const held = v1.ReasonWaitingForTeam
	policy := testutil.DrainPolicy("cart", v1.DrainPolicySpec{PodSelector: testutil.Selector("app", "cart"), Freezes: forAWeek})
	pod := func() testutil.PodBuilder { return testutil.Pod("cart").Label("app", "cart").On("a1") }
	cart := with(policy, pod())
	heldFor := func(d time.Duration) testutil.Objects {
		request := testutil.Request("r", "a1")
		return with(request, request.Drain("a1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) {
			status.Teams = &v1.TeamWait{Since: testutil.Ago(d)}
		}))
	}
	delay := func(d v1.Duration) testutil.Objects {
		return with(pool("1").With(func(spec *v1.DrainPoolSpec) { spec.MaxTeamDelay = d }))
	}
	rules{
		"hold a node while the others go on":        {all(cart, asked("a1", "b1")), outcomes{"r-a1": held, "r-b1": granted}},
		"until maxTeamDelay":                        {all(cart, delay("2h"), heldFor(119*time.Minute)), outcomes{"r-a1": held}},
		"and no longer":                             {all(cart, delay("2h"), heldFor(2*time.Hour)), outcomes{"r-a1": granted}},
		"are ignored with 0s":                       {all(cart, delay("0s"), asked("a1")), outcomes{"r-a1": granted}},
		"hold no urgent drain":                      {all(cart, urgent("a1")), outcomes{"u-a1": granted}},
		"nor one with a deadline":                   {all(cart, queued(testutil.Request("r", "a1").LostIn(8*time.Hour))), outcomes{"r-a1": granted}},
		"reach no other namespace":                  {all(with(policy, pod().In("other")), asked("a1")), outcomes{"r-a1": granted}},
		"do not cover a job that is left to finish": {all(with(policy, pod().OfJob("cart")), asked("a1")), outcomes{"r-a1": granted}},
		"hold all nodes that go together":           {all(cart, rack("a1", "a2")), outcomes{"rack-a1": held, "rack-a2": v1.ReasonWaitingTogether}},
	}.hold(t)
}
