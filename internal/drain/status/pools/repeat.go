package pools

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/repeat"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// presentRoll says what the pool's next round has to wait for.
func (f facts) presentRoll() repeat.Roll {
	isStopped := func(roll v1.RolloutStatus) bool { return roll.StoppedAt != nil }
	return repeat.Roll{
		Unfinished: f.isRolling(), Updating: f.count.isUpdating, StartedAt: f.ofRevision().StartedAt.Time,
		Stopped: f.halt != nil || len(f.count.failedUpdates) > 0 || slices.ContainsFunc(f.Rollouts, isStopped),
	}
}

// onlyRepeats is true of a roll whose nodes all run the revision that the spec asks for. Nothing is left of any change to the spec
// then, so a GitOps tool has nothing to wait for.
func (f facts) onlyRepeats(pool *cluster.Pool) bool {
	return pool.Round != nil && f.roll.Repeating == len(f.roll.Outdated)
}

// describeRepeat counts the overdue nodes, and tells of the next round unless a roll is under way.
func (f facts) describeRepeat() (message string) {
	if f.repeat == nil {
		return ""
	}
	if count := f.repeat.Overdue; count > 0 {
		message = text.Count(count, "node") + text.Plural(count, " is", " are") + " overdue."
	}
	if f.repeat.NextRound != nil && !f.isRolling() {
		message += " The next round is due at " + f.repeat.NextRound.UTC().Format(time.RFC3339) + "."
	}
	return message
}
