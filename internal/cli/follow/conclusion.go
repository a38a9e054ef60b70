package follow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/adoption"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// conclusion prints the last lines about what was followed, and chooses the exit code.
type conclusion struct {
	state
	// result is what the command of a roll has done.
	result adoption.Result
}

// finish prints the outcome, and the summary for a program that asked for one.
func (c *conclusion) finish(ctx context.Context, why stop) error {
	if why != stopNoWait {
		c.Out.Blank()
	}
	if c.Exec != nil {
		c.result = c.rollResult(ctx)
	}
	code := c.printOutcome(why)
	summary := progress.Summarize(c.request, c.drains)
	if c.Exec != nil {
		failed := c.Exec.unrecordedFailures(c.drains)
		if len(failed) > 0 {
			c.Out.Say(terminal.Bad, "The command failed for %s.", strings.Join(failed, ", "))
		}
		if len(failed) > 0 || slices.ContainsFunc(c.drains, progress.HasFailedUpdate) {
			code = exit.Blocked
		}
		c.printRollResult(ctx)
		stayed := c.Exec.Stayed()
		for i, drain := range summary.Drains {
			summary.Drains[i].Exceptions = cmp.Or(drain.Exceptions, stayed[drain.Node])
		}
	}
	return cmp.Or(c.Out.Report(summary, func() {}), exit.With(code))
}

// printOutcome returns the exit code.
func (c *conclusion) printOutcome(why stop) int {
	switch why {
	case stopSettled:
		return c.printSettled()
	case stopDeleted:
		c.Out.Say(terminal.Caution, "%s %s.", c.subject.title, c.subject.gone)
		return exit.Cancelled
	case stopNoWait:
		c.printAttach()
		return exit.Done
	case stopTimeout:
		c.Out.Say(terminal.Caution, "Stopped waiting after %s. %s", text.Duration(c.Timeout.Length), c.request.Status.Message)
	}
	c.printPauses()
	c.printAttach()
	return exit.Detached
}

// printSettled is for a request that has finished, or that will not go on by itself.
func (c *conclusion) printSettled() int {
	name, status := c.request.Name, c.request.Status
	switch {
	case slices.ContainsFunc(c.drains, progress.HasFailedUpdate):
		c.printFailedUpdate()
		return exit.Blocked
	case len(c.regressions()) > 0:
		c.printRegressions()
		return exit.Blocked
	case c.isRolled():
		c.printRolled()
		return exit.Done
	case c.subject.isRevision() && c.status != progress.Degraded:
		c.Out.Say(terminal.Caution, "%s has stopped. %s", c.subject.title, status.Message)
		if i := slices.IndexFunc(c.drains, func(drain *v1.NodeDrain) bool { return drain.Status.Reason == v1.ReasonNeedsDecision }); i >= 0 {
			c.Out.Hint("To answer:", "resolve request/%s", c.drains[i].Spec.Request)
		} else {
			c.Out.Hint("To go on:", "resume %s", strings.Join(c.stoppedPools(), " "))
		}
	case status.Phase == v1.RequestSucceeded && c.Exec != nil:
		c.Out.Say(terminal.Caution, "Request %s ended without running the command for every node.", name)
		return exit.Cancelled
	case status.Phase == v1.RequestSucceeded:
		c.printSuccess()
		return exit.Done
	case status.Phase == v1.RequestCancelled:
		c.Out.Say(terminal.Caution, "Request %s was cancelled. %s", name, status.Message)
	case status.Phase == v1.RequestFailed:
		c.Out.Say(terminal.Bad, "Request %s failed. %s", name, status.Message)
		c.Out.Hint("If that has halted the pool, let it go on with:", "resolve request/%s --acknowledge", name)
	case c.status == progress.Degraded:
		c.printDegraded()
		return exit.Detached
	default:
		c.Out.Say(terminal.Caution, "Request %s cannot go on by itself. %s", name, status.Message)
		if !c.isAbandoned() {
			c.Out.Hint("To answer:", "resolve request/%s", name)
		}
	}
	if status.Phase == v1.RequestCancelled {
		return exit.Cancelled
	}
	return exit.Blocked
}

