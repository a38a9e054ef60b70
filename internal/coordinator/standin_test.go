package coordinator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestWhenAnAgentCountsAsPresent(t *testing.T) {
	// A look is one reconcile, while the host's check runs. The agent's clock is a day wrong, and a beat of 0 means no report.
	type look struct {
		second, beat int
		expected     bool
	}
	for rule, test := range map[string]struct {
		looks []look
		want  bool
	}{
		"it has 15 s to wake up":                  {[]look{{0, 0, true}, {14, 0, true}}, true},
		"and no more":                             {[]look{{0, 0, true}, {15, 0, true}}, false},
		"each heartbeat gives it as long again":   {[]look{{0, 1, true}, {10, 2, true}, {24, 2, true}}, true},
		"an old heartbeat does not":               {[]look{{0, 1, true}, {10, 1, true}, {15, 1, true}}, false},
		"nobody waits for an agent without a pod": {[]look{{0, 0, false}}, false},
		"or for one whose node has gone down":     {[]look{{0, 1, true}, {1, 1, false}}, false},
		"unless it speaks up":                     {[]look{{0, 1, true}, {1, 1, false}, {5, 2, false}}, true},
	} {
		var w agentLiveness
		var present bool
		for _, each := range test.looks {
			drain := testutil.Request("r").Drain("n1").InPhase(v1.PhaseQueued).NodeDrain
			if each.beat > 0 {
				drain.Status.Report = &v1.Report{
					Reporter: v1.ReporterAgent, Heartbeat: testutil.Ago(24*time.Hour - time.Duration(each.beat)*time.Second),
					Update: &v1.Update{State: v1.UpdateChecking},
				}
			}
			w.update(agentFacts{drain: drain, isAwake: true, isDown: !each.expected}, testutil.Now.Add(time.Duration(each.second)*time.Second))
			present = !w.needsStandIn()
		}
		assert.Equal(t, test.want, present, rule)
	}
}

// watchedAgent plays the coordinator's side of one drain. It looks only when something changes, or when it has asked to.
type watchedAgent struct {
	agentLiveness
	agentFacts
	now, requeueAt time.Time
	// silentAt is the second at which the coordinator first stood in, or 0.
	silentAt int
}

func (a *watchedAgent) look() {
	a.requeueAt = a.update(a.agentFacts, a.now)
	if a.needsStandIn() && a.silentAt == 0 {
		a.silentAt = int(a.now.Sub(testutil.Now).Seconds())
	}
}

func (a *watchedAgent) at(second int, change func()) {
	then := testutil.Now.Add(time.Duration(second) * time.Second)
	for !a.requeueAt.IsZero() && a.requeueAt.Before(then) {
		a.now = a.requeueAt
		a.look()
	}
	a.now = then
	change()
	a.look()
}

func (a *watchedAgent) waitsFor(reason v1.Reason, timeout time.Duration) func() {
	return func() {
		a.drain.Status.Reason = reason
		a.drain.Status.Wait = &v1.Wait{Since: metav1.NewTime(a.now), Until: new(metav1.NewTime(a.now.Add(timeout)))}
	}
}

func (a *watchedAgent) podLands() {
	pod := &cluster.Pod{Meta: cluster.Meta{UID: types.UID(a.now.String())}}
	a.check.Pods = append(a.check.Pods, precheck.Plan{Pod: pod, State: v1.PodNext})
}

func (a *watchedAgent) reports() {
	a.drain.Status.Report = a.check.Report(v1.ReporterAgent)
	a.beats()
}

func (a *watchedAgent) beats() { a.drain.Status.Report.Heartbeat = metav1.NewTime(a.now) }

func (a *watchedAgent) emits(reason string) func() {
	return func() { a.lastEvent = &cluster.AgentEvent{Meta: cluster.Meta{Name: a.now.String()}, Reason: reason} }
}

func TestASilentAgentIsNoticedByWhatItOwes(t *testing.T) {
	const never = 0
	for rule, test := range map[string]struct {
		story    func(*watchedAgent)
		silentAt int
	}{
		"it owes nothing while nothing changes": {func(*watchedAgent) {}, never},
		"a report on a new pod":                 {func(a *watchedAgent) { a.at(100, a.podLands) }, 115},
		"which may take a moment": {func(a *watchedAgent) {
			a.at(100, a.podLands)
			a.at(114, a.reports)
		}, never},
		"and need not agree with ours": {func(a *watchedAgent) {
			a.at(100, a.podLands)
			a.at(101, a.beats)
		}, never},
		"an Event is no report": {func(a *watchedAgent) {
			a.at(100, a.podLands)
			a.at(110, a.emits(v1.EventDrainProgressing))
		}, 115},
		"the first Event of a wait": {func(a *watchedAgent) { a.at(100, a.waitsFor(v1.ReasonUpdating, time.Hour)) }, 125},
		"and each later one": {func(a *watchedAgent) {
			a.at(100, a.waitsFor(v1.ReasonUpdating, time.Hour))
			a.at(110, a.emits(v1.EventDrainProgressing))
			a.at(170, a.emits(v1.EventDrainProgressing))
		}, 245},
		"heartbeats are no Events": {func(a *watchedAgent) {
			a.at(100, a.waitsFor(v1.ReasonUpdating, time.Hour))
			a.at(120, a.beats)
		}, 125},
		"the Warning of a wait that has no other Events": {func(a *watchedAgent) {
			a.at(100, a.waitsFor(v1.ReasonAwaitingRelease, 10*time.Minute))
		}, 715},
		"progress is no Warning": {func(a *watchedAgent) {
			a.at(100, a.waitsFor(v1.ReasonUpdating, 5*time.Second))
			a.at(110, a.emits(v1.EventDrainProgressing))
		}, 120},
		"the Warning's repeats": {func(a *watchedAgent) {
			a.at(100, a.waitsFor(v1.ReasonUpdating, 5*time.Second))
			a.at(106, a.emits(v1.EventDrainTimedOut))
		}, 181},
		"a new leader waits for the Event after the last one": {func(a *watchedAgent) {
			a.at(100, a.waitsFor(v1.ReasonUpdating, time.Hour))
			a.at(110, a.emits(v1.EventDrainProgressing))
			a.at(130, func() { a.agentLiveness = agentLiveness{} })
		}, 205},
	} {
		drain := testutil.Request("r").Drain("n1").InPhase(v1.PhaseDrained).NodeDrain
		a := &watchedAgent{agentFacts: agentFacts{drain: drain, isAwake: true, interval: time.Minute}}
		a.at(0, a.reports)
		test.story(a)
		a.at(1800, func() {})
		assert.Equal(t, test.silentAt, a.silentAt, rule)
	}
}
