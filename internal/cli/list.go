package cli

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	kubeduration "k8s.io/apimachinery/pkg/util/duration"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type listReport struct {
	Requests []progress.Summary `json:"requests"`
}

func listCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the requests, oldest first",
		Example: examples("", "-o wide"),
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			snapshot, err := s.connectToInstallation(ctx)
			if err != nil {
				return err
			}
			requests := snapshot.Requests()
			slices.SortStableFunc(requests, func(a, b *v1.DrainRequest) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
			report := listReport{Requests: []progress.Summary{}}
			for _, request := range requests {
				report.Requests = append(report.Requests, progress.Summarize(request, nil))
			}
			return s.report(report, func() { printList(s.out, report, s.output.isWide(), time.Now()) })
		},
	}
	s.output.addFlags(cmd.Flags())
	return cmd
}

func printList(out *terminal.Printer, report listReport, wide bool, now time.Time) {
	if len(report.Requests) == 0 {
		out.Say(terminal.Plain, "There are no requests.")
		return
	}
	rows := [][]string{{"REQUEST", "MODE", "PHASE", "DONE", "AGE", "REASON"}}
	if wide {
		rows[0] = append(rows[0], "WHY", "MESSAGE")
	}
	for _, each := range report.Requests {
		reason := string(each.Reason)
		if each.Degraded {
			reason = "Degraded," + reason
		}
		row := []string{
			each.Name, string(each.Mode), string(each.Phase), fmt.Sprintf("%d/%d", each.Succeeded, each.Nodes),
			kubeduration.HumanDuration(now.Sub(each.CreatedAt.Time)), reason,
		}
		if wide {
			row = append(row, cmp.Or(each.Why, "-"), each.Message)
		}
		rows = append(rows, row)
	}
	out.Table(rows, wide)
	for _, each := range report.Requests {
		if each.TakesJoiners && each.Phase.Finished() {
			out.Say(terminal.Faint, "%s has ended, but taints nodes that join until it is cancelled or deleted.", each.Name)
		}
	}
}
