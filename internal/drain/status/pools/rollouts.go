package pools

import (
	"cmp"
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// rolloutIn returns the first of the pool's rolls that is in a phase, or nil.
func (f facts) rolloutIn(phase v1.RolloutPhase) *v1.RolloutStatus {
	if i := slices.IndexFunc(f.Rollouts, func(each v1.RolloutStatus) bool { return each.Phase == phase }); i >= 0 {
		return &f.Rollouts[i]
	}
	return nil
}

func (f facts) rolledBack() string {
	return cmp.Or(f.rolloutIn(v1.RolloutRolledBack), &v1.RolloutStatus{}).Message
}

// ofRevision returns the roll of the pool's revision, or the zero status.
func (f facts) ofRevision() v1.RolloutStatus {
	if len(f.Rollouts) > 0 && f.Rollouts[0].Revision != "" {
		return f.Rollouts[0]
	}
	return v1.RolloutStatus{}
}

// isRolling reports whether the revision has nodes to update, or steps to pass.
func (f facts) isRolling() bool { return f.roll.UnderWay+len(f.roll.Due) > 0 || f.isProving() }

// isProving reports whether the revision waits for its updated nodes to prove themselves. The pool is not Updated meanwhile, even if
// those are all of its nodes.
func (f facts) isProving() bool {
	return slices.Contains([]v1.RolloutPhase{v1.RolloutLoading, v1.RolloutBaking, v1.RolloutPaused, v1.RolloutWatching}, f.ofRevision().Phase)
}

// revisionSteps says where the revision's steps stand, unless it has regressed.
func (f facts) revisionSteps() string {
	if roll := f.ofRevision(); roll.Regression == nil {
		return roll.Message
	}
	return ""
}

// commandSteps is the same for the first roll --exec that has something to say.
func (f facts) commandSteps() string {
	for _, roll := range f.Rollouts {
		if roll.Request != "" && roll.Regression == nil && roll.Message != "" {
			return "Request " + roll.Request + ": " + roll.Message
		}
	}
	return ""
}
