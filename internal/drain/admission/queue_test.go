package admission_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// follower keeps one Queue beside a Store, as the coordinator does.
type follower struct {
	t        *testing.T
	store    *cluster.Store
	changes  admission.Changes
	queue    admission.Queue
	in       admission.Input
	verdicts map[string]admission.Verdict
	edits    int64
}

func follow(t *testing.T, objects ...runtime.Object) *follower {
	f := &follower{t: t, in: admission.Input{Now: testutil.Now}, verdicts: map[string]admission.Verdict{}}
	f.store = cluster.NewStore(func(change cluster.Change) { f.changes.Note(f.store.Snapshot(), change) })
	f.put(objects...)
	return f
}

// put gives pools and requests a new generation, as an edit of their spec would.
func (f *follower) put(objects ...runtime.Object) {
	for _, object := range testutil.Plain(objects...) {
		object = object.DeepCopyObject()
		object.(metav1.Object).SetResourceVersion("")
		switch object.(type) {
		case *v1.DrainPool, *v1.DrainRequest:
			f.edits++
			object.(metav1.Object).SetGeneration(f.edits)
		}
		require.NoError(f.t, f.store.Put(object))
	}
}

// cycle also requires that a cycle from scratch decides the same.
func (f *follower) cycle() admission.Decision {
	f.in.Changed = f.changes.Take()
	f.in.Snapshot = f.store.Snapshot()
	decision := f.queue.Admit(f.in)
	maps.Copy(f.verdicts, decision.Verdicts)
	maps.DeleteFunc(f.verdicts, func(_ string, verdict admission.Verdict) bool { return verdict == admission.Verdict{} })

	whole := decision
	whole.Verdicts = f.verdicts
	require.Equal(f.t, admission.Admit(f.in), whole)
	return decision
}

// preview runs a cycle whose ledger is not stored.
func (f *follower) preview() map[string]admission.Verdict {
	f.cycle()
	return maps.Clone(f.verdicts)
}

// show does to each queued drain's status what its reconcile would.
func (f *follower) show() {
	for _, drain := range f.store.Snapshot().Drains() {
		verdict := f.verdicts[drain.Name]
		if verdict.Reason != "" && (verdict.Reason != drain.Status.Reason || verdict.Message != drain.Status.Message) {
			f.edit(drain, func(status *v1.NodeDrainStatus) { status.Reason, status.Message = verdict.Reason, verdict.Message })
		}
	}
}

func (f *follower) edit(drain *v1.NodeDrain, edit func(*v1.NodeDrainStatus)) {
	drain = drain.DeepCopy()
	edit(&drain.Status)
	f.put(drain)
}

func manyNodes(count int) (names []string, nodes testutil.Objects) {
	for i := range count {
		names = append(names, fmt.Sprintf("%c%04d", 'a'+i%3, i))
		nodes = append(nodes, node(names[i]))
	}
	return names, nodes
}

// meddler makes random changes of every kind that admission depends on.
type meddler struct {
	*follower
	*rand.Rand
	names []string
}

func oneOf[T any](m meddler, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m meddler) changeNode() {
	each := node(oneOf(m, m.names...))
	oneOf(m, func() {}, func() {}, func() { each.NotReady() }, func() { each.Cordoned() }, func() { each.ControlPlane() },
		func() { each.Deadlocked() }, func() { each.Zone("c") }, func() { each.Label("pool", "web") }, func() { each.Taint("gpu") },
		func() { each.Label(v1.ParkedLabel, "true") }, func() { each.Annotate(v1.DrainAnnotation, "r-"+each.Name) },
		func() {
			each.Spec.Taints = []corev1.Taint{{Key: v1.UpcomingTaint, Effect: corev1.TaintEffectPreferNoSchedule}}
		})()
	if m.put(each); m.IntN(20) == 0 {
		require.NoError(m.t, m.store.Delete(each.Node, m.in.Now))
	}
}

func (m meddler) changeRequest() {
	request := testutil.Request(fmt.Sprint("s", m.IntN(3)), oneOf(m, m.names...), oneOf(m, m.names...)).Aged(oneOf(m, 0, 2*time.Hour))
	request.Spec.Priority, request.Spec.Urgent, request.Spec.Cancel = m.Int32N(2), m.IntN(5) == 0, m.IntN(5) == 0
	if m.put(queued(request)...); m.IntN(5) == 0 {
		require.NoError(m.t, m.store.Delete(request.DrainRequest, m.in.Now))
	}
}

func (m meddler) changeDrain() {
	drain := oneOf(m, m.store.Snapshot().Drains()...)
	m.edit(drain, func(status *v1.NodeDrainStatus) {
		status.Outlook = oneOf(m, v1.OutlookClear, v1.OutlookSlow, v1.OutlookSlow, v1.OutlookHeld)
	})
}

func (m meddler) changePool() {
	each := watching("3").MaxUnavailable(oneOf(m, "1", "4", "50%")).Domains(oneOf(m, v1.OneDomain, v1.OneDomain, v1.OnePerDomain, v1.NoDomains))
	each.Spec.Paused = m.IntN(4) == 0
	m.put(each, testutil.Pool("web"))
	m.in.Gates = oneOf(m, nil, nil, nil, map[string]admission.Gate{v1.DefaultPool: {Answered: true, Reason: v1.ReasonGateClosed}})
}

func (m meddler) movePod() {
	app := fmt.Sprint("app", m.IntN(6))
	m.put(podOf(app, m.IntN(8)).On(oneOf(m, m.names...)).ReadySince(testutil.Now.Add(oneOf(m, time.Second, time.Minute) - time.Hour)))
}

