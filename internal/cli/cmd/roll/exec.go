package roll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/follow"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/rollexec"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/adoption"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/kube/execlease"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// execRoll is one run of roll --exec. Package adoption decides what it makes of earlier runs; this acts on that, and words it.
type execRoll struct {
	*options
	roll  adoption.Roll
	lease *execlease.Lease
}

func newExecRoll(o *options, snapshot cluster.Snapshot) *execRoll {
	return &execRoll{options: o, lease: execlease.New(o.Conn.Client, o.Conn.Clock.Now), roll: adoption.Roll{
		Snapshot: snapshot, Nodes: o.Request.Spec.Nodes, Rule: o.Nodes.Rule(), Digest: hostwork.Digest(o.command, o.waitForReboot),
		Pods: adoption.PodsOf(o.Request.Spec), TakeOver: o.takeOver, BeganHere: rollexec.BeganHere,
	}}
}

func (r *execRoll) run(ctx context.Context, facts *inspect.Facts) error {
	r.Request.Annotations = r.roll.Annotations()
	superseded, err := r.meetEarlier(ctx)
	if err != nil {
		return err
	}
	r.Replaced = lookup.Names(superseded)
	if r.Earlier != nil {
		// Only the nodes that are left are checked and confirmed, unless a --pod-action may name a pod of another.
		if left := r.roll.Left(r.Earlier); len(left) > 0 && len(r.Decisions.PodActions) == 0 {
			facts.Nodes = slices.DeleteFunc(facts.Nodes, func(node *corev1.Node) bool { return !slices.Contains(left, node.Name) })
		}
		r.Request.Spec.Nodes = r.Earlier.Spec.Nodes
	}
	r.Check = func(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) check.Report {
		return check.Roll(facts, request, now, r.invocation(r.Nodes.AsTyped(r.Args)))
	}
	halts, err := r.Review(ctx, facts)
	if err != nil {
		return err
	}
	// This comes before Submit acknowledges any failure, which would let the earlier requests go on without this run.
	if err := r.claim(ctx, superseded); err != nil {
		return err
	}
	started, err := r.Submit(ctx, halts, r.roll.Nodes)
	if started == nil {
		return err
	}
	defer r.lease.Hold(ctx, started)()
	return follow.Request(ctx, r.Env, started, follow.Options{Wait: r.Wait, IsNew: r.Earlier == nil, Exec: &follow.Exec{
		Runner: &rollexec.Runner{Client: r.Conn.Client, Lease: r.lease, Command: r.command, WaitForReboot: r.waitForReboot, Interrupted: ctx.Done()},
		Scope:  r.roll.Scope(r.Earlier),
		Again:  func(nodes, drained []string) string { return r.commandFor(r.Request, nodes, drained) },
	}})
}

// meetEarlier adopts an unfinished roll of the same nodes, or else returns the stopped rolls that this one replaces.
// Either way their answers are kept.
func (r *execRoll) meetEarlier(ctx context.Context) (superseded []adoption.Overlap, err error) {
	if same := r.roll.Same(); same != nil {
		adoption.KeepAnswers(&r.Request.Spec, same)
		return nil, r.adopt(ctx, same)
	}
	superseded, blocker := r.roll.Overlaps(r.Conn.Clock.Now())
	for _, stopped := range superseded {
		r.Out.Say(terminal.Plain, "This roll takes the place of request %s, which stopped before %s.", stopped.Name, list(stopped.Nodes))
		adoption.KeepAnswers(&r.Request.Spec, stopped.DrainRequest)
	}
	if blocker != nil {
		r.Out.Hint("Run that roll again first. Or stop it:", "cancel %s", blocker.Name)
		return nil, fmt.Errorf("request %s holds %s for a roll that has stopped. Nothing was changed", blocker.Name, list(blocker.Nodes))
	}
	return superseded, nil
}

// adopt sets Earlier, once no other plugin runs that request and carrying it on does what was asked for.
func (r *execRoll) adopt(ctx context.Context, seen *v1.DrainRequest) error {
	if lease := hostwork.LeaseOf(seen); lease.IsHeld(r.Conn.Clock.Now()) {
		r.Out.Say(terminal.Plain, "Request %s belongs to a roll by %s. Waiting up to %s to see whether that still runs.",
			seen.Name, lease.Holder, text.Duration(hostwork.LeaseDuration))
		if err := r.lease.AwaitFree(ctx, seen); errors.Is(err, execlease.ErrTaken) {
			r.Out.Hint("To follow it:", "watch %s", seen.Name)
			return fmt.Errorf("%s is running request %s for these nodes. Nothing was changed", lease.Holder, seen.Name)
		} else if err != nil {
			return exit.Unreadable(err)
		}
	}
	// The request may have got further since the pre-check read it.
	fresh, err := r.Conn.ReadOwn(ctx)
	if err != nil {
		return err
	}
	r.Earlier = fresh.Request(seen.Name)
	return r.explain(seen.Name, r.roll.Adopt(seen, fresh))
}

