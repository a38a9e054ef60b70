package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// jobsShown is how many pods that are left to finish get a row. -o wide lifts it.
const jobsShown = 10

func retireCommand(s *session) *cobra.Command {
	r := &run{mode: v1.ModeRetire}
	cmd := &cobra.Command{
		Use:   "retire (NODE... | -l SELECTOR)",
		Short: "Wind a pool down: move its services, and let its jobs finish",
		Long: "It taints the nodes at once, and with -l every node that comes to match. It has no timeout and runs in the cluster, " +
			"so you can leave. It prints the provider's commands to taint the node group, and does not run them.",
		Example:           examples("-l cloud.google.com/gke-nodepool=batch --dry-run", "-l pool=batch --yes --no-wait"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return r.action(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	r.nodes.addFlags(flags)
	r.answers.addFlags(flags)
	r.decide.addFlags(flags)
	r.request.addFlags(flags)
	r.change.addFlags(flags)
	r.wait.addFlags(flags)
	s.output.addFlags(flags)
	return cmd
}

// printRetirement follows the pre-check. The warning is last, so that it is next to the confirmation.
func (s *session) printRetirement(interview *prompt.Interview, report check.Report) {
	s.printJobs(interview.Finishing(), interview.Now)
	s.printGroups(interview)
	if interview.Request.Spec.NodeSelector == nil {
		s.out.Item(terminal.Caution, "NOTE      ", "The nodes are named, so one that joins their pool later is not tainted. To cover those, use -l SELECTOR.")
		s.out.Blank()
	}
	var stranded []string
	for _, finding := range report.Findings {
		if finding.Reason == v1.FindingNowhereToGo || finding.Reason == v1.FindingBudgetDeadlock {
			stranded = append(stranded, finding.Pods...)
		}
	}
	if len(stranded) > 0 {
		s.out.Item(terminal.Bad, "WARNING   ", "%s no other pool to go to: %s. %s",
			text.Count(len(stranded), "pod")+text.Plural(len(stranded), " has", " have"), text.List(stranded, s.most(namesShown)), fateOf(len(stranded), report.Room))
		s.out.Blank()
	}
}

// fateOf says what a retirement does with the pods that have nowhere to go.
func fateOf(stranded int, missing *room.Missing) string {
	switch {
	case missing == nil || missing.Waiting == 0:
		return "Make room elsewhere first, or the replacements will be Pending."
	case missing.Waiting < stranded || missing.WaitSeconds > 0:
		return "Not all of them would stay until there is room, so make room elsewhere first."
	default:
		return "Each stays until there is room for it."
	}
}

func (s *session) printJobs(plans []precheck.Plan, now time.Time) {
	if len(plans) == 0 {
		return
	}
	slices.SortStableFunc(plans, func(a, b precheck.Plan) int { return a.Pod.Started.Compare(b.Pod.Started) })
	rows := [][]string{{"LEFT TO FINISH", "NODE", "AGE", "DEADLINE"}}
	shown := min(len(plans), s.most(jobsShown))
	for _, plan := range plans[:shown] {
		age, deadline := "starting", "none"
		if !plan.Pod.Started.IsZero() {
			age = text.Duration(now.Sub(plan.Pod.Started))
		}
		if !plan.Until.IsZero() {
			deadline = "in " + text.Duration(plan.Until.Sub(now))
		}
		rows = append(rows, []string{plan.Pod.String(), plan.Pod.Node, age, deadline})
	}
	s.out.Table(rows, true)
	if more := len(plans) - shown; more > 0 {
		s.out.Say(terminal.Faint, "And %d more; -o wide lists them.", more)
	}
	s.out.Blank()
}

func (s *session) printGroups(interview *prompt.Interview) {
	groups, ungrouped := provider.GroupsOf(interview.Snapshot, interview.Nodes)
	if len(ungrouped) > 0 || slices.ContainsFunc(groups, func(group provider.Group) bool { return !group.Tainted }) {
		s.out.Say(terminal.Plain, "An autoscaler can still grow a node group that has reached zero, unless the group itself is tainted. nodedrain does not do that for you.")
		s.out.Blank()
	}
	for _, group := range groups {
		s.printGroup(group, interview.Nodes)
		s.out.Blank()
	}
	if len(ungrouped) > 0 {
		s.out.Item(terminal.Strong, "GROUP     ", "No label names a GKE, EKS, AKS or Karpenter group for %s. If there is one, give it the taint %s=true:NoSchedule.",
			text.List(ungrouped, s.most(namesShown)), v1.RetiringTaint)
		s.out.Blank()
	}
}

func (s *session) printGroup(group provider.Group, chosen []string) {
	switch {
	case group.Tainted:
		s.out.Item(terminal.Strong, "GROUP     ", "%s %s is tainted already.", group.Kind, group.Name)
	case len(group.TaintCommands) == 0:
		s.out.Item(terminal.Caution, "GROUP     ", "%s %s cannot be tainted. %s", group.Kind, group.Name, group.Advice)
	default:
		s.out.Item(terminal.Strong, "GROUP     ", "To taint %s %s, run this yourself:", group.Kind, group.Name)
		for _, command := range group.TaintCommands {
			s.out.Command(len(findingMargin), s.connection.pin(command))
		}
		s.out.Item(terminal.Plain, findingMargin, "%s", group.Advice)
		if others := slices.DeleteFunc(group.Nodes, func(node string) bool { return slices.Contains(chosen, node) }); len(others) > 0 {
			s.out.Item(terminal.Caution, findingMargin, "That also covers %s, which you are not retiring.", text.List(others, s.most(namesShown)))
		}
	}
}

// printRetired is the last words of a Retire that has succeeded.
func (f *follower) printRetired(empty []string) {
	if len(empty) == 0 {
		f.out.Say(terminal.Good, "Request %s succeeded: none of its nodes is left to retire.", f.request.Name)
	} else {
		f.out.Say(terminal.Good, "%s retired, and %s cordoned and tainted until you or an autoscaler remove %s.",
			text.List(empty, nodesNamed)+text.Plural(len(empty), " is", " are"), text.Plural(len(empty), "stays", "stay"), text.Plural(len(empty), "it", "them"))
	}
	for _, drain := range f.drains {
		f.printExceptions(drain)
	}
	if requests.TakesJoiners(f.request) {
		f.out.Say(terminal.Plain, "The request goes on tainting nodes that join. Once their group is gone, delete it:")
		f.out.Command(2, f.connection.pin("kubectl delete drainrequest "+f.request.Name))
	}
}
