package admission_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestANodeThatIsDownHoldsItsDomainsTurnWhileItIsMissed(t *testing.T) {
	dead := func() testutil.NodeBuilder { return node("b1").Unreachable() }
	store := with(pool("3"), testutil.StatefulSet("web", 1), testutil.Pod("web-0").On("b1").Unready().Terminating())
	zonal := testutil.Pod("web-0").Unschedulable("no room").Selects(corev1.LabelTopologyZone, "b")
	member := func(name string) testutil.PodBuilder { return testutil.Pod(name).OfOperator("db") }
	justCordoned := node("b1").Cordoned()
	justCordoned.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: new(testutil.Ago(0))}}
	longPending := testutil.Pod("web-0").Unschedulable("too large").Selects(corev1.LabelTopologyZone, "b").Edit(func(pod *corev1.Pod) {
		pod.Status.Conditions[0].LastTransitionTime = testutil.Ago(time.Hour)
	})
	free, held := outcomes{"r-c1": granted}, outcomes{"r-c1": outside}
	rules{
		"another domain waits":                  {all(store, with(dead()), asked("c1", "c2")), outcomes{"r-c1": outside, "r-c2": outside}},
		"its own goes on":                       {all(store, with(dead()), asked("b2", "c1")), outcomes{"r-b2": granted, "r-c1": outside}},
		"its pods run elsewhere":                {all(store, with(dead(), testutil.Pod("web-1").On("a1")), asked("c1")), free},
		"and are short for some other reason":   {all(store, with(dead(), testutil.Pod("web-1").On("a1").Unready()), asked("c1")), free},
		"it had only a job":                     {all(store, with(dead(), testutil.Pod("web-0").OfJob("j").On("b1")), asked("c1")), free},
		"it is parked":                          {all(store, with(dead().Label(v1.ParkedLabel, "true")), asked("c1")), free},
		"outside failures do not count":         {all(store, with(dead(), pool("3").With(func(spec *v1.DrainPoolSpec) { spec.CountOutsideFailures = new(false) })), asked("c1")), free},
		"it is in another pool of the group":    {all(store, with(dead().Label("pool", "db"), testutil.Pool("db")), asked("c1")), held},
		"a pod of its zone finds no node":       {all(store, with(node("b1").Cordoned(), zonal), asked("c1")), held},
		"though we drained it ourselves":        {all(store, with(node("b1").HeldBy(nodestate.Hold{Drain: "old", OutlivesDrain: true}), zonal), asked("c1")), held},
		"a pod that could go anywhere does not": {all(store, with(node("b1").Cordoned(), testutil.Pod("web-0").Unschedulable("too large")), asked("c1")), free},
		"nor one that the node never took":      {all(store, with(node("b1").Cordoned().Taint("gpu"), zonal), asked("c1")), free},
		"nor one that was Pending before":       {all(store, with(justCordoned, longPending), asked("c1")), free},
		"an operator's pod is missed":           {all(with(pool("3"), dead(), member("db-0").On("b1").Unready(), member("db-1").On("a1").StartedAgo(24*time.Hour)), asked("c1")), held},
		"until a newer one runs":                {all(with(pool("3"), dead(), member("db-0").On("b1").Unready(), member("db-2").On("a1").StartedAgo(0)), asked("c1")), free},
		"urgent passes":                         {all(store, with(dead()), urgent("c1")), outcomes{"u-c1": granted}},
		"it is OnePerDomain's one node":         {all(store, with(dead(), pool("3").Domains(v1.OnePerDomain)), asked("b2", "c1")), outcomes{"r-b2": outside, "r-c1": granted}},
	}.hold(t)
}

