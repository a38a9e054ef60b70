package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

type resolve struct {
	answers answerFlags
	decide  decisionFlags
	release bool
	change  changeFlags
}

func resolveCommand(s *session) *cobra.Command {
	r := &resolve{}
	cmd := &cobra.Command{
		Use:   "resolve (NODE | REQUEST)",
		Short: "Answer what a drain waits for",
		Long: "Without flags it shows what is waited for, and asks. An action given for a node covers only that node's pods. " +
			"The other answers cover its whole request.",
		Example:           examples("n1", "n1 --action localStorage=Evict", "drain-x7k2p --accept-unrecovered"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates, s.requestCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return r.action(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	r.answers.addFlags(flags)
	r.decide.addFlags(flags)
	flags.BoolVar(&r.release, "release", false, "hand back a node that is drained for maintenance")
	r.change.addFlags(flags)
	return cmd
}

// resolution is the answers to one request's drains.
type resolution struct {
	snapshot cluster.Snapshot
	request  *v1.DrainRequest
	// drains are those that the answers are about.
	drains []*v1.NodeDrain
	// next is the request with the answers.
	next *v1.DrainRequest
}

func (r *resolve) action(ctx context.Context, s *session, args []string) error {
	if len(args) != 1 {
		return usage("give one node or request")
	}
	given, err := r.answers.spec(s)
	if err == nil {
		err = r.decide.parse(&given)
	}
	if err != nil {
		return err
	}
	res, err := s.findResolution(ctx, args[0])
	if err != nil || res == nil {
		return err
	}

	byFlags := r.release || r.decide.acknowledge || len(r.decide.podActions) > 0 ||
		!equality.Semantic.DeepEqual(given, v1.DrainRequestSpec{Mode: given.Mode})
	if !byFlags {
		res.printWaits(s.out)
	}
	if err := r.answerPods(ctx, s, res, given, byFlags); err != nil {
		return err
	}
	if !byFlags {
		if err := r.askTheRest(ctx, s, res); err != nil {
			return err
		}
	}
	return r.apply(ctx, s, res, given)
}

// findResolution returns nil where the target has no drain.
func (s *session) findResolution(ctx context.Context, typed string) (*resolution, error) {
	snapshot, err := s.connectToInstallation(ctx)
	if err != nil {
		return nil, err
	}
	named, err := s.findTarget(ctx, snapshot, typed)
	if err != nil {
		return nil, err
	}
	res := &resolution{snapshot: snapshot, request: named.request, drains: named.drains(snapshot)}
	if res.request == nil {
		if len(res.drains) == 0 {
			s.out.Say(terminal.Plain, "%s has no drain, so there is nothing to answer.", named.node)
			return nil, nil
		}
		res.request, res.drains = snapshot.RequestOf(res.drains[0]), res.drains[:1]
	}
	res.next = res.request.DeepCopy()
	return res, nil
}

func (res *resolution) printWaits(out *terminal.Printer) {
	waiting := slices.DeleteFunc(slices.Clone(res.drains), func(drain *v1.NodeDrain) bool { return !isUnderWay(drain) })
	// Those that merely queue are of interest only where nothing else waits.
	if stuck := slices.DeleteFunc(slices.Clone(waiting), func(drain *v1.NodeDrain) bool { return drain.Status.Wait == nil }); len(stuck) > 0 {
		waiting = stuck
	}
	for _, drain := range waiting[:min(nodesNamed, len(waiting))] {
		out.Say(terminal.Plain, "%s: %s", drain.Spec.NodeName, drain.Status.Message)
	}
	if len(waiting) == 0 {
		out.Say(terminal.Plain, "%s: %s", res.request.Name, res.request.Status.Message)
	}
	out.Blank()
}

func (r *resolve) answerPods(ctx context.Context, s *session, res *resolution, given v1.DrainRequestSpec, byFlags bool) error {
	var names []string
	for _, drain := range res.drains {
		if drain.Status.Phase == v1.PhaseQueued || drain.Status.Phase == v1.PhaseDraining {
			names = append(names, drain.Spec.NodeName)
		}
	}
	if len(names) == 0 {
		return nil
	}
	nodes, err := (&nodeChoice{names: slices.Sorted(slices.Values(names))}).fetch(ctx, s)
	if err != nil {
		return err
	}
	facts, err := s.readFacts(ctx, nodes)
	if err != nil {
		return err
	}
	interview := &prompt.Interview{
		Snapshot: facts.Snapshot, Nodes: names, Request: res.next, Now: time.Now(), NodesOnly: len(res.drains) < int(res.request.Status.Nodes),
		Forecaster: forecast.New(facts, time.Now()),
	}
	interview.Decide(given.Actions)
	if err := r.decide.decidePods(interview); err != nil || byFlags {
		return err
	}
	// They hold no drain.
	interview.Skip(v1.KindDaemonSet)
	return s.interview(ctx, interview)
}

// askTheRest offers the answers that are a yes or a no. Without a terminal it names their flags.
func (r *resolve) askTheRest(ctx context.Context, s *session, res *resolution) error {
	waitsFor := func(reason v1.Reason) bool {
		return slices.ContainsFunc(res.drains, func(drain *v1.NodeDrain) bool { return drain.Status.Reason == reason })
	}
	offers := []struct {
		applies        bool
		question, flag string
		answer         *bool
	}{
		{waitsFor(v1.ReasonUnconfirmed), "Count the node as drained? If it is not off, its pods still run.", "--accept-unconfirmed", &res.next.Spec.AcceptUnconfirmed},
		{waitsFor(v1.ReasonRecovering), "Go on although a workload has not recovered?", "--accept-unrecovered", &res.next.Spec.AcceptUnrecovered},
		{waitsFor(v1.ReasonAwaitingRelease), "Hand the node back?", "--release", &r.release},
		{len(res.failures()) > 0, "Acknowledge the failure that halts the pool?", "--acknowledge", &r.decide.acknowledge},
	}
	for _, offer := range offers {
		if !offer.applies {
			continue
		}
		if !s.isInteractive() {
			return fmt.Errorf("there is no terminal to ask %q: give %s. Nothing was changed", offer.question, offer.flag)
		}
		var err error
		if *offer.answer, err = s.console().Confirm(ctx, offer.question); err != nil {
			return err
		}
	}
	if !s.isInteractive() && waitsFor(v1.ReasonBlocked) {
		return errors.New("the drain is blocked: take the remedy above, or give --action, --pod-action or --surge. Nothing was changed")
	}
	return nil
}

// failures returns the requests that halt the drains' pools, this one included.
func (res *resolution) failures() []*v1.DrainRequest {
	pools := admission.HaltedBy(res.snapshot, res.request)
	for _, drain := range res.drains {
		if drain.Status.Reason == v1.ReasonHalted {
			pools = append(pools, drain.Status.Pool)
		}
	}
	return halting(res.snapshot, pools)
}

func (r *resolve) apply(ctx context.Context, s *session, res *resolution, given v1.DrainRequestSpec) error {
	spec := &res.next.Spec
	spec.AcceptUnconfirmed = spec.AcceptUnconfirmed || given.AcceptUnconfirmed
	spec.AcceptUnrecovered = spec.AcceptUnrecovered || given.AcceptUnrecovered
	spec.AcceptNodeChanges = spec.AcceptNodeChanges || given.AcceptNodeChanges
	spec.DisableEviction = spec.DisableEviction || given.DisableEviction
	spec.Surge, spec.WaitForRoom = cmp.Or(given.Surge, spec.Surge), cmp.Or(given.WaitForRoom, spec.WaitForRoom)
	spec.GracePeriodSeconds = cmp.Or(given.GracePeriodSeconds, spec.GracePeriodSeconds)
	changed := !equality.Semantic.DeepEqual(*spec, res.request.Spec)
	if changed {
		// The coordinator may have cleared an acknowledgement since we read it.
		spec.Acknowledged = false
		if err := patch(ctx, s.client.Requests, res.request, fields{"spec": spec}, r.change.dryRun); err != nil {
			return err
		}
		r.change.done(s, "Gave request %s the answers", res.request.Name)
	}
	for _, drain := range res.drains {
		isIdle := drain.Status.Phase == v1.PhaseDrained && drain.Status.Reason == v1.ReasonUnattended && !hostwork.InProgress(drain)
		if r.release && (drain.Status.Reason == v1.ReasonAwaitingRelease || isIdle) {
			if err := patch(ctx, s.client.Drains, drain, setSpec("release", true), r.change.dryRun); err != nil {
				return err
			}
			changed = true
			r.change.done(s, "Released %s", drain.Spec.NodeName)
		}
	}
	if failures := res.failures(); r.decide.acknowledge && len(failures) > 0 {
		if err := acknowledge(ctx, s, failures, &r.change); err != nil {
			return err
		}
		changed = true
	}

	switch {
	case !changed:
		s.out.Say(terminal.Plain, "Nothing was changed.")
	case r.change.dryRun == forReal && !res.request.Status.Phase.Finished():
		s.hint("To follow it:", "watch %s", res.request.Name)
	}
	return nil
}
