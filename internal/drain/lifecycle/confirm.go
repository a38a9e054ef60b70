package lifecycle

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// Confirm lists the facts in the snapshot on which a plan stakes something that cannot be taken back.
type Confirm struct {
	// Slot names the drain whose slot the cordon rests on.
	Slot string
	// Pods is whether it matters exactly which pods are on the node.
	Pods bool
	// Objects is whether it matters that the node, its drains, their requests and pools are as they seem.
	Objects bool
	// Drains may have changed since they were read, as when an agent has begun an update.
	Drains []string
	// NoJobs names the hooks' Jobs that are taken not to exist.
	NoJobs []string
}

// change is a drain's step, and the hold that the Node has for it, or nil.
type change struct {
	Step
	mark *nodestate.Hold
}

// risks says what each kind of change has to read afresh. No step asks for that itself, so none can forget to.
var risks = []struct {
	applies                    func(change) bool
	slot, drain, pods, objects bool
}{
	{applies: change.usesNewSlot, slot: true},
	// The Node does not show a drain that has started and ended since the snapshot last heard of it.
	{applies: change.starts, drain: true},
	// A frozen leader must not uncordon a node whose drain has started again since.
	{applies: change.yields, drain: true},
	{applies: change.callsDrained, pods: true},
	// Another leader may be about to uncordon the node, for a cause that the snapshot lacks.
	{applies: change.takesBackWithdrawal, objects: true},
	{applies: change.startsHook, drain: true},
	{applies: change.startsHookOnHost, objects: true},
	{applies: change.startsUpdate, pods: true},
	{applies: change.dropsCordonUnseen, drain: true},
	// A roll's plugin stores its outcome before it gives up its lease, and the snapshot may have only the latter.
	{applies: change.fails, drain: true, objects: true},
	{applies: change.timesOut, pods: true},
	{applies: change.actsOnDeletion, objects: true},
	// A trigger would not ask again for a drain that ended on a stale view of its Node.
	{applies: change.endsTriggersDrain, objects: true},
	{applies: change.disagreesWithNode, drain: true, objects: true},
}

// confirmations derives the confirming reads from the finished plan.
func (n *nodePlanner) confirmations() (confirm Confirm) {
	for _, step := range n.plan.Steps {
		c, name := change{Step: step}, step.Drain.Name
		if step.resolved.Node != nil {
			c.mark = n.marks.HoldOf(name)
		}
		for _, risk := range risks {
			if !risk.applies(c) {
				continue
			}
			confirm.Pods, confirm.Objects = confirm.Pods || risk.pods, confirm.Objects || risk.objects
			if risk.slot {
				confirm.Slot = name
			}
			if risk.drain && !slices.Contains(confirm.Drains, name) {
				confirm.Drains = append(confirm.Drains, name)
			}
		}
		confirm.NoJobs = append(confirm.NoJobs, n.jobsGivenUp(step)...)
	}
	if n.node != nil {
		// The status alone is not enough: another leader may have withdrawn its Drained, for a pod that we have not seen.
		confirm.Pods = confirm.Pods || n.newlySaysDrained(n.plan.Node)
		confirm.Objects = confirm.Objects || n.dropsOrphanedHold()
	}
	return confirm
}

// ConfirmBefore returns what has to be read afresh before some pods are removed, since a deletion past a PDB rests on a clock.
func ConfirmBefore(removals []evict.Removal) (confirm Confirm) {
	for _, removal := range removals {
		confirm.Objects = confirm.Objects || removal.Forced || removal.OutOfTime
		confirm.Pods = confirm.Pods || removal.Forced && !removal.OutOfTime
	}
	return confirm
}

func (s Step) enters(phase v1.Phase) bool {
	return s.Drain.Status.Phase != phase && s.Next.Status.Phase == phase
}

func (s Step) starts() bool {
	return s.enters(v1.PhaseDraining) && cmp.Or(s.Drain.Status.Phase, v1.PhaseQueued) == v1.PhaseQueued
}

func (s Step) usesNewSlot() bool {
	return !s.tookSlot && (s.starts() || s.Drain.Status.Slot == nil && s.Next.Status.Slot != nil)
}

func (c change) yields() bool {
	return c.Drain.Status.StartedAt != nil && c.Next.Status.StartedAt == nil
}

