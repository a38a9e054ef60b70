package simulation

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	rollplan "github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var busyFleets = flag.Int("busy-fleets", 1, "how many fleets of each kind are rolled that are full of jobs")

// batchKind is what the seeded fleets of one row of the report have in common.
type batchKind struct {
	jobsPerNode int
	zones       []string
	// A job's length is drawn from between these, as likely to be in any one octave as in another.
	shortest, longest time.Duration
	// hasDeadlines has each job say when it will end, which plan needs.
	hasDeadlines bool
}

func (k batchKind) String() string {
	return fmt.Sprintf("jobs=%d,zones=%d,longest=%s", k.jobsPerNode, len(k.zones), k.longest)
}

// busyFleet always has more jobs waiting, so one starts wherever an open node has room. Services need no CPU, and run among them.
type busyFleet struct {
	*fleet
	batchKind
	limit int
	// lengths has dice of its own, so that a seed has the same jobs with and without closing ahead.
	lengths *rand.Rand
	endsAt  map[string]time.Time
	// bound is a time that no roll could beat without evicting a job.
	bound time.Duration

	// lost adds up, in node-hours, the capacity that had no job. idle is how many nodes' worth has had none since counted.
	lost, idle float64
	counted    time.Time
	// closed has the nodes that were at the last step. The times are when each trouble began, or zero.
	closed                    sets.Set[string]
	excessSince, pendingSince time.Time
}

func newBusyFleet(kind batchKind, seed uint64, story *strings.Builder) *busyFleet {
	f := &busyFleet{fleet: newFleet(seed, story), batchKind: kind, lengths: rand.New(rand.NewPCG(seed, 1)), endsAt: map[string]time.Time{}}
	f.limit, f.nodeTime, f.capacity = 1+int(seed)%3, 10*time.Minute, 100
	for _, name := range f.addNodes(9+3*f.dice.IntN(3), kind.zones...) {
		f.offerCPUs(f.nodes.get(name))
	}
	for i := range 1 + f.dice.IntN(3) {
		f.add(&app{name: fmt.Sprint("app", i), replicas: 2 + f.dice.Int32N(4), size: 1, startup: time.Duration(2+f.dice.IntN(30)) * time.Second})
	}
	f.bound = f.lowerBound(f.limit)
	for _, node := range f.nodes.rows {
		for range kind.jobsPerNode {
			f.bound = max(f.bound, f.submit(node, f.lengths.Float64())+f.nodeTime)
		}
	}
	f.counted, f.beforeStep = f.now, f.runBatch
	return f
}

// submit starts a job of which a part has run already, and returns how long it has left.
func (f *busyFleet) submit(node *corev1.Node, done float64) time.Duration {
	length := time.Duration(float64(f.shortest) * math.Pow(float64(f.longest)/float64(f.shortest), f.lengths.Float64())).Truncate(time.Second)
	started := f.stamp().Add(-time.Duration(done * float64(length)).Truncate(time.Second))
	pod := f.startJob(node, nodeCPUs/f.jobsPerNode, started, func(pod *corev1.Pod) {
		if f.hasDeadlines {
			pod.Spec.ActiveDeadlineSeconds = new(int64(length.Seconds()))
		}
	})
	f.endsAt[pod.Name] = started.Add(length)
	return f.endsAt[pod.Name].Sub(f.now)
}

func (f *busyFleet) runBatch(isDue func(time.Time) bool) {
	if f.now.After(f.counted) {
		// Time passes only once everything has come to rest.
		f.judgeWhatLasted()
	}
	f.lost, f.idle, f.counted = f.lost+f.idle*f.now.Sub(f.counted).Hours(), 0, f.now
	f.judgeTurns()
	for _, pod := range jobPods(f.world) {
		if isDue(f.endsAt[pod.Name]) {
			f.pods.purge(pod)
		}
	}
	for _, node := range f.nodes.rows {
		for isOpen(node) && f.idleShare(node) > 0 {
			f.submit(node, 0)
		}
		f.idle += f.idleShare(node)
	}
	// fleet.run looks only an hour ahead.
	isDue(f.now.Truncate(time.Hour).Add(time.Hour))
}

