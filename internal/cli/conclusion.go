package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// nodesNamed is up to how many nodes a conclusion names, or puts in a command.
const nodesNamed = 10

// conclude prints the last words, and the summary for a program that asked for one.
func (f *follower) conclude(ctx context.Context, code int, lastWords func()) error {
	if !f.noWait {
		f.out.Blank()
	}
	lastWords()
	summary := progress.Summarize(f.request, f.drains)
	if f.roll != nil {
		if failed := f.unrecordedFailures(); len(failed) > 0 {
			f.out.Say(terminal.Bad, "The command failed for %s.", strings.Join(failed, ", "))
		}
		if len(f.unrecordedFailures()) > 0 || slices.ContainsFunc(f.drains, progress.HasFailedUpdate) {
			code = exitBlocked
		}
		f.printRollResult(ctx)
		stayed := f.roll.Stayed()
		for i, drain := range summary.Drains {
			summary.Drains[i].Exceptions = cmp.Or(drain.Exceptions, stayed[drain.Node])
		}
	}
	if err := f.report(summary, func() {}); err != nil {
		return err
	}
	return exit(code)
}

func (f *follower) concludeStanding(ctx context.Context) error {
	switch phase := f.request.Status.Phase; {
	case slices.ContainsFunc(f.drains, progress.HasFailedUpdate):
		return f.conclude(ctx, exitBlocked, f.printFailedUpdate)
	case f.isRolled():
		return f.conclude(ctx, exitDone, f.printRolled)
	case f.pool != "" && f.standing != progress.Degraded:
		return f.conclude(ctx, map[bool]int{true: exitCancelled, false: exitBlocked}[phase == v1.RequestCancelled], func() {
			f.out.Say(terminal.Caution, "%s has stopped. %s", f.subject.title, f.request.Status.Message)
			if i := slices.IndexFunc(f.drains, func(drain *v1.NodeDrain) bool { return drain.Status.Reason == v1.ReasonNeedsDecision }); i >= 0 {
				f.hint("To answer:", "resolve request/%s", f.drains[i].Spec.Request)
			} else {
				f.hint("To go on:", "resume %s", f.pool)
			}
		})
	case phase == v1.RequestSucceeded && f.roll != nil:
		return f.conclude(ctx, exitCancelled, func() {
			f.out.Say(terminal.Caution, "Request %s ended without running the command for every node.", f.request.Name)
		})
	case phase == v1.RequestSucceeded:
		return f.conclude(ctx, exitDone, f.printSuccess)
	case phase == v1.RequestCancelled:
		return f.conclude(ctx, exitCancelled, func() {
			f.out.Say(terminal.Caution, "Request %s was cancelled. %s", f.request.Name, f.request.Status.Message)
		})
	case phase == v1.RequestFailed:
		return f.conclude(ctx, exitBlocked, func() {
			f.out.Say(terminal.Bad, "Request %s failed. %s", f.request.Name, f.request.Status.Message)
			f.hint("If that has halted the pool, let it go on with:", "resolve request/%s --acknowledge", f.request.Name)
		})
	case f.standing == progress.Degraded:
		return f.conclude(ctx, exitDetached, f.printDegraded)
	default:
		return f.conclude(ctx, exitBlocked, func() {
			f.out.Say(terminal.Caution, "Request %s cannot go on by itself. %s", f.request.Name, f.request.Status.Message)
			if !f.isAbandoned() {
				f.hint("To answer:", "resolve request/%s", f.request.Name)
			}
		})
	}
}

func (f *follower) printSuccess() {
	var drained []string
	for _, drain := range f.drains {
		if drain.Status.Phase == v1.PhaseDrained {
			drained = append(drained, drain.Spec.NodeName)
		}
	}
	if f.request.Spec.Mode == v1.ModeRetire {
		f.printRetired(drained)
		return
	}
	if len(drained) == 0 {
		f.out.Say(terminal.Good, "Request %s succeeded. %s", f.request.Name, f.request.Status.Message)
		return
	}
	f.out.Say(terminal.Good, "%s drained, and %s cordoned.", text.List(drained, nodesNamed)+text.Plural(len(drained), " is", " are"), text.Plural(len(drained), "stays", "stay"))
	for _, drain := range f.drains {
		f.printExceptions(drain)
		if drain.Status.Reason == v1.ReasonRecovering {
			f.out.Say(terminal.Plain, "%s keeps its slot for now. %s", drain.Spec.NodeName, conditionMessage(drain, v1.ConditionProgressing))
		}
	}
	if len(drained) > nodesNamed {
		drained = []string{"NODE..."}
	}
	f.hint("To return "+text.Plural(len(drained), "it", "them")+" to service:", "uncordon %s", strings.Join(drained, " "))
}

func (f *follower) printExceptions(drain *v1.NodeDrain) {
	if exceptions := drain.Status.Exceptions; exceptions != nil {
		f.printPods(exceptions, "%s on %s %s by choice:", text.Count(exceptions.Count, "pod"), drain.Spec.NodeName, text.Plural(exceptions.Count, "stays", "stay"))
	}
}

func (f *follower) printPods(exceptions *v1.PodList, heading string, args ...any) {
	f.out.Say(terminal.Caution, heading, args...)
	for _, pod := range exceptions.Pods {
		f.out.Item(terminal.Plain, "  ", "%s/%s%s", pod.Namespace, pod.Name, whyItStays[pod.State])
	}
	if more := int(exceptions.Count) - len(exceptions.Pods); more > 0 {
		f.out.Item(terminal.Plain, "  ", "and %d more", more)
	}
}

var whyItStays = map[v1.PodState]string{
	v1.PodLeaderStays: " (nodedrain's leader, with no peer to take over)",
	v1.PodUnconfirmed: " (not confirmed to have stopped)",
}

func (f *follower) printDegraded() {
	if i := slices.IndexFunc(f.drains, requests.IsDegraded); i >= 0 {
		node := f.drains[i].Spec.NodeName
		f.out.Say(terminal.Bad, "%s is degraded. %s", node, conditionMessage(f.drains[i], v1.ConditionDegraded))
		f.hint("For the cause and its remedy:", "explain %s", node)
	}
	f.printAttach()
}

func conditionMessage(drain *v1.NodeDrain, conditionType string) string {
	if condition := meta.FindStatusCondition(drain.Status.Conditions, conditionType); condition != nil {
		return condition.Message
	}
	return ""
}

func (f *follower) printAttach() {
	switch {
	case f.roll == nil:
		f.hint("The "+f.noun()+" goes on in the cluster. To attach to it:", "%s", f.subject.attach)
	case f.roll.Lease.Taken():
		f.hint("Another roll has taken this request over. To follow it:", "%s", f.subject.attach)
	default:
		f.out.Say(terminal.Plain, "The command runs from here, so no other node starts, and a drained one waits. To carry on, run this roll again.")
		f.hint("To stop it instead:", "cancel %s", f.request.Name)
	}
}

func (f *follower) noun() string {
	if f.request.Spec.Mode == v1.ModeRetire {
		return "retirement"
	}
	if f.pool != "" || f.roll != nil {
		return "roll"
	}
	return "drain"
}

// hint says what a command of this plugin is for, and prints it to be pasted.
func (s *session) hint(purpose, format string, args ...any) {
	s.out.Say(terminal.Plain, "%s", purpose)
	s.out.Command(2, s.suggest(format, args...))
}
