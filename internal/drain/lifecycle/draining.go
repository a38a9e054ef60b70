package lifecycle

import (
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// returnWindow is the longest that Drained waits to see where a pod that tolerates the cordon lands.
const returnWindow = 5 * time.Second

func (s *stepper) draining() {
	s.check()
	isEmpty := len(s.remaining()) == 0 && len(s.attached()) == 0
	switch {
	case isEmpty && !s.awaitsLoadBalancers() && !s.awaitsReturn():
		s.plan.Confirm.Pods = true
		s.enter(v1.PhaseDrained)
		if s.status.DrainedAt == nil {
			s.status.DrainedAt = new(s.stamp())
		}
		s.stayDrained()
		s.Events = append(s.Events, events.Drained(s.Next, s.Now))
	case !isEmpty && s.mustFail():
		s.fail()
	default:
		s.carryOn()
	}
}

// carryOn is a step of a drain that is not done yet.
func (s *stepper) carryOn() {
	s.keepCordon()
	s.check()
	s.status.Exceptions = nil
	if len(s.remaining()) > 0 {
		s.status.Baseline.EmptyAt = nil
	}
	switch {
	case s.Drain.Spec.Mode == v1.ModeRetire && !slices.ContainsFunc(s.Check.Pods, needsSlot) && !s.awaitsLoadBalancers():
		s.letFinish()
	case s.status.Slot == nil:
		// No pod is removed without a slot.
		s.enter(v1.PhaseQueued)
		s.say(v1.ReasonPreChecking, "Queued again, for %s.", text.List(precheck.Names(s.remaining()), 3))
	default:
		s.evict()
	}
}

// evict is a step of a drain that holds a slot.
func (s *stepper) evict() {
	s.waiting()
	s.Awake = true
	// A pod may leave without our doing while we wait below, and its volumes count all the same.
	recovery.RecordVolumes(s.View, s.status.Baseline, s.Check.Pods)
	if s.evicting != "" {
		s.say(v1.ReasonNodeBusy, "Waiting for %s, another drain of this node.", s.evicting)
		return
	}
	s.evicting = s.Drain.Name
	if s.awaitsLoadBalancers() {
		s.say(v1.ReasonWaitingForLoadBalancers, "Giving load balancers %s to stop sending traffic to the node.", text.Duration(s.pool.LoadBalancerDelay()))
		return
	}
	s.Evict, s.Surge = true, s.surges.Start
	s.Force = s.pool.Spec.OnTimeout == v1.OnTimeoutForce && s.isPastDeadline()
	recovery.Record(s.View, s.status.Baseline, s.Check.Pods)
	s.recordPrecautions()
	s.sayWhatRemains(v1.ReasonEvicting)
}

// sayWhatRemains gives the reason ordinary unless there is a more pressing one.
func (s *stepper) sayWhatRemains(ordinary v1.Reason) {
	remaining, attached := s.remaining(), s.attached()
	pods := text.Count(len(s.Check.Remaining()), "pod") + " remaining. " + events.Waiting(s.Check)
	volumes := text.Count(len(attached), "volume") + text.Plural(len(attached), " is", " are") + " still attached: " + text.List(attached, 3) + "."
	switch {
	case len(remaining)+len(attached) == 0:
		s.say(v1.ReasonEvicting, "Making sure that the node stays empty.")
	case (s.node.Unreachable || !s.node.Ready && len(remaining) > 0) && !slices.ContainsFunc(remaining, func(plan precheck.Plan) bool { return plan.State != v1.PodUnconfirmed }):
		var unconfirmed []string
		if len(remaining) > 0 {
			unconfirmed = append(unconfirmed, pods)
		}
		if len(attached) > 0 {
			unconfirmed = append(unconfirmed, volumes)
		}
		s.say(v1.ReasonUnconfirmed, "%s If the machine is off, delete its Node, or set acceptUnconfirmed on request %s.",
			strings.Join(unconfirmed, " "), s.Drain.Spec.Request)
	case len(remaining) == 0:
		s.say(v1.ReasonDetaching, "The pods are gone. %s", volumes)
	case len(s.Check.In(v1.PodNeedsDecision)) > 0:
		s.say(v1.ReasonNeedsDecision, "%s", pods)
	case len(s.Check.Obstacles()) > 0:
		s.say(v1.ReasonBlocked, "%s", pods)
	case s.status.ThrottledSeconds > 0 && len(s.Check.In(v1.PodNext)) > 0:
		s.say(ordinary, "%s The coordinator's --eviction-rate has slowed this drain, which does not count against its timeout.", pods)
	default:
		s.say(ordinary, "%s", pods)
	}
}

// attached describes the volumes that keep the node from being drained. A reboot would strand them.
func (s *stepper) attached() []string {
	if !s.node.Ready && s.spec.AcceptUnconfirmed {
		return nil
	}
	return recovery.Attached(s.View, s.node, s.status.Baseline, s.Check.Pods)
}

func (s *stepper) awaitsLoadBalancers() bool {
	delay := s.pool.LoadBalancerDelay()
	// The start is stored in whole seconds, so the cordon may have come almost a second after it.
	return delay > 0 && s.isBefore(s.status.StartedAt.Add(delay+time.Second))
}

// awaitsReturn keeps an empty node from being called drained just before a pod lands on it.
func (s *stepper) awaitsReturn() bool {
	baseline := s.status.Baseline
	if !recovery.MayReturn(s.View, baseline) {
		return false
	}
	if baseline.EmptyAt == nil {
		baseline.EmptyAt = new(s.stamp())
	}
	return s.isBefore(baseline.EmptyAt.Add(returnWindow))
}