func (c *conclusion) printSuccess() {
	var drained []string
	for _, drain := range c.drains {
		if drain.Status.Phase == v1.PhaseDrained {
			drained = append(drained, drain.Spec.NodeName)
		}
	}
	if c.request.Spec.Mode == v1.ModeRetire {
		c.printRetired(drained)
		return
	}
	if len(drained) == 0 {
		c.Out.Say(terminal.Good, "Request %s succeeded. %s", c.request.Name, c.request.Status.Message)
		return
	}
	state := "drained"
	if c.request.IsPartial() {
		state = "drained of the chosen pods"
	}
	c.Out.Say(terminal.Good, "%s %s, and %s cordoned.",
		text.List(drained, output.NodesNamed)+text.Plural(len(drained), " is", " are"), state, text.Plural(len(drained), "stays", "stay"))
	for _, drain := range c.drains {
		c.printExceptions(drain)
		if drain.Status.Reason == v1.ReasonRecovering {
			c.Out.Say(terminal.Plain, "%s keeps its slot for now. %s", drain.Spec.NodeName, messageOf(drain.Status.Conditions, v1.ConditionProgressing))
		}
	}
	if len(drained) > output.NodesNamed {
		drained = []string{"NODE..."}
	}
	c.Out.Hint("To return "+text.Plural(len(drained), "it", "them")+" to service:", "uncordon %s", strings.Join(drained, " "))
}

// printRetired is for a Retire that has succeeded.
func (c *conclusion) printRetired(empty []string) {
	if len(empty) == 0 {
		c.Out.Say(terminal.Good, "Request %s succeeded: none of its nodes is left to retire.", c.request.Name)
	} else {
		c.Out.Say(terminal.Good, "%s retired, and %s cordoned and tainted until you or an autoscaler remove %s.",
			text.List(empty, output.NodesNamed)+text.Plural(len(empty), " is", " are"), text.Plural(len(empty), "stays", "stay"),
			text.Plural(len(empty), "it", "them"))
	}
	for _, drain := range c.drains {
		c.printExceptions(drain)
	}
	if requests.TakesJoiners(c.request) {
		c.Out.Say(terminal.Plain, "The request goes on tainting nodes that join. Once their group is gone, delete it:")
		c.Out.Command(2, c.Out.Pin("kubectl delete drainrequest "+c.request.Name))
	}
}

func (c *conclusion) printExceptions(drain *v1.NodeDrain) {
	if exceptions := drain.Status.Exceptions; exceptions != nil {
		c.printPods(exceptions, "%s on %s %s by choice:", text.Count(exceptions.Count, "pod"), drain.Spec.NodeName, text.Plural(exceptions.Count, "stays", "stay"))
	}
}

func (c *conclusion) printPods(exceptions *v1.PodList, heading string, args ...any) {
	c.Out.Say(terminal.Caution, heading, args...)
	for _, pod := range exceptions.Pods {
		c.Out.Item(terminal.Plain, "  ", "%s/%s%s", pod.Namespace, pod.Name, whyItStays[pod.State])
	}
	if more := int(exceptions.Count) - len(exceptions.Pods); more > 0 {
		c.Out.Item(terminal.Plain, "  ", "and %d more", more)
	}
}

var whyItStays = map[v1.PodState]string{
	v1.PodLeaderStays: " (nodedrain's leader, with no peer to take over)",
	v1.PodUnconfirmed: " (not confirmed to have stopped)",
}

func (c *conclusion) printDegraded() {
	if i := slices.IndexFunc(c.drains, requests.IsDegraded); i >= 0 {
		node := c.drains[i].Spec.NodeName
		c.Out.Say(terminal.Bad, "%s is degraded. %s", node, messageOf(c.drains[i].Status.Conditions, v1.ConditionDegraded))
		c.Out.Hint("For the cause and its remedy:", "explain %s", node)
	}
	c.printAttach()
}

func messageOf(conditions []metav1.Condition, conditionType string) string {
	return cmp.Or(meta.FindStatusCondition(conditions, conditionType), &metav1.Condition{}).Message
}

