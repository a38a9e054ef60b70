package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	day       = 24 * time.Hour
	teamDelay = 2 * day
	// overrun is longer than any drain of these fleets takes to move its pods, which it goes on doing past the end of a window.
	overrun = 30 * time.Minute
)

// timetable is a calendar as the checks read it: at most one daily window, in UTC, and one freeze.
type timetable struct {
	hasWindow               bool
	hour, hours             int
	frozenFrom, frozenUntil time.Time
}

func (t timetable) isOpen(at time.Time) bool {
	isFrozen := !at.Before(t.frozenFrom) && at.Before(t.frozenUntil)
	return !isFrozen && (!t.hasWindow || (at.UTC().Hour()-t.hour+24)%24 < t.hours)
}

func (t timetable) windows() []v1.Window {
	if !t.hasWindow {
		return nil
	}
	return []v1.Window{{Start: fmt.Sprintf("%02d:00", t.hour), Duration: v1.Duration(fmt.Sprint(t.hours, "h")), TimeZone: "UTC"}}
}

func (t timetable) freezes() []v1.Freeze {
	if t.frozenUntil.IsZero() {
		return nil
	}
	return []v1.Freeze{{From: new(metav1.NewTime(t.frozenFrom)), Until: metav1.NewTime(t.frozenUntil), Reason: "release"}}
}

// calendarFleet has a timetable for its pool, and one for each app whose team has a DrainPolicy.
type calendarFleet struct {
	*fleet
	ofPool    timetable
	ofApp     map[string]timetable
	notBefore time.Time
	// seen has the drains that have started, and the pods that have been removed.
	seen sets.Set[types.UID]
}

func newCalendarFleet(seed uint64, story *strings.Builder, freezes []time.Duration) *calendarFleet {
	f := &calendarFleet{fleet: newFleet(seed, story), ofApp: map[string]timetable{}, seen: sets.New[types.UID]()}
	f.capacity = 100
	f.addNodes(4+f.dice.IntN(4), pick(f.world, [][]string{oneZone, threeZones})...)
	for i := range 2 + f.dice.IntN(3) {
		name := fmt.Sprint("app", i)
		f.add(&app{name: name, replicas: 2 + f.dice.Int32N(3), size: 1, startup: 5 * time.Second})
		if f.chance(75) {
			table := f.drawTimetable(70, 2, freezes)
			f.ofApp[name] = table
			must(f.policies.create(testutil.DrainPolicy(name, v1.DrainPolicySpec{
				PodSelector: testutil.Selector("app", name), Windows: table.windows(), Freezes: table.freezes(),
				WarmUp: pick(f.world, []v1.Duration{"", "", "2m"}),
			})))
		}
	}
	f.ofPool = f.drawTimetable(25, 12, []time.Duration{0, 0, 5 * time.Hour, day})
	f.tell("the pool has %+v, and the teams %+v", f.ofPool, f.ofApp)
	f.beforeStep = func(isDue func(time.Time) bool) {
		f.judgeCalendars()
		// fleet.run looks only an hour ahead.
		isDue(f.now.Truncate(time.Hour).Add(time.Hour))
	}
	return f
}

func (f *calendarFleet) drawTimetable(windowChance, hours int, freezes []time.Duration) timetable {
	table := timetable{hasWindow: f.chance(windowChance), hour: f.dice.IntN(24), hours: hours}
	if length := pick(f.world, freezes); length > 0 {
		table.frozenFrom = f.now.Add(time.Duration(f.dice.IntN(3)-1) * time.Hour)
		table.frozenUntil = table.frozenFrom.Add(length)
	}
	return table
}

func (f *calendarFleet) begin(edit func(*v1.DrainPoolSpec)) {
	must(f.pools.create(testutil.Pool(v1.DefaultPool).MaxUnavailable(fmt.Sprint(1 + f.dice.IntN(3))).With(func(spec *v1.DrainPoolSpec) {
		spec.Windows, spec.Freezes, spec.MaxTeamDelay = f.ofPool.windows(), f.ofPool.freezes(), "2d"
		if f.chance(50) {
			spec.Rollout.Steps = []v1.RolloutStep{}
		}
	}).With(edit).DrainPool))
	f.elect()
}

