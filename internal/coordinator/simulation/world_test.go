package simulation

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// history is all that a run depends on. Each step has dice of its own, so that one can be left out, by
// making it 0, and the others stay much the same.
type history struct {
	Seed  uint64
	Steps []uint16
}

// scatter spreads small numbers over all 64 bits.
const scatter = 0x9e3779b97f4a7c15

// world is one history being played.
type world struct {
	*api
	outsiders
	// workloads never change, so each leader is simply given them.
	workloads testutil.Objects
	dice      *rand.Rand
	leaders   []*leader
	terms     int
	agents    map[string]*nodeAgent
	// hasAgents and hasAPI say whether the nodes run agents, and whether the Deployment api exists.
	hasAgents, hasAPI bool
	// hasHooks lets the pools have hooks, and lateJobs are those that a stopped reconcile made after all.
	hasHooks bool
	lateJobs map[string]bool
	// hasDefects lets nodes and pods break, and puts a DaemonSet on every node.
	hasDefects bool
	hosts      map[types.UID]*host
	// revisionsDefect is what the bad revision does to a host, once that has run it for latency.
	revisionsDefect defect
	latency         time.Duration
	sparesRunning   bool
	// brokenApps has the defect of each app's new pods, and brokenPods that of each pod which started with one.
	brokenApps map[string]defect
	brokenPods map[types.UID]defect
	// layout is one of layouts, and firstRevisions what a new pool's revision is drawn from.
	layout, firstRevisions []string
	// restOfRename is nil unless a pool's rename is half done.
	restOfRename func()
	// These are percentages: of reconciles that may stop half-way, of writes whose reply is lost, and of
	// changes that reach a snapshot late.
	stopping, losing, delaying int
	// calm means that the faults have stopped.
	calm bool
	// alerting closes every gate.
	alerting bool
	// full means that no node has room for another pod.
	full bool

	lives    map[string]*life
	stripped map[types.UID]bool
	// unkept has the version at which each pod was removed for a deadline, after a surge, at the end of keepOneReady, or when not Ready.
	unkept map[types.UID]int
	// warnings are the coordinator's, in order.
	warnings []*corev1.Event
	// skewed means that some clock has been wrong, and accepting that some request has had acceptUnconfirmed.
	skewed, accepting bool
	// relabelled means that some node has been.
	relabelled bool

	broken  *breach
	reached map[string]bool
	// story is nil unless it is to be told.
	story *strings.Builder
}

type breach struct{ rule, detail string }

func newWorld(source rand.Source, story *strings.Builder) *world {
	return &world{
		api: newAPI(testutil.Now), dice: rand.New(source), story: story,
		agents: map[string]*nodeAgent{}, lives: map[string]*life{}, stripped: map[types.UID]bool{}, reached: map[string]bool{},
		outsiders: outsiders{occasions: map[string]int{}, requested: map[string]int{}},
		lateJobs:  map[string]bool{}, unkept: map[types.UID]int{},
		hosts: map[types.UID]*host{}, brokenApps: map[string]defect{}, brokenPods: map[types.UID]defect{},
	}
}

func (w *world) stop() {
	w.stopStandby()
	for len(w.leaders) > 0 {
		w.leaders[0].die()
	}
}

func play(h history, story *strings.Builder) *world {
	source := rand.NewPCG(h.Seed, 0)
	w := newWorld(source, story)
	w.workloads = workloads
	defer w.stop()
	possible := w.found()
	for i, step := range h.Steps {
		if step != 0 && w.broken == nil {
			source.Seed(h.Seed+uint64(i+1)*scatter, uint64(step))
			w.step(possible)
		}
	}
	if w.broken == nil {
		source.Seed(h.Seed, 1)
		w.end()
	}
	return w
}

