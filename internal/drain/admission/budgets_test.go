package admission_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const noBudget = v1.ReasonWaitingForBudget

// service returns a healthy StatefulSet with a pod on each node named, under a PDB of this size.
func service(name string, size int, nodes ...string) testutil.Objects {
	return slowService(name, size, 0, nodes...)
}

func slowService(name string, size int, startup time.Duration, nodes ...string) testutil.Objects {
	replicas := int32(len(nodes))
	objects := with(testutil.StatefulSet(name, replicas), budget(name, size).Counting(replicas, replicas))
	for i, node := range nodes {
		objects = append(objects, podOf(name, i).On(node).ReadySince(testutil.Now.Add(startup-time.Hour)))
	}
	return objects
}

func budget(app string, size int) testutil.BudgetBuilder {
	return testutil.Budget(app + "-pdb").Over(app).MaxUnavailable(fmt.Sprint(size))
}

func podOf(app string, ordinal int) testutil.PodBuilder {
	return testutil.Pod(fmt.Sprint(app, "-", ordinal)).Of("StatefulSet", app)
}

func TestADrainStartsOnlyIfItCanMakeProgress(t *testing.T) {
	wide := with(pool("9"))
	// a1 is drained, and the replacement of its pod is not Ready. The PDB's status does not show that yet.
	recovering := running("a1", v1.PhaseDrained)
	recovering[1].(testutil.DrainBuilder).Status.Baseline.Workloads = []v1.MovedWorkload{
		{Kind: "StatefulSet", Namespace: testutil.Namespace, Name: "db", UID: testutil.UID("db"), Ready: 2, Budget: "db-pdb"},
	}
	rules{
		"one PDB of one lets one node go": {
			all(wide, service("db", 1, "a1", "a2", "a3"), asked("a1", "a2", "a3")), outcomes{"r-a1": granted, "r-a2": noBudget, "r-a3": noBudget},
		},
		"a PDB of two lets two": {
			all(wide, service("db", 2, "a1", "a2", "a3"), asked("a1", "a2", "a3")), outcomes{"r-a1": granted, "r-a2": granted, "r-a3": noBudget},
		},
		"a node that does not compete fills a slot": {
			all(with(pool("2")), service("db", 1, "a1", "a2"), asked("a1", "a2", "a3")), outcomes{"r-a1": granted, "r-a2": noBudget, "r-a3": granted},
		},
		"a node with more pods than the PDB allows starts alone": {
			all(wide, service("db", 2, "a1", "a1", "a1", "a2"), asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": noBudget},
		},
		"a node needs room in all of its PDBs": {
			all(wide, service("db", 1, "a1", "a2"), service("mq", 1, "a2", "b1"), running("a1", v1.PhaseDraining), asked("a2")), outcomes{"r-a2": noBudget},
		},
		"a replacement that is not Ready counts": {
			all(wide, service("db", 1, "a1", "a2"), with(podOf("db", 0).On("b1").Unready()), recovering, asked("a2")), outcomes{"r-a2": noBudget},
		},
		"and no longer once it is": {
			all(wide, service("db", 1, "b1", "a2"), recovering, asked("a2")), outcomes{"r-a2": granted},
		},
		"a PDB that no drain has closed holds no node in the queue": {
			all(service("db", 1, "a1", "b1"), with(podOf("db", 1).On("b1").Unready(), budget("db", 1).Counting(1, 2)), asked("a1")), outcomes{"r-a1": granted},
		},
		"a pod that is not Ready takes nothing from its PDB": {
			all(wide, service("db", 2, "a1", "a2", "b1"), with(podOf("db", 1).On("a2").Unready(), budget("db", 2).Counting(2, 3)), asked("a1", "a2")),
			outcomes{"r-a1": granted, "r-a2": granted},
		},
		"an urgent drain waits for no other": {
			all(wide, service("db", 1, "a1", "a2"), running("a1", v1.PhaseDraining), urgent("a2")), outcomes{"u-a2": granted},
		},
		"a later request does not take a PDB that an earlier one is waiting to use": {
			all(wide, service("db", 1, "a1", "a2"), service("mq", 1, "a2", "a3"), running("a1", v1.PhaseDraining), asked("a2"), aged("s", "a3", 0)),
			outcomes{"r-a2": noBudget, "s-a3": noBudget},
		},
		"but a node of the same request does": {
			all(wide, service("db", 1, "a1", "a2"), service("mq", 1, "a2", "a3"), running("a1", v1.PhaseDraining), asked("a2", "a3")),
			outcomes{"r-a2": noBudget, "r-a3": granted},
		},
	}.hold(t)
}

func TestANodeSaysWhichPDBItWaitsFor(t *testing.T) {
	decision := decide(t, admission.Ledger{}, with(pool("9")), service("db", 1, "a1", "a2"), asked("a1", "a2"))
	assert.Contains(t, decision.Verdicts["r-a2"].Message, "PDB shop/db-pdb")
	assert.False(t, reasons.Of(noBudget).TimesOut)
	assert.True(t, decision.Namespaces.Has(testutil.Namespace), "a change to the PDB has to start a cycle")
}

func TestTheLongestChainGoesFirst(t *testing.T) {
	for rule, test := range map[string]struct {
		cluster []testutil.Objects
		want    string
	}{
		"more nodes in turn":           {all(service("db", 1, "a1", "b1"), service("mq", 1, "a2", "a3")), "r-a2"},
		"slower pods":                  {all(service("db", 1, "a1", "a2"), slowService("mq", 1, time.Minute, "a3", "b1")), "r-a3"},
		"a smaller PDB":                {all(service("db", 3, "a1", "a2", "b1"), service("mq", 1, "a3", "b1")), "r-a3"},
		"but it does not pick a zone":  {all(slowService("mq", 1, time.Hour, "b1", "b2"), aged("s", "b1", time.Hour)), "r-a1"},
		"nor beat a higher priority":   {all(service("db", 1, "a1", "a2"), queued(testutil.Request("p", "a3").With(func(spec *v1.DrainRequestSpec) { spec.Priority = 1 }))), "p-a3"},
		"nor one that was asked first": {all(service("db", 1, "a1", "a2"), aged("s", "a3", 2*time.Hour)), "s-a3"},
	} {
		decision := decide(t, admission.Ledger{}, append(test.cluster, asked("a1", "a2", "a3"))...)
		assert.Equal(t, test.want, decision.Order[0], rule)
	}
}

func TestACachedDemandFollowsItsPodsAndPDBs(t *testing.T) {
	f := follow(t, pool("9"), node("a1"), node("a2"), node("b1"))
	f.put(slices.Concat(running("a2", v1.PhaseDraining), asked("a1"), service("db", 2, "a1", "a2", "b1"))...)
	require.True(t, f.preview()["r-a1"].Granted)
	f.put(podOf("db", 2).On("a1"))
	assert.Equal(t, noBudget, f.preview()["r-a1"].Reason, "a pod has landed")
	f.put(budget("db", 2).Over("other").Stale())
	assert.True(t, f.preview()["r-a1"].Granted, "the PDB was edited")
}

func TestAStartupIsNeverNegativeAndALateRestartIsNone(t *testing.T) {
	for readyAfter, want := range map[time.Duration]time.Duration{6 * time.Second: 6 * time.Second, -time.Second: 0, 59 * time.Minute: 59 * time.Minute, 24 * time.Hour: 0} {
		pod := testutil.Pod("p").ReadySince(testutil.Now.Add(readyAfter - time.Hour)).Edit(func(pod *corev1.Pod) { pod.Spec.NodeName = "a1" })
		startup, known := testutil.Cluster(t, pod).PodsOn("a1")[0].Startup()
		assert.Equal(t, want, startup)
		assert.Equal(t, readyAfter < time.Hour, known)
	}
}
