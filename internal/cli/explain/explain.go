// Package explain says why a node is not drained or not schedulable, whoever cordoned it, and follows
// each cause to its root. It is pure.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Explanation is why a node is as it is. Its JSON is public: add fields, and never change one.
type Explanation struct {
	Node string `json:"node"`
	// Pool is set in place of Node where a pool is explained.
	Pool    string `json:"pool,omitempty"`
	Summary string `json:"summary"`
	Ready   bool   `json:"ready"`
	// CordonedBy is nodedrain, kubectl, kured, OpenShift or a field manager, where that is known.
	Cordoned   bool   `json:"cordoned"`
	CordonedBy string `json:"cordonedBy,omitempty"`
	// Drain, Request and Phase are those of the node's unfinished NodeDrain, if it has one.
	Drain   string   `json:"drain,omitempty"`
	Request string   `json:"request,omitempty"`
	Phase   v1.Phase `json:"phase,omitempty"`
	// Blocked means that one of the causes is.
	Blocked bool          `json:"blocked"`
	Causes  []Cause       `json:"causes"`
	Gaps    []inspect.Gap `json:"gaps"`
}

// Cause is one link of a chain. A remedy is on the link that it would fix.
type Cause struct {
	// Reason is a pod's state, a drain's or a finding's reason, or one of this package's.
	Reason  string   `json:"reason"`
	Message string   `json:"message"`
	Pods    []string `json:"pods,omitempty"`
	// Output is the last lines that a hook or an update has printed.
	Output []string `json:"output,omitempty"`
	// Blocked marks a chain that has a blocker, a question or a failure in it. Only its first link has it.
	Blocked bool    `json:"blocked,omitempty"`
	Because []Cause `json:"because,omitempty"`
	Remedy  string  `json:"remedy,omitempty"`
	Command string  `json:"command,omitempty"`
	// Then has the ways on that come after the Remedy, the safest first.
	Then []steps.Remedy `json:"then,omitempty"`
}

// withWays takes at least one.
func (c Cause) withWays(ways []steps.Remedy) Cause {
	c.Remedy, c.Command, c.Then = ways[0].Purpose, ways[0].Command, ways[1:]
	return c
}

// The reasons that only an explanation has.
const (
	reasonCordoned       = "Cordoned"
	reasonTainted        = "Tainted"
	reasonTriggered      = "Triggered"
	reasonRetiring       = "Retiring"
	reasonNodeNotReady   = "NodeNotReady"
	reasonNotPickedUp    = "NotPickedUp"
	reasonNoCoordinator  = "NoCoordinator"
	reasonInvalidDesired = "InvalidDesired"
	reasonOtherDrain     = "OtherDrain"
	reasonPool           = "Pool"
	reasonFinalizer      = "Finalizer"
	reasonPodPending     = "PodPending"
	reasonPodNotReady    = "PodNotReady"
	reasonPodsMissing    = "PodsMissing"
)

type explainer struct {
	*inspect.Facts
	now    time.Time
	object *corev1.Node
	node   *cluster.Node
	// drain is nil unless one is unfinished. Without it, the plan is what a new request would do.
	drain  *v1.NodeDrain
	policy precheck.Policy
	plan   precheck.Result

	forecaster *forecast.Forecaster
}

// Node explains the first of the chosen nodes.
func Node(facts *inspect.Facts, now time.Time) Explanation {
	e := newExplainer(facts, now)
	explanation := Explanation{
		Node: e.node.Name, Summary: e.summary(), Ready: e.node.Ready, Cordoned: e.node.Cordoned, CordonedBy: e.cordonedBy(),
		Causes: append([]Cause{}, slices.Concat(e.signals(), e.drainCauses(), e.podCauses(), e.nodeCauses())...),
		Gaps:   append([]inspect.Gap{}, facts.Gaps...),
	}
	if e.drain != nil {
		explanation.Drain, explanation.Request, explanation.Phase = e.drain.Name, e.drain.Spec.Request, e.phase()
	}
	explanation.Blocked = isAnyBlocked(explanation.Causes)
	return explanation
}

func newExplainer(facts *inspect.Facts, now time.Time) *explainer {
	e := &explainer{Facts: facts, now: now, forecaster: forecast.New(facts, now), object: facts.Nodes[0], node: facts.Snapshot.Node(facts.Nodes[0].Name)}
	e.policy.Pool = e.Snapshot.Pools().Of(e.node)
	if e.drain = e.currentDrain(); e.drain != nil {
		e.policy = precheck.PolicyOf(e.Snapshot, e.node, e.drain)
	}
	e.plan = e.check(e.policy)
	return e
}

// check foresees surges only for a drain that has not begun. Our own has the coordinator's notes on
// them, and another tool's does not surge.
func (e *explainer) check(policy precheck.Policy) precheck.Result {
	if e.drain == nil && !e.node.Cordoned {
		return e.forecaster.Check(e.node, policy).Result
	}
	return precheck.Check(e.Snapshot, e.node, policy, e.now)
}