// found sets the cluster up, and returns what can happen in it. That is only some of the actions: a race
// between two is likelier where there are few others.
func (w *world) found() (possible []action) {
	w.hasAgents, w.hasAPI, w.hasHooks = w.chance(35), w.chance(35), w.chance(30)
	w.layout, w.firstRevisions = pick(w, layouts), []string{""}
	if w.chance(12) {
		w.firstRevisions = []string{"", "", goodRevision, badRevision}
	}
	if w.hasDefects = w.chance(20); w.hasDefects {
		w.revisionsDefect, w.firstRevisions = pick(w, allDefects), pick(w, [][]string{{""}, {goodRevision, badRevision, badRevision}})
		w.hasAPI = w.chance(60)
		w.workloads = append(slices.Clone(workloads), testutil.DaemonSet(network, int32(len(nodeNames))))
		w.tell("on revision %s of a node, %s", badRevision, w.revisionsDefect)
	}
	if w.hasDrainers = w.chance(30); w.hasDrainers && w.chance(75) {
		w.installWebhook()
	}
	w.anHourAgo(func() {
		for _, name := range nodeNames {
			w.join(name)
		}
	})
	for _, name := range poolNames {
		w.addPool(name)
	}
	must(w.budgets.create(testutil.Budget("web").MaxUnavailable(pick(w, []string{"0", "1", "1"})).Stale().PodDisruptionBudget))
	w.replacePods()
	w.runControllers()
	w.full = w.hasAPI && w.chance(15)
	if !slices.Contains(w.firstRevisions, badRevision) || w.chance(30) {
		w.ask()
	}
	w.elect()
	w.startStandby()

	w.stopping, w.losing, w.delaying = pick(w, []int{0, 25, 60}), pick(w, []int{0, 0, 10}), pick(w, []int{0, 30, 85})
	if w.chance(30) {
		w.elect()
	}
	possible = []action{actors[0]}
	if w.hasHooks {
		possible = append(possible, hookActions...)
	}
	if len(w.firstRevisions) > 1 {
		possible = append(possible, stepActions...)
	}
	if w.hasDrainers {
		w.startAnyDrainer()
		possible = append(possible, drainerActions...)
	}
	share := 45
	if w.hasDefects {
		// A rollback takes several steps in a row, which most other actions would interrupt.
		possible, share = slices.Concat(possible, defectActions, defectActions), pick(w, []int{15, 45})
	}
	for _, each := range slices.Concat(actors, faults) {
		if w.chance(share) {
			possible = append(possible, slices.Repeat([]action{each}, each.weight)...)
		}
	}
	if w.chance(25) {
		w.becomeBusy()
		possible = slices.Concat(possible, jobActions, jobActions)
	}
	return possible
}

func (w *world) step(possible []action) {
	if w.chance(60) {
		next := pick(w, possible)
		w.tell("%s", next.name)
		next.do(w)
	}
	if w.chance(50) {
		w.runControllers()
	}
	w.runDrainers()
	// This is as long as the controllers put off a summary or a retry.
	w.now = w.now.Add(250 * time.Millisecond)
	for _, l := range w.leaders {
		if !l.frozen && w.chance(80) {
			l.work()
		}
	}
	w.runAgents()
	w.judgeLimits()
}

// anHourAgo is for what was there before anything began.
func (w *world) anHourAgo(do func()) {
	w.now = w.now.Add(-time.Hour)
	do()
	w.now = w.now.Add(time.Hour)
}

func (w *world) chance(percent int) bool { return w.dice.IntN(100) < percent }

func pick[T any](w *world, among []T) T { return among[w.dice.IntN(len(among))] }

// preferably returns the rows that match, or all if none does.
func preferably[T any](rows []T, matches func(T) bool) []T {
	if some := slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !matches(row) }); len(some) > 0 {
		return some
	}
	return rows
}

func (w *world) reach(state string) { w.reached[state] = true }

func (w *world) breach(rule, detail string) {
	if w.broken == nil {
		w.tell("BREACH of promise %s: %s", rule, detail)
		w.broken = &breach{rule, detail}
	}
}

func (w *world) tell(format string, args ...any) {
	if w.story != nil && w.broken == nil {
		fmt.Fprintf(w.story, format+"\n", args...)
	}
}

// These are put into words only if the story is told.
type (
	asJSON        struct{ value any }
	describeNode  struct{ node *corev1.Node }
	describeDrain struct{ drain *v1.NodeDrain }
)

func (a asJSON) String() string {
	encoded, err := json.Marshal(a.value)
	must(err)
	return string(encoded)
}

func (d describeNode) String() string {
	node := d.node
	words := []string{node.Name, node.Labels[corev1.LabelTopologyZone], node.Labels[poolLabel], "cordon=" + cordonedBy(node)}
	for _, condition := range node.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			words = append(words, string(condition.Type))
		}
	}
	for _, key := range []string{"desired", "applied", "state", "drain", "desired-revision", "revision", "marks"} {
		if value := node.Annotations[ours+key]; value != "" {
			words = append(words, key+"="+strings.ReplaceAll(value, `"`, ""))
		}
	}
	return strings.Join(words, " ")
}

func (d describeDrain) String() string {
	drain := d.drain
	return fmt.Sprintf("drain %s of %s: %s %s, slot: %v", drain.Name, drain.Spec.Request, drain.Status.Phase, drain.Status.Reason, drain.Status.Slot != nil)
}

func versionOf(object metav1.Object) int {
	version, err := strconv.Atoi(object.GetResourceVersion())
	must(err)
	return version
}

// must is for errors that can only be the simulation's own.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
