package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type uncordon struct {
	nodes  nodeChoice
	change changeFlags
	wait   waitFlags
	force  bool
}

func uncordonCommand(s *session) *cobra.Command {
	u := &uncordon{}
	cmd := &cobra.Command{
		Use:   "uncordon (NODE... | -l SELECTOR)",
		Short: "Return nodes to service, whoever cordoned them",
		Long: "It releases a node's finished drain, and cancels a queued or running one, which it asks about first. " +
			"It lifts a retiring taint that nodedrain set. It works without a coordinator, and where nodedrain is not installed.",
		Example:           examples("n1", "-l pool=web --yes"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return u.action(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	u.nodes.addFlags(flags)
	flags.BoolVar(&u.force, "force", false, "go on although a hook, a roll's command or a reboot has begun on a node")
	u.change.addFlags(flags)
	u.wait.addFlags(flags)
	return cmd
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
	if busy := beingUpdated(drains); len(busy) > 0 && !u.force {
		return errUpdating(busy, "Nothing was changed")
	}
	if err := u.confirm(ctx, s, drains); err != nil {
		return err
	}
	if err := u.release(ctx, s, nodes, drains); err != nil {
		return err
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

// release tells the drains first, since a queued one would cordon its node again. It then reads them again:
// an update that has not begun by now will see the release.
func (u *uncordon) release(ctx context.Context, s *session, nodes []*corev1.Node, drains []*v1.NodeDrain) error {
	for _, drain := range drains {
		if err := patch(ctx, s.client.Drains, drain, setSpec("release", true), u.change.dryRun); err != nil {
			return err
		}
	}
	if u.force || len(drains) == 0 {
		return nil
	}
	drains, err := unfinishedDrains(ctx, s, nodes)
	if busy := beingUpdated(drains); len(busy) > 0 {
		return errUpdating(busy, "The drains have been released, and that one ends with its update")
	}
	return err
}

func errUpdating(nodes []string, aftermath string) error {
	return fmt.Errorf("an update or reboot is under way on %s, which would take pods in the middle of it. Wait for its outcome, or give --force. %s",
		text.List(nodes, nodesNamed), aftermath)
}

func unfinishedDrains(ctx context.Context, s *session, nodes []*corev1.Node) ([]*v1.NodeDrain, error) {
	if err := s.needInstalled(ctx); errors.Is(err, installation.ErrNotInstalled) {
		return nil, nil
	}
	snapshot, err := s.readOwn(ctx)
	if err != nil {
		return nil, err
	}
	var drains []*v1.NodeDrain
	for _, node := range nodes {
		drains = append(drains, slices.DeleteFunc(snapshot.DrainsOn(node.Name), isFinished)...)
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
	asRead := object
	var node *cluster.Node
	var untainted bool
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		snapshot, err := cluster.NewSnapshot(object)
		if err != nil {
			return err
		}
		node = snapshot.Node(object.Name)
		var change fields
		change, untainted = backInService(node)
		err = patch(ctx, s.client.CoreV1().Nodes(), object, change, u.change.dryRun)
		if apierrors.IsConflict(err) {
			if fresh, getErr := s.client.CoreV1().Nodes().Get(ctx, object.Name, metav1.GetOptions{}); getErr == nil && fresh.UID == object.UID {
				object = fresh
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	switch {
	case !node.Cordoned && object != asRead && asRead.Spec.Unschedulable:
		// The coordinator saw the release, and was quicker.
		u.change.done(s, "Uncordoned %s", node.Name)
	case !node.Cordoned:
		u.change.done(s, "%s was not cordoned", node.Name)
	case node.CordonedBy == "" || node.CordonedBy == names.FieldManager:
		u.change.done(s, "Uncordoned %s", node.Name)
	default:
		u.change.done(s, "Uncordoned %s, which %s had cordoned", node.Name, node.CordonedBy)
	}
	if untainted {
		u.change.done(s, "Lifted the taint %s from %s", v1.RetiringTaint, node.Name)
	} else if slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool { return taint.Key == v1.RetiringTaint }) {
		s.out.Say(terminal.Caution, "%s keeps the taint %s, which its node group or someone else set.", node.Name, v1.RetiringTaint)
	}
	return nil
}

// backInService returns the patch that lifts a node's cordon, and the retiring taint if that is ours.
func backInService(node *cluster.Node) (change fields, untainted bool) {
	metadata, spec := fields{}, fields{"unschedulable": nil}
	if nodestate.DesiredOf(node).State == nodestate.DesiredDrain {
		// Otherwise the same value could not ask for the next drain.
		metadata["annotations"] = fields{v1.DesiredAnnotation: "uncordon"}
	}
	// One with a value comes from the node's group, and has taken the place of ours.
	rest := slices.DeleteFunc(slices.Clone(node.Taints), func(taint corev1.Taint) bool {
		return taint.Key == v1.RetiringTaint && taint.Effect == corev1.TaintEffectNoSchedule && taint.Value == ""
	})
	if untainted = nodestate.MarksOf(node).Tainted && len(rest) < len(node.Taints); untainted {
		// The patch replaces the whole list, so it must not undo someone's change to it.
		spec["taints"], metadata["resourceVersion"] = rest, node.ResourceVersion
	}
	return fields{"metadata": metadata, "spec": spec}, untainted
}