// currentDrain prefers the drain that the Node names, since that is the one at work.
func (e *explainer) currentDrain() *v1.NodeDrain {
	var current *v1.NodeDrain
	for _, drain := range e.Snapshot.DrainsOn(e.node.Name) {
		if drain.Spec.NodeUID == e.node.UID && !drain.Status.Phase.Finished() &&
			(current == nil || drain.Name == e.node.Annotations[v1.DrainAnnotation]) {
			current = drain
		}
	}
	return current
}

func (e *explainer) phase() v1.Phase { return cmp.Or(e.drain.Status.Phase, v1.PhaseQueued) }

func (e *explainer) summary() string {
	name, left := e.node.Name, e.whatIsLeft()
	switch {
	case e.outside() != nil:
		return e.outsideSummary()
	case e.drain != nil:
		return e.drainSummary()
	case e.node.Cordoned && e.cordonedBy() != "":
		return fmt.Sprintf("Node %s was cordoned by %s%s.", name, e.cordonedBy(), left)
	case e.node.Cordoned:
		return fmt.Sprintf("Node %s is cordoned%s.", name, left)
	case !e.node.Ready:
		return fmt.Sprintf("Node %s is not Ready, and not cordoned.", name)
	case e.policy.Pool.Matching(e.node) != nil:
		return fmt.Sprintf("Node %s is unhealthy, and not cordoned.", name)
	case e.node.HasTaint(v1.RegressedTaint):
		return fmt.Sprintf("Node %s is Ready, and closed to new pods after a regression.", name)
	case len(e.podCauses()) > 0:
		return fmt.Sprintf("Node %s is Ready and not cordoned. A drain that began now would find this:", name)
	default:
		return fmt.Sprintf("Node %s is Ready and not cordoned, and no drain of it has begun.", name)
	}
}

func (e *explainer) drainSummary() string {
	name, request, status := e.node.Name, e.drain.Spec.Request, e.drain.Status
	doing, done := "draining", "drained"
	if e.isRetiring() {
		doing, done = "retiring", "retired"
	}
	switch e.phase() {
	case v1.PhaseDraining:
		var clock string
		if status.StartedAt != nil {
			clock = " for " + text.Duration(e.now.Sub(status.StartedAt.Time))
		}
		if lost := e.plan.CompleteBy; e.now.Before(lost) {
			clock += " (it will be lost in " + text.Duration(lost.Sub(e.now)) + ")"
		} else if status.Deadline != nil && !model.AwaitsStep(e.drain) && e.now.Before(status.Deadline.Time) {
			clock += " (timeout in " + text.Duration(status.Deadline.Sub(e.now)) + e.forcedAtTimeout() + ")"
		}
		return fmt.Sprintf("Request %s has been %s node %s%s%s.", request, doing, name, clock, e.whatIsLeft())
	case v1.PhaseDrained:
		return fmt.Sprintf("Request %s has %s node %s.", request, done, name)
	case v1.PhaseReturning:
		return fmt.Sprintf("Request %s is returning node %s to service.", request, name)
	default:
		if status.Closing.IsClosed() && !e.node.Cordoned {
			return fmt.Sprintf("Request %s has queued node %s, and closed it to new pods %s ago.", request, name, text.Duration(e.now.Sub(status.Closing.Since.Time)))
		}
		return fmt.Sprintf("Request %s has queued node %s.", request, name)
	}
}

func (e *explainer) forcedAtTimeout() string {
	forced := slices.DeleteFunc(e.plan.Remaining(), func(plan precheck.Plan) bool { return plan.DeleteAt.IsZero() })
	if len(forced) == 0 || e.policy.ForceAt.IsZero() {
		return ""
	}
	return ", when onTimeout: Force deletes " + text.List(wording.PodNames(forced), mostRoots)
}

func (e *explainer) whatIsLeft() string {
	switch remaining := len(e.plan.Remaining()); {
	case e.Lacks("pods"):
		return ""
	case remaining == 0:
		return ", and no pod has to leave"
	default:
		return fmt.Sprintf(", and %s still %s to leave", text.Count(remaining, "pod"), text.Plural(remaining, "has", "have"))
	}
}

// command returns a command of the plugin for this node.
func (e *explainer) command(verb, flags string) string {
	return strings.TrimSpace("kubectl nodedrain " + verb + " " + e.node.Name + " " + flags)
}

// answer returns the command that gives a drain an answer, or starts one with it. The latter takes over from another program.
func (e *explainer) answer(flags string) string {
	if e.drain != nil && e.outside() == nil {
		return e.command("resolve", flags)
	}
	return e.command("run", flags)
}

// answerAll is answer for the flags that cannot be given to one node alone. It names the request if that has others.
func (e *explainer) answerAll(flags string) string {
	if request := e.policy.Request; e.drain != nil && e.outside() == nil && request != nil && request.Status.Nodes > 1 {
		return "kubectl nodedrain resolve request/" + request.Name + " " + flags
	}
	return e.answer(flags)
}
