package admission_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func atRevision(revision string) testutil.PoolBuilder {
	return pool("1").With(func(spec *v1.DrainPoolSpec) { spec.Revision = revision })
}

func slotIn(domain string, repair bool) v1.Slot {
	return v1.Slot{Pool: v1.DefaultPool, Domain: domain, Group: corev1.LabelTopologyZone, Repair: repair}
}

// updated returns the finished roll that took these nodes from v1 to v2 two hours ago.
func updated(nodes ...string) testutil.Objects {
	request := testutil.Request("bad", nodes...).Maintain().From(v1.SourceRevision)
	request.Status.FinishedAt = new(testutil.Ago(2 * time.Hour))
	objects := with(request)
	for _, name := range nodes {
		objects = append(objects, node(name).Annotate(v1.RevisionAnnotation, "v2"), request.Drain(name).InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
			status.StartedAt, status.DrainedAt = request.Status.FinishedAt, request.Status.FinishedAt
			status.PreviousRevision, status.Revision, status.Updated = "v1", "v2", true
			status.Baseline = &v1.Baseline{Node: &v1.NodeBaseline{}}
		}))
	}
	return objects
}

func rollback(nodes ...string) testutil.Objects {
	return queued(testutil.Request("r", nodes...).Maintain().From(v1.SourceRevision))
}

func crashing(ordinal int, node string) testutil.PodBuilder {
	return podOf("web", ordinal).On(node).CrashLooping()
}

func repairing(name string, phase v1.Phase) testutil.Objects {
	request := testutil.Request("y", name).Maintain().From(v1.SourceRevision)
	drain := request.Drain(name).InPhase(phase).Holding(slotIn(name[:1], true))
	drain.Status.Revision, drain.Status.Baseline = "v1", &v1.Baseline{Node: &v1.NodeBaseline{}}
	return with(request, drain, node(name).Cordoned())
}

func TestWhichDrainsAreRepairs(t *testing.T) {
	stuck, back := running("b1", v1.PhaseReturning), with(atRevision("v1"))
	unready := func(since time.Duration) testutil.Objects {
		return with(podOf("web", 0).On("a1").Unready().StartedAgo(since))
	}
	slow := with(podOf("web", 1).On("c1").ReadySince(testutil.Now.Add(5*time.Minute - time.Hour)))
	midRoll := updated("a1")
	midRoll[0].(testutil.RequestBuilder).Status.FinishedAt = nil
	quick, fix := with(podOf("web", 1).On("c1").ReadySince(testutil.Now.Add(-time.Hour))), slices.Concat(stuck, with(atRevision("v3")), midRoll, rollback("a1"))
	afterStaging := func(revision string) testutil.Objects {
		staging := testutil.Pool("staging").With(func(spec *v1.DrainPoolSpec) { spec.Revision = "v3" })
		return with(staging, testutil.Node("s1").Label("pool", "staging"), atRevision(revision).With(func(spec *v1.DrainPoolSpec) { spec.After = []string{"staging"} }))
	}
	passes, waits := outcomes{"r-a1": granted}, outcomes{"r-a1": notYet}
	rules{
		"a pod crashes on a node that is set back": {all(stuck, back, updated("a1"), rollback("a1"), with(crashing(0, "a1"))), passes},
		"a pod never becomes Ready":                {all(stuck, back, updated("a1"), rollback("a1"), unready(time.Minute), quick), passes},
		"it has no sibling to go by":               {all(stuck, back, updated("a1"), rollback("a1"), unready(time.Minute)), waits},
		"it fails on other revisions too":          {all(stuck, back, updated("a1"), rollback("a1"), with(crashing(0, "a1"), crashing(1, "c1"))), waits},
		"it has only just started":                 {all(stuck, back, updated("a1"), rollback("a1"), unready(time.Second)), waits},
		"its siblings are as slow":                 {all(stuck, back, updated("a1"), rollback("a1"), unready(time.Minute), slow), waits},
		"it was unready before the update":         {all(stuck, back, updated("a1"), rollback("a1"), unready(3*time.Hour)), waits},
		"the node is under pressure":               {all(stuck, back, updated("a1"), rollback("a1"), with(node("a1").Taint(corev1.TaintNodeDiskPressure))), passes},
		"the node is well":                         {all(stuck, back, updated("a1"), rollback("a1")), waits},
		"it is next month's revision":              {all(stuck, with(atRevision("v3")), updated("a1"), rollback("a1"), unready(time.Minute)), waits},
		"a fix comes in mid-roll":                  {all(fix, unready(time.Minute), quick), passes},
		"nothing says that the pod ever ran":       {all(fix, with(crashing(0, "a1"))), waits},
		"someone has tainted the node since":       {all(fix, with(node("a1").Taint("theirs"))), waits},
		"a fix is tried in staging first":          {all(fix, unready(time.Minute), quick, afterStaging("v3")), outcomes{"r-a1": v1.ReasonWaitingForPool}},
		"a rollback is not":                        {all(fix, unready(time.Minute), quick, afterStaging("v1")), passes},
		"the drain is for no revision":             {all(stuck, back, updated("a1"), asked("a1"), unready(time.Minute)), waits},
	}.hold(t)
}

