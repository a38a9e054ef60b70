package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/internal/version"
)

type versionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func versionCommand(out *output) command {
	return command{
		name:     "version",
		summary:  "print the plugin's version",
		details:  "It needs no cluster. For the versions that run in one, see doctor.",
		examples: []string{"-o json"},
		flags:    []cli.Flag{out.flag()},
		action: func(_ context.Context, s *session, args []string) error {
			if err := noArguments(args); err != nil {
				return err
			}
			report := versionReport{Version: version.String(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
			return s.report(report, func() {
				fmt.Fprintf(s.Out, "kubectl-nodedrain %s (%s, %s)\n", report.Version, report.Go, report.Platform)
			})
		},
	}
}

func noArguments(args []string) error {
	if len(args) > 0 {
		return usage("unexpected argument %q", args[0])
	}
	return nil
}
