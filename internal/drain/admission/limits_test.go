package admission_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const granted = v1.Reason("Granted")

// outcomes maps a drain to its verdict's reason, or to granted.
type outcomes map[string]v1.Reason

func outcomesOf(decision admission.Decision) outcomes {
	all := outcomes{}
	for name, verdict := range decision.Verdicts {
		if all[name] = verdict.Reason; verdict.Granted {
			all[name] = granted
		}
	}
	return all
}

// decide makes a cycle over nodes a1 to a3, b1 to b3 and c1 to c3, in the zones a, b and c.
func decide(t *testing.T, ledger admission.Ledger, groups ...testutil.Objects) admission.Decision {
	var nodes testutil.Objects
	for name := range strings.FieldsSeq("a1 a2 a3 b1 b2 b3 c1 c2 c3") {
		nodes = append(nodes, node(name))
	}
	return admission.Admit(admission.Input{Snapshot: testutil.Cluster(t, append(nodes, slices.Concat(groups...)...)...), Ledger: ledger, Now: testutil.Now})
}

func node(name string) testutil.NodeBuilder { return testutil.Node(name).Zone(name[:1]) }

func pool(limit string) testutil.PoolBuilder {
	return testutil.Pool(v1.DefaultPool).MaxUnavailable(limit)
}

func with(objects ...runtime.Object) testutil.Objects { return objects }

// queued returns a request and its drains, all pre-checked.
func queued(request testutil.RequestBuilder) testutil.Objects {
	objects := with(request)
	for _, name := range request.Spec.Nodes {
		objects = append(objects, request.Drain(name).Queued(v1.OutlookClear))
	}
	return objects
}

func asked(nodes ...string) testutil.Objects { return queued(testutil.Request("r", nodes...)) }

func urgent(nodes ...string) testutil.Objects {
	return queued(testutil.Request("u", nodes...).With(func(spec *v1.DrainRequestSpec) { spec.Urgent = true }))
}

// running returns the drain x-name, which holds a slot of the default pool.
func running(name string, phase v1.Phase) testutil.Objects {
	request := testutil.Request("x", name)
	return with(request, request.Drain(name).InPhase(phase).Holding(v1.Slot{Pool: v1.DefaultPool, Domain: name[:1], Group: corev1.LabelTopologyZone}))
}

type rules map[string]struct {
	cluster []testutil.Objects
	want    outcomes
}

func (r rules) hold(t *testing.T) {
	for rule, test := range r {
		t.Run(rule, func(t *testing.T) {
			assert.Equal(t, test.want, outcomesOf(decide(t, admission.Ledger{}, test.cluster...)))
		})
	}
}

func all(groups ...testutil.Objects) []testutil.Objects { return groups }

const (
	noSlot  = v1.ReasonWaitingForSlot
	notYet  = v1.ReasonWaitingForDomain
	outside = v1.ReasonOutsideFailures
)

