// Package cancel is kubectl nodedrain cancel.
package cancel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/follow"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type options struct {
	*command.Env
	all    bool
	reason flags.Reason
	change *change.Writer
	wait   flags.Wait
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:   "cancel (NODE... | REQUEST... | --all)",
		Short: "Stop drains, and restore their nodes",
		Long: "For a node, the other nodes of its request go on. Pods that have left do not come back. " +
			"It waits for the outcome of a hook, a roll's command or a reboot that has begun. " +
			"Another program's drain cannot be stopped from here: to cancel one lets its evictions pass.",
		Example:           command.Examples("n1", "drain-x7k2p", "--all --yes"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode, lookup.AnyRequest),
		RunE:              env.RunE(o),
	}
	f := cmd.Flags()
	f.BoolVar(&o.all, "all", false, "cancel every unfinished request, but for other programs' drains")
	o.reason.AddFlag(f, "Events and report")
	o.change = change.AddFlags(env, f)
	o.wait.AddFlags(f)
	return cmd
}

func (o *options) Validate() error {
	if o.all == (len(lookup.Words(o.Args)) > 0) {
		return exit.Usage("give nodes or requests, or else --all")
	}
	return o.reason.Validate()
}

func (o *options) Run(ctx context.Context) error {
	snapshot, err := o.Conn.ReadInstalled(ctx)
	if err != nil {
		return err
	}
	requests, drains, err := o.choose(ctx, snapshot, lookup.Words(o.Args))
	if err != nil || len(requests)+len(drains) == 0 {
		return err
	}

	for _, drain := range drains {
		cancel := change.Cancellation(ctx, o.Conn, drain.Spec.Cancel, o.reason)
		if err := change.Patch(ctx, o.Conn.Drains, drain, cancel, o.change.DryRun); err != nil {
			return err
		}
		o.change.Done("Cancelling the drain of %s, in request %s", drain.Spec.NodeName, drain.Spec.Request)
	}
	for _, request := range requests {
		cancel := change.Cancellation(ctx, o.Conn, request.Spec.Cancel, o.reason)
		if err := change.Patch(ctx, o.Conn.Requests, request, cancel, o.change.DryRun); err != nil {
			return err
		}
		o.change.Done("Cancelling request %s", request.Name)
		drains = append(drains, slices.DeleteFunc(snapshot.DrainsOf(request), lookup.IsFinished)...)
	}
	if nodes := lookup.BeingUpdated(drains); len(nodes) > 0 {
		o.Out.Say(terminal.Caution, "An update is under way on %s. The cancel takes effect once that has an outcome.", text.List(nodes, output.NodesNamed))
	}
	if o.change.DryRun != change.ForReal || o.wait.NoWait {
		return nil
	}
	var failed []string
	err = follow.Drains(ctx, o.Env, drains, o.wait, func(drain *v1.NodeDrain) bool {
		if drain.Status.Reason == v1.ReasonUpdateFailed {
			failed = append(failed, drain.Spec.NodeName)
		}
		return lookup.IsFinished(drain)
	})
	if err != nil || len(failed) == 0 {
		return err
	}
	failed = slices.Compact(failed)
	them := text.Plural(len(failed), "it", "them")
	o.Out.Hint("Once you have checked "+them+", and want "+them+" back:", "uncordon %s", strings.Join(failed, " "))
	return fmt.Errorf("the update of %s failed, so the cancel did not restore %s", text.List(failed, output.NodesNamed), them)
}

// canCancel is true of a finished Retire too, which still has its taints.
func canCancel(request *v1.DrainRequest) bool {
	return !request.Status.Phase.Finished() || request.Spec.Mode == v1.ModeRetire && !request.Spec.Cancel
}

// choose returns what there is to cancel, and says where there is nothing.
func (o *options) choose(ctx context.Context, snapshot cluster.Snapshot, names []string) (requests []*v1.DrainRequest, drains []*v1.NodeDrain, err error) {
	if o.all {
		// Whoever wants everything to stop does not want other programs' evictions let through.
		unfinished := lookup.UnfinishedRequests(snapshot)
		requests = slices.DeleteFunc(slices.Clone(unfinished), func(request *v1.DrainRequest) bool { return model.IsOutside(request) })
		if others := len(unfinished) - len(requests); others > 0 {
			o.Out.Say(terminal.Caution, "Other programs are draining %s, which only they can stop.", text.Count(others, "node"))
		}
		if len(requests) == 0 {
			o.Out.Say(terminal.Plain, "No drain of nodedrain's is under way.")
			return nil, nil, nil
		}
		return requests, nil, o.change.Confirm(ctx, fmt.Sprintf("Cancel %s in %s?", text.Count(len(requests), "request"), o.Conn))
	}
	for _, name := range names {
		named, err := lookup.FindTarget(ctx, o.Conn, snapshot, name)
		if err != nil {
			return nil, nil, err
		}
		// A node that a finished request left drained is that request's result, not a drain to stop.
		running := slices.DeleteFunc(named.Drains(snapshot), func(drain *v1.NodeDrain) bool {
			return lookup.IsFinished(drain) || drain.Status.Phase == v1.PhaseDrained && !canCancel(snapshot.RequestOf(drain))
		})
		switch {
		case named.Request != nil && !canCancel(named.Request):
			o.Out.Say(terminal.Plain, "Request %s has finished already (%s).", named.Request.Name, named.Request.Status.Phase)
		case named.Request != nil:
			requests = append(requests, named.Request)
		case len(running) == 0:
			o.Out.Hint("No drain of "+named.Node+" is under way. If it is cordoned, return it with:", "uncordon %s", named.Node)
		default:
			drains = append(drains, running...)
		}
	}
	return requests, drains, o.confirmOutside(ctx, requests, drains)
}

// confirmOutside asks first where a cancel would do the opposite of what its name says.
func (o *options) confirmOutside(ctx context.Context, requests []*v1.DrainRequest, drains []*v1.NodeDrain) error {
	var nodes []string
	for _, request := range requests {
		if model.IsOutside(request) {
			nodes = append(nodes, request.Spec.Nodes...)
		}
	}
	for _, drain := range drains {
		if model.IsOutside(drain) {
			nodes = append(nodes, drain.Spec.NodeName)
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	return o.change.Confirm(ctx, fmt.Sprintf("Another program is draining %s, and only it can stop. Let its evictions pass at once, unprotected?",
		text.List(nodes, output.NodesNamed)))
}
