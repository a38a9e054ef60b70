package events

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// firstProgress is the longest that a wait stays unreported, however long the interval.
	firstProgress = 10 * time.Second
	// longestSilence is how seldom, at the least, a retiring node reports on its jobs.
	longestSilence = 24 * time.Hour
	// obstacleSettle is how long a new obstacle must last in mid-drain to be reported. A budget can look
	// impossible for a moment, between the end of one pod and the start of its replacement.
	obstacleSettle = 2 * time.Second
)

// Pacer decides when to emit the Events about one drain's waiting. The agent has one. The coordinator has one for each
// drain, to know when the agent's next Event is due, and to emit that if the agent does not.
type Pacer struct {
	// Interval is the time between repeats.
	Interval time.Duration

	begun          bool
	lastEmitted    time.Time
	emittedTimeout bool
	emittedCauses  map[string]bool
	emitCausesAt   time.Time
}

// Due returns the Events that are due, and when to ask again even if nothing changes (zero: never).
func (p *Pacer) Due(drain *v1.NodeDrain, result precheck.Result, now time.Time) (due []Event, requeueAt time.Time) {
	settle := p.settledAt(drain, result, now)
	p.begun = true
	if !settle.IsZero() && !now.Before(settle) {
		p.markEmitted(result.Obstacles(), now)
		due, settle = append(due, ForDrain(drain, &result, v1.EventDrainBlocked, wording.Blocked(drain, result.Obstacles()))), time.Time{}
	}

	wait := drain.Status.Wait
	overdue := wait.IsOverdue(now)
	if overdue && (!p.emittedTimeout || !now.Before(p.lastEmitted.Add(p.Interval))) {
		due, p.lastEmitted = append(due, ForDrain(drain, &result, v1.EventDrainTimedOut, wording.TimedOut(drain, result, now))), now
	}
	p.emittedTimeout = overdue
	switch {
	case wait == nil:
		return due, settle
	case overdue:
		return due, when.Earliest(settle, p.lastEmitted.Add(p.Interval))
	}

	requeueAt = settle
	if wait.Until != nil {
		requeueAt = when.Earliest(requeueAt, wait.Until.Time)
	}
	// A node that only waits to be released is news to nobody.
	if drain.Status.Reason == v1.ReasonAwaitingRelease {
		return due, requeueAt
	}
	if !now.Before(p.progressAt(drain.Status)) {
		due, p.lastEmitted = append(due, repeat(drain, result, now)), now
	}
	return due, when.Earliest(requeueAt, p.progressAt(drain.Status))
}

// Observe counts an Event that another Pacer has emitted as this one's own.
func (p *Pacer) Observe(reason string, result precheck.Result, now time.Time) {
	p.markEmitted(result.Obstacles(), now)
	p.emittedTimeout = p.emittedTimeout || reason == v1.EventDrainTimedOut
}

func repeat(drain *v1.NodeDrain, result precheck.Result, now time.Time) Event {
	if obstacles := result.Obstacles(); drain.Status.Phase == v1.PhaseQueued && len(obstacles) > 0 {
		return ForDrain(drain, &result, v1.EventDrainBlocked, wording.Blocked(drain, obstacles))
	}
	return ForDrain(drain, &result, v1.EventDrainProgressing, wording.Progressing(drain, result, now))
}

func (p *Pacer) progressAt(status v1.NodeDrainStatus) time.Time {
	since := status.Wait.Since.Time
	if p.lastEmitted.Before(since) {
		return since.Add(min(p.Interval, firstProgress))
	}
	if status.Reason == v1.ReasonWaitingForJobs {
		// That can take weeks, and the longer it has, the less news there is in it.
		return p.lastEmitted.Add(max(p.Interval, min(p.lastEmitted.Sub(since)/4, longestSilence)))
	}
	return p.lastEmitted.Add(p.Interval)
}

// settledAt returns when to report obstacles that have not been reported yet, or zero if there are none.
func (p *Pacer) settledAt(drain *v1.NodeDrain, result precheck.Result, now time.Time) time.Time {
	unreported := false
	if phase := drain.Status.Phase; phase == v1.PhaseQueued || phase == v1.PhaseDraining {
		for _, finding := range result.Obstacles() {
			unreported = unreported || !p.emittedCauses[causeKey(finding)]
		}
	}
	switch {
	case !unreported:
		p.emitCausesAt = time.Time{}
	case !p.begun:
		p.emitCausesAt = now
	case p.emitCausesAt.IsZero():
		p.emitCausesAt = now.Add(min(p.Interval, obstacleSettle))
	}
	return p.emitCausesAt
}

func (p *Pacer) markEmitted(obstacles []v1.Finding, now time.Time) {
	p.emittedCauses, p.emitCausesAt, p.lastEmitted = map[string]bool{}, time.Time{}, now
	for _, finding := range obstacles {
		p.emittedCauses[causeKey(finding)] = true
	}
}

func causeKey(finding v1.Finding) string { return string(finding.Reason) + " " + finding.Subject }
