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
)

type options struct {
	*command.Env
	since flags.Duration
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env, since: flags.Duration{Text: "24h", Length: 24 * time.Hour}}
	cmd := &cobra.Command{
		Use:   "report [REQUEST]",
		Short: "Tell what happened to each node, and where the time went",
		Long: "Without a request it covers every drain that was under way within --since. " +
			"It reads the NodeDrains, so it reaches back for as long as their requests are kept.",
		Example:           command.Examples("drain-x7k2p", "--since 7d -o markdown", "-o html > report.html"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyRequest),
		RunE:              env.RunE(o),
	}
	cmd.Flags().Var(&o.since, "since", "cover this `DURATION` up to now")
	env.Out.AddFlag(cmd, "markdown", "html")
	return cmd
}

func (o *options) Validate() error {
	switch {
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

func (o *options) write(found report.Report) error {
	// A report is passed on, so it does not name the API server's address.
	found.Cluster = cmp.Or(o.Conn.ContextName, "the cluster")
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
