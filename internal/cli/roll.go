package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func rollCommand(s *session) *cobra.Command {
	r, to := &rollExec{run: run{mode: v1.ModeMaintain}}, &rollTo{}
	forExec := pflag.NewFlagSet("", pflag.ContinueOnError)
	forExec.SortFlags = false
	r.nodes.addFlags(forExec)
	forExec.BoolVar(&r.nodes.all, "all", false, "choose every node of the cluster")
	forExec.StringVar(&r.command, "exec", "", "run this `COMMAND` in your shell for each drained node, whose name is in $NODE")
	forExec.BoolVar(&r.waitForReboot, "wait-for-reboot", false, "after the command, hold the node until its boot ID has changed")
	forExec.BoolVar(&r.takeOver, "take-over", false, "repeat a command that a lost roll began on another machine; only if you know that it has ended")
	r.answers.addFlags(forExec)
	r.decide.addFlags(forExec)
	r.request.addFlags(forExec)
	cmd := &cobra.Command{
		Use:   "roll (NODE... --exec CMD | --pool POOL --to REV)",
		Short: "Take nodes through maintenance, zone by zone",
		Long: "With --exec it drains each node, runs the command on this machine, and returns the node; -l, --pool or --all can choose the nodes. With --to it sets the pool's " +
			"revision, and follows the nodes' own updaters. The first failure stops either. Run it again to carry on where it left off.",
		Example:           examples(`-l pool=web --exec 'ssh "$NODE" sudo ./patch' --wait-for-reboot`, `--pool web --exec './replace "$NODE"'`, "--pool web --to 2026.12"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			switch {
			case s.isSet("to") || s.isSet("pool") && !s.isSet("exec"):
				if len(args) > 0 {
					return usage("--pool and --to cover the whole pool, and take no nodes")
				}
				if name := firstGiven(forExec, "acknowledge"); name != "" {
					return usage("--%s does not go with --pool and --to: the pool says how its nodes are drained", name)
				}
				to.decide, to.change, to.wait = &r.decide, &r.change, r.wait
				return to.action(ctx, s)
			case strings.TrimSpace(r.command) == "":
				return usage("give nodes and --exec COMMAND, or else --pool POOL and --to REVISION")
			case r.wait.noWait:
				return usage("--no-wait does not go with --exec, which runs on this machine")
			default:
				r.nodes.pool, r.nodes.isRoll = strings.TrimSpace(to.pool), true
				return r.action(ctx, s, args)
			}
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&to.pool, "pool", "", "the `POOL` whose revision is to be set; with --exec, choose its nodes")
	flags.StringVar(&to.revision, "to", "", "the `REVISION` that its nodes should run")
	flags.AddFlagSet(forExec)
	r.change.addFlags(flags)
	r.wait.addFlags(flags)
	s.output.addFlags(flags)
	return cmd
}

// firstGiven returns the name of a flag that is on the command line, or is empty.
func firstGiven(flags *pflag.FlagSet, except string) (name string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != except {
			name = cmp.Or(name, flag.Name)
		}
	})
	return name
}
