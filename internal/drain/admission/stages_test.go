package admission_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestControlPlaneNodesGoBeforeWorkers(t *testing.T) {
	const later = v1.ReasonControlPlaneBusy
	master := with(node("c1").ControlPlane(), pool("9"))
	ofRevision := func(name, node string) testutil.Objects {
		request := testutil.Request(name, node)
		request.Annotations = map[string]string{v1.PoolAnnotation: v1.DefaultPool}
		return queued(request)
	}
	underWay := with(testutil.Request("r").Drain("c1").InPhase(v1.PhaseDrained).Holding(v1.Slot{Pool: "masters", ControlPlane: true}))
	uncreated := testutil.Request("r", "a1")
	uncreated.Status.Targets = []v1.Target{{Name: "c1"}}
	rules{
		"in one request":              {all(master, asked("a1", "c1")), outcomes{"r-c1": granted, "r-a1": later}},
		"in one pool's revision":      {all(master, ofRevision("p", "a1"), ofRevision("q", "c1")), outcomes{"q-c1": granted, "p-a1": later}},
		"until its slot is free":      {all(master, asked("a1", "c1"), underWay), outcomes{"r-a1": later}},
		"before it has a NodeDrain":   {all(master, queued(uncreated)), outcomes{"r-a1": later}},
		"not across requests":         {all(master, asked("a1"), aged("s", "c1", 0)), outcomes{"r-a1": granted, "s-c1": notYet}},
		"not in one that cannot wait": {all(master, urgent("a1", "c1")), outcomes{"u-a1": granted, "u-c1": granted}},
	}.hold(t)
}

func TestStuckNodesGoLast(t *testing.T) {
	const last = v1.ReasonGoesLast
	slow := with(testutil.Request("r").Drain("a1").Queued(v1.OutlookSlow))
	closed := append(service("db", 0, "a1", "c1"), slow...)
	job := func(deadline int64) testutil.Objects {
		return append(with(testutil.Pod("train").OfJob("train").On("a1").Edit(func(pod *corev1.Pod) {
			if deadline > 0 {
				pod.Spec.ActiveDeadlineSeconds = &deadline
			}
		})), slow...)
	}
	postgres := with(
		testutil.Pod("pg-1").OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg").On("a1"), testutil.Pod("pg-2").OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg").On("c1"),
		testutil.Budget("pg-primary").Over("pg").OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg").MinAvailable("2").Counting(2, 2),
	)
	unimportant := queued(testutil.Request("p", "b1").With(func(spec *v1.DrainRequestSpec) { spec.Priority = -1 }))
	inA := turnOf("a", 0)
	rules{
		"a PDB that never opens, across zones":       {all(asked("a1", "b1"), closed), outcomes{"r-a1": last, "r-b1": granted}},
		"a job with no end":                          {all(asked("a1", "b1"), job(0)), outcomes{"r-a1": last, "r-b1": granted}},
		"a job that outlasts the timeout":            {all(asked("a1", "b1"), job(100*3600)), outcomes{"r-a1": last, "r-b1": granted}},
		"not a job that ends in time":                {all(asked("a1", "b1"), job(3660)), outcomes{"r-a1": notYet, "r-b1": granted}},
		"not an operator's PDB":                      {all(asked("a1", "b1"), postgres, slow), outcomes{"r-a1": notYet, "r-b1": granted}},
		"behind the control plane too":               {all(asked("a1", "b1"), closed, with(node("b1").ControlPlane())), outcomes{"r-a1": last, "r-b1": granted}},
		"but no worker passes a stuck control plane": {all(asked("a1", "b1"), closed, with(node("a1").ControlPlane())), outcomes{"r-a1": granted, "r-b1": v1.ReasonControlPlaneBusy}},
		"it starts once it is the only one":          {all(asked("a1"), closed), outcomes{"r-a1": granted}},
		"priority still comes first":                 {all(asked("a1"), closed, unimportant), outcomes{"r-a1": granted, "p-b1": notYet}},
		"so does a request made well before":         {all(asked("a1"), closed, aged("s", "b1", 0)), outcomes{"r-a1": granted, "s-b1": notYet}},
	}.hold(t)

	t.Run("even in the zone whose turn it is", func(t *testing.T) {
		assert.Equal(t, outcomes{"r-a1": last, "r-b1": granted}, outcomesOf(decide(t, inA, asked("a1", "b1"), closed)))
	})
}
