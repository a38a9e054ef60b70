// Package pause is kubectl nodedrain pause.
package pause

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type options struct {
	*command.Env
	reason flags.Reason
	change *change.Writer
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:               "pause [POOL...]",
		Short:             "Let no more drains start; running ones go on",
		Long:              "Without a name it pauses every pool. An urgent request still starts.",
		Example:           command.Examples("", "web --reason 'incident 4711'"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyPool),
		RunE:              env.RunE(o),
	}
	o.reason.AddFlag(cmd.Flags(), "the pool's Event and status")
	o.change = change.AddFlags(env, cmd.Flags())
	return cmd
}

func (o *options) Validate() error { return cmp.Or(o.reason.Validate(), lookup.ValidatePools(o.Args)) }

func (o *options) Run(ctx context.Context) error {
	_, pools, err := lookup.Pools(ctx, o.Conn, lookup.Words(o.Args)...)
	if err != nil {
		return err
	}
	for _, pool := range pools {
		// The reason is only shown while the plugin manages spec.paused, so it is no use to add one to another tool's pause.
		if pool.Spec.Paused && (o.reason == "" || !slices.Contains(actors.Managers(pool, "spec", "paused"), names.Plugin)) {
			o.change.Done("Pool %s was already paused%s", pool.Name, actors.Pauser(pool.DrainPool).By())
			continue
		}
		signature := map[string]string{v1.PausedByAnnotation: o.Conn.WhoAmI(ctx), v1.PauseReasonAnnotation: text.Plain(string(o.reason))}
		if err := change.Patch(ctx, o.Conn.Pools, pool, change.Annotated(change.SetSpec("paused", true), signature), o.change.DryRun); err != nil {
			return err
		}
		o.change.Done("Paused pool %s", pool.Name)
		o.change.WarnOfManagers(pool.DrainPool, "paused")
	}
	return nil
}
