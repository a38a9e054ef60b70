package lifecycle

import (
	"cmp"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// followPoolRevision aims the drain at its pool's present revision, so one that is changed in mid-roll needs no second drain.
func (d *drainPlanner) followPoolRevision() result {
	_, judged := d.Verdicts[d.Name]
	if d.Source == model.FromRevision && d.Pool.Spec.Revision != "" && (d.Status.Phase != "" || judged) {
		d.setRevision(d.Pool.Spec.Revision)
	}
	return proceed
}

// setRevision knows who set only the pool's present revision. Nobody sets a round.
func (d *drainPlanner) setRevision(revision string) {
	if d.Status.Revision == revision {
		return
	}
	d.Status.Revision, d.Status.RevisedBy = revision, ""
	if revision == d.Pool.Spec.Revision && d.Pool.Round == nil {
		d.Status.RevisedBy = actors.Reviser(d.Pool.DrainPool).Name()
	}
}

// isUpToDate does not believe an annotation that this very plan replaces, as after a rollback in mid-update.
func (d *drainPlanner) isUpToDate() bool {
	revision := d.Pool.Spec.Revision
	return d.Source == model.FromRevision && revision != "" &&
		nodestate.RunsRevision(d.Node, revision) && cmp.Or(d.reachedRevision, revision) == revision
}

// forgetHalfAppliedRevision is for an update that an uncordon leaves half-way. Its host may not run the old revision
// any more, so a rollback must not pass it over.
func (d *drainPlanner) forgetHalfAppliedRevision() {
	hasBegun := d.Status.Phase == v1.PhaseDrained || d.Status.Phase == v1.PhaseDraining
	if d.Source != model.FromRevision || !hasBegun || d.Status.UpdateState() == "" || !d.wasUncordoned() {
		return
	}
	// The agent may have seen the uncordon first, and stood down already.
	update := d.Status.Report.Update
	d.forgetRevision = d.forgetRevision || update.Attempts > 0 && !nodestate.RunsRevision(d.Node, update.Revision)
}

// doubtUnverifiedUpdate keeps a node in its pool's roll where a cancel comes between its update and its beforeReturn.
func (d *drainPlanner) doubtUnverifiedUpdate() {
	wasUpdated := d.Status.Updated || d.Status.Hook(v1.HookUpdate).Is(v1.HookSucceeded) || d.Status.DrainedAt != nil && d.isUpToDate()
	if wasUpdated && d.CronJobFor(v1.HookBeforeReturn) != "" && !d.Status.Hook(v1.HookBeforeReturn).Is(v1.HookSucceeded) {
		d.marks.Tampered, d.Status.Updated = true, false
	}
}

// isSuperseded reports whether the pool has gone on from the revision that the drain failed to apply, or was stopped from applying.
func (d *drainPlanner) isSuperseded() bool {
	pool, hasFailed := d.pools.InChargeOf(d.stored, d.Snapshot.Node(d.NodeName)), d.Status.Phase == v1.PhaseFailed
	if d.Status.StartedAt == nil && d.Node != nil && !hasFailed {
		pool = d.pools.Of(d.Node)
	}
	// Only another revision answers a failure. The pool default may have the node just until its own pool has a new name.
	if hasFailed && (pool.Spec.Revision == "" || pool.Name == v1.DefaultPool && d.Status.Pool != v1.DefaultPool) {
		return false
	}
	return rollout.IsSetAside(d.stored) && d.Status.Revision != pool.Spec.Revision
}

// announceRevision tells an outside updater or the agent that the node is theirs to work on. It does not where a hook
// updates the node, since two updaters must not work on one host.
func (n *nodePlanner) announceRevision(state *nodestate.State, next *nodestate.Marks, steps []Step) {
	next.Tampered = n.marks.Tampered && n.pools.Of(n.node).Spec.Revision != ""
	state.Annotations[v1.DesiredRevisionAnnotation] = ""
	for _, step := range steps {
		drain := step.resolved
		isUpdatedByHook := drain.Pool.Spec.Hooks.Update != "" || hostwork.RunsHook(step.Next)
		if drain.Source == model.FromRevision && drain.Status.Phase == v1.PhaseDrained && !isUpdatedByHook {
			state.Annotations[v1.DesiredRevisionAnnotation] = drain.Status.Revision
		}
	}
	// Without the mark, nothing would say that the annotation is not to be believed.
	if n.forgetRevision || n.marks.Tampered && !next.Tampered {
		state.Annotations[v1.RevisionAnnotation] = ""
	}
	if n.reachedRevision != "" {
		state.Annotations[v1.RevisionAnnotation] = n.reachedRevision
	}
}