func (c change) callsDrained() bool { return !isCalledDrained(c.Drain) && isCalledDrained(c.Next) }

func (c change) takesBackWithdrawal() bool {
	return c.callsDrained() && c.Drain.Status.Phase == v1.PhaseDrained
}

func (c change) startsHook() bool { return c.StartHook != nil }

func (c change) startsHookOnHost() bool { return c.startsHook() && c.StartHook.Hook.IsOnHost() }

func (c change) startsUpdate() bool { return c.startsHook() && c.StartHook.Hook == v1.HookUpdate }

func (c change) fails() bool { return c.enters(v1.PhaseFailed) || c.Unacknowledge }

func (c change) timesOut() bool { return c.fails() && c.Next.Status.Reason == v1.ReasonTimedOut }

// dropsCordonUnseen is true where a later version of the drain could be called drained, or have work under way on its host.
// The write of a withdrawal confirms the drain too, by its version.
func (c change) dropsCordonUnseen() bool {
	phase := c.Drain.Status.Phase
	mayBeUpdating := phase == v1.PhaseDrained && (hostwork.UsesAgent(c.Drain) || hostwork.RunsCommand(c.Drain))
	mayHaveMovedOn := c.mark != nil && (c.mark.Drained && model.IsActive(phase) || c.resolved.Pool.Spec.Hooks.BeforeReturn != "")
	return c.hold == nil && c.Withdrawn == nil && (mayBeUpdating || mayHaveMovedOn)
}

// actsOnDeletion is true where the node or the request may only be missing from the snapshot.
func (c change) actsOnDeletion() bool {
	movesOn := c.Drain.Status.Phase != c.Next.Status.Phase || hostwork.RunsHook(c.Drain) && !hostwork.RunsHook(c.Next)
	return movesOn && (c.resolved.Node == nil || c.Request == nil || c.Next.Status.Reason == v1.ReasonRequestDeleted)
}

func (c change) endsTriggersDrain() bool {
	return c.resolved.Source == model.FromTrigger && model.IsActive(c.Drain.Status.Phase) && !model.IsActive(c.Next.Status.Phase)
}

// disagreesWithNode reports whether only one of the status and the Node says that the drain holds the cordon. A crash or
// someone's edit can do that, but so can a snapshot that lacks another leader's write to either of them.
func (c change) disagreesWithNode() bool {
	if c.mark != nil {
		return c.Drain.Status.StartedAt == nil
	}
	return c.resolved.Node != nil && (model.NeedsCordon(c.Drain) || isHoldingAfterFailure(c.Drain))
}

// jobsGivenUp names the hooks' Jobs that the snapshot lacks, and that the step no longer expects.
func (n *nodePlanner) jobsGivenUp(step Step) (jobs []string) {
	for _, stored := range step.Drain.Status.Hooks {
		if stored.IsActive() && n.Snapshot.HookJob(stored.Job) == nil && !step.Next.Status.Hook(stored.Hook).Is(v1.HookStarting) {
			jobs = append(jobs, stored.Job)
		}
	}
	return jobs
}

// dropsOrphanedHold is true where a hold's drain has vanished, unless it is only the snapshot that lacks it.
func (n *nodePlanner) dropsOrphanedHold() bool {
	return slices.ContainsFunc(slices.Concat(n.marks.Holds, n.marks.Retiring), func(hold nodestate.Hold) bool {
		return !hold.OutlivesDrain && isOrphaned(hold, n.stepsOnNode())
	})
}

// newlySaysDrained reports whether a state adds any of the ways in which a Node says that it is drained.
func (n *nodePlanner) newlySaysDrained(state *nodestate.State) bool {
	isNew := func(key string) bool {
		return state.Annotations[key] != "" && state.Annotations[key] != n.node.Annotations[key]
	}
	return saysDrained(state.Conditions) && !saysDrained(n.node.Conditions) ||
		n.desired.State == nodestate.DesiredDrain && isNew(n.Handshake.Applied) || isNew(v1.DesiredRevisionAnnotation)
}

func saysDrained(conditions []corev1.NodeCondition) bool {
	return slices.ContainsFunc(conditions, func(c corev1.NodeCondition) bool { return c.Type == v1.NodeDrained && c.Status == corev1.ConditionTrue })
}