func TestMaxUnavailable(t *testing.T) {
	rules{
		"one at a time by default":        {all(asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": noSlot}},
		"a percentage rounds down":        {all(with(pool("33%")), asked("a1", "a2", "a3")), outcomes{"r-a1": granted, "r-a2": granted, "r-a3": noSlot}},
		"but is at least one":             {all(with(pool("1%")), asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": noSlot}},
		"it holds across requests":        {all(running("a1", v1.PhaseDraining), asked("a2")), outcomes{"r-a2": noSlot}},
		"a cancelled drain's slot counts": {all(running("a1", v1.PhaseCancelled), asked("a2")), outcomes{"r-a2": noSlot}},
		"each pool has its own": {
			all(with(testutil.Pool("web"), node("a2").Label("pool", "web")), asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": granted},
		},
		"a slot holder that changes pool counts in both": {
			all(with(testutil.Pool("web"), node("a1").Label("pool", "web"), node("a2").Label("pool", "web")), running("a1", v1.PhaseDraining), asked("a2", "a3")),
			outcomes{"r-a2": noSlot, "r-a3": noSlot},
		},
		"one drain of a node evicts at a time":        {all(running("a1", v1.PhaseDraining), urgent("a1")), outcomes{"u-a1": v1.ReasonNodeBusy}},
		"a second drain of a node takes no more room": {all(running("a1", v1.PhaseDrained), asked("a1")), outcomes{"r-a1": granted}},
	}.hold(t)
}

func TestOutsideFailures(t *testing.T) {
	uncounted := pool("1").With(func(spec *v1.DrainPoolSpec) { spec.CountOutsideFailures = new(false) })
	rules{
		"a NotReady node uses up the limit": {all(with(node("b1").NotReady()), asked("a1")), outcomes{"r-a1": outside}},
		"so does someone else's cordon":     {all(with(node("b1").Cordoned()), asked("a1")), outcomes{"r-a1": outside}},
		"or a part of it":                   {all(with(pool("2"), node("b1").Cordoned()), asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": noSlot}},
		"unless the pool says not":          {all(with(uncounted, node("b1").NotReady()), asked("a1")), outcomes{"r-a1": granted}},
		"a node that we drained is none": {
			all(with(node("b1").NotReady().HeldBy(nodestate.Hold{Drain: "old", OutlivesDrain: true})), asked("a1")), outcomes{"r-a1": granted},
		},
		"nor is one that an autoscaler removes": {
			all(with(node("b1").Cordoned().Taint("ToBeDeletedByClusterAutoscaler")), asked("a1")), outcomes{"r-a1": granted},
		},
		"they do not hold back a target that is down": {
			all(with(node("a1").NotReady(), node("b1").NotReady()), asked("a1")), outcomes{"r-a1": granted},
		},
		"a cordoned target is not counted twice": {
			all(with(pool("2"), node("a1").Cordoned()), asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": granted},
		},
	}.hold(t)
}

func TestFailureDomains(t *testing.T) {
	web := func() testutil.PoolBuilder { return testutil.Pool("web") }
	inWeb := node("b1").Label("pool", "web")
	apart := web().With(func(spec *v1.DrainPoolSpec) { spec.FailureDomain.Scope = v1.ScopePool })
	rules{
		"OneDomain keeps to one": {all(with(pool("9")), asked("a1", "a2", "b1")), outcomes{"r-a1": granted, "r-a2": granted, "r-b1": notYet}},
		"OnePerDomain takes one of each": {
			all(with(pool("9").Domains(v1.OnePerDomain)), asked("a1", "a2", "b1")), outcomes{"r-a1": granted, "r-a2": notYet, "r-b1": granted},
		},
		"None ignores them": {all(with(pool("2").Domains(v1.NoDomains)), asked("a1", "b1", "c1")), outcomes{"r-a1": granted, "r-b1": granted, "r-c1": noSlot}},
		"unlabelled nodes share one": {
			all(with(pool("9"), testutil.Node("a1"), testutil.Node("b1")), asked("a1", "b1", "c1")), outcomes{"r-a1": granted, "r-b1": granted, "r-c1": notYet},
		},
		"OneDomain holds across pools": {all(with(web(), inWeb), asked("a1", "b1")), outcomes{"r-a1": granted, "r-b1": notYet}},
		"but not with scope Pool":      {all(with(apart, inWeb), asked("a1", "b1")), outcomes{"r-a1": granted, "r-b1": granted}},
	}.hold(t)
}

func TestTheControlPlane(t *testing.T) {
	planes := with(pool("9"), node("a1").ControlPlane(), node("a2").ControlPlane())
	etcd := testutil.Pod("etcd").Static().On("a2").Unready()
	down := with(node("a2").ControlPlane().NotReady())
	rules{
		"goes one at a time, even when urgent": {all(planes, urgent("a1", "a2")), outcomes{"u-a1": granted, "u-a2": v1.ReasonControlPlaneBusy}},
		"waits for a NotReady peer":            {all(planes, down, urgent("a1")), outcomes{"u-a1": v1.ReasonControlPlaneUnhealthy}},
		"waits for a peer's static pod, and other requests' workers go on": {
			all(planes, with(etcd), asked("a1"), queued(testutil.Request("other", "a3"))), outcomes{"r-a1": v1.ReasonControlPlaneUnhealthy, "other-a3": granted},
		},
		"lets the ill node itself go": {all(planes, down, asked("a2")), outcomes{"r-a2": granted}},
		"is only queueing behind a peer that we took down": {
			all(planes, down, running("a2", v1.PhaseDrained), asked("a1")), outcomes{"r-a1": v1.ReasonControlPlaneBusy},
		},
	}.hold(t)
}

func TestStandstills(t *testing.T) {
	failure := func(inSpec, inStatus bool) testutil.Objects {
		request := testutil.Request("f", "c1").InPhase(v1.RequestFailed).With(func(spec *v1.DrainRequestSpec) { spec.Acknowledged = inSpec })
		return with(request, request.Drain("c1").InPhase(v1.PhaseFailed).With(func(status *v1.NodeDrainStatus) { status.Acknowledged = inStatus }))
	}
	goOn := pool("1").With(func(spec *v1.DrainPoolSpec) { spec.OnFailure = v1.OnFailureContinue })
	cancel := func(spec *v1.DrainRequestSpec) { spec.Cancel = true }
	finished := testutil.Request("r", "a1").InPhase(v1.RequestSucceeded).With(cancel)
	refilled := finished.Drain("a1").Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.DrainedAt = new(testutil.Ago(time.Hour)) })
	rules{
		"a pause starts nothing":                         {all(with(pool("1").Paused()), asked("a1")), outcomes{"r-a1": v1.ReasonPaused}},
		"a failure halts its pool":                       {all(failure(false, false), asked("a1")), outcomes{"r-a1": v1.ReasonHalted}},
		"and no other":                                   {all(failure(false, false), with(testutil.Pool("web"), node("a1").Label("pool", "web")), asked("a1")), outcomes{"r-a1": granted}},
		"until it is acknowledged":                       {all(failure(true, false), asked("a1")), outcomes{"r-a1": granted}},
		"which lasts when the request's flag is cleared": {all(failure(false, true), asked("a1")), outcomes{"r-a1": granted}},
		"onFailure Continue does not halt":               {all(failure(false, false), with(goOn), asked("a1")), outcomes{"r-a1": granted}},
		"a missing node halts the default pool":          {all(with(testutil.Request("f").InPhase(v1.RequestFailed)), asked("a1")), outcomes{"r-a1": v1.ReasonHalted}},
		"urgent passes every limit, pause and halt": {
			all(with(pool("1").Paused(), node("c2").NotReady()), failure(false, false), running("a1", v1.PhaseDraining), urgent("b1")), outcomes{"u-b1": granted},
		},
		"a held node holds up no other": {
			all(asked("a1", "b1"), with(testutil.Request("r").Drain("a1").Queued(v1.OutlookHeld))), outcomes{"r-a1": v1.ReasonNeedsDecision, "r-b1": granted},
		},
		"a cancelled request starts nothing":                                {all(queued(testutil.Request("r", "a1").With(cancel))), outcomes{}},
		"cancel means nothing to a finished request whose node fills again": {all(with(finished, refilled)), outcomes{"r-a1": granted}},
	}.hold(t)
}
