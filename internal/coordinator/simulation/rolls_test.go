package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var fleets = flag.Int("fleets", 12, "how many random fleets each test of rolls plays")

func newFleet(seed uint64, story *strings.Builder) *fleet {
	w := newWorld(rand.NewPCG(seed, scatter), story)
	w.calm = true
	f := &fleet{world: w, nodeTime: 30 * time.Second, replaced: map[types.UID]bool{}}
	f.maintain = f.release
	return f
}

func (f *fleet) addNodes(count int, zones ...string) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("n%02d", i))
		must(f.nodes.create(testutil.Node(names[i]).Zone(zones[i%len(zones)]).Node))
	}
	return names
}

// someOf returns a random part of the names.
func (f *fleet) someOf(names []string, count int) []string {
	names = slices.Clone(names)
	f.dice.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:count]
}

// roll maintains every node, and returns how long that took. meanwhile is called between steps.
func (f *fleet) roll(limit int, meanwhile func()) (took time.Duration) {
	defer f.stop()
	must(f.pools.create(testutil.Pool(v1.DefaultPool).MaxUnavailable(fmt.Sprint(limit)).DrainPool))
	f.askForAll()
	f.elect()

	began := f.now
	hasFinished := func() bool {
		// A wait of an hour for anything is a deadlock.
		if slices.ContainsFunc(f.drains.rows, isDegraded) {
			f.breach("10: a roll does not finish", f.unfinished())
		}
		return f.requests.rows[0].Status.Phase.Finished()
	}
	if !f.run(24*time.Hour, hasFinished, meanwhile) {
		f.breach("10: a roll does not finish", f.unfinished())
	}
	return f.now.Sub(began)
}

func (w *world) askForAll() {
	request := testutil.Request("roll").Maintain().DrainRequest
	for _, node := range w.nodes.rows {
		request.Spec.Nodes = append(request.Spec.Nodes, node.Name)
	}
	must(w.requests.create(request))
}

// run reports whether something comes about within a time. It does not if there is nothing left to wait for.
func (f *fleet) run(within time.Duration, isDone func() bool, meanwhile func()) bool {
	for end, rounds := f.now.Add(within), 0; f.broken == nil && !isDone(); rounds++ {
		if rounds > maxRounds*len(f.nodes.rows)*10 {
			f.breach("6: the reconciles never stop", f.describeAll())
		}
		version, l := f.version, f.leaders[0]
		next := f.step()
		l.work()
		f.judgeLimits()
		if f.version != version {
			meanwhile()
			continue
		}
		if due, found := l.nextDue(time.Hour); found && (next.IsZero() || due.Before(next)) {
			next = due
		}
		switch {
		case l.isBehind():
		case next.IsZero() || next.After(end):
			return false
		case next.After(f.now):
			f.now = next
		}
	}
	return true
}

// describeAll says what each drain waits for, and how each pod is doing.
func (f *fleet) describeAll() string {
	var lines []string
	for _, drain := range f.drains.rows {
		lines = append(lines, fmt.Sprint(describeDrain{drain}, ": ", drain.Status.Message))
	}
	for _, pod := range f.pods.rows {
		lines = append(lines, fmt.Sprintf("pod %s on %q, Ready: %v", pod.Name, pod.Spec.NodeName, isServing(pod)))
	}
	return strings.Join(lines, "\n")
}

// playFleets returns how many fleets reached each state.
func playFleets(t *testing.T, count int, play func(uint64, *strings.Builder) *fleet) map[string]int {
	reached := map[string]int{}
	for seed := range uint64(count) {
		f := play(seed, nil)
		if f.broken != nil {
			var story strings.Builder
			play(seed, &story)
			require.Fail(t, "seed "+fmt.Sprint(seed), story.String())
		}
		for state := range f.reached {
			reached[state]++
		}
	}
	return reached
}

// isBehind reports whether a leader has work left that takes no time.
func (l *leader) isBehind() bool {
	for i, kind := range l.watched {
		if l.watches[i].seen < len(kind.log) {
			return true
		}
	}
	return len(l.stopped) > 0
}

// tightFleet can be rolled one node at a time, from any state, and only just: the other nodes have room for one
// node's pods, and an app that needs all of its nodes has one pod on each.
func tightFleet(seed uint64, story *strings.Builder) *fleet {
	f := newFleet(seed, story)
	names := f.addNodes(4+f.dice.IntN(3), "a")
	for i := range pick(f.world, []int{0, 0, 1, 3}) {
		on := f.someOf(names, 2+f.dice.IntN(len(names)-1))
		f.add(&app{name: fmt.Sprint("set", i), replicas: int32(len(on)), size: 1, startup: 5 * time.Second, onEachOf: on})
	}
	f.capacity, f.packed = 3+f.dice.IntN(2), f.chance(70)
	for i, room := 0, int32((len(names)-1)*f.capacity); room > 1; i++ {
		a := &app{name: fmt.Sprint("app", i), replicas: min(room, int32(f.capacity-f.dice.IntN(5)/4)), size: 1, startup: 5 * time.Second}
		f.add(a)
		room -= a.replicas
	}
	return f
}

func (f *fleet) changeLeader() {
	if f.chance(2) {
		f.tell("the leader dies")
		f.leaders[0].die()
		f.elect()
	}
}

