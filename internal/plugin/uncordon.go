package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/installation"
	"github.com/nodedrain/nodedrain/internal/marks"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type uncordon struct {
	nodes  nodeChoice
	change changeFlags
	wait   waitFlags
}

func uncordonCommand() command {
	u := &uncordon{}
	return command{
		name:      "uncordon",
		arguments: "(NODE... | -l SELECTOR)",
		summary:   "return nodes to service, whoever cordoned them",
		details: "It releases a node's finished drain, and cancels a queued or running one, which it asks about first. " +
			"It works without a coordinator, and where nodedrain is not installed.",
		examples:  []string{"n1", "-l pool=web --yes"},
		flags:     slices.Concat([]cli.Flag{u.nodes.flag()}, u.change.flags(), u.wait.flags()),
		completes: completesNodes,
		action:    u.action,
	}
}

func (u *uncordon) action(ctx context.Context, s *session, args []string) error {
	if err := u.nodes.parse(s, args); err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	nodes, err := u.nodes.fetch(ctx, s)
	if err != nil {
		return err
	}
	drains, err := unfinishedDrains(ctx, s, nodes)
	if err != nil {
		return err
	}
	if err := u.confirm(ctx, s, drains); err != nil {
		return err
	}

	// A queued drain would cordon the node again, so the drains are told first.
	for _, drain := range drains {
		if err := patch(ctx, s.client.Drains, drain, setSpec("release", true), u.change.dryRun); err != nil {
			return err
		}
	}
	for _, node := range nodes {
		if err := u.lift(ctx, s, node); err != nil {
			return err
		}
	}
	// The nodes are in service, whether or not a coordinator is there to note it.
	if u.change.dryRun != forReal || u.wait.noWait || len(drains) == 0 || errors.Is(s.needLeader(ctx), installation.ErrNoLeader) {
		return nil
	}
	return s.awaitDrains(ctx, drains, u.wait, func(drain *v1.NodeDrain) bool {
		return isFinished(drain) || drain.Status.Phase == v1.PhaseReturning
	})
}

func unfinishedDrains(ctx context.Context, s *session, nodes []*corev1.Node) ([]*v1.NodeDrain, error) {
	if err := s.needInstalled(ctx); errors.Is(err, installation.ErrNotInstalled) {
		return nil, nil
	}
	view, err := s.readOwn(ctx)
	if err != nil {
		return nil, err
	}
	var drains []*v1.NodeDrain
	for _, node := range nodes {
		drains = append(drains, slices.DeleteFunc(view.DrainsOn(node.Name), isFinished)...)
	}
	return drains, nil
}

func (u *uncordon) confirm(ctx context.Context, s *session, drains []*v1.NodeDrain) error {
	var running []string
	for _, drain := range drains {
		if drain.Status.DrainedAt == nil {
			running = append(running, drain.Spec.NodeName)
		}
	}
	if len(running) == 0 {
		return nil
	}
	return u.change.confirm(ctx, s, fmt.Sprintf("Cancel the unfinished drain of %s?", text.List(slices.Compact(running), nodesNamed)))
}

func (u *uncordon) lift(ctx context.Context, s *session, object *corev1.Node) error {
	view, err := cluster.NewSnapshot(object)
	if err != nil {
		return err
	}
	node := view.Node(object.Name)
	change := setSpec("unschedulable", nil)
	if marks.DesiredOf(node).Wish == marks.WishDrain {
		// Otherwise the same value could not ask for the next drain.
		change["metadata"] = fields{"annotations": fields{v1.DesiredAnnotation: "uncordon"}}
	}
	if err := patch(ctx, s.client.CoreV1().Nodes(), object, change, u.change.dryRun); err != nil {
		return err
	}
	switch {
	case !node.Cordoned:
		u.change.done(s, "%s was not cordoned", node.Name)
	case node.CordonedBy == "" || node.CordonedBy == names.FieldManager:
		u.change.done(s, "Uncordoned %s", node.Name)
	default:
		u.change.done(s, "Uncordoned %s, which %s had cordoned", node.Name, node.CordonedBy)
	}
	return nil
}
