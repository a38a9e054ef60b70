package admission_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// starving is a drain that has evicted one of an app's two pods, for which no node has had room since.
type starving struct {
	node    testutil.NodeBuilder
	drain   testutil.DrainBuilder
	pending testutil.PodBuilder
	others  testutil.Objects
}

func starve(name, app string, since time.Duration) starving {
	request := testutil.Request(app+"-roll", name).Maintain()
	s := starving{
		drain:   request.Drain(name).InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool, Domain: "a", Group: corev1.LabelTopologyZone}),
		pending: podOf(app, 0).Unschedulable("no room"),
		others:  append(service(app, 1, name, name), request, budget(app, 1).Counting(1, 2)),
	}
	s.node = node(name).HeldBy(nodestate.Hold{Drain: s.drain.Name})
	s.drain.Status.StartedAt, s.pending.Status.Conditions[0].LastTransitionTime = new(testutil.Ago(since)), testutil.Ago(since)
	return s
}

func (s starving) objects() testutil.Objects { return append(s.others, s.node, s.drain, s.pending) }

func TestTheYoungerOfTwoStarvedDrainsYields(t *testing.T) {
	for rule, test := range map[string]struct {
		edit   func(older, younger starving)
		yields bool
	}{
		"after ten minutes": {func(_, _ starving) {}, true},
		"not before, since a node may be on its way": {func(_, younger starving) {
			younger.pending.Status.Conditions[0].LastTransitionTime = testutil.Ago(time.Minute)
		}, false},
		"sooner under a short timeout": {func(_, younger starving) {
			younger.pending.Status.Conditions[0].LastTransitionTime = testutil.Ago(7 * time.Minute)
			younger.drain.Status.Deadline = new(testutil.Ago(-time.Minute))
		}, true},
		"not if the older one can go on":          {func(older, _ starving) { older.pending.On("b1") }, false},
		"not if its node would be of no use":      {func(older, _ starving) { older.pending.Spec.NodeSelector = map[string]string{"gpu": "yes"} }, false},
		"not a node that is to stay drained":      {func(_, younger starving) { younger.drain.Spec.Mode = v1.ModeDrain }, false},
		"not a node that is NotReady":             {func(_, younger starving) { younger.node.NotReady() }, false},
		"not someone else's cordon":               {func(_, younger starving) { younger.node.Annotations = nil }, false},
		"not once its maintenance may have begun": {func(_, younger starving) { younger.drain.Status.DrainedAt = new(testutil.Ago(0)) }, false},
	} {
		older, younger := starve("a2", "db", 12*time.Minute), starve("a1", "mq", 11*time.Minute)
		test.edit(older, younger)
		want := map[string]admission.Verdict{}
		if test.yields {
			want[younger.drain.Name] = admission.Verdict{YieldTo: older.drain.Name}
		}
		assert.Equal(t, want, decide(t, admission.Ledger{}, older.objects(), younger.objects()).Verdicts, rule)
	}
}

func TestACycleIsDueWhenADeadlockWouldBeOldEnough(t *testing.T) {
	decision := decide(t, admission.Ledger{}, starve("a2", "db", 4*time.Minute).objects(), starve("a1", "mq", 4*time.Minute).objects())
	assert.Equal(t, testutil.Now.Add(6*time.Minute), decision.RequeueAt)
}

func TestADrainThatYieldedKeepsItsSlotAndWaitsForTheOther(t *testing.T) {
	older, younger := starve("a2", "db", 12*time.Minute), starve("a1", "mq", 11*time.Minute)
	ledger := admission.Ledger{Slots: map[string]admission.Entry{
		older.drain.Name: {Node: "a2", Slot: *older.drain.Status.Slot}, younger.drain.Name: {Node: "a1", Slot: *younger.drain.Status.Slot},
	}}
	younger.drain.Status = v1.NodeDrainStatus{YieldedTo: older.drain.Name}
	younger.drain.Queued(v1.OutlookClear)
	yielded := append(younger.objects(), node("a1"))

	decision := decide(t, ledger, with(pool("2")), older.objects(), yielded, asked("a3"))
	assert.Equal(t, outcomes{younger.drain.Name: v1.ReasonYielded, "r-a3": noSlot}, outcomesOf(decision))

	older.drain.InPhase(v1.PhaseCompleted).Status.Slot = nil
	assert.Equal(t, outcomes{younger.drain.Name: granted}, outcomesOf(decide(t, decision.Ledger, older.objects(), yielded, with(node("a2")))))
}

