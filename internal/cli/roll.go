package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func rollCommand(out *output) command {
	r, to := &rollExec{run: run{mode: v1.ModeMaintain}}, &rollTo{}
	forExec := slices.Concat([]cli.Flag{
		r.nodes.flag(),
		&cli.BoolFlag{Name: "all", Destination: &r.nodes.all, Usage: "choose every node of the cluster"},
		&cli.StringFlag{Name: "exec", Destination: &r.command, Usage: "run this `COMMAND` in your shell for each drained node, whose name is in $NODE"},
		&cli.BoolFlag{Name: "wait-for-reboot", Destination: &r.waitForReboot, Usage: "after the command, hold the node until its boot ID has changed"},
		&cli.BoolFlag{Name: "take-over", Destination: &r.takeOver, Usage: "repeat a command that a lost roll began on another machine; only if you know that it has ended"},
	}, r.answers.flags(), r.decide.flags(), r.request.flags())
	return command{
		name:      "roll",
		arguments: "(NODE... --exec CMD | --pool POOL --to REV)",
		summary:   "take nodes through maintenance, zone by zone",
		details: "With --exec it drains each node, runs the command on this machine, and returns the node; -l, --pool or --all can choose the nodes. With --to it sets the pool's " +
			"revision, and follows the nodes' own updaters. The first failure stops either. Run it again to carry on where it left off.",
		examples: []string{`-l pool=web --exec 'ssh "$NODE" sudo ./patch' --wait-for-reboot`, `--pool web --exec './replace "$NODE"'`, "--pool web --to 2026.12"},
		flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "pool", Destination: &to.pool, Usage: "the `POOL` whose revision is to be set; with --exec, choose its nodes"},
			&cli.StringFlag{Name: "to", Destination: &to.revision, Usage: "the `REVISION` that its nodes should run"},
		}, forExec, r.change.flags(), r.wait.flags(), []cli.Flag{out.flag()}),
		completes: completesNodes,
		action: func(ctx context.Context, s *session, args []string) error {
			switch {
			case s.isSet("to") || s.isSet("pool") && !s.isSet("exec"):
				if len(args) > 0 {
					return usage("--pool and --to cover the whole pool, and take no nodes")
				}
				for _, flag := range forExec {
					if name := flag.Names()[0]; s.isSet(name) && name != "acknowledge" {
						return usage("--%s does not go with --pool and --to: the pool says how its nodes are drained", name)
					}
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
}
