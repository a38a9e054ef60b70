// Package roll is kubectl nodedrain roll. It has two forms: --exec runs a command for each node (exec.go), and --to sets a
// pool's revision (revision.go).
package roll

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodedrain/nodedrain/internal/cli/cmd/run"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type options struct {
	run.Options
	command, revision       string
	waitForReboot, takeOver bool

	// forExec has the flags that only --exec takes.
	forExec *pflag.FlagSet
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	forExec := pflag.NewFlagSet("", pflag.ContinueOnError)
	forExec.SortFlags = false
	o := &options{Options: run.Options{Env: env, Mode: v1.ModeMaintain, Nodes: lookup.Nodes{IsRoll: true}}, forExec: forExec}
	cmd := &cobra.Command{
		Use:   "roll (NODE... --exec CMD | --pool POOL --to REV)",
		Short: "Take nodes through maintenance, zone by zone",
		Long: "With --exec it drains each node, runs the command on this machine, and returns the node; -l, --pool or --all can choose the nodes. With --to it sets the pool's " +
			"revision, and follows the nodes' own updaters. Either goes in the pool's steps, and stops at the first failure or regression. " +
			"Run it again to carry on where it left off.",
		Example: command.Examples(`-l pool=web --exec 'ssh "$NODE" sudo ./patch' --wait-for-reboot`,
			`--pool web --exec './replace "$NODE"'`, "--pool web --to 2026.12", "--all --to 2026.12"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	o.Nodes.AddFlags(forExec)
	forExec.StringVar(&o.command, "exec", "", "run this `COMMAND` in your shell for each drained node, whose name is in $NODE")
	forExec.BoolVar(&o.waitForReboot, "wait-for-reboot", false, "after the command, hold the node until its boot ID has changed")
	forExec.BoolVar(&o.takeOver, "take-over", false, "repeat a command that a lost roll began on another machine; only if you know that it has ended")
	o.AddRequestFlags(forExec)
	f := cmd.Flags()
	o.Nodes.AddPoolFlag(f, "the `POOL` whose revision is to be set; with --exec, choose its nodes")
	f.BoolVar(&o.Nodes.All, "all", false, "set the revision of every pool; with --exec, choose every node")
	f.StringVar(&o.revision, "to", "", "the `REVISION` that its nodes should run")
	f.AddFlagSet(forExec)
	o.AddCommandFlags(cmd)
	return cmd
}

func (o *options) setsRevision() bool { return o.IsSet("to") || o.IsSet("pool") && !o.IsSet("exec") }

func (o *options) Complete() error {
	o.revision = strings.TrimSpace(o.revision)
	if o.setsRevision() {
		return nil
	}
	return o.Options.Complete()
}

func (o *options) Validate() error {
	switch {
	case o.setsRevision():
		return o.validateRevision()
	case strings.TrimSpace(o.command) == "":
		return exit.Usage("give nodes and --exec COMMAND, or else --pool POOL and --to REVISION")
	case o.Wait.NoWait:
		return exit.Usage("--no-wait does not go with --exec, which runs on this machine")
	case o.waitForReboot && o.Request.IsPartial():
		return exit.Usage("--wait-for-reboot does not go with --pod-resource or --pod-selector: a reboot would stop the pods that stay")
	}
	return o.Options.Validate()
}

func (o *options) Run(ctx context.Context) error {
	if o.setsRevision() {
		return o.setRevision(ctx)
	}
	facts, err := o.Prepare(ctx)
	if err != nil {
		return err
	}
	return newExecRoll(o, facts.Snapshot).run(ctx, facts)
}
