// Package version is kubectl nodedrain version.
package version

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/version"
)

type versionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

type options struct{ *command.Env }

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the plugin's version",
		Long:    "It needs no cluster. For the versions that run in one, see doctor.",
		Example: command.Examples("-o json"),
		RunE:    env.RunE(&options{Env: env}),
	}
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Validate() error { return o.NoArguments() }

// Connect does nothing, since the version needs no cluster.
func (o *options) Connect(context.Context) error { return nil }

func (o *options) Run(context.Context) error {
	report := versionReport{Version: version.String(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	return o.Out.Report(report, func() { o.Out.Log("kubectl-nodedrain %s (%s, %s)", report.Version, report.Go, report.Platform) })
}