func TestRepairsAreLimitedOnlyByOneAnother(t *testing.T) {
	broken := append(updated("a1", "a2", "a3", "c1"), atRevision("v1"), crashing(0, "a1"), crashing(1, "a2"), crashing(2, "c1"))
	heldUp := with(testutil.StatefulSet("web", 4), podOf("web", 3).On("b1"), budget("web", 1).Counting(1, 4))
	unproven := with(node("b1"), podOf("api", 0).On("b1").Unready())
	shutOut := with(node("a3").Label("disk", "4").Taint(corev1.TaintNodeDiskPressure), podOf("web", 4).Selects("disk", "4").Unschedulable("taint"))
	rules{
		"they go first, one at a time":           {all(broken, rollback("a3", "c1")), outcomes{"r-c1": granted, "r-a3": notYet}},
		"not all at once":                        {all(broken, rollback("a1", "a2", "c1")), outcomes{"r-a1": granted, "r-a2": noSlot, "r-c1": noSlot}},
		"one domain at a time":                   {all(broken, with(atRevision("v1").MaxUnavailable("3")), rollback("a1", "a2", "c1")), outcomes{"r-a1": granted, "r-a2": granted, "r-c1": noSlot}},
		"behind another":                         {all(broken, repairing("b1", v1.PhaseDraining), rollback("a1")), outcomes{"r-a1": noSlot}},
		"whose node is back":                     {all(broken, repairing("b1", v1.PhaseReturning), with(node("b1")), rollback("a1")), outcomes{"r-a1": granted}},
		"but tainted":                            {all(broken, repairing("b1", v1.PhaseReturning), with(node("b1").Taint("new")), rollback("a1")), outcomes{"r-a1": noSlot}},
		"or with no Ready pod on a new revision": {all(broken, repairing("b1", v1.PhaseReturning), unproven, rollback("a1")), outcomes{"r-a1": noSlot}},
		"not on the one that it had":             {all(broken, updated("b1"), repairing("b1", v1.PhaseReturning), unproven, rollback("a1")), outcomes{"r-a1": granted}},
		"a dead node holds up no other":          {all(broken, with(node("a1").Unreachable()), rollback("a1", "c1")), outcomes{"r-a1": granted, "r-c1": granted}},
		"one more, to open the other's PDB":      {all(broken, repairing("b1", v1.PhaseDraining), heldUp, rollback("a1", "a2")), outcomes{"r-a1": granted, "r-a2": noSlot}},
		"or a routine drain's":                   {all(broken, repairing("b2", v1.PhaseDrained), running("b1", v1.PhaseDraining), heldUp, rollback("a1")), outcomes{"r-a1": granted}},
		"or that of a pod which it shuts out":    {all(broken, repairing("b1", v1.PhaseDraining), heldUp, shutOut, rollback("a3")), outcomes{"r-a3": granted}},
		"past outside failures":                  {all(broken, with(node("b2").NotReady()), rollback("a1", "a3")), outcomes{"r-a1": granted, "r-a3": outside}},
		"not past a pause":                       {all(broken, with(atRevision("v1").Paused()), rollback("a1")), outcomes{"r-a1": v1.ReasonPaused}},
		"a sound node with a slot waits too":     {all(broken, running("a3", v1.PhaseReturning), rollback("a1", "a3")), outcomes{"r-a1": granted, "r-a3": noSlot}},
	}.hold(t)
}

func TestARepairPassesAClosedGateButNoBrokenHook(t *testing.T) {
	objects := slices.Concat(with(node("a1"), node("a2"), atRevision("v1"), crashing(0, "a1")), updated("a1", "a2"), rollback("a1", "a2"))
	for reason, want := range map[v1.Reason]v1.Reason{v1.ReasonGateClosed: granted, v1.ReasonUnhealthy: granted, v1.ReasonHookInvalid: v1.ReasonGateClosed} {
		gates := map[string]admission.Gate{v1.DefaultPool: {Answered: true, Reason: reason}}
		decision := admission.Admit(admission.Input{Snapshot: testutil.Cluster(t, objects...), Gates: gates, Now: testutil.Now})
		assert.Equal(t, outcomes{"r-a1": want, "r-a2": v1.ReasonGateClosed}, outcomesOf(decision), reason)
	}
}