// disturb changes the leader, and moves pods as a descheduler would.
func (f *fleet) disturb() {
	f.changeLeader()
	if pod := pick(f.world, f.pods.rows); f.chance(5) && pod.Status.Phase == corev1.PodRunning && f.appOf(pod) != nil {
		f.tell("someone evicts %s", pod.Name)
		f.evictAsAnyone(pod)
	}
}

func (f *fleet) evictAsAnyone(pod *corev1.Pod) {
	if f.budgets.get(pod.Labels["app"]).Status.DisruptionsAllowed > 0 {
		f.pods.delete(pod)
		f.countBudget(pod.Labels["app"], f.appOf(pod).replicas)
	}
}

func TestARollThatCanFinishOneNodeAtATimeFinishesAtAnyLimit(t *testing.T) {
	t.Parallel()
	play := func(seed uint64, story *strings.Builder) *fleet {
		f := tightFleet(seed, story)
		f.calm, f.stopping, f.losing, f.delaying = false, pick(f.world, []int{0, 25}), pick(f.world, []int{0, 10}), pick(f.world, []int{0, 30})
		f.roll(1+int(seed)%len(f.nodes.rows), f.disturb)
		if phase := f.requests.rows[0].Status.Phase; phase != v1.RequestSucceeded {
			f.breach("10: a roll does not succeed", string(phase))
		}
		return f
	}
	yielded := playFleets(t, 2**fleets, play)["Queued Yielded"]
	t.Logf("In %d of %d rolls a drain had to yield.", yielded, 2**fleets)
	assert.NotZero(t, yielded)
}

func TestSixSetsOnSixNodesNeverNeedToYield(t *testing.T) {
	f := newFleet(1, nil)
	names := f.addNodes(6, "a")
	for i := range 6 {
		f.add(&app{name: fmt.Sprint("set", i), replicas: 6, size: 1, startup: 5 * time.Second, onEachOf: names})
	}
	f.roll(3, func() {})
	assert.Nil(t, f.broken)
	assert.True(t, f.reached["Queued WaitingForBudget"])
	assert.False(t, f.reached["Queued Yielded"] || f.reached["an eviction is refused"])
}

// roomyFleet has three zones, slow apps that keep to nodes of their own, and quicker ones on top of those.
func roomyFleet(seed uint64) *fleet {
	f := newFleet(seed, nil)
	names := f.addNodes(12+3*f.dice.IntN(5), "a", "b", "c")
	f.capacity = 100
	for i := range 1 + f.dice.IntN(3) {
		on := f.someOf(names, 3+f.dice.IntN(7))
		f.add(&app{name: fmt.Sprint("set", i), replicas: int32(len(on)), size: 1, startup: time.Duration(20+f.dice.IntN(100)) * time.Second, onEachOf: on})
	}
	for i := range 2 + f.dice.IntN(4) {
		f.add(&app{name: fmt.Sprint("app", i), replicas: 4 + f.dice.Int32N(12), size: 1 + f.dice.Int32N(3), startup: time.Duration(2+f.dice.IntN(30)) * time.Second})
	}
	return f
}

// The times are simulated, so they are the same on any machine.
func TestRandomFleetsRollCloseToTheirLowerBound(t *testing.T) {
	t.Parallel()
	var ratios []float64
	// These two lose the most time to pods that land on nodes which have yet to be drained.
	seeds := sets.New[uint64](88, 154)
	for seed := range uint64(*fleets) {
		seeds.Insert(seed)
	}
	for seed := range seeds {
		f, limit := roomyFleet(seed), 2+int(seed)%3
		bound := f.lowerBound(limit)
		took := f.roll(limit, func() {})
		require.Nil(t, f.broken, "seed %d", seed)
		ratios = append(ratios, took.Seconds()/bound.Seconds())
	}
	slices.Sort(ratios)
	median, worst := ratios[len(ratios)/2], ratios[len(ratios)-1]
	t.Logf("Over %d fleets, a roll takes %.2fx its lower bound at the median, %.2fx at best and %.2fx at worst.", len(ratios), median, ratios[0], worst)
	assert.Less(t, median, 1.25)
	assert.Less(t, worst, 1.75)
}

func TestAPauseOfALongQueueCostsFewWrites(t *testing.T) {
	t.Parallel()
	f := newFleet(1, nil)
	defer f.stop()
	f.addNodes(120, "a", "b", "c")
	f.nodeTime = 30 * time.Minute
	must(f.pools.create(testutil.Pool(v1.DefaultPool).DrainPool))
	f.askForAll()
	f.elect()
	settle := func() { f.run(time.Minute, func() bool { return false }, func() {}) }
	settle()

	for _, paused := range []bool{true, false} {
		before := f.version
		f.pools.editSpec(f.pools.rows[0], func(pool *v1.DrainPool) { pool.Spec.Paused = paused })
		settle()
		require.Nil(t, f.broken)
		t.Logf("To set paused to %v takes %d writes.", paused, f.version-before)
		assert.Less(t, f.version-before, 60)
		assert.Equal(t, paused, slices.ContainsFunc(f.drains.rows, func(drain *v1.NodeDrain) bool { return drain.Status.Reason == v1.ReasonPaused }))
	}
}
