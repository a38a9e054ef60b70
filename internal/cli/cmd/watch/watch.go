// Package watch is kubectl nodedrain watch.
package watch

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/follow"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type options struct {
	*command.Env
	wait flags.Wait
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:               "watch [REQUEST | NODE]",
		Short:             "Attach to a request, and follow it to its end",
		Long:              "Without an argument it takes the one unfinished request. Its exit codes are those of run.",
		Example:           command.Examples("", "drain-x7k2p --timeout 30m"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyRequest, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	o.wait.AddFlags(cmd.Flags())
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Validate() error {
	if len(o.Args) > 1 {
		return exit.Usage("watch takes one request")
	}
	return nil
}

func (o *options) Run(ctx context.Context) error {
	snapshot, err := o.Conn.ReadInstalled(ctx)
	if err != nil {
		return err
	}
	request, err := o.requestToWatch(ctx, snapshot)
	if err != nil {
		return err
	}
	if request == nil {
		o.Out.Say(terminal.Plain, "No drain is under way.")
		return nil
	}
	return follow.Request(ctx, o.Env, request, follow.Options{Wait: o.wait, Known: snapshot.DrainsOf(request)})
}

// requestToWatch returns nil if there is none.
func (o *options) requestToWatch(ctx context.Context, snapshot cluster.Snapshot) (*v1.DrainRequest, error) {
	if len(o.Args) == 1 {
		named, err := lookup.FindTarget(ctx, o.Conn, snapshot, o.Args[0])
		request, _ := named.Main(snapshot)
		return request, err
	}
	switch unfinished := lookup.UnfinishedRequests(snapshot); len(unfinished) {
	case 0:
		return nil, nil
	case 1:
		return unfinished[0], nil
	default:
		return nil, exit.Usage("%d requests are under way; name one: %s", len(unfinished), text.List(lookup.Names(unfinished), output.NodesNamed))
	}
}
