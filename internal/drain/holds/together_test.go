package holds_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestPodsThatCanOnlyMoveTogether(t *testing.T) {
	once, many := testutil.Volume("data", corev1.ReadWriteOnce), testutil.Volume("data", corev1.ReadWriteMany)
	db := func() testutil.PodBuilder { return testutil.Pod("db-0").Of("StatefulSet", "db").Mounts("data") }
	backup := func() testutil.PodBuilder { return testutil.Pod("backup").OfJob("backup").Mounts("data") }
	web := func(name string) testutil.PodBuilder { return testutil.Pod(name).Mounts("data") }
	closed, allowsOne := testutil.Budget("b").MaxUnavailable("1").Counting(1, 2), testutil.Budget("b").MaxUnavailable("1").Counting(2, 2)
	never := testutil.Budget("b").MaxUnavailable("0").Counting(1, 1)
	follower, job := testutil.Pod("db-0").Of("StatefulSet", "db").Near("web", corev1.LabelHostname), testutil.Pod("train").OfJob("train").Label("app", "train")
	device := func(pod testutil.PodBuilder) testutil.PodBuilder {
		return pod.Edit(func(pod *corev1.Pod) {
			pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{ResourceClaimName: new("gpu")}}
		})
	}
	cases{
		"a database and its backup":         {with(once, db(), backup()), "db-0: waits: it shares the ReadWriteOnce volume data with Job shop/backup"},
		"once that has ended":               {with(once, db(), backup().InPhase(corev1.PodSucceeded)), ""},
		"a volume for many nodes":           {with(many, db(), backup()), ""},
		"both are free to go":               {with(once, db(), web("web-0")), ""},
		"the other is shutting down":        {with(once, db(), web("web-0").Terminating()), ""},
		"the other waits for its PDB":       {with(once, db(), web("web-0"), closed), "db-0: waits"},
		"the other is in a later wave":      {with(once, db(), web("web-0").Critical()), "db-0: waits"},
		"the other stays":                   {with(once, db(), web("web-0").Annotate(v1.ActionAnnotation, "Skip")), "db-0: blocked: .*which stays on the node"},
		"their PDB lets only one go":        {with(once, web("web-0"), web("web-1"), allowsOne), "web-0: blocked: .*all 2 go at once\nweb-1: blocked"},
		"the volume is in use on two nodes": {with(once, web("web-0"), web("web-1"), web("web-2").On("n2"), allowsOne), ""},
		"a device":                          {with(device(testutil.Pod("web-0")), device(testutil.Pod("train").OfJob("train"))), "web-0: waits: .*ResourceClaim gpu"},
		"an affinity to a pod that waits":   {with(follower, testutil.Pod("web-0"), closed), "db-0: waits: it has to run beside StatefulSet shop/web"},
		"which another node has too":        {with(follower, testutil.Pod("web-0"), testutil.Pod("web-1").On("n2"), closed), ""},
		"a pod that can run only here":      {with(testutil.Pod("web-0").Selects(corev1.LabelHostname, "n1"), job), "web-0: waits: .*which waits for Job shop/train"},
		"or for a blocked pod":              {with(testutil.Pod("db-0").Of("StatefulSet", "db").Selects(corev1.LabelHostname, "n1"), testutil.Pod("web-0"), never), "db-0: waits: .*which waits for StatefulSet shop/web"},
		"with no job to wait for":           {with(testutil.Pod("web-0").Selects(corev1.LabelHostname, "n1")), ""},
		"any other does not wait for a job": {with(testutil.Pod("web-0"), job), ""},
	}.hold(t, holds.Together)
}

func TestSiblingsThatShareAVolumeAreNotKeptApart(t *testing.T) {
	for mode, kept := range map[corev1.PersistentVolumeAccessMode]int{corev1.ReadWriteOnce: 0, corev1.ReadWriteMany: 1} {
		in := input(t, testutil.Volume("data", mode), testutil.StatefulSet("web", 2), testutil.Pod("web-0").Mounts("data"), testutil.Pod("web-1").Mounts("data"))
		assert.Len(t, holds.LastReady(in, in.Pods), kept, mode)
	}
}

