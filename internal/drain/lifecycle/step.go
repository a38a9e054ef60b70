package lifecycle

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// stepper is one Step in the making.
type stepper struct {
	*nodePass
	Step

	status *v1.NodeDrainStatus
	// spec is the request's, or empty if that is gone.
	spec *v1.DrainRequestSpec
	pool *cluster.Pool
	// checked means that Check is there for the current phase.
	checked bool
	// lagging is what lag last found.
	lagging string
}

func (n *nodePass) newStepper(drain *v1.NodeDrain) *stepper {
	s := &stepper{nodePass: n, Step: Step{Drain: drain, Next: drain.DeepCopy(), Request: n.View.RequestOf(drain)}}
	s.status, s.spec = &s.Next.Status, &v1.DrainRequestSpec{}
	if s.Request != nil {
		s.spec = &s.Request.Spec
	}
	s.pool = n.pools.NamedOrDefault(drain.Status.Pool)
	if s.hasNode() {
		s.hold = n.marks.HoldOf(drain.Name)
		if drain.Status.StartedAt == nil {
			s.pool = n.pools.Of(n.node)
		}
	}
	return s
}

func (n *nodePass) step(drain *v1.NodeDrain) {
	s := n.newStepper(drain)
	if s.disagreesWithNode() {
		n.plan.Confirm.Objects = true
		n.confirmDrain(drain.Name)
	}
	if s.status.Phase == v1.PhaseDraining && s.status.DrainedAt == nil && s.hold != nil && s.hold.Drained {
		// The Node says so already, and someone may have acted on it. The status was not written.
		s.status.DrainedAt = new(s.stamp())
	}
	s.observe()
	s.noteThrottling()
	s.doubtRevision()
	s.advance()
	if s.status.Phase != "" {
		s.conclude()
	}
	if s.Drain.Status.Phase == v1.PhaseDrained && s.hold == nil && (hostwork.UsesAgent(s.Drain) || hostwork.RunsCommand(s.Drain)) {
		n.confirmDrain(drain.Name)
	}
	s.taint = s.needForTaint()
	s.KeepFinalizer = !s.status.Phase.Finished() && !s.outlivesRequest() || s.guardsFailure()
	n.plan.Steps = append(n.plan.Steps, s.Step)
}

// observe notes in the baseline what a later snapshot would no longer show.
func (s *stepper) observe() {
	baseline := s.status.Baseline
	if baseline == nil || s.status.Slot == nil || s.status.StartedAt == nil {
		return
	}
	recovery.NoteReplacements(s.View, baseline, s.status.StartedAt.Time)
	if !s.hasNode() {
		return
	}
	s.wakeAt(recovery.FollowBoot(s.View, s.node, baseline, s.Now))
	s.countReadyNodes()
}

// disagreesWithNode reports whether only one of the status and the Node says that the drain holds the
// cordon. A crash or someone's edit can do that, but so can a view that lacks another leader's write to
// either of them.
func (s *stepper) disagreesWithNode() bool {
	switch {
	case !s.hasNode():
		return false
	case s.hold != nil:
		return s.status.StartedAt == nil
	default:
		return isHolding(s.Drain) || isHoldingAfterFailure(s.Drain)
	}
}

// advance takes what can interrupt a drain, in order of precedence, and then the phase's own step.
func (s *stepper) advance() {
	phase := s.status.Phase
	switch {
	case phase.Finished():
		s.afterEnd()
	case !s.hasNode() && s.updateFailure() != "":
		s.failUpdate()
	case s.awaitsCommand() && s.isOutOfOurHands() && !s.hasLostCommand():
		s.keepSlotForCommand()
	case !s.hasNode():
		s.nodeDeleted()
	case s.status.StartedAt == nil && s.wasUncordoned():
		// Only the hold says that the drain began. If that went first, and the status were lost once more, the
		// drain would cordon the node again.
		s.recordStart()
	case s.outlivesRequest() && (s.Request == nil || s.Drain.DeletionTimestamp != nil):
		s.leaveCordoned()
	case s.updateFailure() != "":
		s.failUpdate()
	case s.isUpdating() && !s.wasUncordoned() && s.Request == nil:
		// Without its request there is no telling which pods may go, so the drain only waits.
		s.Awake = true
	case s.isUpdating() && !s.wasUncordoned():
		// Nothing but an uncordon interrupts an update. Whatever else was asked for waits for its outcome.
		s.proceed()
	case s.cancellation() != "":
		s.plan.Confirm.Objects = s.plan.Confirm.Objects || s.Request == nil
		s.cancel(v1.ReasonCancelled, s.cancellation())
	case phase == v1.PhaseReturning:
		s.returning()
	case s.isUpToDate():
		s.upToDate()
	case rollout.IsRevisionDrain(s.Drain) && s.node.Parked && s.status.StartedAt == nil && s.hold == nil:
		s.cancel(v1.ReasonParked, "the node is parked")
	case s.release() != "":
		s.handBack(v1.ReasonCancelled, s.release()+s.beforeWhat())
	case s.wasUncordoned() && s.hold == nil && s.pool.Spec.OnTimeout == v1.OnTimeoutFail && s.isOverdue():
		// The Node was restored for this failure already, and the status was not written.
		s.fail()
	case s.wasUncordoned():
		s.handBack(v1.ReasonUncordoned, "someone else uncordoned the node")
	default:
		s.proceed()
	}
}

