package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type cancel struct {
	all    bool
	reason reason
	change changeFlags
	wait   waitFlags
}

func cancelCommand(s *session) *cobra.Command {
	c := &cancel{}
	cmd := &cobra.Command{
		Use:   "cancel (NODE... | REQUEST... | --all)",
		Short: "Stop drains, and restore their nodes",
		Long: "For a node, the other nodes of its request go on. Pods that have left do not come back. " +
			"It waits for the outcome of a hook, a roll's command or a reboot that has begun.",
		Example:           examples("n1", "drain-x7k2p", "--all --yes"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates, s.requestCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.action(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.all, "all", false, "cancel every unfinished request")
	c.reason.addFlag(flags, "Events and report")
	c.change.addFlags(flags)
	c.wait.addFlags(flags)
	return cmd
}

func (c *cancel) action(ctx context.Context, s *session, args []string) error {
	if c.all == (len(words(args)) > 0) {
		return usage("give nodes or requests, or else --all")
	}
	if err := c.reason.check(); err != nil {
		return err
	}
	snapshot, err := s.connectToInstallation(ctx)
	if err != nil {
		return err
	}
	requests, drains, err := c.choose(ctx, s, snapshot, words(args))
	if err != nil || len(requests)+len(drains) == 0 {
		return err
	}

	for _, drain := range drains {
		if err := patch(ctx, s.client.Drains, drain, s.cancellation(ctx, drain.Spec.Cancel, c.reason), c.change.dryRun); err != nil {
			return err
		}
		c.change.done(s, "Cancelling the drain of %s, in request %s", drain.Spec.NodeName, drain.Spec.Request)
	}
	for _, request := range requests {
		if err := patch(ctx, s.client.Requests, request, s.cancellation(ctx, request.Spec.Cancel, c.reason), c.change.dryRun); err != nil {
			return err
		}
		c.change.done(s, "Cancelling request %s", request.Name)
		drains = append(drains, slices.DeleteFunc(snapshot.DrainsOf(request), isFinished)...)
	}
	if nodes := beingUpdated(drains); len(nodes) > 0 {
		s.out.Say(terminal.Caution, "An update is under way on %s. The cancel takes effect once that has an outcome.", text.List(nodes, nodesNamed))
	}
	if c.change.dryRun != forReal || c.wait.noWait {
		return nil
	}
	var failed []string
	err = s.awaitDrains(ctx, drains, c.wait, func(drain *v1.NodeDrain) bool {
		if drain.Status.Reason == v1.ReasonUpdateFailed {
			failed = append(failed, drain.Spec.NodeName)
		}
		return isFinished(drain)
	})
	if err != nil || len(failed) == 0 {
		return err
	}
	failed = slices.Compact(failed)
	s.hint("Once you have checked "+text.Plural(len(failed), "it", "them")+", and want "+text.Plural(len(failed), "it", "them")+" back:", "uncordon %s", strings.Join(failed, " "))
	return fmt.Errorf("the update of %s failed, so the cancel did not restore %s", text.List(failed, nodesNamed), text.Plural(len(failed), "it", "them"))
}

// beingUpdated names the nodes whose hosts are being worked on.
func beingUpdated(drains []*v1.NodeDrain) (nodes []string) {
	for _, drain := range drains {
		if hostwork.InProgress(drain) || hostwork.RunsHook(drain) {
			nodes = append(nodes, drain.Spec.NodeName)
		}
	}
	return nodes
}

// canCancel is true of a finished Retire too, which still has its taints.
func canCancel(request *v1.DrainRequest) bool {
	return !request.Status.Phase.Finished() || request.Spec.Mode == v1.ModeRetire && !request.Spec.Cancel
}

func isFinished(drain *v1.NodeDrain) bool { return drain.Status.Phase.Finished() }

// choose returns what there is to cancel, and says where there is nothing.
func (c *cancel) choose(ctx context.Context, s *session, snapshot cluster.Snapshot, names []string) (requests []*v1.DrainRequest, drains []*v1.NodeDrain, err error) {
	if c.all {
		if requests = unfinishedRequests(snapshot); len(requests) == 0 {
			s.out.Say(terminal.Plain, "No drain is under way.")
			return nil, nil, nil
		}
		return requests, nil, c.change.confirm(ctx, s, fmt.Sprintf("Cancel %s in %s?", text.Count(len(requests), "request"), s.connection))
	}
	for _, name := range names {
		named, err := s.findTarget(ctx, snapshot, name)
		if err != nil {
			return nil, nil, err
		}
		// A node that a finished request left drained is that request's result, not a drain to stop.
		running := slices.DeleteFunc(named.drains(snapshot), func(drain *v1.NodeDrain) bool {
			return isFinished(drain) || drain.Status.Phase == v1.PhaseDrained && !canCancel(snapshot.RequestOf(drain))
		})
		switch {
		case named.request != nil && !canCancel(named.request):
			s.out.Say(terminal.Plain, "Request %s has finished already (%s).", named.request.Name, named.request.Status.Phase)
		case named.request != nil:
			requests = append(requests, named.request)
		case len(running) == 0:
			s.hint("No drain of "+named.node+" is under way. If it is cordoned, return it with:", "uncordon %s", named.node)
		default:
			drains = append(drains, running...)
		}
	}
	return requests, drains, nil
}
