// Package retire is kubectl nodedrain retire: run in mode Retire, with more to show before it asks.
package retire

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/run"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// jobsShown is how many pods that are left to finish get a row. -o wide lifts it.
const jobsShown = 10

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &run.Options{Env: env, Mode: v1.ModeRetire, Check: check.Check}
	o.AfterCheck = func(interview *prompt.Interview, report check.Report) {
		printRetirement(env.Out, interview, report)
		// There is nothing to ask about these: whatever can finish is left to, and DaemonSets go with their nodes.
		interview.Skip(v1.KindJob, v1.KindProtected, v1.KindDaemonSet)
	}
	cmd := &cobra.Command{
		Use:   "retire (NODE... | -l SELECTOR)",
		Short: "Wind a pool down: move its services, and let its jobs finish",
		Long: "It taints the nodes at once, and with -l every node that comes to match. It has no timeout and runs in the cluster, " +
			"so you can leave. It prints the provider's commands to taint the node group, and does not run them.",
		Example:           command.Examples("-l cloud.google.com/gke-nodepool=batch --dry-run", "-l pool=batch --yes --no-wait"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	o.Nodes.AddFlags(cmd.Flags())
	o.Nodes.AddPoolFlag(cmd.Flags(), "choose the nodes that are in this `POOL` now")
	o.AddRequestFlags(cmd.Flags())
	o.AddCommandFlags(cmd)
	return cmd
}

// printRetirement follows the pre-check. The warning is last, so that it is next to the confirmation.
func printRetirement(out *output.Printer, interview *prompt.Interview, report check.Report) {
	printJobs(out, interview.Finishing(), interview.Now)
	printGroups(out, interview)
	if interview.Request.Spec.NodeSelector == nil {
		out.Item(terminal.Caution, "NOTE      ", "The nodes are named, so one that joins their pool later is not tainted. To cover those, use -l SELECTOR.")
		out.Blank()
	}
	var stranded []string
	for _, finding := range report.Findings {
		if finding.Reason == v1.FindingNowhereToGo || finding.Reason == v1.FindingBudgetDeadlock {
			stranded = append(stranded, finding.Pods...)
		}
	}
	if len(stranded) > 0 {
		out.Item(terminal.Bad, "WARNING   ", "%s no other pool to go to: %s. %s",
			text.Count(len(stranded), "pod")+text.Plural(len(stranded), " has", " have"),
			text.List(stranded, out.Most(checkview.NamesShown)), fateOf(len(stranded), report.Room))
		out.Blank()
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

func printJobs(out *output.Printer, plans []precheck.Plan, now time.Time) {
	if len(plans) == 0 {
		return
	}
	slices.SortStableFunc(plans, func(a, b precheck.Plan) int { return a.Pod.Started.Compare(b.Pod.Started) })
	rows := [][]string{{"LEFT TO FINISH", "NODE", "AGE", "DEADLINE"}}
	shown := min(len(plans), out.Most(jobsShown))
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
	out.Table(rows, true)
	out.LeftOut(len(plans) - shown)
	out.Blank()
}

func printGroups(out *output.Printer, interview *prompt.Interview) {
	groups, ungrouped := provider.GroupsOf(interview.Snapshot, interview.Nodes)
	if len(ungrouped) > 0 || slices.ContainsFunc(groups, func(group provider.Group) bool { return !group.Tainted }) {
		out.Say(terminal.Plain, "An autoscaler can still grow a node group that has reached zero, unless the group itself is tainted. nodedrain does not do that for you.")
		out.Blank()
	}
	for _, group := range groups {
		printGroup(out, group, interview.Nodes)
		out.Blank()
	}
	if len(ungrouped) > 0 {
		out.Item(terminal.Strong, "GROUP     ", "No label names a GKE, EKS, AKS or Karpenter group for %s. If there is one, give it the taint %s=true:NoSchedule.",
			text.List(ungrouped, out.Most(checkview.NamesShown)), v1.RetiringTaint)
		out.Blank()
	}
}

func printGroup(out *output.Printer, group provider.Group, chosen []string) {
	switch {
	case group.Tainted:
		out.Item(terminal.Strong, "GROUP     ", "%s %s is tainted already.", group.Kind, group.Name)
	case len(group.TaintCommands) == 0:
		out.Item(terminal.Caution, "GROUP     ", "%s %s cannot be tainted. %s", group.Kind, group.Name, group.Advice)
	default:
		out.Item(terminal.Strong, "GROUP     ", "To taint %s %s, run this yourself:", group.Kind, group.Name)
		for _, command := range group.TaintCommands {
			out.Command(len(checkview.Margin), out.Pin(command))
		}
		out.Item(terminal.Plain, checkview.Margin, "%s", group.Advice)
		if others := slices.DeleteFunc(group.Nodes, func(node string) bool { return slices.Contains(chosen, node) }); len(others) > 0 {
			out.Item(terminal.Caution, checkview.Margin, "That also covers %s, which you are not retiring.", text.List(others, out.Most(checkview.NamesShown)))
		}
	}
}
