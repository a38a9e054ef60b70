// Package status is kubectl nodedrain status.
package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/overview"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These keep status to about one screen. -o wide lifts them.
const outShown, needsShown, needLength = 8, 4, 300

type options struct{ *command.Env }

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show each pool, what is out of service, and what needs a person",
		Long:    "It fits one screen; -o wide leaves nothing out. It exits 0 whatever it finds.",
		Example: command.Examples("", "-o json"),
		RunE:    env.RunE(&options{Env: env}),
	}
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Validate() error { return o.NoArguments() }

func (o *options) Run(ctx context.Context) error {
	snapshot, err := o.Conn.ReadInstalled(ctx, watch.Nodes(o.Conn.Client))
	if err != nil {
		return err
	}
	found := overview.Of(snapshot)
	if _, err := o.Conn.FindLeader(ctx); errors.Is(err, installation.ErrNoLeader) {
		found.Needs = slices.Insert(found.Needs, 0, overview.Need{
			Reason: "NoLeader", Message: "No coordinator is running, so no drain goes on, and the rest may be out of date.", Command: "kubectl nodedrain doctor",
		})
	}
	for i, need := range found.Needs {
		found.Needs[i].Command, found.Needs[i].Ways = o.Out.Pin(need.Command), o.Out.PinAll(need.Ways)
	}
	return o.Out.Report(found, func() {
		o.Out.Say(terminal.Strong, "nodedrain in %s", o.Conn)
		printPools(o.Out, found.Pools)
		printPlanned(o.Out, found.Planned)
		printOutOfService(o.Out, found.Out, time.Now())
		printNeeds(o.Out, found.Needs)
	})
}

func printPools(out *output.Printer, pools []overview.Pool) {
	rows := [][]string{{"POOL", "READY", "DRAINING", "QUEUED", "REVISION", "STATE"}}
	for _, pool := range pools {
		revision := "-"
		if aim := cmp.Or(pool.RolledBackTo, pool.Round(), pool.Revision); aim != "" {
			revision = fmt.Sprintf("%s (%d/%d)", aim, pool.Updated, pool.Nodes)
		}
		rows = append(rows, []string{
			pool.Name, fmt.Sprintf("%d/%d", pool.Ready, pool.Nodes), fmt.Sprint(pool.Draining), fmt.Sprint(pool.Queued), revision,
			cmp.Or(strings.Join(pool.States, ","), "-"),
		})
	}
	out.Blank()
	out.Table(rows, true)
	for _, pool := range pools {
		if pool.PausedBy != nil {
			out.Say(terminal.Caution, "Pool %s was paused%s.", pool.Name, pool.PausedBy.By())
		}
		for _, roll := range pool.Rollouts {
			// A stopped roll is among the needs.
			if !slices.Contains([]v1.RolloutPhase{v1.RolloutPaused, v1.RolloutRegressed, v1.RolloutRolledBack}, roll.Phase) {
				out.Say(terminal.Plain, "%s", roll.Message)
			}
		}
		if repeat := pool.Repeat; repeat != nil && repeat.Overdue > 0 {
			out.Say(terminal.Caution, "Pool %s has %s overdue for an update: see report --by-node.", pool.Name, text.Count(repeat.Overdue, "node"))
		} else if repeat != nil && repeat.NextRound != nil && pool.Updated == pool.Nodes {
			out.Say(terminal.Plain, "The next round of pool %s is due at %s.", pool.Name, repeat.NextRound.UTC().Format(time.RFC3339))
		}
		if pool.NextWindow != nil && pool.Queued > 0 {
			out.Say(terminal.Plain, "The next window of pool %s opens at %s.", pool.Name, pool.NextWindow.UTC().Format(time.RFC3339))
		}
	}
}

func printPlanned(out *output.Printer, waits []overview.Wait) {
	shown := waits[:min(len(waits), out.Most(needsShown))]
	for _, wait := range shown {
		out.Say(terminal.Plain, "%s %s: %s", text.List(wait.Nodes, out.Most(3)), text.Plural(len(wait.Nodes), "waits", "wait"), wait.Message)
	}
	out.LeftOut(len(waits) - len(shown))
}

func printOutOfService(out *output.Printer, nodes []overview.Node, now time.Time) {
	out.Blank()
	if len(nodes) == 0 {
		out.Say(terminal.Plain, "Every node is in service.")
		return
	}
	shown := nodes[:min(len(nodes), out.Most(outShown))]
	rows := [][]string{{"OUT OF SERVICE", "STATE", "FOR", "WHY"}}
	for _, node := range shown {
		age := "-"
		if node.Since != nil {
			age = text.Duration(now.Sub(node.Since.Time))
		}
		rows = append(rows, []string{node.Name, node.State, age, text.Line(node.Why, out.Most(needLength))})
	}
	out.Table(rows, out.IsWide())
	out.LeftOut(len(nodes) - len(shown))
}

func printNeeds(out *output.Printer, needs []overview.Need) {
	out.Blank()
	if len(needs) == 0 {
		out.Say(terminal.Good, "Nothing needs a person.")
		return
	}
	out.Say(terminal.Bad, "NEEDS A PERSON")
	shown := needs[:min(len(needs), out.Most(needsShown))]
	for _, need := range shown {
		message := text.Line(need.Message, out.Most(needLength))
		if len(need.Nodes) > 1 {
			message += " Also: " + text.List(need.Nodes[1:], out.Most(3)) + "."
		}
		out.Item(terminal.Plain, "- ", "%s", message)
		for _, way := range need.Ways {
			checkview.PrintRemedy(out, "  ", way.Purpose, way.Command)
		}
		if len(need.Ways) == 0 {
			out.Command(4, need.Command)
		}
	}
	out.LeftOut(len(needs) - len(shown))
}