func TestAPauseOrAHaltStopsADrainThatHasASlotAndNoCordon(t *testing.T) {
	slot := v1.Slot{Pool: v1.DefaultPool, Domain: "a", Group: corev1.LabelTopologyZone}
	request := testutil.Request("r", "a1")
	preparing := with(request, request.Drain("a1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Slot = &slot }))
	failed := testutil.Request("f", "b1")
	for want, stop := range map[v1.Reason]testutil.Objects{
		granted: nil, v1.ReasonPaused: with(pool("1").Paused()), v1.ReasonHalted: with(failed, failed.Drain("b1").InPhase(v1.PhaseFailed)),
	} {
		decision := decide(t, admission.Ledger{Slots: map[string]admission.Entry{"r-a1": {Node: "a1", Slot: slot}}}, preparing, stop)
		assert.Equal(t, outcomes{"r-a1": want}, outcomesOf(decision))
		assert.Contains(t, decision.Ledger.Slots, "r-a1")
	}

	for _, isNamed := range []bool{true, false} {
		n := node("a1")
		if isNamed {
			n.Annotate(v1.DrainAnnotation, "r-a1")
		}
		decision := decide(t, admission.Ledger{Slots: map[string]admission.Entry{"r-a1": {Node: "a1", Slot: slot}}}, asked("a1"), with(n, pool("1").Paused()))
		assert.Equal(t, isNamed, len(decision.Ledger.Slots) == 1, "with no hook run, it holds up no other pool")
	}
}

func TestASkippedPodKeepsItsPlaceInItsBudget(t *testing.T) {
	request := testutil.Request("x", "a1").Maintain()
	drain := request.Drain("a1").InPhase(v1.PhaseDrained).Holding(v1.Slot{Pool: v1.DefaultPool, Domain: "a", Group: corev1.LabelTopologyZone})
	drain.Status.Exceptions = &v1.PodList{Count: 1}
	patched := with(pool("2"), request, drain, podOf("db", 0).On("a1").Annotate(v1.ActionAnnotation, "Skip"))
	rules{
		"the PDB can spare one": {all(service("db", 1, "a1", "a2"), patched, asked("a2")), outcomes{"r-a2": noBudget}},
		"it can spare both":     {all(service("db", 2, "a1", "a2"), patched, asked("a2")), outcomes{"r-a2": granted}},
	}.hold(t)
}

func TestEnoughNodesStayWithoutTheSoftTaint(t *testing.T) {
	everyNode := queued(testutil.Request("r", strings.Fields("a1 a2 a3 b1 b2 b3 c1 c2 c3")...).Maintain())
	tainted := func(name string) testutil.NodeBuilder {
		each := node(name)
		each.Spec.Taints = []corev1.Taint{{Key: v1.UpcomingTaint, Effect: corev1.TaintEffectPreferNoSchedule}}
		return each
	}
	unzoned := with(testutil.Pool("small"), testutil.Node("x1").Label("pool", "small"), testutil.Node("x2").Label("pool", "small"), testutil.Node("x3").Label("pool", "small"))
	for rule, test := range map[string]struct {
		cluster []testutil.Objects
		want    string
	}{
		"the last of each zone":                  {all(everyNode), "a1 a2 b1 b2 c1 c2"},
		"those that have it keep it":             {all(everyNode, with(tainted("c3"))), "a1 a2 b1 b2 c1 c3"},
		"all, once others are done":              {all(queued(testutil.Request("r", "a2", "a3", "b3").Maintain())), "a2 a3 b3"},
		"three of a pool, but the one in turn":   {all(unzoned, queued(testutil.Request("r", "x1", "x2", "x3").Maintain())), "x1"},
		"none for a drain that does not return":  {all(asked("a1", "a2")), ""},
		"a sick node, however few others remain": {all(with(watching("100%")), triggered("a1", "a2", "a3")), "a1 a2 a3"},
	} {
		var got []string
		for name, verdict := range decide(t, admission.Ledger{}, test.cluster...).Verdicts {
			if verdict.Upcoming {
				got = append(got, name[len(name)-2:])
			}
		}
		slices.Sort(got)
		assert.Equal(t, test.want, strings.Join(got, " "), rule)
	}
}