// explain prints what a verdict means for the user, and returns a refusal as an error.
func (r *execRoll) explain(name string, verdict adoption.Verdict) error {
	switch verdict.Command {
	case adoption.UnknownCommand:
		r.Out.Say(terminal.Caution, "Request %s does not say which command it was made for. It goes on with this one.", name)
	case adoption.OtherCommand:
		r.Out.Say(terminal.Caution, "Request %s was made for another command. It goes on with this one.", name)
	}
	switch nodes := verdict.Nodes; verdict.Refusal {
	case adoption.MovedOn:
		return fmt.Errorf("request %s for these nodes has just moved on; see how it stands before you roll them again. Nothing was changed", name)
	case adoption.Deselected:
		r.Out.Hint("To leave "+text.Plural(len(nodes), "it", "them")+" out, run this first:", "cancel %s", strings.Join(nodes, " "))
		r.Out.Hint("To do all that are left:", "%s", r.commandFor(r.Earlier, verdict.Pending, verdict.Out))
		return fmt.Errorf("request %s has yet to do %s, which this roll no longer selects. Nothing was changed", name, list(nodes))
	case adoption.WouldMiss:
		if verdict.CanNarrow {
			r.Out.Hint("To run this command for just the nodes that are left:", "%s", r.commandFor(r.Earlier, verdict.Pending, verdict.Out))
		}
		r.Out.Hint("To run it for all of them, stop that request first:", "cancel %s", name)
		return fmt.Errorf("request %s is an unfinished roll of these nodes with another --exec or --wait-for-reboot. "+
			"To carry it on would leave out %s. Nothing was changed", name, list(nodes))
	case adoption.MayStillRun:
		return fmt.Errorf("%s began the command for %s, and has not been heard from since. It may still run there. "+
			"Once you know that it does not, give --take-over. Nothing was changed", hostwork.LeaseOf(r.Earlier).Holder, list(nodes))
	}
	if joined := verdict.Joined; len(joined) > 0 {
		r.Out.Say(terminal.Caution, "Request %s began without %s, and does not cover %s.", name, list(joined), text.Plural(len(joined), "it", "them"))
	}
	if done := verdict.NotRepeated; len(done) > 0 {
		r.Out.Say(terminal.Plain, "Request %s has done %s, which %s not repeated.", name, list(done), text.Plural(len(done), "is", "are"))
	}
	return nil
}

func list(nodes []string) string { return text.List(nodes, output.NodesNamed) }

// claim cancels the rolls that this one replaces, and takes the lease.
func (r *execRoll) claim(ctx context.Context, superseded []adoption.Overlap) error {
	for _, stopped := range superseded {
		cancel := change.Cancellation(ctx, r.Conn, stopped.Spec.Cancel, "another roll replaces it")
		if err := change.Patch(ctx, r.Conn.Requests, stopped, cancel, r.Change.DryRun); err != nil {
			return err
		}
	}
	switch {
	case r.Change.DryRun != change.ForReal:
	case r.Earlier == nil:
		r.Request.Annotations[hostwork.LeaseAnnotation] = r.lease.Annotation()
	default:
		if err := r.lease.Acquire(ctx, r.Earlier, r.roll.Digest); err != nil {
			return fmt.Errorf("taking over request %s: %w. Nothing was changed", r.Earlier.Name, err)
		}
	}
	return nil
}

// invocation is this roll for some nodes, without its answers about pods.
func (r *execRoll) invocation(nodes []string) string {
	words := slices.Concat([]string{"roll"}, nodes, []string{"--exec", output.Quote(r.command)})
	for _, flag := range []struct {
		isSet bool
		words string
	}{
		{r.waitForReboot, "--wait-for-reboot"},
		{r.Decisions.AcceptUnconfirmed, "--accept-unconfirmed"},
		{r.Decisions.AcceptUnrecovered, "--accept-unrecovered"},
		{r.Decisions.AcceptNodeChanges, "--accept-node-changes"},
		{r.Queueing.Urgent, "--urgent"},
		{r.Queueing.Priority != 0, fmt.Sprintf("--priority=%d", r.Queueing.Priority)},
		{r.Queueing.Timeout.Text != "", "--drain-timeout=" + string(r.Queueing.Timeout.Text)},
		{r.Queueing.Reason != "", "--reason=" + output.Quote(string(r.Queueing.Reason))},
	} {
		if flag.isSet {
			words = append(words, flag.words)
		}
	}
	return strings.Join(words, " ")
}

// commandFor returns this roll for just some nodes, with a request's answers. Of a node that has been drained,
// only the pods that were skipped are left to name.
func (r *execRoll) commandFor(request *v1.DrainRequest, nodes, drained []string) string {
	words := append([]string{r.invocation(nodes)}, check.AnswerFlags(request.Spec)...)
	for _, node := range nodes {
		for _, pod := range r.roll.Snapshot.PodsOn(node) {
			if action := request.Spec.PodActions[pod.UID]; action == v1.ActionSkip || action != "" && !slices.Contains(drained, node) {
				words = append(words, fmt.Sprintf("--pod-action %s=%s", pod, action))
			}
		}
	}
	if r.Change.Yes {
		words = append(words, "--yes")
	}
	return strings.Join(words, " ")
}
