package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/report"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
)

// reportFormat is report's -o.
type reportFormat string

var reportFormats = []string{"json", "yaml", "markdown", "html"}

func (f *reportFormat) String() string { return string(*f) }
func (f *reportFormat) Type() string   { return "format" }

func (f *reportFormat) Set(value string) error {
	if value = strings.ToLower(value); value == "md" {
		value = "markdown"
	}
	if !slices.Contains(reportFormats, value) {
		return errors.New("the formats are json, yaml, markdown and html")
	}
	*f = reportFormat(value)
	return nil
}

func reportCommand(s *session) *cobra.Command {
	var format reportFormat
	since := duration{text: "24h", length: 24 * time.Hour}
	cmd := &cobra.Command{
		Use:   "report [REQUEST]",
		Short: "Tell what happened to each node, and where the time went",
		Long: "Without a request it covers every drain that was under way within --since. " +
			"It reads the NodeDrains, so it reaches back for as long as their requests are kept.",
		Example:           examples("drain-x7k2p", "--since 7d -o markdown", "-o html > report.html"),
		ValidArgsFunction: s.completeWith(s.requestCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1:
				return usage("give one request, or --since for all of a period")
			case len(args) == 1 && s.isSet("since"):
				return usage("give a request or --since, not both")
			case since.length <= 0:
				return usage("--since has to be longer than 0")
			}
			found, err := s.readReport(cmd.Context(), args, since.length)
			if err != nil {
				return err
			}
			return s.writeReport(found, format)
		},
	}
	cmd.Flags().Var(&since, "since", "cover this `DURATION` up to now")
	cmd.Flags().VarP(&format, "output", "o", "print in this `FORMAT`: json, yaml, markdown or html")
	// The error says only that there is no such flag.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(reportFormats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (s *session) readReport(ctx context.Context, args []string, period time.Duration) (report.Report, error) {
	snapshot, err := s.connectToInstallation(ctx)
	if err != nil {
		return report.Report{}, err
	}
	if len(args) == 0 {
		return report.OfPeriod(snapshot, period, time.Now()), nil
	}
	named, err := s.findTarget(ctx, snapshot, strings.TrimSpace(args[0]))
	if err != nil {
		return report.Report{}, err
	}
	if named.request == nil {
		return report.Report{}, usage("%s is a node; give a request, or --since. To see the requests: %s", named.node, s.suggest("list"))
	}
	return report.OfRequest(snapshot, named.request, time.Now()), nil
}

func (s *session) writeReport(found report.Report, format reportFormat) error {
	// A report is passed on, so it does not name the API server's address.
	found.Cluster = cmp.Or(s.connection.contextName, "the cluster")
	switch format {
	case "html":
		return found.HTML(s.Out)
	case "markdown":
		_, err := io.WriteString(s.Out, found.Markdown())
		return err
	default:
		s.output = output(format)
		return s.report(found, func() { s.printReport(found) })
	}
}

func (s *session) printReport(found report.Report) {
	s.out.Say(terminal.Strong, "%s", found.Title)
	s.out.Say(terminal.Plain, "%s", found.Summary())
	for _, table := range found.Tables() {
		for i, heading := range table.Rows[0] {
			table.Rows[0][i] = strings.ToUpper(heading)
		}
		s.out.Blank()
		s.out.Say(terminal.Strong, "%s", table.Title)
		s.out.Table(table.Rows, true)
	}
}
