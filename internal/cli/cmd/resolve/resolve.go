// Package resolve is kubectl nodedrain resolve.
package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodedrain/nodedrain/internal/cli/answers"
	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/kube"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type options struct {
	*command.Env
	answers answers.Flags
	decide  answers.Decisions
	release bool
	change  *change.Writer

	// given has the answers that the flags give.
	given v1.DrainRequestSpec
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:   "resolve (NODE | REQUEST)",
		Short: "Answer what a drain waits for",
		Long: "Without flags it shows what is waited for, and asks. An action or an acceptance that is given for a node covers only that node. " +
			"The other answers cover its whole request, and the output says so.",
		Example:           command.Examples("n1", "n1 --action localStorage=Evict", "drain-x7k2p --accept-unrecovered"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode, lookup.AnyRequest),
		RunE:              env.RunE(o),
	}
	f := cmd.Flags()
	o.answers.AddFlags(f)
	o.decide.AddFlags(f)
	f.BoolVar(&o.release, "release", false, "hand back a node that is drained for maintenance")
	o.change = change.AddFlags(env, f)
	return cmd
}

func (o *options) Complete() (err error) {
	o.given, err = o.answers.Spec(o.Env)
	return cmp.Or(err, o.decide.Parse(&o.given))
}

func (o *options) Validate() error {
	if len(o.Args) != 1 {
		return exit.Usage("give one node or request")
	}
	return nil
}

// resolution is the answers to one request's drains.
type resolution struct {
	snapshot cluster.Snapshot
	request  *v1.DrainRequest
	// drains are those that the answers are about.
	drains []*v1.NodeDrain
	// next is the request with the answers.
	next *v1.DrainRequest
	// isOfNode means that a node was named, and not its request.
	isOfNode bool
}

func (o *options) Run(ctx context.Context) error {
	snapshot, err := o.Conn.ReadInstalled(ctx)
	if err != nil {
		return err
	}
	named, err := lookup.FindTarget(ctx, o.Conn, snapshot, o.Args[0])
	if err != nil {
		return err
	}
	request, drains := named.Main(snapshot)
	if request == nil {
		o.Out.Say(terminal.Plain, "%s has no drain, so there is nothing to answer.", named.Node)
		return nil
	}
	if request.Outside() != nil && (len(o.decide.PodActions)+len(o.given.Actions) > 0 || o.given.DisableEviction || o.given.GracePeriodSeconds != nil) {
		return exit.Usage("%s decides which pods go, and how. To take its drain over: kubectl nodedrain run %s", request.Outside().By, request.Spec.Nodes[0])
	}
	res := &resolution{snapshot: snapshot, request: request, drains: drains, next: request.DeepCopy(), isOfNode: named.Request == nil}

	byFlags := o.release || o.decide.Acknowledge || len(o.decide.PodActions) > 0 ||
		!equality.Semantic.DeepEqual(o.given, v1.DrainRequestSpec{Mode: o.given.Mode})
	if !byFlags {
		res.printWaits(o.Out)
	}
	if err := o.answerPods(ctx, res, byFlags); err != nil {
		return err
	}
	if !byFlags {
		if err := o.askTheRest(ctx, res); err != nil {
			return err
		}
	}
	return o.apply(ctx, res)
}

func (res *resolution) printWaits(out *output.Printer) {
	waiting := slices.DeleteFunc(slices.Clone(res.drains), func(drain *v1.NodeDrain) bool { return !lookup.IsUnderWay(drain) })
	// Those that merely queue are of interest only where nothing else waits.
	if stuck := slices.DeleteFunc(slices.Clone(waiting), func(drain *v1.NodeDrain) bool { return drain.Status.Wait == nil }); len(stuck) > 0 {
		waiting = stuck
	}
	for _, drain := range waiting[:min(output.NodesNamed, len(waiting))] {
		out.Say(terminal.Plain, "%s: %s", drain.Spec.NodeName, drain.Status.Message)
	}
	if len(waiting) == 0 {
		out.Say(terminal.Plain, "%s: %s", res.request.Name, res.request.Status.Message)
	}
	out.Blank()
}

