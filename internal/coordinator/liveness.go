package coordinator

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// agentTimeout is how late an agent's report or Event may be before we take its place.
const agentTimeout = 15 * time.Second

// agentLiveness tracks whether a drain's agent is doing its job. An agent writes nothing while nothing changes, so
// silence alone proves nothing. We work out what it should have written, a report or an Event, and see whether that comes.
// All times are by our clock, since the agent's may be wrong.
type agentLiveness struct {
	// isAwake means that the Node names the drain, and the agent is to watch it.
	isAwake bool
	// isDown means that the node or the agent's pod was down at the last look.
	isDown bool
	// isSilent lasts until the agent next writes a report or an Event.
	isSilent bool

	// heartbeat and event identify the last report and the last Event that we have seen from the agent.
	heartbeat metav1.Time
	event     cluster.Meta
	// answered is the pods that we saw remaining when the agent last reported. It reads less than we do, and may go on
	// counting other pods, so it owes no further report until our list changes.
	answered *v1.PodList

	report, nextEvent dueDate
	// pacer follows the agent's Events, and paces ours while we stand in.
	pacer events.Pacer
}

// agentFacts is what one reconcile knows about a drain's agent.
type agentFacts struct {
	drain *v1.NodeDrain
	check precheck.Result
	// lastEvent is nil if the agent has none.
	lastEvent *cluster.AgentEvent
	// isAwake and isDown are as in agentLiveness.
	isAwake, isDown bool
	interval        time.Duration
}

func (w *agentLiveness) needsStandIn() bool { return !w.isAwake || w.isSilent }

// update returns when to look again, because something falls due then or will be late.
func (w *agentLiveness) update(facts agentFacts, now time.Time) (requeueAt time.Time) {
	if facts.isAwake != w.isAwake {
		*w = agentLiveness{isAwake: facts.isAwake}
		if report := facts.drain.Status.Report; report != nil {
			w.heartbeat = report.Heartbeat
		}
	}
	if !w.isAwake {
		return when.Never
	}
	wasSilent := w.isSilent
	w.observe(facts, now)

	// The real pacer moves on only while nothing is due. Otherwise it would take the Event for sent.
	w.pacer.Interval = facts.interval
	trial := w.pacer
	due, eventAt := trial.Due(facts.drain, facts.check, now)
	if len(due) == 0 {
		w.pacer = trial
	}
	w.nextEvent.set(len(due) > 0 && !w.isSilent, now)
	w.report.set(w.owesReport(facts), now)

	// An agent can outlive its node's readiness, so only the moment of going down counts against it.
	wentDown := facts.isDown && !w.isDown
	w.isDown = facts.isDown
	w.isSilent = w.isSilent || wentDown || w.report.isLate(now) || w.nextEvent.isLate(now)
	if !w.isSilent {
		return when.Earliest(eventAt, w.report.lateAt, w.nextEvent.lateAt)
	}
	if !wasSilent {
		// Our first Events say all that there is to say, in case the agent never did.
		w.pacer, w.nextEvent = events.Pacer{}, dueDate{}
	}
	return when.Never
}

// observe takes note of a new report or Event from the agent.
func (w *agentLiveness) observe(facts agentFacts, now time.Time) {
	if report := facts.drain.Status.Report; report != nil && report.Reporter == v1.ReporterAgent && !report.Heartbeat.Equal(&w.heartbeat) {
		w.heartbeat, w.answered = report.Heartbeat, new(precheck.List(facts.check.Remaining()))
		w.isSilent, w.report = false, dueDate{}
	}
	if event := facts.lastEvent; event != nil && event.Meta != w.event {
		w.pacer.Observe(event.Reason, facts.check, now)
		w.isSilent, w.event = false, event.Meta
	}
}

func (w *agentLiveness) owesReport(facts agentFacts) bool {
	status := &facts.drain.Status
	switch report := status.Report; {
	case !hasReport(status.Phase):
		return false
	case report == nil || report.Reporter != v1.ReporterAgent || status.AwaitsUpdateCheck():
		return true
	default:
		remaining := precheck.List(facts.check.Remaining())
		return !samePods(remaining, report.Remaining) && (w.answered == nil || !samePods(remaining, *w.answered))
	}
}

// hasReport is true of the phases in which a report is kept current.
func hasReport(phase v1.Phase) bool {
	return phase == v1.PhaseQueued || phase == v1.PhaseDraining || phase == v1.PhaseDrained
}

// samePods leaves out the pods' states, on which an agent need not agree with us: it knows of no webhook or Job.
func samePods(a, b v1.PodList) bool {
	return a.Count == b.Count && slices.EqualFunc(a.Pods, b.Pods, func(a, b v1.PodEntry) bool { return a.UID == b.UID })
}

// dueDate is the clock on one thing that an agent may owe.
type dueDate struct {
	// lateAt is zero while nothing is owed.
	lateAt time.Time
}

func (o *dueDate) set(isOwed bool, now time.Time) {
	if !isOwed {
		o.lateAt = when.Never
	} else if o.lateAt.IsZero() {
		o.lateAt = now.Add(agentTimeout)
	}
}

func (o *dueDate) isLate(now time.Time) bool { return !o.lateAt.IsZero() && !now.Before(o.lateAt) }