// judgeWhatLasted is about the state that the fleet has been in since it was last counted.
func (f *busyFleet) judgeWhatLasted() {
	hasLasted := func(since *time.Time, holds bool, limit time.Duration) bool {
		if !holds {
			*since = time.Time{}
		} else if since.IsZero() {
			*since = f.counted
		}
		return holds && f.now.Sub(*since) > limit
	}
	// Each job that ends may begin another excess before the last is over.
	if over := f.poolOverItsBound(); hasLasted(&f.excessSince, over != "", 3*excessTime) {
		f.breach("25: more than maxUnavailable stays idle on closed nodes", over)
	}
	isPending := slices.ContainsFunc(f.pods.rows, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" })
	if hasLasted(&f.pendingSince, isPending && len(f.closed) > 0, 5*moment) {
		f.breach("25: a service waits for a closed node", f.describeAll())
	}
}

// judgeTurns looks at the nodes that have just been closed. A zone holds the turn with a node that is closed or cordoned, unless
// a job on that has run for an hour, or is known to need another.
func (f *busyFleet) judgeTurns() {
	isLong := func(pod *corev1.Pod) bool {
		return isRunningJob(pod) && (f.now.Sub(pod.Status.StartTime.Time) >= time.Hour || f.hasDeadlines && f.endsAt[pod.Name].Sub(f.now) > time.Hour)
	}
	earlier, atWork, holding := f.closed, sets.New[string](), sets.New[string]()
	f.closed = sets.New[string]()
	for _, node := range f.nodes.rows {
		if zone := node.Labels[corev1.LabelTopologyZone]; earlier.Has(node.Name) || node.Spec.Unschedulable {
			if atWork.Insert(zone); !isOpen(node) && !slices.ContainsFunc(f.podsOn(node.Name), isLong) {
				holding.Insert(zone)
			}
		}
	}
	for _, node := range f.nodes.rows {
		if !isClosedAhead(node) {
			continue
		}
		if f.closed.Insert(node.Name); len(holding) > 0 && !atWork.Has(node.Labels[corev1.LabelTopologyZone]) {
			f.breach("25: a node is closed in another domain's turn", node.Name)
		}
	}
}

func (f *busyFleet) pool(closeAhead string) *v1.DrainPool {
	return testutil.Pool(v1.DefaultPool).MaxUnavailable(fmt.Sprint(f.limit)).With(func(spec *v1.DrainPoolSpec) {
		spec.CloseAhead, spec.Rollout.Steps = new(intstr.Parse(closeAhead)), []v1.RolloutStep{}
	}).DrainPool
}

// rollAmongJobs maintains every node, and returns how long that took.
func (f *busyFleet) rollAmongJobs(closeAhead string) time.Duration {
	defer f.stop()
	must(f.pools.create(f.pool(closeAhead)))
	f.askForAll()
	f.elect()
	began, hasFinished := f.now, func() bool { return f.requests.rows[0].Status.Phase.Finished() }
	for !f.run(2*time.Hour, hasFinished, func() {}) {
		if f.now.Sub(began) > 2*time.Duration(len(f.nodes.rows))*(f.longest+f.nodeTime) {
			f.breach("10: a roll does not finish", f.describeAll())
		}
	}
	if slices.ContainsFunc(f.nodes.rows, isClosedAhead) {
		f.breach("6: something is left on a Node", "the taint of a closing")
	}
	return f.now.Sub(began)
}

// mustRoll tells the story of a roll that breaks a promise.
func mustRoll(t *testing.T, kind batchKind, seed uint64, closeAhead string) (*busyFleet, time.Duration) {
	f := newBusyFleet(kind, seed, nil)
	took := f.rollAmongJobs(closeAhead)
	if f.broken != nil {
		var story strings.Builder
		newBusyFleet(kind, seed, &story).rollAmongJobs(closeAhead)
		require.Fail(t, fmt.Sprintf("%v, seed %d, closeAhead %s", kind, seed, closeAhead), story.String())
	}
	return f, took
}

// sample has one figure of each fleet.
type sample []float64

func (s sample) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s sample) String() string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", s.median(), slices.Min(s), slices.Max(s))
}