func (o *options) answerPods(ctx context.Context, res *resolution, byFlags bool) error {
	var names []string
	for _, drain := range res.drains {
		if drain.Status.Phase == v1.PhaseQueued || drain.Status.Phase == v1.PhaseDraining {
			names = append(names, drain.Spec.NodeName)
		}
	}
	if len(names) == 0 {
		return nil
	}
	nodes, err := lookup.NamedNodes(ctx, o.Conn, slices.Sorted(slices.Values(names)))
	if err != nil {
		return err
	}
	facts, err := lookup.Facts(ctx, o.Conn, nodes)
	if err != nil {
		return err
	}
	interview := &prompt.Interview{
		Snapshot: facts.Snapshot, Nodes: names, Request: res.next, Now: time.Now(), NodesOnly: len(res.drains) < int(res.request.Status.Nodes),
		Forecaster: forecast.New(facts, time.Now()),
	}
	interview.Decide(o.given.Actions)
	if err := o.decide.DecidePods(interview); err != nil || byFlags {
		return err
	}
	// A DaemonSet's pods hold up no drain, so they are not asked about.
	interview.Skip(v1.KindDaemonSet)
	return answers.Ask(ctx, o.Out, interview)
}

// askTheRest offers the answers that are a yes or a no. Without a terminal it names their flags.
func (o *options) askTheRest(ctx context.Context, res *resolution) error {
	waitsFor := func(reason v1.Reason) bool {
		return slices.ContainsFunc(res.drains, func(drain *v1.NodeDrain) bool { return drain.Status.Reason == reason })
	}
	offers := []struct {
		applies        bool
		question, flag string
		answer         *bool
	}{
		{waitsFor(v1.ReasonUnconfirmed), "Count the node as drained? If it is not off, its pods still run.", "--accept-unconfirmed",
			&o.given.AcceptUnconfirmed},
		{waitsFor(v1.ReasonRecovering), "Go on although a workload has not recovered?", "--accept-unrecovered", &o.given.AcceptUnrecovered},
		{waitsFor(v1.ReasonAwaitingRelease), "Hand the node back?", "--release", &o.release},
		{len(res.failures()) > 0, "Acknowledge the failure that halts the pool?", "--acknowledge", &o.decide.Acknowledge},
	}
	for _, offer := range offers {
		if !offer.applies {
			continue
		}
		if !o.Out.IsInteractive() {
			return fmt.Errorf("there is no terminal to ask %q: give %s. Nothing was changed", offer.question, offer.flag)
		}
		var err error
		if *offer.answer, err = o.Out.Console().Confirm(ctx, offer.question); err != nil {
			return err
		}
	}
	if !o.Out.IsInteractive() && waitsFor(v1.ReasonBlocked) {
		return errors.New("the drain is blocked: take the remedy above, or give --action, --pod-action or --surge. Nothing was changed")
	}
	return nil
}

// failures returns the requests that halt the drains' pools, this one included.
func (res *resolution) failures() []*v1.DrainRequest {
	pools := admission.HaltedBy(res.snapshot, res.request)
	for _, drain := range res.drains {
		// A drain far back in its queue does not say that its pool is halted.
		if drain.Status.Reason == v1.ReasonHalted || drain.Status.Reason == v1.ReasonWaitingForSlot {
			pools = append(pools, drain.Status.Pool)
		}
	}
	return change.Halting(res.snapshot, pools)
}