func TestAPodThatHasJustBeenEvictedIsNotTheOneToKeep(t *testing.T) {
	in := input(t, testutil.StatefulSet("web", 2), testutil.Pod("web-0"), testutil.Pod("web-1"))
	in.Removed = sets.New(testutil.UID("web-0"))
	assert.Equal(t, []*cluster.Pod{in.Pods[1].Pod}, holds.LastReady(in, in.Pods))
	in.Removed, in.Leaving = nil, map[types.UID]string{testutil.UID("web-0"): "n1"}
	assert.Equal(t, []*cluster.Pod{in.Pods[1].Pod}, holds.LastReady(in, in.Pods), "nor one that may have been")
}

func TestAFailedPodIsNoSibling(t *testing.T) {
	in := input(t, testutil.Pod("vm-a").OfOperator("vm"), testutil.Pod("vm-b").OfOperator("vm").On("n2").InPhase(corev1.PodFailed))
	assert.Empty(t, holds.LastReady(in, in.Pods))
}

func TestForceLetsPodsUnderOnePDBGoTogether(t *testing.T) {
	in := input(t, testutil.Volume("data", corev1.ReadWriteOnce), testutil.Budget("b").MaxUnavailable("1").Counting(2, 2),
		testutil.Pod("web-0").Mounts("data"), testutil.Pod("web-1").Mounts("data"))
	in.Policy.ForceAt = testutil.Now
	assert.Empty(t, holds.Together(checked(in)))
}

func TestASiblingThatMayGoDownWithItsHostKeepsNothingUp(t *testing.T) {
	request := testutil.Request("x", "n2").Maintain()
	drain := request.Drain("n2").InPhase(v1.PhaseDrained).Holding(v1.Slot{})
	drain.Status.Exceptions = &v1.PodList{Count: 1, Pods: []v1.PodEntry{{Namespace: testutil.Namespace, Name: "web-1", UID: testutil.UID("web-1")}}}
	in := input(t, testutil.StatefulSet("web", 2), testutil.Pod("web-0"), testutil.Pod("web-1").On("n2"), request, drain)
	assert.Len(t, holds.LastReady(in, in.Pods), 1)

	for allowed, held := range map[string]int{"1": 2, "2": 1, "3": 0} {
		in = input(t, testutil.Pod("web-0"), testutil.Pod("web-2"), testutil.Pod("web-1").On("n2"), request, drain, testutil.Budget("b").MaxUnavailable(allowed).Counting(3, 3))
		assert.Len(t, holds.SpareForExposed(in, in.Pods), held, "nor does it leave a PDB its room")
	}

	request.Spec.PodResource = "nvidia.com/gpu"
	in = input(t, testutil.StatefulSet("web", 2), testutil.Pod("web-0"), testutil.Pod("web-1").On("n2"), request, drain)
	assert.Empty(t, holds.LastReady(in, in.Pods), "work on a device does not touch it")
}

func TestForceTakesAPinnedPodPastABlockerThatStays(t *testing.T) {
	skipped := testutil.Pod("db-0").Of("StatefulSet", "db").Annotate(v1.ActionAnnotation, "Skip")
	in := input(t, testutil.Worker("n1").Label("disk", "ssd"), testutil.Pod("web-0").Selects("disk", "ssd"), skipped, testutil.Request("r", "n1").Maintain())
	blocker := []v1.Finding{{Severity: v1.SeverityBlocker, Pods: []string{"shop/db-0"}}}
	in.Findings = blocker
	assert.Len(t, holds.Together(in), 1)
	in.Policy.ForceAt = testutil.Now
	in = checked(in)
	in.Findings = blocker
	assert.Empty(t, holds.Together(in))
}