func (m meddler) resizeBudget() {
	m.put(budget(fmt.Sprint("app", m.IntN(6)), m.IntN(4)).Counting(8, 8))
}

func (m meddler) advanceDrains() {
	for _, drain := range m.store.Snapshot().Drains() {
		if verdict := m.verdicts[drain.Name]; verdict.Granted {
			m.put(testutil.DrainBuilder{NodeDrain: drain.DeepCopy()}.InPhase(v1.PhaseDraining).Holding(verdict.Slot))
		} else if drain.Status.Slot != nil && m.IntN(2) == 0 {
			m.edit(drain, func(status *v1.NodeDrainStatus) { status.Phase, status.Slot = v1.PhaseCompleted, nil })
		}
	}
}

func TestAQueueThatIsKeptDecidesAsOneFromScratch(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			names, nodes := manyNodes(90)
			m := meddler{follow(t, nodes...), rand.New(rand.NewPCG(seed, 0)), names}
			m.put(queued(testutil.Request("r", names...).Maintain())...)
			m.changePool()
			for i := range 6 {
				m.put(service(fmt.Sprint("app", i), 1, names[i*7:i*7+8]...)...)
			}
			for range 100 {
				oneOf(m, m.changeNode, m.changeNode, m.changeRequest, m.changeDrain, m.changePool, m.movePod, m.movePod, m.resizeBudget,
					m.advanceDrains, m.advanceDrains, m.show)()
				m.in.Now = m.in.Now.Add(10 * time.Second)
				// The ledger may fail to be stored, or be lost.
				stored := m.cycle().Ledger
				m.in.Ledger = oneOf(m, stored, stored, stored, stored, m.in.Ledger, admission.Ledger{})
			}
		})
	}
}

func TestACycleLooksOnlyAtTheHeadsOfTheQueues(t *testing.T) {
	looksAt := func(count int) []int {
		names, nodes := manyNodes(count)
		f := follow(t, append(nodes, asked(names...)...)...)
		f.in.Ledger = f.cycle().Ledger
		f.put(testutil.Request("r").Drain(names[0]).InPhase(v1.PhaseCompleted))
		decision := f.cycle()
		assert.True(t, decision.Verdicts["r-"+names[3]].Granted)
		return []int{len(decision.Order), len(decision.Verdicts)}
	}
	assert.Equal(t, looksAt(90), looksAt(900))
}

func TestOnlyTheFrontOfAQueueSaysThatItIsPaused(t *testing.T) {
	names, nodes := manyNodes(300)
	annotated := queued(testutil.Request("annotated", names[298]).Aged(0).From(v1.SourceAnnotation))
	f := follow(t, slices.Concat(nodes, asked(names[:298]...), annotated, aged("late", names[299], 0))...)
	f.in.Ledger = f.cycle().Ledger
	f.show()
	before := f.preview()
	f.put(pool("1").Paused())
	paused, changed := 0, 0
	for name, verdict := range f.preview() {
		if verdict.Reason == v1.ReasonPaused {
			paused++
		}
		if verdict != before[name] {
			changed++
		}
	}
	assert.Equal(t, 22, paused, "the one with a slot, twenty more, and one for the later request")
	assert.Less(t, changed, 30)
	assert.Equal(t, v1.ReasonPaused, f.verdicts["late-"+names[299]].Reason)

	f.show()
	snapshot := f.store.Snapshot()
	last := snapshot.Drain("annotated-" + names[298])
	assert.Equal(t, noSlot, last.Status.Reason)
	hold, _ := admission.Explain(snapshot, last, nil, testutil.Now)
	assert.Equal(t, v1.ReasonPaused, hold.Reason)
}

func TestAClosedWindowIsToldToEveryDrain(t *testing.T) {
	names, nodes := manyNodes(90)
	closed := pool("1").With(func(spec *v1.DrainPoolSpec) { spec.Windows = []v1.Window{{Start: "02:00", Duration: "1h"}} })
	for name, verdict := range follow(t, slices.Concat(nodes, with(closed), asked(names...))...).preview() {
		require.Equal(t, v1.ReasonOutsideWindow, verdict.Reason, name)
	}
}

func TestADrainKeepsItsReasonOnlyWhileThatIsTrue(t *testing.T) {
	shows := with(testutil.Request("r").Drain("a2").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason = noBudget }))
	full := slices.Concat(running("a1", v1.PhaseDraining), asked("a2"), shows)
	rules{
		"the slot and the PDB are both taken": {all(full, service("db", 1, "a1", "a2")), outcomes{"r-a2": noBudget}},
		"the PDB is free again":               {all(full, service("db", 1, "b1", "a2")), outcomes{"r-a2": noSlot}},
	}.hold(t)
}

func TestAChangeIsNotLostWithACycleThatPanics(t *testing.T) {
	var queue admission.Queue
	queue.Admit(admission.Input{Snapshot: testutil.Cluster(t, node("a1"), node("a2")), Now: testutil.Now})
	require.Panics(t, func() { queue.Admit(admission.Input{Changed: admission.Changed{"a1": false}, Now: testutil.Now}) })
	decision := queue.Admit(admission.Input{
		Snapshot: testutil.Cluster(t, append(asked("a2"), node("a1").NotReady(), node("a2"))...), Changed: admission.Changed{"a2": false}, Now: testutil.Now,
	})
	assert.Equal(t, outcomes{"r-a2": v1.ReasonOutsideFailures}, outcomesOf(decision))
}