// accept stores the acceptances on the node's own drain, if a node was named. Whoever knows that one machine is off
// has not said so of the request's other nodes.
func (o *options) accept(ctx context.Context, res *resolution) (changed bool, _ error) {
	given := map[string]bool{
		"acceptUnconfirmed": o.given.AcceptUnconfirmed, "acceptUnrecovered": o.given.AcceptUnrecovered, "acceptNodeChanges": o.given.AcceptNodeChanges,
	}
	maps.DeleteFunc(given, func(_ string, isGiven bool) bool { return !isGiven })
	patch, accepted := kube.Fields{"spec": given}, strings.Join(slices.Sorted(maps.Keys(given)), ", ")
	switch {
	case len(given) == 0:
		return false, nil
	case res.isOfNode:
		if err := change.Patch(ctx, o.Conn.Drains, res.drains[0], patch, o.change.DryRun); err != nil {
			return false, err
		}
		o.change.Done("Set %s for node %s alone", accepted, res.drains[0].Spec.NodeName)
	default:
		if err := change.Patch(ctx, o.Conn.Requests, res.request, patch, o.change.DryRun); err != nil {
			return false, err
		}
		o.change.Done("Set %s for every node of request %s", accepted, res.request.Name)
	}
	return true, nil
}

// answerRequest stores the answers that only a request can hold.
func (o *options) answerRequest(ctx context.Context, res *resolution) (changed bool, _ error) {
	spec, forPods := &res.next.Spec, res.next.Spec
	spec.DisableEviction = spec.DisableEviction || o.given.DisableEviction
	spec.Surge, spec.WaitForRoom = cmp.Or(o.given.Surge, spec.Surge), cmp.Or(o.given.WaitForRoom, spec.WaitForRoom)
	spec.GracePeriodSeconds = cmp.Or(o.given.GracePeriodSeconds, spec.GracePeriodSeconds)
	spec.SkipWaitForDeleteSeconds = cmp.Or(o.given.SkipWaitForDeleteSeconds, spec.SkipWaitForDeleteSeconds)
	if equality.Semantic.DeepEqual(*spec, res.request.Spec) {
		return false, nil
	}
	coversOthers := spec.Surge != res.request.Spec.Surge || !equality.Semantic.DeepEqual(*spec, forPods)
	if nodes := res.request.Status.Nodes; coversOthers && res.isOfNode && nodes > 1 {
		o.Out.Say(terminal.Caution, "This covers all %d nodes of request %s.", nodes, res.request.Name)
	}
	// False leaves the field out of the patch. The coordinator may have cleared it for a new failure since we read it,
	// and to write true back would acknowledge that failure unseen.
	spec.Acknowledged, spec.Outside = false, nil
	if err := change.Patch(ctx, o.Conn.Requests, res.request, kube.Fields{"spec": spec}, o.change.DryRun); err != nil {
		return false, err
	}
	o.change.Done("Gave request %s the answers", res.request.Name)
	return true, nil
}

func (o *options) apply(ctx context.Context, res *resolution) error {
	answered, err := o.answerRequest(ctx, res)
	if err != nil {
		return err
	}
	accepted, err := o.accept(ctx, res)
	if err != nil {
		return err
	}
	changed := answered || accepted
	for _, drain := range res.drains {
		isIdle := drain.Status.Phase == v1.PhaseDrained && drain.Status.Reason == v1.ReasonUnattended && !hostwork.InProgress(drain)
		if o.release && (drain.Status.Reason == v1.ReasonAwaitingRelease || isIdle) {
			if err := change.Patch(ctx, o.Conn.Drains, drain, change.SetSpec("release", true), o.change.DryRun); err != nil {
				return err
			}
			changed = true
			o.change.Done("Released %s", drain.Spec.NodeName)
		}
	}
	if failures := res.failures(); o.decide.Acknowledge && len(failures) > 0 {
		if err := o.change.Acknowledge(ctx, failures); err != nil {
			return err
		}
		changed = true
	}

	switch {
	case !changed:
		o.Out.Say(terminal.Plain, "Nothing was changed.")
	case o.change.DryRun == change.ForReal && !res.request.Status.Phase.Finished():
		o.Out.Hint("To follow it:", "watch %s", res.request.Name)
	}
	return nil
}
