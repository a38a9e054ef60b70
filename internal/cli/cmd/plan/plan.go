// Package plan is kubectl nodedrain plan.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/answers"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type options struct {
	*command.Env
	nodes          lookup.Nodes
	answers        answers.Flags
	maxUnavailable int32
	nodeTime       flags.Duration
	together       bool

	request v1.DrainRequest
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env, nodes: lookup.Nodes{IsRoll: true}}
	cmd := &cobra.Command{
		Use:   "plan (NODE... | -l SELECTOR | --pool POOL | --all)",
		Short: "Show a roll's order and how long it will take, and change nothing",
		Long: "It plays the roll through the coordinator's own scheduler, with the start times and grace periods of the pods. " +
			"It needs nothing installed, and works while a pool is paused or outside its windows. It exits 5 if a missing right left something unchecked, and otherwise 0.",
		Example:           command.Examples("--all --node-time 5m", "--pool web --max-unavailable 4 -o json"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	f := cmd.Flags()
	o.nodes.AddFlags(f)
	o.nodes.AddPoolFlag(f, "choose the nodes of this `POOL`")
	f.BoolVar(&o.nodes.All, "all", false, "choose every node of the cluster")
	f.Int32Var(&o.maxUnavailable, "max-unavailable", 0, "try this `NUMBER` of nodes at once, in place of the pools' maxUnavailable")
	f.Var(&o.nodeTime, "node-time", "allow this `DURATION` for each node's maintenance; by default, as long as earlier ones took")
	f.BoolVar(&o.together, "together", false, "have all of the nodes start at once, as run --together does")
	o.answers.AddPodChoice(f)
	o.answers.AddFlags(f)
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Complete() (err error) {
	o.request.Spec, err = o.answers.Spec(o.Env)
	o.request.Spec.Mode, o.request.Spec.Together = v1.ModeMaintain, o.together
	return err
}

// longestNodeTime keeps the sum over the largest request within a time.Duration.
const longestNodeTime = 7 * 24 * time.Hour

func (o *options) Validate() error {
	switch {
	case o.IsSet("max-unavailable") && o.maxUnavailable < 1:
		return exit.Usage("--max-unavailable is at least 1")
	case o.nodeTime.Length > longestNodeTime:
		return exit.Usage("--node-time is at most %s", text.Duration(longestNodeTime))
	}
	return o.nodes.Validate(o.Env)
}

func (o *options) Run(ctx context.Context) error {
	options := plan.Options{MaxUnavailable: o.maxUnavailable}
	if o.IsSet("node-time") {
		options.NodeTime = &o.nodeTime.Length
	}
	facts, err := o.nodes.Inspect(ctx, o.Env)
	if err != nil {
		return err
	}
	if err := answers.CheckResource(facts, o.request.Spec); err != nil {
		return err
	}
	foreseen := plan.New(facts, &o.request, time.Now()).Plan(options)

	err = o.Out.Report(foreseen, func() {
		o.Out.Say(terminal.Strong, "A roll of %s in %s", text.Count(len(facts.Nodes), "node"), o.Conn)
		o.Out.Blank()
		printPlan(o.Out, foreseen, options)
	})
	if err == nil && len(foreseen.Gaps) > 0 {
		return exit.With(exit.Unreachable)
	}
	return err
}

const (
	timelineWidth = 72
	// stepsShown is how many slots, and how many nodes, get a row. -o wide lifts it.
	stepsShown = 12
)

// printPlan ends with the estimate, which is what stays on the screen.
func printPlan(out *output.Printer, foreseen plan.Plan, options plan.Options) {
	if len(foreseen.Steps) > 0 {
		printTimeline(out, foreseen.Steps)
		printSteps(out, foreseen.Steps)
	}
	checkview.PrintGaps(out, foreseen.Gaps)
	for _, pool := range foreseen.Pools {
		out.Item(terminal.Faint, "Pool:     ", "%s", describePool(pool, options))
		if len(pool.Rollout) > 0 {
			out.Item(terminal.Faint, "Steps:    ", "%s%s", steps.Describe(pool.Name, pool.Rollout), describeRoles(pool.Name, foreseen.Steps))
		}
		if window := pool.Window; window != nil {
			out.Item(terminal.Faint, "Window:   ", "%s", describeWindow(*window))
		}
	}
	for _, team := range foreseen.Teams[:min(len(foreseen.Teams), out.Most(checkview.RisksShown))] {
		out.Item(terminal.Caution, "Team:     ", "%s It holds %s.", team.Message, text.List(team.Nodes, checkview.NamesShown))
	}
	if len(foreseen.Steps) > 1 {
		out.Item(terminal.Faint, "Pace:     ", "%s A maxUnavailable above %d gains nothing.", describePace(foreseen.Pace), foreseen.UsefulMaxUnavailable)
	}
	switch closing := foreseen.Closing; {
	case closing == nil:
	case closing.AddsNodes:
		out.Item(terminal.Caution, "Closing:  ", "%s", text.Sentence(findings.ClosingAddsNodes(len(closing.Nodes)).Message))
	default:
		out.Item(terminal.Faint, "Closing:  ", "%s would be closed to new pods at once, and wait for jobs without a slot.", text.Count(len(closing.Nodes), "node"))
	}
	if missing := foreseen.Room; missing != nil {
		described := checkview.DescribeRoom(missing)
		if missing.Waiting > 0 {
			described += " Only the longest estimate allows time for that."
		}
		out.Item(terminal.Caution, "Room:     ", "%s", described)
	}
	shown := min(len(foreseen.Unknown), out.Most(checkview.RisksShown))
	for _, why := range foreseen.Unknown[:shown] {
		out.Item(terminal.Caution, "Unknown:  ", "%s", text.Sentence(why))
	}
	if more := len(foreseen.Unknown) - shown; more > 0 {
		out.Item(terminal.Caution, "Unknown:  ", "%d more like that; -o wide lists them.", more)
	}
	out.Blank()
	if foreseen.EstimatedSeconds == nil {
		out.Say(terminal.Caution, "How long it takes is unknown, but at least %s.", text.Seconds(foreseen.AtLeastSeconds))
		return
	}
	out.Say(terminal.Strong, "It takes about %s: from %s, to %s if every pod takes all the time that it may.",
		text.Seconds(*foreseen.EstimatedSeconds), text.Seconds(foreseen.AtLeastSeconds), text.Seconds(*foreseen.AtMostSeconds))
}

// printTimeline draws each node as a bar, with as much of the end of its name as fits.
func printTimeline(out *output.Printer, steps []plan.Step) {
	total := int64(1)
	for _, step := range steps {
		total = max(total, step.EndSeconds)
	}
	var lanes []string
	for _, step := range steps {
		for len(lanes) < step.Slot {
			lanes = append(lanes, "")
		}
		lane := &lanes[step.Slot-1]
		from, until := int(step.StartSeconds*timelineWidth/total), int(step.EndSeconds*timelineWidth/total)
		*lane += strings.Repeat(".", max(0, from-len(*lane)))
		if width := until - len(*lane); width > 0 {
			name, _, _ := strings.Cut(step.Node, ".")
			name = name[max(0, len(name)-width+1):]
			*lane += "|" + name + strings.Repeat("=", width-1-len(name))
		}
	}
	end := text.Seconds(total)
	rows := [][]string{{"SLOT", "0s" + strings.Repeat("_", timelineWidth-2-len(end)) + end}}
	for i, lane := range lanes[:min(len(lanes), out.Most(stepsShown))] {
		rows = append(rows, []string{strconv.Itoa(i + 1), lane})
	}
	out.Table(rows, true)
	if more := len(lanes) + 1 - len(rows); more > 0 {
		out.Say(terminal.Plain, "And %s.", text.Count(more, "more slot"))
	}
	out.Blank()
}

func printSteps(out *output.Printer, steps []plan.Step) {
	rows := [][]string{{"START", "END", "SLOT", "DOMAIN", "NODE"}}
	for _, step := range steps[:min(len(steps), out.Most(stepsShown))] {
		rows = append(rows, []string{text.Seconds(step.StartSeconds), text.Seconds(step.EndSeconds), strconv.Itoa(step.Slot),
			cmp.Or(step.Domain, "<none>"), step.Node})
	}
	out.Table(rows, true)
	if more := len(steps) + 1 - len(rows); more > 0 {
		out.Say(terminal.Plain, "And %s; -o wide lists them.", text.Count(more, "more node"))
	}
	out.Blank()
}

func describePool(pool plan.Pool, options plan.Options) string {
	described := fmt.Sprintf("%s takes up to %s at once. ", pool.Name, text.Count(pool.MaxUnavailable, "node"))
	switch {
	case pool.EarlierDrains > 0:
		described += fmt.Sprintf("Each node's maintenance takes %s, going by %s.", text.Seconds(pool.NodeSeconds), text.Count(pool.EarlierDrains, "earlier one"))
	case options.NodeTime != nil:
		described += "Each node's maintenance takes " + text.Seconds(pool.NodeSeconds) + "."
	default:
		described += "No time is allowed for the maintenance itself: give --node-time."
	}
	if pool.Paused {
		described += " The pool is paused or halted, and the plan is for after that."
	}
	return described
}

func describeRoles(pool string, turns []plan.Step) (described string) {
	byRole := map[string][]string{}
	for _, turn := range turns {
		if turn.Pool == pool {
			byRole[turn.Role] = append(byRole[turn.Role], turn.Node)
		}
	}
	if first := byRole[plan.RoleCanary]; len(first) > 0 {
		described = " The canary is " + first[0] + "."
	}
	if load := byRole[plan.RoleLoad]; len(load) > 0 {
		described += " The pods of " + text.List(load, checkview.NamesShown) + " give the updated nodes their load."
	}
	return described
}

func describeWindow(window plan.Window) (described string) {
	if window.AfterFreeze != "" {
		described = fmt.Sprintf("A freeze (%s) lets no drain start before %s. ", window.AfterFreeze, calendar.Format(window.Opens))
	}
	if window.Closes.IsZero() {
		return described + "The plan is for after that."
	}
	stretch := calendar.Format(window.Opens.In(window.Closes.Location())) + " to " + calendar.Format(window.Closes)
	if window.Fits {
		return described + "The roll fits the window from " + stretch + "."
	}
	return described + fmt.Sprintf("The roll does not fit the window from %s. %s in it, and the rest wait for a later one.", stretch,
		text.Count(window.Nodes, "node")+text.Plural(window.Nodes, " starts", " start"))
}

func describePace(pace plan.Pace) string {
	switch pace.Kind {
	case plan.PaceBudget:
		return fmt.Sprintf("PDB %s sets it: its pods need %s to move in turn.", pace.Subject, text.Seconds(pace.Seconds))
	case plan.PaceJob:
		return fmt.Sprintf("%s sets it: it may run for another %s.", pace.Subject, text.Seconds(pace.Seconds))
	case plan.PaceBakes:
		return "The steps set it: they bake for " + text.Seconds(pace.Seconds) + "."
	default:
		return "No one PDB or job sets it: the pools' limits and domains do."
	}
}
