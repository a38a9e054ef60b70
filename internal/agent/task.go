package agent

import (
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// task is the next thing to do to the host.
type task int

const (
	noTask task = iota
	// preCheck asks the hook whether a queued node needs its drain at all.
	preCheck
	apply
	// reapply takes up an apply that was cut short with the agent.
	reapply
	// rebootForSentinel is all the update that a sentinel asks for.
	rebootForSentinel
	// verify follows a reboot.
	verify
)

// capabilities is what the agent's flags give it to do.
type capabilities struct {
	hook, sentinel bool
}

// nextTask is pure. It is asked only while no command runs, so a stored state of Checking or Applying is
// one that was interrupted.
func nextTask(d capabilities, node *cluster.Node, drain *v1.NodeDrain, update v1.Update) (next task, revision string) {
	phase := drain.Status.Phase
	underWay := update.State == v1.UpdateApplying || update.State == v1.UpdateRebooting
	switch {
	case !d.hook && !d.sentinel, phase.Finished(), update.State == v1.UpdateFailed:
		return noTask, ""
	case underWay && node.BootID != update.BootID:
		return verify, update.Revision
	case update.State == v1.UpdateRebooting:
		// Whether or not the command was run, it is not run again.
		return noTask, ""
	case update.State == v1.UpdateApplying:
		return reapply, update.Revision
	case d.hook && rollout.IsRevisionDrain(drain):
		return revisionTask(node, drain, update)
	case d.sentinel && phase == v1.PhaseDrained && update.State != v1.UpdateSucceeded && isDrainedForSentinel(node, drain):
		return rebootForSentinel, ""
	default:
		return noTask, ""
	}
}

func revisionTask(node *cluster.Node, drain *v1.NodeDrain, update v1.Update) (task, string) {
	revision := drain.Status.Revision
	isNew := update.Revision != revision
	switch phase := drain.Status.Phase; {
	case revision == "" || nodestate.RunsRevision(node, revision):
		return noTask, ""
	case phase == v1.PhaseDrained && node.Annotations[v1.DesiredRevisionAnnotation] == revision &&
		(isNew || update.State != v1.UpdateSucceeded):
		return apply, revision
	// A host whose update failed half-way may pass the hook's check, and is updated all the same.
	case phase == v1.PhaseQueued && !nodestate.MarksOf(node).Tampered && (isNew || update.State == v1.UpdateChecking):
		return preCheck, revision
	default:
		return noTask, ""
	}
}

func isDrainedForSentinel(node *cluster.Node, drain *v1.NodeDrain) bool {
	desired := node.Annotations[v1.DesiredAnnotation]
	return model.SourceOf(drain) == model.FromAnnotation && strings.HasPrefix(desired, hostwork.SentinelDrain) &&
		node.Annotations[v1.AppliedAnnotation] == desired
}
