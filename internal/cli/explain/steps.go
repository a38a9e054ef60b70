package explain

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/cli/steps"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// rolls returns those of the pool's rolls that have something to say, and that a caller picks.
func (e *explainer) rolls(picks func(steps.Roll) bool) (causes []Cause) {
	for _, roll := range steps.In(e.Snapshot, e.policy.Pool) {
		if !picks(roll) || roll.Summary() == "" {
			continue
		}
		cause := Cause{Reason: string(roll.Phase), Message: roll.Summary()}
		if remedies := roll.Remedies(); len(remedies) > 0 {
			cause = cause.withWays(remedies)
		}
		causes = append(causes, cause)
	}
	return causes
}

func (e *explainer) ownRoll() []Cause {
	return e.rolls(func(roll steps.Roll) bool { return e.policy.Request != nil && roll.Covers(e.policy.Request) })
}

// heldByRoll adds what the roll says to the cause of a queued drain, if a roll is what holds it.
func (e *explainer) heldByRoll(cause Cause) Cause {
	var roots []Cause
	switch v1.Reason(cause.Reason) {
	case v1.ReasonRevisionRegressed:
		roots = e.rolls(steps.Roll.Halts)
	case v1.ReasonStepPaused, v1.ReasonWaitingForStep, v1.ReasonBaking, v1.ReasonWaitingForSlot, v1.ReasonWaitingForDomain:
		roots = e.ownRoll()
	default:
	}
	if len(roots) > 0 {
		cause.Because, cause.Remedy, cause.Command = append(roots, cause.Because...), "", ""
	}
	return cause
}

func (e *explainer) awaitsStep() Cause {
	return Cause{
		Reason: string(e.drain.Status.Reason), Because: e.ownRoll(),
		Message: "it was emptied to give the updated nodes pods to run, and is updated once they have proved themselves",
	}
}

// regressedTaint outlasts the evidence on a node that has yet to leave the revision which its pool has given up.
func (e *explainer) regressedTaint() []Cause {
	if !e.node.HasTaint(v1.RegressedTaint) {
		return nil
	}
	roots := e.rolls(func(roll steps.Roll) bool {
		return roll.HasRegressed() && slices.Contains(roll.Regression.Nodes, e.node.Name)
	})
	cause := Cause{
		Reason: string(v1.ReasonRevisionRegressed), Because: roots,
		Message: "it has the taint " + v1.RegressedTaint + " and takes no new pods, because workloads did worse on the updated nodes",
		Blocked: slices.ContainsFunc(roots, func(root Cause) bool { return root.Reason == string(v1.RolloutRegressed) }),
	}
	if revision := e.policy.Pool.Spec.Revision; !cause.Blocked && revision != "" {
		cause.Message += ". The taint goes once it runs revision " + revision
	}
	return []Cause{cause}
}
