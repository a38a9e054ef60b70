package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/cleanup"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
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

type cleaner struct {
	change changeFlags
	force  bool
}

func cleanupCommand(s *session) *cobra.Command {
	c := &cleaner{}
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Undo all that nodedrain left on nodes and pods, for an uninstall",
		Long: "It deletes every request, removes the pools' revisions and triggers, and lifts nodedrain's cordons, taints, labels, annotations, " +
			"conditions and finalizers. Other people's stay. It works with or without a coordinator, and after an uninstall.",
		Example: examples("--dry-run", "--yes"),
		RunE:    func(cmd *cobra.Command, args []string) error { return c.action(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	c.change.addFlags(flags)
	flags.BoolVar(&c.force, "force", false, "go on although an update, a roll's command or a reboot has begun on a node, and wait for no hook")
	return cmd
}

func (c *cleaner) action(ctx context.Context, s *session, args []string) error {
	if len(args) > 0 {
		return usage("cleanup takes no arguments, as it is for the whole cluster; to return one node, use uncordon")
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	sweep := remover{client: s.client, dryRun: c.change.dryRun}
	snapshot, err := sweep.read(ctx)
	if err != nil {
		return unreadable(err)
	}
	plan := cleanup.Survey(snapshot)
	if plan.IsEmpty() {
		s.out.Say(terminal.Good, "nodedrain has left nothing to undo in %s.", s.connection)
		return nil
	}
	s.printCleanup(plan)
	if len(plan.Updating) > 0 && !c.force {
		return errUpdating(plan.Updating, "Nothing was changed")
	}
	if err := c.change.confirm(ctx, s, "Clean up?"); err != nil {
		return err
	}

	switch c.change.dryRun {
	case dryRunOnServer:
		err = sweep.dryRunAll(ctx, snapshot, plan)
	case forReal:
		err = c.sweepUntilClean(ctx, s, sweep)
	default:
	}
	if err != nil {
		return fmt.Errorf("%w. cleanup is safe to run again", err)
	}
	if c.change.dryRun != forReal {
		s.out.Say(terminal.Plain, "Nothing was changed (dry run).")
	} else {
		s.out.Say(terminal.Good, "Cleaned up. nodedrain can be uninstalled.")
	}
	return nil
}

// sweepUntilClean reads again for each round, since a coordinator may be writing too.
func (c *cleaner) sweepUntilClean(ctx context.Context, s *session, sweep remover) error {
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
		case len(plan.Updating) > 0 && !c.force:
			// It began after the first read. None can once the requests are deleted, which comes before any uncordon.
			return errUpdating(plan.Updating, "It was not uncordoned")
		case !plan.Waiting.IsEmpty() || !plan.Running.IsEmpty():
			err = sweep.withdraw(ctx, plan)
		case len(plan.Hooks) > 0 && !c.force:
			err = s.awaitHooks(ctx, plan.Hooks)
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
func (s *session) awaitHooks(ctx context.Context, nodes []string) error {
	s.out.Say(terminal.Plain, "Waiting for the hooks of %s.", text.List(nodes, nodesNamed))
	return wait.PollUntilContextCancel(ctx, cleanupSettle, false, func(ctx context.Context) (bool, error) {
		if err := s.needLeader(ctx); err != nil {
			return false, fmt.Errorf("the hooks of %s need a coordinator, or give --force: %w", text.List(nodes, nodesNamed), err)
		}
		snapshot, err := watch.Read(ctx, watch.Drains(s.client))
		return err == nil && len(cleanup.Survey(snapshot).Hooks) == 0, err
	})
}

func (s *session) printCleanup(plan cleanup.Plan) {
	s.out.Say(terminal.Strong, "To undo in %s:", s.connection)
	item := func(format string, args ...any) { s.out.Item(terminal.Plain, "* ", format, args...) }
	for _, pool := range plan.Running.Pools {
		if pool.Spec.Revision != "" {
			item("The revision %s of pool %s.", pool.Spec.Revision, pool.Name)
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
		s.out.Say(terminal.Caution, "The hook afterReturn will not run for %s. To have it run, uncordon %s first.",
			text.List(plan.Unreturned, nodesNamed), text.Plural(len(plan.Unreturned), "it", "them"))
	}
}