var (
	oneZone, threeZones = []string{"a"}, []string{"a", "b", "c"}

	batchKinds = []batchKind{
		{jobsPerNode: 1, zones: oneZone, shortest: time.Hour, longest: 48 * time.Hour},
		{jobsPerNode: 1, zones: threeZones, shortest: time.Hour, longest: 48 * time.Hour},
		{jobsPerNode: 4, zones: oneZone, shortest: time.Hour, longest: 48 * time.Hour},
		{jobsPerNode: 4, zones: threeZones, shortest: time.Hour, longest: 48 * time.Hour},
		{jobsPerNode: 2, zones: threeZones, shortest: 5 * time.Minute, longest: 50 * time.Minute},
	}
)

// The times are simulated, so they are the same on any machine.
func TestClosingAheadShortensTheRollsOfBusyFleets(t *testing.T) {
	t.Parallel()
	for _, kind := range batchKinds {
		t.Run(kind.String(), func(t *testing.T) {
			medians := map[string]float64{}
			for _, closeAhead := range []string{"100%", "0"} {
				var overBound, lost, idle sample
				for seed := range uint64(*busyFleets) {
					f, took := mustRoll(t, kind, seed+1, closeAhead)
					assert.Equal(t, closeAhead != "0", f.reached["a node is closed ahead"])
					overBound, lost = append(overBound, took.Seconds()/f.bound.Seconds()), append(lost, f.lost/float64(len(f.nodes.rows)))
					idle = append(idle, f.lost/took.Hours()/float64(f.limit))
				}
				t.Logf("closeAhead %4s: time / bound %v; hours lost a node %v; mean idle nodes / maxUnavailable %v", closeAhead, overBound, lost, idle)
				medians[closeAhead] = overBound.median()
			}
			assert.Less(t, medians["100%"], medians["0"])
		})
	}
}

// plan cannot know the jobs that are yet to start, and takes them to be like those that run now.
func TestPlanForeseesTheRollOfABusyFleet(t *testing.T) {
	t.Parallel()
	for _, kind := range batchKinds {
		kind.hasDeadlines = true
		t.Run(kind.String(), func(t *testing.T) {
			var ratios sample
			for seed := range uint64(*busyFleets) {
				estimate := newBusyFleet(kind, seed+1, nil).estimate(t)
				_, took := mustRoll(t, kind, seed+1, "100%")
				ratios = append(ratios, float64(estimate)/took.Seconds())
			}
			t.Logf("estimate / time %v", ratios)
			assert.InDelta(t, 1, ratios.median(), 0.5)
		})
	}
}

func (f *busyFleet) estimate(t *testing.T) (seconds int64) {
	objects := append(slices.Clone(f.workloads), f.pool("100%"), testutil.Pod("next").OfJob("next").Unschedulable("no room").Pod)
	for _, pod := range f.pods.rows {
		objects = append(objects, pod)
	}
	for _, budget := range f.budgets.rows {
		objects = append(objects, budget)
	}
	facts, err := inspect.Of(f.nodes.rows, objects...)
	require.NoError(t, err)
	foreseen := rollplan.New(facts, testutil.Request("roll").Maintain().DrainRequest, f.now).Plan(rollplan.Options{NodeTime: &f.nodeTime})
	require.NotNil(t, foreseen.EstimatedSeconds, foreseen.Unknown)
	return *foreseen.EstimatedSeconds
}

// In this fleet a zone's last node gives up its slot while it waits for a short job.
func TestANodeThatStandsAsideKeepsTheNextZoneOpen(t *testing.T) {
	t.Parallel()
	f, _ := mustRoll(t, batchKinds[len(batchKinds)-1], 9, "100%")
	assert.True(t, f.reached["a drain stands aside"])
}
