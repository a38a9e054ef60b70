package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/version"
)

type versionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func versionCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the plugin's version",
		Long:    "It needs no cluster. For the versions that run in one, see doctor.",
		Example: examples("-o json"),
		Args:    noArguments,
		RunE: func(_ *cobra.Command, _ []string) error {
			report := versionReport{Version: version.String(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
			return s.report(report, func() {
				fmt.Fprintf(s.Out, "kubectl-nodedrain %s (%s, %s)\n", report.Version, report.Go, report.Platform)
			})
		},
	}
	s.output.addFlags(cmd.Flags())
	return cmd
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usage("unexpected argument %q", args[0])
	}
	return nil
}
