// Package uncordon is kubectl nodedrain uncordon.
package uncordon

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

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/follow"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/nodewriter"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type options struct {
	*command.Env
	nodes  lookup.Nodes
	change *change.Writer
	wait   flags.Wait
	force  bool
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:   "uncordon (NODE... | -l SELECTOR)",
		Short: "Return nodes to service, whoever cordoned them",
		Long: "It releases a node's finished drain, and cancels a queued or running one, which it asks about first. " +
			"It lifts a retiring taint that nodedrain set. It works without a coordinator, and where nodedrain is not installed.",
		Example:           command.Examples("n1", "-l pool=web --yes"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	f := cmd.Flags()
	o.nodes.AddFlags(f)
	f.BoolVar(&o.force, "force", false, "go on although a hook, a roll's command or a reboot has begun on a node")
	o.change = change.AddFlags(env, f)
	o.wait.AddFlags(f)
	return cmd
}

func (o *options) Validate() error { return o.nodes.Validate(o.Env) }

func (o *options) Run(ctx context.Context) error {
	nodes, err := o.nodes.Fetch(ctx, o.Env)
	if err != nil {
		return err
	}
	drains, err := o.unfinishedDrains(ctx, nodes)
	if err != nil {
		return err
	}
	drains = o.withoutOutside(drains)
	if busy := lookup.BeingUpdated(drains); len(busy) > 0 && !o.force {
		return change.RefuseMidUpdate(busy, "Nothing was changed")
	}
	if err := o.confirm(ctx, drains); err != nil {
		return err
	}
	if err := o.release(ctx, nodes, drains); err != nil {
		return err
	}
	for _, node := range nodes {
		if err := o.lift(ctx, node); err != nil {
			return err
		}
	}
	// The nodes are in service, whether or not a coordinator is there to note it.
	if o.change.DryRun != change.ForReal || o.wait.NoWait || len(drains) == 0 || errors.Is(o.Conn.NeedLeader(ctx), installation.ErrNoLeader) {
		return nil
	}
	return follow.Drains(ctx, o.Env, drains, o.wait, func(drain *v1.NodeDrain) bool {
		return lookup.IsFinished(drain) || drain.Status.Phase == v1.PhaseReturning
	})
}

// release comes before the uncordon, since a queued drain would cordon its node again. It then reads the drains once more:
// an update that has not begun by then will see the release, and so never begins.
func (o *options) release(ctx context.Context, nodes []*corev1.Node, drains []*v1.NodeDrain) error {
	for _, drain := range drains {
		if err := change.Patch(ctx, o.Conn.Drains, drain, change.SetSpec("release", true), o.change.DryRun); err != nil {
			return err
		}
	}
	if o.force || len(drains) == 0 {
		return nil
	}
	drains, err := o.unfinishedDrains(ctx, nodes)
	if busy := lookup.BeingUpdated(drains); len(busy) > 0 {
		return change.RefuseMidUpdate(busy, "The drains have been released, and that one ends with its update")
	}
	return err
}

func (o *options) unfinishedDrains(ctx context.Context, nodes []*corev1.Node) ([]*v1.NodeDrain, error) {
	if err := o.Conn.NeedInstalled(ctx); errors.Is(err, installation.ErrNotInstalled) {
		return nil, nil
	}
	snapshot, err := o.Conn.ReadOwn(ctx)
	if err != nil {
		return nil, err
	}
	var drains []*v1.NodeDrain
	for _, node := range nodes {
		drains = append(drains, slices.DeleteFunc(snapshot.DrainsOn(node.Name), lookup.IsFinished)...)
	}
	return drains, nil
}

// withoutOutside leaves out other programs' drains, which no release ends.
func (o *options) withoutOutside(drains []*v1.NodeDrain) []*v1.NodeDrain {
	for _, drain := range drains {
		if model.IsOutside(drain) && drain.Status.DrainedAt == nil {
			o.Out.Say(terminal.Caution, "Another program is draining %s. Stop it too: nothing delays an eviction from a node that is in service.", drain.Spec.NodeName)
		}
	}
	return slices.DeleteFunc(drains, func(drain *v1.NodeDrain) bool { return model.IsOutside(drain) })
}

func (o *options) confirm(ctx context.Context, drains []*v1.NodeDrain) error {
	var running []string
	for _, drain := range drains {
		if drain.Status.DrainedAt == nil {
			running = append(running, drain.Spec.NodeName)
		}
	}
	if len(running) == 0 {
		return nil
	}
	return o.change.Confirm(ctx, fmt.Sprintf("Cancel the unfinished drain of %s?", text.List(slices.Compact(running), output.NodesNamed)))
}

func (o *options) lift(ctx context.Context, object *corev1.Node) error {
	asRead := object
	var node *cluster.Node
	var untainted bool
	var refusal error
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		node = cluster.NodeFrom(object)
		var patch kube.Fields
		patch, untainted = backInService(node)
		err := change.Patch(ctx, o.Conn.CoreV1().Nodes(), object, patch, o.change.DryRun)
		if untainted && nodewriter.IsRefusal(err) {
			// A platform's rule about taints must not keep the node cordoned.
			refusal = err
			delete(patch["spec"].(kube.Fields), "taints")
			err = change.Patch(ctx, o.Conn.CoreV1().Nodes(), object, patch, o.change.DryRun)
		}
		if apierrors.IsConflict(err) {
			if fresh, getErr := o.Conn.CoreV1().Nodes().Get(ctx, object.Name, metav1.GetOptions{}); getErr == nil && fresh.UID == object.UID {
				object = fresh
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	switch {
	case node.Cordoned && node.CordonedBy != "" && node.CordonedBy != names.FieldManager:
		o.change.Done("Uncordoned %s, which %s had cordoned", node.Name, node.CordonedBy)
	case node.Cordoned || asRead.Spec.Unschedulable:
		// If the node was cordoned only when it was first read, the coordinator saw the release and was quicker.
		o.change.Done("Uncordoned %s", node.Name)
	default:
		o.change.Done("%s was not cordoned", node.Name)
	}
	switch {
	case refusal != nil:
		o.Out.Say(terminal.Caution, "%s keeps the taint %s, since its removal was refused: %s", node.Name, v1.RetiringTaint, refusal)
	case untainted:
		o.change.Done("Lifted the taint %s from %s", v1.RetiringTaint, node.Name)
	case node.HasTaint(v1.RetiringTaint):
		o.Out.Say(terminal.Caution, "%s keeps the taint %s, which its node group or someone else set.", node.Name, v1.RetiringTaint)
	}
	return nil
}

// backInService returns the patch that lifts a node's cordon, and the retiring taint if that is ours.
func backInService(node *cluster.Node) (patch kube.Fields, untainted bool) {
	metadata, spec := kube.Fields{}, kube.Fields{"unschedulable": nil}
	if nodestate.DesiredOf(node).State == nodestate.DesiredDrain {
		// Only a change of the annotation asks for a drain. If it stayed "drain", setting that again would do nothing.
		metadata["annotations"] = kube.Fields{v1.DesiredAnnotation: "uncordon"}
	}
	// Our taint has no value. One with a value comes from the node's group, has taken the place of ours, and stays.
	rest := slices.DeleteFunc(slices.Clone(node.Taints), func(taint corev1.Taint) bool {
		return taint.Key == v1.RetiringTaint && taint.Effect == corev1.TaintEffectNoSchedule && taint.Value == ""
	})
	if untainted = nodestate.MarksOf(node).Tainted && len(rest) < len(node.Taints); untainted {
		// The patch replaces the whole list, so it must not undo someone's change to it.
		spec["taints"], metadata["resourceVersion"] = rest, node.ResourceVersion
	}
	return kube.Fields{"metadata": metadata, "spec": spec}, untainted
}
