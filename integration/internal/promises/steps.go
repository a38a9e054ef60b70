package promises

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// StepsHold is that a roll updates no more nodes than its step allows until that is passed, and none while it is stopped.
const StepsHold Promise = "a roll keeps to its steps"

// checkSteps looks at the moment at which a roll first calls a node drained, since every updater takes that as its cue.
func (r *replay) checkSteps(before runtime.Object, change Change) {
	drain, ok := change.Object.(*v1.NodeDrain)
	old, _ := before.(*v1.NodeDrain)
	if !ok || old == nil || old.Status.DrainedAt != nil || drain.Status.DrainedAt == nil || !isOfRoll(drain) {
		return
	}
	node, pool := drain.Spec.NodeName, r.pools[drain.Status.Pool]
	if pool == nil || r.urgent(node) || r.facts.repairs.Has(drain.Name) || r.hadDoubtfulUpdate(node) {
		// A node whose update has failed is spoilt already, so its retry waits for no step.
		return
	}
	versions, updated := lifeOf(r.sinceAsked(node), pool), r.updatedBeside(drain)
	if versions.always(func(version *v1.DrainPool) bool { return rolloutOf(version, drain).StoppedAt != nil }) {
		r.breach(StepsHold, "the update of %s began while its roll was %s", node, rolloutOf(pool, drain).Phase)
	}
	isTooMany := func(version *v1.DrainPool) bool { return r.exceedsStep(version, drain, len(updated)+1) }
	if isTooMany(pool) && versions.always(isTooMany) {
		r.breach(StepsHold, "the update of %s began after those of %v, whose step was not passed", node, updated)
	}
}

func isForRevision(drain *v1.NodeDrain) bool {
	return drain.Labels[v1.SourceLabel] == v1.SourceRevision
}

// isOfRoll is true of the drains of a revision, and of roll --exec.
func isOfRoll(drain *v1.NodeDrain) bool {
	return drain.Spec.Mode == v1.ModeMaintain && (isForRevision(drain) || drain.Labels[v1.SourceLabel] == v1.SourceCLI)
}

// rolloutOf returns what a pool says of a drain's roll. That is empty before it has said anything, and for a rollback's drain.
func rolloutOf(pool *v1.DrainPool, drain *v1.NodeDrain) v1.RolloutStatus {
	for _, roll := range pool.Status.Rollouts {
		if roll.Request == drain.Spec.Request || isForRevision(drain) && roll.Request == "" && roll.Revision == drain.Status.Revision {
			return roll
		}
	}
	return v1.RolloutStatus{}
}

// updatedBeside names the other nodes that a drain's roll has updated, or is updating.
func (r *replay) updatedBeside(drain *v1.NodeDrain) []string {
	nodes := sets.New[string]()
	for _, other := range r.drains {
		status, node := other.Status, r.nodeOf(other)
		if node == nil || status.DrainedAt == nil || status.Pool != drain.Status.Pool || r.poolOf(node) != r.pools[status.Pool] {
			continue
		}
		isUnderWay := status.Phase == v1.PhaseDrained
		if isForRevision(drain) {
			isUpdated := node.Annotations[v1.RevisionAnnotation] == status.Revision
			if isForRevision(other) && status.Revision == drain.Status.Revision && (isUnderWay || isUpdated) {
				nodes.Insert(node.Name)
			}
		} else if other.Spec.Request == drain.Spec.Request && (isUnderWay || other.Annotations[commandSucceeded] != "" && !hasFailed(other)) {
			nodes.Insert(node.Name)
		}
	}
	return sets.List(nodes.Delete(drain.Spec.NodeName))
}

// exceedsStep takes a percentage of all nodes that the cluster has had, which is never fewer than the roll's.
func (r *replay) exceedsStep(pool *v1.DrainPool, drain *v1.NodeDrain, updated int) bool {
	roll, steps := rolloutOf(pool, drain), pool.Spec.Rollout.Steps
	goesBack := roll.GoesBack || isForRevision(drain) && drain.Status.Revision == pool.Status.PreviousRevision
	if goesBack || roll.Phase == v1.RolloutCompleted || int(roll.Passed) >= len(steps) {
		return false
	}
	size := intstr.Parse(steps[roll.Passed].Nodes.String())
	allowed, _ := intstr.GetScaledValueFromIntOrPercent(&size, len(r.joined), false) // what it cannot read counts as 1
	return updated > max(allowed, 1)
}

// rolledBackSpec returns the settings that a pool follows after onRegression has rolled it back, which leaves its spec alone.
func rolledBackSpec(pool *v1.DrainPool) (spec v1.DrainPoolSpec, isRolledBack bool) {
	spec = pool.Spec
	spec.Revision = pool.Status.PreviousRevision
	return spec, slices.ContainsFunc(pool.Status.Rollouts, func(roll v1.RolloutStatus) bool { return roll.Phase == v1.RolloutRolledBack })
}

// isRegressed is true of a pool that a regression halts. Its status goes on saying so for a moment after a change of revision.
func isRegressed(pool *v1.DrainPool) bool {
	return slices.ContainsFunc(pool.Status.Rollouts, func(roll v1.RolloutStatus) bool {
		return roll.Phase == v1.RolloutRegressed && (roll.Request != "" || hasRevision(roll.Revision)(pool.Spec))
	})
}
