package plan_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var request = testutil.Request("r").Maintain()

func pool(limit string) testutil.PoolBuilder {
	return testutil.Pool(v1.DefaultPool).MaxUnavailable(limit).With(func(spec *v1.DrainPoolSpec) { spec.Rollout.Steps = []v1.RolloutStep{} })
}

// roll takes n0 to n7. The first four each run a broker, which needs a minute to start and can go nowhere else.
func roll(t *testing.T, more ...testutil.Objects) *plan.Roll {
	t.Helper()
	objects := testutil.Objects{pool("3"), testutil.StatefulSet("broker", 4), testutil.Budget("brokers").Over("broker").MaxUnavailable("1").Counting(4, 4)}
	var nodes []*corev1.Node
	for i := range 8 {
		node := testutil.Worker(fmt.Sprint("n", i))
		if nodes = append(nodes, node.Node); i < 4 {
			node.Label("role", "broker")
			pod := testutil.Pod(fmt.Sprint("broker-", i)).Of("StatefulSet", "broker").On(node.Name).Apart("broker", corev1.LabelHostname)
			pod.Spec.NodeSelector, pod.Spec.TerminationGracePeriodSeconds = map[string]string{"role": "broker"}, new(int64(30))
			objects = append(objects, pod.ReadySince(testutil.Now.Add(-59*time.Minute)))
		}
	}
	facts, err := inspect.Of(nodes, testutil.Plain(append(objects, slices.Concat(more...)...)...)...)
	require.NoError(t, err)
	return plan.New(facts, request.DrainRequest, testutil.Now)
}

var twoMinutesEach = plan.Options{NodeTime: new(2 * time.Minute)}

func job(deadline time.Duration) testutil.Objects {
	pod := testutil.Pod("train-x").OfJob("train").On("n7")
	if deadline > 0 {
		pod.Spec.ActiveDeadlineSeconds = new(int64((time.Hour + deadline).Seconds()))
	}
	return testutil.Objects{pod}
}

func TestAChainOfOnePDBSetsThePace(t *testing.T) {
	got := roll(t).Plan(twoMinutesEach)
	assert.InDelta(t, 4*181, *got.EstimatedSeconds, 2, "a second to stop, two minutes, and a minute to start")
	assert.InDelta(t, 4*180, got.AtLeastSeconds, 2)
	assert.InDelta(t, 4*210, *got.AtMostSeconds, 2)
	assert.Equal(t, "PodDisruptionBudget shop/brokers", got.Pace.Kind+" "+got.Pace.Subject)
	assert.EqualValues(t, 2, got.UsefulMaxUnavailable)

	var starts []string
	for _, step := range got.Steps {
		starts = append(starts, fmt.Sprint(step.Node, "@", step.StartSeconds/60))
	}
	assert.Equal(t, []string{"n0@0", "n4@0", "n5@0", "n6@2", "n7@2", "n1@3", "n2@6", "n3@9"}, starts)
}

func TestAWarmUpAddsToEachStart(t *testing.T) {
	policy := testutil.DrainPolicy("warm", v1.DrainPolicySpec{WarmUp: "10m"})
	assert.InDelta(t, 4*(181+600), *roll(t, testutil.Objects{policy}).Plan(twoMinutesEach).EstimatedSeconds, 2)

	ignoring := pool("3").With(func(spec *v1.DrainPoolSpec) { spec.MaxTeamDelay = "0s" })
	assert.InDelta(t, 4*181, *roll(t, testutil.Objects{policy, ignoring}).Plan(twoMinutesEach).EstimatedSeconds, 2)
}

func TestAnotherLimitCanBeTried(t *testing.T) {
	got := roll(t).Plan(plan.Options{NodeTime: twoMinutesEach.NodeTime, MaxUnavailable: 1})
	assert.InDelta(t, 4*181+4*120, *got.EstimatedSeconds, 4)
	assert.Equal(t, plan.PaceSlots, got.Pace.Kind)
}

func TestEarlierDrainsAndTheSoakCount(t *testing.T) {
	objects := testutil.Objects{pool("3").With(func(spec *v1.DrainPoolSpec) { spec.Soak = "1m" })}
	for i, took := range []time.Duration{3 * time.Minute, 6 * time.Minute, 10 * time.Hour} {
		objects = append(objects, testutil.Request(fmt.Sprint("old", i)).Maintain().Drain("n5").InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
			status.DrainedAt, status.FinishedAt = new(testutil.Ago(took)), new(testutil.Ago(0))
		}))
	}
	got := roll(t, objects).Plan(plan.Options{})
	assert.Equal(t, []plan.Pool{{Name: v1.DefaultPool, MaxUnavailable: 3, NodeSeconds: 300, EarlierDrains: 3}}, got.Pools)
	assert.InDelta(t, 4*361, *got.EstimatedSeconds, 2)
}

