// Package cleanup is kubectl nodedrain cleanup.
package cleanup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/cleanup"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
)

const (
	// cleanupRounds is several times what it takes with a coordinator writing to the same objects.
	cleanupRounds = 20
	// cleanupSettle lets a coordinator finish a reconcile that it began before the last write.
	cleanupSettle = time.Second
	// cleanupListed is how many nodes or pods are listed before the rest are counted.
	cleanupListed = 20
)

type options struct {
	*command.Env
	change *change.Writer
	force  bool
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Undo all that nodedrain left on nodes and pods, for an uninstall",
		Long: "It deletes the webhook and every request, removes the pools' revisions and triggers, and lifts nodedrain's cordons, taints, labels, annotations, " +
			"conditions and finalizers. Other people's stay. It works with or without a coordinator, and after an uninstall.",
		Example: command.Examples("--dry-run", "--yes"),
		RunE:    env.RunE(o),
	}
	f := cmd.Flags()
	o.change = change.AddFlags(env, f)
	f.BoolVar(&o.force, "force", false, "go on although an update, a roll's command or a reboot has begun on a node, and wait for no hook")
	return cmd
}

func (o *options) Validate() error {
	if len(o.Args) > 0 {
		return exit.Usage("cleanup takes no arguments, as it is for the whole cluster; to return one node, use uncordon")
	}
	return nil
}

func (o *options) Run(ctx context.Context) error {
	sweep := remover{client: o.Conn.Client, dryRun: o.change.DryRun}
	snapshot, err := sweep.read(ctx)
	if err != nil {
		return exit.Unreadable(err)
	}
	hasWebhook, err := sweep.hasWebhook(ctx)
	if err != nil {
		return exit.Unreadable(err)
	}
	plan := cleanup.Survey(snapshot)
	if plan.IsEmpty() && !hasWebhook {
		o.Out.Say(terminal.Good, "nodedrain has left nothing to undo in %s.", o.Conn)
		return nil
	}
	o.Out.Say(terminal.Strong, "To undo in %s:", o.Conn)
	if hasWebhook {
		o.Out.Item(terminal.Plain, "* ", "The webhook %s, which protects other programs' drains.", names.Webhook)
	}
	printCleanup(o.Out, plan)
	if len(plan.Updating) > 0 && !o.force {
		return change.RefuseMidUpdate(plan.Updating, "Nothing was changed")
	}
	if err := o.change.Confirm(ctx, "Clean up?"); err != nil {
		return err
	}

	if hasWebhook && (o.change.DryRun == change.ForReal || o.change.DryRun == change.DryRunOnServer) {
		if err := sweep.removeWebhook(ctx); err != nil {
			return err
		}
	}
	switch o.change.DryRun {
	case change.DryRunOnServer:
		// Nothing changes, so one round shows all that the API server would refuse.
		err = errors.Join(sweep.withdraw(ctx, plan), sweep.undo(ctx, snapshot, plan))
	case change.ForReal:
		err = o.sweepUntilClean(ctx, sweep)
	}
	if err != nil {
		return fmt.Errorf("%w. cleanup is safe to run again", err)
	}
	if o.change.DryRun != change.ForReal {
		o.Out.Say(terminal.Plain, "Nothing was changed (dry run).")
	} else {
		o.Out.Say(terminal.Good, "Cleaned up. nodedrain can be uninstalled.")
	}
	return nil
}

// sweepUntilClean reads again for each round, since a coordinator may be writing too.
func (o *options) sweepUntilClean(ctx context.Context, sweep remover) error {
	settled := false
	for range cleanupRounds {
		snapshot, err := sweep.read(ctx)
		if err != nil {
			return err
		}
		plan := cleanup.Survey(snapshot)
		switch {
		case plan.IsEmpty() && settled:
			return nil
		case len(plan.Updating) > 0 && !o.force:
			// The update began after the first read. No node has been uncordoned yet: that comes only after the requests
			// are deleted, and from then on no update can begin.
			return change.RefuseMidUpdate(plan.Updating, "It was not uncordoned")
		case !plan.Waiting.IsEmpty() || !plan.Running.IsEmpty():
			err = sweep.withdraw(ctx, plan)
		case len(plan.Hooks) > 0 && !o.force:
			err = o.awaitHooks(ctx, plan.Hooks)
		default:
			err = sweep.undo(ctx, snapshot, plan)
		}
		if err != nil {
			return err
		}
		if settled = plan.IsEmpty(); settled {
			when.Sleep(ctx, cleanupSettle)
		} else {
			when.Sleep(ctx, cleanupSettle/5)
		}
	}
	return fmt.Errorf("drains are still there after %d rounds. Stop what asks for them, such as a GitOps tool, or remove other tools' finalizers from them", cleanupRounds)
}

// awaitHooks comes once the requests are deleted. The coordinator then sees each hook through, and runs afterReturn.
func (o *options) awaitHooks(ctx context.Context, nodes []string) error {
	o.Out.Say(terminal.Plain, "Waiting for the hooks of %s.", text.List(nodes, output.NodesNamed))
	return wait.PollUntilContextCancel(ctx, cleanupSettle, false, func(ctx context.Context) (bool, error) {
		if err := o.Conn.NeedLeader(ctx); err != nil {
			return false, fmt.Errorf("the hooks of %s need a coordinator, or give --force: %w", text.List(nodes, output.NodesNamed), err)
		}
		snapshot, err := watch.Read(ctx, watch.Drains(o.Conn.Client))
		return err == nil && len(cleanup.Survey(snapshot).Hooks) == 0, err
	})
}

func printCleanup(out *output.Printer, plan cleanup.Plan) {
	item := func(format string, args ...any) { out.Item(terminal.Plain, "* ", format, args...) }
	for _, pool := range plan.Running.Pools {
		if pool.AskedRevision() != "" {
			item("The revision %s of pool %s.", pool.AskedRevision(), pool.Name)
		}
		if pool.RepeatEvery() > 0 {
			item("The repeatEvery of pool %s, and its nodes' record of updates. To save that first: report --by-node -o csv", pool.Name)
		}
		if len(pool.Triggers) > 0 {
			item("%s of pool %s.", text.Count(len(pool.Triggers), "trigger"), pool.Name)
		}
	}
	if len(plan.Requests)+len(plan.Drains) > 0 {
		item("%s and %s.", text.Count(len(plan.Requests), "request"), text.Count(len(plan.Drains), "NodeDrain"))
	}
	if len(plan.Surged) > 0 {
		var pods []string
		for _, pod := range plan.Surged {
			pods = append(pods, pod.String())
		}
		item("The surge of %s.", text.List(pods, cleanupListed))
	}
	for _, node := range plan.Nodes[:min(len(plan.Nodes), cleanupListed)] {
		stays := ""
		if node.Restored.Cordoned {
			stays = " It stays cordoned, since someone else did that."
		}
		item("On %s: %s.%s", node.Name, strings.Join(node.Undone, ", "), stays)
	}
	if more := len(plan.Nodes) - cleanupListed; more > 0 {
		item("%s %s the same changes.", text.Count(more, "more node"), text.Plural(more, "has", "have"))
	}
	if len(plan.Unreturned) > 0 {
		out.Say(terminal.Caution, "The hook afterReturn will not run for %s. To have it run, uncordon %s first.",
			text.List(plan.Unreturned, output.NodesNamed), text.Plural(len(plan.Unreturned), "it", "them"))
	}
}