func (c *conclusion) printAttach() {
	switch {
	case c.Exec == nil:
		c.Out.Hint("The "+c.noun()+" goes on in the cluster. To attach to it:", "%s", c.subject.attach)
	case c.Exec.Lease.Taken():
		c.Out.Hint("Another roll has taken this request over. To follow it:", "%s", c.subject.attach)
	default:
		c.Out.Say(terminal.Plain, "The command runs from here, so no other node starts, and a drained one waits. To carry on, run this roll again.")
		c.Out.Hint("To stop it instead:", "cancel %s", c.request.Name)
	}
}

// outputShown is how many of a failed hook's last lines are printed.
const outputShown = 10

// printFailedUpdate is for a roll that has stopped at a bad node.
func (c *conclusion) printFailedUpdate() {
	drain := c.drains[slices.IndexFunc(c.drains, progress.HasFailedUpdate)]
	c.Out.Say(terminal.Bad, "%s", drain.Status.Message)
	if report := drain.Status.Report; report != nil && report.Update != nil && report.Update.Output != "" {
		lines := strings.Split(report.Update.Output, "\n")
		for _, line := range lines[max(0, len(lines)-outputShown):] {
			c.Out.Item(terminal.Faint, "  | ", "%s", line)
		}
	}
	switch {
	case c.Exec != nil:
	case drain.Status.Revision != "":
		c.Out.Hint("To try it again:", "resume %s", drain.Status.Pool)
		c.Out.Hint("To roll back, or on to a fixed revision:", "roll --pool %s --to REVISION", drain.Status.Pool)
	default:
		c.Out.Hint("Once that is fixed, return it:", "uncordon %s", drain.Spec.NodeName)
		c.Out.Hint("And let the pool go on:", "resume %s", drain.Status.Pool)
	}
}

// isRolled reports whether a Maintain request has ended well. A roll that runs a command goes by what that
// did for its own nodes.
func (c *conclusion) isRolled() bool {
	if c.Exec == nil {
		return c.request.Spec.Mode == v1.ModeMaintain && c.request.Status.Phase == v1.RequestSucceeded
	}
	return c.request.Status.Phase.Finished() && !c.request.Spec.Cancel && len(c.result.NotDone()) == 0
}

func (c *conclusion) printRolled() {
	if c.subject.isRevision() {
		c.printPoolRolled()
		return
	}
	var back, deleted int
	for _, drain := range c.drains {
		switch {
		case drain.Status.Phase != v1.PhaseCompleted || c.Exec != nil && !slices.Contains(c.Exec.Nodes, drain.Spec.NodeName):
		case drain.Status.Reason == v1.ReasonNodeDeleted:
			deleted++
		default:
			back++
		}
	}
	var outcomes []string
	if back > 0 || deleted == 0 {
		outcomes = append(outcomes, text.Count(back, "node")+text.Plural(back, " is", " are")+" back in service")
	}
	if deleted > 0 {
		outcomes = append(outcomes, text.Count(deleted, "node")+text.Plural(deleted, " was", " were")+" deleted")
	}
	c.Out.Say(terminal.Good, "%s is done: %s.", c.subject.title, strings.Join(outcomes, ", and "))
}

func (c *conclusion) printPoolRolled() {
	// A pool is Updated without its parked nodes, and the condition's message then names them.
	var parked []string
	for _, pool := range c.store.Snapshot().Pools() {
		if message := messageOf(pool.Status.Conditions, v1.ConditionUpdated); message != "" && slices.Contains(c.subject.pools, pool.Name) {
			parked = append(parked, message)
		}
	}
	if len(parked) > 0 {
		c.Out.Say(terminal.Good, "%s is done. %s", c.subject.title, strings.Join(parked, " "))
		return
	}
	c.Out.Say(terminal.Good, "%s is done: every node runs it, and is back in service.", c.subject.title)
}

// stoppedPools leaves out those of several pools that go on by themselves, where resume might end a pause that is meant to last.
func (c *conclusion) stoppedPools() []string {
	stopped := slices.DeleteFunc(slices.Clone(c.subject.pools), func(pool string) bool {
		return !slices.ContainsFunc(c.drains, func(drain *v1.NodeDrain) bool {
			return drain.Status.Pool == pool && (rollout.IsSetAside(drain) || drain.Status.Reason == v1.ReasonHalted)
		})
	})
	if len(stopped) == 0 {
		return c.subject.pools
	}
	return stopped
}
