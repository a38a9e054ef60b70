// Package report is kubectl nodedrain report.
package report

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/report"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
)

type options struct {
	*command.Env
	since  flags.Duration
	byNode bool
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env, since: flags.Duration{Text: "24h", Length: 24 * time.Hour}}
	cmd := &cobra.Command{
		Use:   "report [REQUEST]",
		Short: "Tell what happened to each node, and where the time went",
		Long: "Without a request it covers every drain that was under way within --since. " +
			"It reads the NodeDrains, so it reaches back for as long as their requests are kept. " +
			"With --by-node it lists when each node was last updated, and exits 1 if one is overdue under its pool's repeatEvery.",
		Example:           command.Examples("drain-x7k2p", "--since 7d -o markdown", "-o html > report.html", "--by-node -o csv"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyRequest),
		RunE:              env.RunE(o),
	}
	cmd.Flags().Var(&o.since, "since", "cover this `DURATION` up to now")
	cmd.Flags().BoolVar(&o.byNode, "by-node", false, "list every node with its last update, in place of the drains")
	env.Out.AddFlag(cmd, "markdown", "html", "csv")
	return cmd
}

func (o *options) Validate() error {
	switch {
	case o.byNode && (len(o.Args) > 0 || o.IsSet("since")):
		return exit.Usage("--by-node lists every node as it is now, and takes no request and no --since")
	case o.byNode && (o.Out.Format == "markdown" || o.Out.Format == "html"):
		return exit.Usage("with --by-node, the formats are csv, json and yaml")
	case !o.byNode && o.Out.Format == "csv":
		return exit.Usage("-o csv needs --by-node")
	case len(o.Args) > 1:
		return exit.Usage("give one request, or --since for all of a period")
	case len(o.Args) == 1 && o.IsSet("since"):
		return exit.Usage("give a request or --since, not both")
	case o.since.Length <= 0:
		return exit.Usage("--since has to be longer than 0")
	}
	return nil
}

func (o *options) Run(ctx context.Context) error {
	if o.byNode {
		return o.listNodes(ctx)
	}
	snapshot, err := o.Conn.ReadInstalled(ctx)
	if err != nil {
		return err
	}
	if len(o.Args) == 0 {
		return o.write(report.OfPeriod(snapshot, o.since.Length, time.Now()))
	}
	named, err := lookup.FindTarget(ctx, o.Conn, snapshot, strings.TrimSpace(o.Args[0]))
	if err != nil {
		return err
	}
	if named.Request == nil {
		return exit.Usage("%s is a node; give a request, or --since. To see the requests: %s", named.Node, o.Conn.Pin("kubectl nodedrain list"))
	}
	return o.write(report.OfRequest(snapshot, named.Request, time.Now()))
}

// clusterName leaves out the API server's address, since a report is passed on.
func (o *options) clusterName() string { return cmp.Or(o.Conn.ContextName, "the cluster") }

func (o *options) listNodes(ctx context.Context) error {
	snapshot, err := o.Conn.ReadInstalled(ctx, watch.Nodes(o.Conn.Client))
	if err != nil {
		return err
	}
	found := report.OfNodes(snapshot, time.Now())
	found.Cluster = o.clusterName()
	if o.Out.Format == "csv" {
		err = found.CSV(o.Out.Streams.Out)
	} else {
		err = o.Out.Report(found, func() { o.Out.Table(found.Rows(), true) })
	}
	if err != nil {
		return err
	}
	if len(found.Overdue()) == 0 {
		o.Out.Say(terminal.Plain, "%s", found.Summary())
		return nil
	}
	o.Out.Say(terminal.Bad, "%s", found.Summary())
	o.Out.Hint("To see what holds them up:", "status")
	return exit.With(exit.Blocked)
}

func (o *options) write(found report.Report) error {
	found.Cluster = o.clusterName()
	if o.Out.IsStructured() && found.Shortfall() != "" {
		o.Out.Say(terminal.Caution, "%s", found.Shortfall())
	}
	switch o.Out.Format {
	case "html":
		return found.HTML(o.Out.Streams.Out)
	case "markdown":
		_, err := io.WriteString(o.Out.Streams.Out, found.Markdown())
		return err
	default:
		return o.Out.Report(found, func() { printReport(o.Out, found) })
	}
}

func printReport(out *output.Printer, found report.Report) {
	out.Say(terminal.Strong, "%s", found.Title)
	out.Say(terminal.Plain, "%s", found.Summary())
	for _, table := range found.Tables() {
		for i, heading := range table.Rows[0] {
			table.Rows[0][i] = strings.ToUpper(heading)
		}
		out.Blank()
		out.Say(terminal.Strong, "%s", table.Title)
		out.Table(table.Rows, true)
	}
}
