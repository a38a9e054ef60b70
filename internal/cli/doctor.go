package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
)

func doctorCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and say how to fix it",
		Long: "It checks the resources, versions, leader, agents, rights, admission policy and pools. " +
			"It exits 1 if one fails or could not be checked. -n names the installation's namespace.",
		Example: examples("", "-o json"),
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := s.connect(ctx); err != nil {
				return err
			}
			report := doctor.Diagnose(ctx, s.client, s.namespace())
			for i := range report.Checks {
				report.Checks[i].Command = s.connection.pin(report.Checks[i].Command)
			}
			err := s.report(report, func() {
				s.out.Say(terminal.Strong, "nodedrain in %s", s.connection)
				printDiagnosis(s.out, report)
			})
			if err == nil && !report.Healthy {
				return exit(exitBlocked)
			}
			return err
		},
	}
	s.output.addFlags(cmd.Flags())
	return cmd
}

var verdictTones = map[doctor.Verdict]terminal.Tone{
	doctor.OK: terminal.Good, doctor.Warning: terminal.Caution, doctor.Unknown: terminal.Caution, doctor.Failed: terminal.Bad,
}

func printDiagnosis(out *terminal.Printer, report doctor.Report) {
	const indent = 20
	for _, check := range report.Checks {
		out.Item(verdictTones[check.Verdict], fmt.Sprintf("%-8s%-*s", check.Verdict, indent-8, check.Name), "%s", check.Message)
		if check.Fix != "" {
			out.Item(terminal.Plain, strings.Repeat(" ", indent), "Fix: %s", check.Fix)
		}
		if check.Command != "" {
			out.Command(indent+2, check.Command)
		}
	}
}
