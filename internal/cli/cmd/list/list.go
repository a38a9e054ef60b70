// Package list is kubectl nodedrain list.
package list

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	kubeduration "k8s.io/apimachinery/pkg/util/duration"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type listReport struct {
	Requests []progress.Summary `json:"requests"`
}

const (
	// A finished request is recent for recentFor, if it is among the last recentShown.
	recentFor   = 24 * time.Hour
	recentShown = 20
)

type options struct {
	*command.Env
	all bool
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List unfinished and recent requests, oldest first",
		Long:    "Recent ones are the last 20 that ended within a day. One that still halts a pool, holds a slot or taints the nodes that join is always listed. JSON and YAML have every request.",
		Example: command.Examples("", "--all -o wide"),
		RunE:    env.RunE(o),
	}
	cmd.Flags().BoolVarP(&o.all, "all", "A", false, "list older requests too")
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Validate() error { return o.NoArguments() }

func (o *options) Run(ctx context.Context) error {
	snapshot, err := o.Conn.ReadInstalled(ctx)
	if err != nil {
		return err
	}
	every, now := snapshot.Requests(), time.Now()
	shown := every
	if !o.all && !o.Out.IsStructured() {
		shown = currentRequests(snapshot, now)
	}
	slices.SortStableFunc(shown, func(a, b *v1.DrainRequest) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	report := listReport{Requests: []progress.Summary{}}
	for _, request := range shown {
		report.Requests = append(report.Requests, progress.Summarize(request, nil))
	}
	return o.Out.Report(report, func() {
		if len(shown) > 0 || len(every) == 0 {
			printList(o.Out, report, o.Out.IsWide(), now)
			printWithdrawals(o.Out, snapshot, shown)
		}
		if older := len(every) - len(shown); older > 0 {
			o.Out.Say(terminal.Faint, "--all also lists %s.", text.Count(older, "older request"))
		}
	})
}

// currentRequests returns those that still have an effect, and the recent ones.
func currentRequests(snapshot cluster.Snapshot, now time.Time) (current []*v1.DrainRequest) {
	var recent []*v1.DrainRequest
	for _, request := range snapshot.Requests() {
		switch ended := request.Status.FinishedAt; {
		case ended == nil || requests.TakesJoiners(request) || len(admission.HaltedBy(snapshot, request)) > 0 ||
			slices.ContainsFunc(snapshot.DrainsOf(request), func(drain *v1.NodeDrain) bool { return drain.Status.Slot != nil }):
			current = append(current, request)
		case now.Sub(ended.Time) < recentFor:
			recent = append(recent, request)
		}
	}
	slices.SortStableFunc(recent, func(a, b *v1.DrainRequest) int { return b.Status.FinishedAt.Compare(a.Status.FinishedAt.Time) })
	return append(current, recent[:min(len(recent), recentShown)]...)
}

func printList(out *output.Printer, report listReport, wide bool, now time.Time) {
	if len(report.Requests) == 0 {
		out.Say(terminal.Plain, "There are no requests.")
		return
	}
	rows := [][]string{{"REQUEST", "MODE", "PHASE", "DONE", "AGE", "REASON"}}
	if wide {
		rows[0] = append(rows[0], "BY", "WHY", "MESSAGE")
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
			row = append(row, cmp.Or(each.RequestedBy.Name(), "-"), cmp.Or(each.Why, "-"), each.Message)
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

// printWithdrawals corrects the rows of rolls whose revision was withdrawn, which count every node as done.
func printWithdrawals(out *output.Printer, snapshot cluster.Snapshot, shown []*v1.DrainRequest) {
	for _, request := range shown {
		if roll := requests.RollOf(snapshot.DrainsOf(request)); len(roll.Withdrawn) > 0 {
			out.Say(terminal.Caution, "%s: %s", request.Name, roll)
		}
	}
}