func (s *stepper) proceed() {
	s.aimAtRevision()
	switch s.status.Phase {
	case v1.PhaseDraining:
		s.draining()
	case v1.PhaseDrained:
		s.drained()
	default:
		s.queued()
	}
}

// hasNode is false also where another node has taken the name.
func (s *stepper) hasNode() bool { return s.node != nil && s.node.UID == s.Drain.Spec.NodeUID }

func (s *stepper) wasUncordoned() bool {
	return (s.status.StartedAt != nil || s.hold != nil) && !s.node.Cordoned
}

// isCordonUnclaimed is true of a cordon of ours that no drain holds: someone has stripped the marks.
func (s *stepper) isCordonUnclaimed() bool {
	return s.hasNode() && s.marks.Cordoned && len(s.marks.Holds) == 0
}

// isLasting reports whether the drain has reached an end that leaves the node out of service.
func (s *stepper) isLasting() bool {
	return s.Drain.Spec.Mode != v1.ModeMaintain && s.status.DrainedAt != nil
}

// outlivesRequest reports whether the cordon is the result of a finished request, which stays when the
// request is deleted.
func (s *stepper) outlivesRequest() bool {
	return s.isLasting() && (s.Request == nil || s.Request.Status.Phase.Finished())
}

// cancellation says why the drain is to stop, or is empty.
func (s *stepper) cancellation() string {
	switch {
	case s.Drain.Spec.Cancel:
		return "it was cancelled for this node"
	case s.Drain.DeletionTimestamp != nil:
		return "its NodeDrain was deleted"
	case s.outlivesRequest():
		return ""
	case s.Request == nil || s.Request.DeletionTimestamp != nil:
		return "request " + s.Drain.Spec.Request + " was deleted"
	case s.spec.Cancel:
		return "request " + s.Request.Name + " was cancelled"
	default:
		return ""
	}
}

// release says who has handed the node back, or is empty.
func (s *stepper) release() string {
	switch {
	case s.Drain.Spec.Release:
		return "it was released"
	case isFromAnnotation(s.Drain) && (s.desired.Wish == nodestate.WishUncordon || s.desired.Wish == nodestate.WishNothing):
		return s.Handshake.Desired + " stopped asking for it"
	case rollout.IsRevisionDrain(s.Drain) && s.pool.Spec.Revision == "":
		return "pool " + s.pool.Name + " stopped asking for a revision"
	default:
		return ""
	}
}

// handBack returns a node that has been drained, and cancels a drain that never got so far.
func (s *stepper) handBack(reason v1.Reason, why string) {
	if s.status.DrainedAt == nil || s.skippedCommand() {
		s.cancel(reason, why)
		return
	}
	s.enter(v1.PhaseReturning)
	s.returning()
}

func (s *stepper) beforeWhat() string {
	if s.status.DrainedAt == nil {
		return " before the node was drained"
	}
	return " before its command was run"
}

// enter begins a phase, and with it a new wait.
func (s *stepper) enter(phase v1.Phase) {
	s.status.Phase, s.status.Wait = phase, nil
	s.status.Outlook, s.checked = "", false
}

func (s *stepper) say(reason v1.Reason, format string, args ...any) {
	s.status.Reason, s.status.Message = reason, text.Line(fmt.Sprintf(format, args...), v1.MaxMessageLength)
}

// stamp is now as a status stores it. Keeping the fraction would make each status differ from its own
// stored copy.
func (s *stepper) stamp() metav1.Time { return metav1.NewTime(s.Now.Truncate(time.Second)) }

// keepCordon renews the drain's hold, also where someone has stripped it from the Node.
func (s *stepper) keepCordon() {
	s.hold = &nodestate.Hold{
		Drain:    s.Drain.Name,
		Since:    *s.status.StartedAt,
		Drained:  s.status.DrainedAt != nil,
		Lasting:  s.isLasting(),
		Excludes: s.pool.LoadBalancerDelay() > 0,
		// An autoscaler would see an empty node and delete it in mid-patch, and a health check would reboot it.
		Keeps: s.Drain.Spec.Mode == v1.ModeMaintain,
	}
}
