// Package doctor is kubectl nodedrain doctor.
package doctor

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
)

type options struct{ *command.Env }

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and say how to fix it",
		Long: "It checks the resources, versions, leader, agents, rights, admission policy, webhook and pools. " +
			"It exits 1 if one fails or could not be checked. -n names the installation's namespace.",
		Example: command.Examples("", "-o json"),
		RunE:    env.RunE(&options{Env: env}),
	}
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Validate() error { return o.NoArguments() }

func (o *options) Run(ctx context.Context) error {
	report := doctor.Diagnose(ctx, o.Conn.Client, o.Conn.Namespace())
	for i := range report.Checks {
		report.Checks[i].Command = o.Out.Pin(report.Checks[i].Command)
	}
	err := o.Out.Report(report, func() {
		o.Out.Say(terminal.Strong, "nodedrain in %s", o.Conn)
		printDiagnosis(o.Out, report)
	})
	if err == nil && !report.Healthy {
		return exit.With(exit.Blocked)
	}
	return err
}

var verdictTones = map[doctor.Verdict]terminal.Tone{
	doctor.OK: terminal.Good, doctor.Warning: terminal.Caution, doctor.Unknown: terminal.Caution, doctor.Failed: terminal.Bad,
}

func printDiagnosis(out *output.Printer, report doctor.Report) {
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