func TestAJobSetsThePaceOrMakesItUnknown(t *testing.T) {
	got := roll(t, job(10*time.Hour)).Plan(twoMinutesEach)
	assert.Equal(t, plan.Pace{Kind: plan.PaceJob, Subject: "Job shop/train", Seconds: 36000}, got.Pace)
	assert.InDelta(t, 36120, *got.EstimatedSeconds, 2)
	assert.Less(t, got.AtLeastSeconds, int64(1000), "it may end at any time")
	assert.Equal(t, "n7", got.Steps[7].Node, "it goes last")

	got = roll(t, job(0)).Plan(twoMinutesEach)
	assert.Nil(t, got.EstimatedSeconds)
	assert.Equal(t, []string{"on node n7, Job shop/train is left to finish, and has no deadline"}, got.Unknown)
	assert.Len(t, got.Steps, 8)
}

func TestAPausedPoolOutsideItsWindowIsPlannedAllTheSame(t *testing.T) {
	for length, want := range map[v1.Duration]plan.Window{"10m": {Nodes: 8, Fits: true}, "5m": {Nodes: 6}} {
		closed := pool("3").Paused().With(func(spec *v1.DrainPoolSpec) { spec.Windows = []v1.Window{{Start: "22:00", Duration: length}} })
		got := roll(t, testutil.Objects{closed}).Plan(twoMinutesEach)
		assert.Equal(t, roll(t).Plan(twoMinutesEach).Steps, got.Steps)
		assert.True(t, got.Pools[0].Paused)

		lasts, _ := length.Parse()
		want.Opens = testutil.Now.Add(10 * time.Hour)
		want.Closes = want.Opens.Add(lasts)
		assert.Equal(t, want, *got.Pools[0].Window)
	}
}

func TestTheTimeLeftOfARollUnderWay(t *testing.T) {
	drains := func(startedAgo time.Duration) []*v1.NodeDrain {
		return []*v1.NodeDrain{
			request.Drain("n0").InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
				status.DrainedAt, status.FinishedAt = new(testutil.Ago(2*time.Minute)), new(testutil.Ago(0))
			}).NodeDrain,
			request.Drain("n1").InPhase(v1.PhaseDraining).With(func(status *v1.NodeDrainStatus) { status.StartedAt = new(testutil.Ago(startedAgo)) }).NodeDrain,
			request.Drain("n2").InPhase(v1.PhaseQueued).NodeDrain,
			request.Drain("n7").InPhase(v1.PhaseQueued).NodeDrain,
		}
	}
	left, known := roll(t).Left(drains(time.Minute), testutil.Now)
	assert.True(t, known)
	assert.InDelta(t, 2*181-60, left.Seconds(), 2)

	_, known = roll(t).Left(drains(time.Hour), testutil.Now)
	assert.False(t, known, "a node is long overdue")
	_, known = roll(t, job(0)).Left(drains(time.Minute), testutil.Now)
	assert.False(t, known, "a job has no deadline")
}

func TestALargeRollIsPlayedToItsEnd(t *testing.T) {
	var nodes []*corev1.Node
	for i := range 1000 {
		nodes = append(nodes, testutil.Worker(fmt.Sprint("n", i)).Zone(fmt.Sprint(i%2)).Node)
	}
	facts, err := inspect.Of(nodes, pool("5").DrainPool)
	require.NoError(t, err)
	got := plan.New(facts, request.DrainRequest, testutil.Now).Plan(twoMinutesEach)
	assert.Len(t, got.Steps, 1000)
	assert.InDelta(t, 200*120.3, *got.EstimatedSeconds, 1)
}

func TestTheTimeLeftLearnsThatPodsStopSoonerThanTheyMay(t *testing.T) {
	slow := testutil.Pod("slow").On("n7")
	slow.Spec.TerminationGracePeriodSeconds = new(int64(3600))
	left := func(moved ...v1.MovedPods) float64 {
		first := request.Drain("n6").InPhase(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) {
			status.StartedAt, status.DrainedAt, status.FinishedAt = new(testutil.Ago(9*time.Second)), new(testutil.Ago(0)), new(testutil.Ago(0))
			status.History = &v1.History{Moved: moved}
		})
		left, _ := roll(t, testutil.Objects{slow}).Left([]*v1.NodeDrain{first.NodeDrain, request.Drain("n7").InPhase(v1.PhaseQueued).NodeDrain}, testutil.Now)
		return left.Seconds()
	}
	assert.InDelta(t, 9, left(v1.MovedPods{}), 1)
	assert.InDelta(t, 1800, left(), 1, "an empty node shows nothing")
}