func (f *calendarFleet) judgeCalendars() {
	cordoned := slices.DeleteFunc(slices.Clone(f.nodes.rows), func(node *corev1.Node) bool { return !node.Spec.Unschedulable })
	if len(cordoned) > max(2, f.pools.rows[0].Spec.MaxUnavailable.IntValue()) {
		f.breach("3: nodes that are emptied in parts take the pool past maxUnavailable", f.describeAll())
	}
	for _, drain := range f.drains.rows {
		status := drain.Status
		switch {
		case isDegraded(drain):
			f.breach("4: a planned wait is an alarm", f.describeAll())
		case status.Reason == v1.ReasonWaitingForTeam && status.Slot != nil:
			f.breach("27: a drain holds a slot while it waits for a team", drain.Name)
		case status.StartedAt == nil || f.seen.Has(drain.UID):
		case status.StartedAt.Time.Before(f.notBefore) || !f.ofPool.isOpen(status.StartedAt.Time):
			f.breach("26: a drain starts before its time, or while its pool is closed", drain.Name)
		default:
			f.seen.Insert(drain.UID)
		}
	}
	for _, pod := range f.pods.rows {
		if pod.DeletionTimestamp != nil && !f.seen.Has(pod.UID) {
			f.seen.Insert(pod.UID)
			f.judgeMove(pod)
		}
	}
}

func (f *calendarFleet) judgeMove(pod *corev1.Pod) {
	table := f.ofApp[pod.Labels["app"]]
	hasWaitedLongEnough := func(drain *v1.NodeDrain) bool {
		return drain.Spec.NodeName == pod.Spec.NodeName && !drain.Status.Phase.Finished() && !f.now.Before(drain.CreationTimestamp.Add(teamDelay))
	}
	switch {
	case table.isOpen(f.now) || table.isOpen(f.now.Add(-overrun)):
	case slices.ContainsFunc(f.drains.rows, hasWaitedLongEnough):
		f.reach("maxTeamDelay passes")
	default:
		f.breach("27: a pod is moved against its policy", pod.Name)
	}
}

func rollByTheCalendar(seed uint64, story *strings.Builder) *fleet {
	f := newCalendarFleet(seed, story, []time.Duration{0, 0, 0, 3 * time.Hour, day, 1000 * day})
	defer f.stop()
	f.askForAll()
	if f.notBefore = f.now; f.chance(50) {
		f.notBefore = f.now.Add(time.Duration(1+f.dice.IntN(30)) * time.Hour)
		f.requests.editSpec(f.requests.rows[0], func(request *v1.DrainRequest) { request.Spec.NotBefore = new(metav1.NewTime(f.notBefore)) })
	}
	f.begin(func(*v1.DrainPoolSpec) {})
	// A pod that has been moved at the end of one node's delay may land on a node that no policy has held yet.
	within := f.notBefore.Sub(f.now) + 2*day + 2*teamDelay
	if !f.run(within, func() bool { return f.requests.rows[0].Status.Phase == v1.RequestSucceeded }, f.changeLeader) {
		f.breach("27: a roll does not end", f.describeAll())
	}
	return f.fleet
}

func TestEveryRollEndsWhateverTheCalendarsSay(t *testing.T) {
	t.Parallel()
	reached := playFleets(t, 2**fleets, rollByTheCalendar)
	for _, state := range []string{"Queued Scheduled", "Queued OutsideWindow", "Queued WaitingForTeam", "Draining WaitingForTeam", "maxTeamDelay passes"} {
		t.Logf("%4d of %d: %s", reached[state], 2**fleets, state)
		assert.NotZero(t, reached[state], state)
	}
}

func rollAgainAndAgain(seed uint64, story *strings.Builder) *fleet {
	const period, periods = 14 * day, 3
	f := newCalendarFleet(seed, story, []time.Duration{0, 0, day, 1000 * day})
	defer f.stop()
	f.maintain = func(*v1.NodeDrain) { f.finishUpdates() }
	f.begin(func(spec *v1.DrainPoolSpec) { spec.RepeatEvery = "14d" })

	updates := map[string]sets.Set[string]{}
	judgeAges := func() bool {
		for _, node := range f.nodes.rows {
			last, err := time.Parse(time.RFC3339, node.Annotations[v1.UpdatedAtAnnotation])
			if err != nil {
				last, updates[node.Name] = node.CreationTimestamp.Time, sets.New[string]()
			} else {
				updates[node.Name].Insert(node.Annotations[v1.RevisionAnnotation])
			}
			if f.now.Sub(last) > period {
				f.breach("28: a node is late", node.Name+"\n"+f.describeAll())
			}
		}
		return false
	}
	f.run(periods*period, judgeAges, f.changeLeader)
	for node, rounds := range updates {
		if len(rounds) > 2*periods {
			f.breach("28: a node is updated more than twice as often as asked", fmt.Sprint(node, sets.List(rounds)))
		}
	}
	if f.now.Sub(testutil.Now) > periods*period-day {
		f.reach("every period is played")
	}
	return f.fleet
}

func TestNoNodeIsLateForItsNextRound(t *testing.T) {
	t.Parallel()
	count := max(1, *fleets/3)
	assert.Equal(t, count, playFleets(t, count, rollAgainAndAgain)["every period is played"])
}
