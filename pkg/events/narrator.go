package events

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// firstProgress is the longest that a wait stays untold, however long the interval.
	firstProgress = 10 * time.Second
	// longestSilence is how seldom, at the least, a retiring node tells about its jobs.
	longestSilence = 24 * time.Hour
	// obstacleSettle is how long a new obstacle must last in mid-drain to be told. A budget can look
	// impossible for a moment, between the end of one pod and the start of its replacement.
	obstacleSettle = 2 * time.Second
)

// Narrator decides when to tell about one drain's waiting. The agent has one, and the coordinator has
// one for each drain whose agent is not there to do it.
type Narrator struct {
	// Interval is the time between repeats.
	Interval time.Duration

	begun        bool
	lastTold     time.Time
	toldOverdue  bool
	toldCauses   map[string]bool
	tellCausesAt time.Time
}

// Tell returns the Events that are due, and when to ask again even if nothing changes (zero: never).
func (n *Narrator) Tell(drain *v1.NodeDrain, result precheck.Result, now time.Time) (due []Event, again time.Time) {
	due, again = n.due(drain, result, now)
	if isEmptying(drain) {
		for i := range due {
			due[i] = due[i].remaining(len(result.Remaining()))
		}
	}
	return due, again
}

func (n *Narrator) due(drain *v1.NodeDrain, result precheck.Result, now time.Time) (due []Event, again time.Time) {
	settle := n.settledAt(drain, result, now)
	n.begun = true
	if !settle.IsZero() && !now.Before(settle) {
		due, settle = append(due, n.tellObstacles(drain, result, now)), time.Time{}
	}

	wait := drain.Status.Wait
	overdue := wait.IsOverdue(now)
	if overdue && (!n.toldOverdue || !now.Before(n.lastTold.Add(n.Interval))) {
		due, n.lastTold = append(due, timedOut(drain, result, now)), now
	}
	n.toldOverdue = overdue
	switch {
	case wait == nil:
		return due, settle
	case overdue:
		return due, when.Earliest(settle, n.lastTold.Add(n.Interval))
	}

	again = settle
	if wait.Until != nil {
		again = when.Earliest(again, wait.Until.Time)
	}
	// A node that only waits to be released is news to nobody.
	if drain.Status.Reason == v1.ReasonAwaitingRelease {
		return due, again
	}
	if !now.Before(n.progressAt(drain.Status)) {
		due, n.lastTold = append(due, repeat(drain, result, now)), now
	}
	return due, when.Earliest(again, n.progressAt(drain.Status))
}

func repeat(drain *v1.NodeDrain, result precheck.Result, now time.Time) Event {
	if obstacles := result.Obstacles(); drain.Status.Phase == v1.PhaseQueued && len(obstacles) > 0 {
		return blocked(drain, obstacles)
	}
	return progressing(drain, result, now)
}

func (n *Narrator) progressAt(status v1.NodeDrainStatus) time.Time {
	since := status.Wait.Since.Time
	if n.lastTold.Before(since) {
		return since.Add(min(n.Interval, firstProgress))
	}
	if status.Reason == v1.ReasonWaitingForJobs {
		// That can take weeks, and the longer it has, the less news there is in it.
		return n.lastTold.Add(max(n.Interval, min(n.lastTold.Sub(since)/4, longestSilence)))
	}
	return n.lastTold.Add(n.Interval)
}

// settledAt returns when to tell about obstacles that have not been told yet, or zero if there are none.
func (n *Narrator) settledAt(drain *v1.NodeDrain, result precheck.Result, now time.Time) time.Time {
	untold := false
	if phase := drain.Status.Phase; phase == v1.PhaseQueued || phase == v1.PhaseDraining {
		for _, finding := range result.Obstacles() {
			untold = untold || !n.toldCauses[causeKey(finding)]
		}
	}
	switch {
	case !untold:
		n.tellCausesAt = time.Time{}
	case !n.begun:
		n.tellCausesAt = now
	case n.tellCausesAt.IsZero():
		n.tellCausesAt = now.Add(min(n.Interval, obstacleSettle))
	}
	return n.tellCausesAt
}

func (n *Narrator) tellObstacles(drain *v1.NodeDrain, result precheck.Result, now time.Time) Event {
	obstacles := result.Obstacles()
	n.toldCauses, n.tellCausesAt, n.lastTold = map[string]bool{}, time.Time{}, now
	for _, finding := range obstacles {
		n.toldCauses[causeKey(finding)] = true
	}
	return blocked(drain, obstacles)
}

func causeKey(finding v1.Finding) string { return string(finding.Reason) + " " + finding.Subject }