func TestADrainThatYieldedDoesNotStartAgainInAPausedOrGatedPool(t *testing.T) {
	younger := starve("a1", "mq", 11*time.Minute)
	ledger := admission.Ledger{Slots: map[string]admission.Entry{younger.drain.Name: {Node: "a1", Slot: *younger.drain.Status.Slot}}}
	younger.drain.Status = v1.NodeDrainStatus{YieldedTo: "done"}
	younger.drain.Queued(v1.OutlookClear)
	objects := append(younger.objects(), node("a1"))
	assert.Equal(t, outcomes{younger.drain.Name: v1.ReasonPaused}, outcomesOf(decide(t, ledger, objects, with(pool("2").Paused()))))

	for want, gate := range map[v1.Reason]admission.Gate{v1.ReasonGateClosed: {Answered: true, Reason: v1.ReasonGateClosed}, v1.ReasonPreChecking: {Answered: true}} {
		in := admission.Input{Snapshot: testutil.Cluster(t, objects...), Ledger: ledger, Gates: map[string]admission.Gate{v1.DefaultPool: gate}, Now: testutil.Now}
		assert.Equal(t, outcomes{younger.drain.Name: want}, outcomesOf(admission.Admit(in)))
	}
	open := admission.Admit(admission.Input{
		Snapshot: testutil.Cluster(t, objects...), Ledger: ledger, Now: testutil.Now,
		Gates: map[string]admission.Gate{v1.DefaultPool: {Answered: true, OpenFor: sets.New(younger.drain.Name)}},
	})
	assert.Equal(t, outcomes{younger.drain.Name: granted}, outcomesOf(open))
	assert.Contains(t, open.AwaitingGate[v1.DefaultPool], younger.drain.Name, "the next cycle needs the answer too")

	urgent := testutil.Request("now", "a1").With(func(spec *v1.DrainRequestSpec) { spec.Urgent = true })
	assert.True(t, decide(t, ledger, objects, with(pool("2").Paused(), urgent, urgent.Drain("a1").Queued(v1.OutlookClear))).Verdicts["now-a1"].Granted)
	assert.Equal(t, outcomes{younger.drain.Name: granted}, outcomesOf(decide(t, ledger, younger.objects(), with(pool("2").Paused()))), "it has cordoned its node already")
}

func TestTwoPrimariesWhoseStandbysNeedEachOthersNodesDoNotDeadlock(t *testing.T) {
	database := func(name, app string, since time.Duration) (starving, testutil.Objects) {
		s := starve(name, app, since)
		s.pending.OwnedBy("postgresql.cnpg.io/v1", "Cluster", app).Label("app", app+"-standby")
		return s, append(s.objects()[len(s.others):], testutil.Request(app+"-roll", name).Maintain(),
			podOf(app, 1).On(name).OwnedBy("postgresql.cnpg.io/v1", "Cluster", app),
			testutil.Budget(app).Over(app).MinAvailable("1").Counting(1, 1).OwnedBy("postgresql.cnpg.io/v1", "Cluster", app))
	}
	older, x := database("a2", "x", 12*time.Minute)
	younger, y := database("a1", "y", 11*time.Minute)
	assert.Equal(t, map[string]admission.Verdict{younger.drain.Name: {YieldTo: older.drain.Name}}, decide(t, admission.Ledger{}, x, y).Verdicts)
}

func TestTwoDrainsThatEachKeepAPodForTheOthersNodeAreADeadlockToo(t *testing.T) {
	older, younger := starve("a2", "db", 12*time.Minute), starve("a1", "mq", 11*time.Minute)
	objects := with(pool("2"))
	for app, each := range map[string]starving{"db": older, "mq": younger} {
		each.drain.Status.Notes = []v1.PodNote{{UID: podOf(app, 1).UID, State: v1.PodKeptReady}}
		objects = slices.Concat(objects, each.objects(), with(budget(app, 1).Over("nothing")))
	}
	assert.Equal(t, older.drain.Name, decide(t, admission.Ledger{}, objects).Verdicts[younger.drain.Name].YieldTo)
}
