package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/rollexec"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// selectorAnnotation holds the -l, --pool or --all that a roll's nodes were chosen by.
const selectorAnnotation = "nodedrain.dev/selector"

// rollExec is the form of roll that runs a command. It is run, with a Runner at each drained node.
type rollExec struct {
	run
	command                 string
	waitForReboot, takeOver bool

	lease    *rollexec.Lease
	snapshot cluster.Snapshot
	// earlier is the unfinished request that this roll carries on, or nil.
	earlier *v1.DrainRequest
	// superseded are the stopped rolls whose every remaining node this one does.
	superseded []*v1.DrainRequest
}

func (r *rollExec) digest() string { return hostwork.Digest(r.command, r.waitForReboot) }

func (r *rollExec) action(ctx context.Context, s *session, args []string) error {
	request, facts, err := r.prepare(ctx, s, args)
	if err != nil {
		return err
	}
	r.lease, r.snapshot = rollexec.NewLease(s.client, s.connection.clock.Now), facts.Snapshot
	request.Annotations = map[string]string{hostwork.DigestAnnotation: r.digest()}
	if rule := r.nodes.rule(); rule != "" {
		request.Annotations[selectorAnnotation] = rule
	}
	asked := request.Spec.Nodes
	if err := r.findEarlier(ctx, s, request); err != nil {
		return err
	}
	if r.earlier != nil {
		// Only the nodes that are left are checked and confirmed, unless a --pod-action may name a pod of another.
		if left := r.resultOf(r.earlier).Pending; len(intersection(left, asked)) > 0 && len(r.decide.podActions) == 0 {
			facts.Nodes = slices.DeleteFunc(facts.Nodes, func(node *corev1.Node) bool { return !slices.Contains(left, node.Name) })
		}
		request.Spec.Nodes = r.earlier.Spec.Nodes
	}
	check := func(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) check.Report {
		return check.Roll(facts, request, now, r.invocation(r.nodes.asTyped()))
	}
	halts, err := r.review(ctx, s, facts, request, r.earlier, check)
	if err != nil {
		return err
	}
	if err := r.claim(ctx, s, request); err != nil {
		return err
	}
	if err := acknowledge(ctx, s, halts, &r.change); err != nil {
		return err
	}
	started, err := r.submit(ctx, s, request, r.earlier, asked)
	if started == nil {
		return err
	}
	defer r.lease.Hold(ctx, started)()
	return s.follow(ctx, started, following{waitFlags: r.wait, isNew: r.earlier == nil, roll: r.rolling(ctx, s, request, asked)})
}

func (r *rollExec) rolling(ctx context.Context, s *session, request *v1.DrainRequest, asked []string) *rolling {
	roll := &rolling{
		Runner: &rollexec.Runner{Client: s.client, Lease: r.lease, Command: r.command, WaitForReboot: r.waitForReboot, Interrupted: ctx.Done()},
		nodes:  request.Spec.Nodes,
		again:  func(nodes, drained []string) string { return r.commandFor(request, nodes, drained) },
	}
	if r.earlier == nil {
		return roll
	}
	result := r.resultOf(r.earlier)
	roll.redone = slices.DeleteFunc(result.Acknowledged, func(node string) bool { return !r.isRedone(node) })
	if r.nodes.rule() != "" {
		// Whoever cancels a node, and takes it out of the selection, does not want it done.
		roll.nodes = difference(roll.nodes, difference(r.spared(), asked))
	} else if slices.Equal(asked, result.Pending) {
		roll.nodes = asked
	}
	return roll
}

// isRedone reports whether a node that failed in the earlier request has had a command succeed since, or is gone.
func (r *rollExec) isRedone(name string) bool {
	node, drains := r.snapshot.Node(name), r.snapshot.DrainsOn(name)
	i := slices.IndexFunc(drains, func(drain *v1.NodeDrain) bool { return metav1.IsControlledBy(drain, r.earlier) })
	return node == nil || node.UID != drains[i].Spec.NodeUID || slices.ContainsFunc(drains, func(later *v1.NodeDrain) bool {
		return hostwork.CommandIsDone(later) && later.Status.StartedAt != nil && !later.Status.StartedAt.Before(drains[i].Status.FinishedAt)
	})
}

// spared names the nodes whose drains in the earlier request were cancelled before they began.
func (r *rollExec) spared() (nodes []string) {
	for _, drain := range r.snapshot.DrainsOf(r.earlier) {
		if drain.Spec.Cancel && drain.Status.StartedAt == nil {
			nodes = append(nodes, drain.Spec.NodeName)
		}
	}
	return nodes
}

func (r *rollExec) resultOf(roll *v1.DrainRequest) progress.RollResult {
	return progress.ResultOf(roll, r.snapshot.DrainsOf(roll), roll.Spec.Nodes)
}

// ranAnotherCommand is false where an earlier release made the request, and kept no digest.
func (r *rollExec) ranAnotherCommand(roll *v1.DrainRequest) bool {
	return hostwork.NeedsLease(roll) && roll.Annotations[hostwork.DigestAnnotation] != r.digest()
}

// findEarlier works out what the unfinished rolls mean for this one, and keeps the answers that they have.
func (r *rollExec) findEarlier(ctx context.Context, s *session, request *v1.DrainRequest) error {
	asked, rolls := request.Spec.Nodes, adoptable(r.snapshot, v1.ModeMaintain)
	for _, roll := range rolls {
		// A selector gains and loses nodes, and a roll can take days. To begin again would repeat finished nodes.
		isSameRule := r.nodes.rule() != "" && roll.Annotations[selectorAnnotation] == r.nodes.rule()
		if isSameRule || slices.Equal(roll.Spec.Nodes, asked) || slices.Equal(r.resultOf(roll).Pending, asked) {
			keepAnswers(&request.Spec, roll)
			return r.adopt(ctx, s, roll, asked)
		}
	}
	for _, roll := range rolls {
		lease, result := hostwork.LeaseOf(roll), r.resultOf(roll)
		switch held := intersection(result.Out, asked); {
		case lease.IsHeld(s.connection.clock.Now()):
			// Its command goes first on each node that the two share.
		case len(held) > 0:
			s.hint("Run that roll again first. Or stop it:", "cancel %s", roll.Name)
			return fmt.Errorf("request %s holds %s for a roll that has stopped. Nothing was changed", roll.Name, text.List(held, nodesNamed))
		case len(result.Pending) > 0 && len(intersection(result.Pending, asked)) == len(result.Pending) &&
			(!r.ranAnotherCommand(roll) || len(intersection(result.Ended, asked)) > 0):
			s.out.Say(terminal.Plain, "This roll takes the place of request %s, which stopped before %s.", roll.Name, text.List(result.Pending, nodesNamed))
			keepAnswers(&request.Spec, roll)
			r.superseded = append(r.superseded, roll)
		}
	}
	return nil
}

// adopt makes sure that carrying a request on does what was asked for, beside no other command.
func (r *rollExec) adopt(ctx context.Context, s *session, roll *v1.DrainRequest, asked []string) error {
	lease := hostwork.LeaseOf(roll)
	if lease.IsHeld(s.connection.clock.Now()) {
		s.out.Say(terminal.Plain, "Request %s belongs to a roll by %s. Waiting up to %s to see whether that still runs.",
			roll.Name, lease.Holder, text.Duration(hostwork.LeaseDuration))
		if err := r.lease.AwaitFree(ctx, roll); errors.Is(err, rollexec.ErrTaken) {
			s.hint("To follow it:", "watch %s", roll.Name)
			return fmt.Errorf("%s is running request %s for these nodes. Nothing was changed", lease.Holder, roll.Name)
		} else if err != nil {
			return unreadable(err)
		}
	}
	// It may have got further since the pre-check's read.
	own, err := s.readOwn(ctx)
	if err != nil {
		return err
	}
	current := own.Request(roll.Name)
	if current == nil || current.UID != roll.UID || current.Status.Phase.Finished() ||
		hostwork.LeaseOf(current).ID != "" && current.Annotations[hostwork.LeaseAnnotation] != roll.Annotations[hostwork.LeaseAnnotation] {
		return fmt.Errorf("request %s for these nodes has just moved on; see how it stands before you roll them again. Nothing was changed", roll.Name)
	}
	r.earlier = current
	drains := own.DrainsOf(current)
	result := progress.ResultOf(current, drains, current.Spec.Nodes)
	if err := r.checkStillSelected(s, result, asked); err != nil {
		return err
	}
	if err := r.checkSameCommand(s, drains, result, asked); err != nil {
		return err
	}
	if err := r.checkNoCommandRuns(drains); err != nil {
		return err
	}
	if joined := difference(asked, current.Spec.Nodes); len(joined) > 0 {
		s.out.Say(terminal.Caution, "Request %s began without %s, and does not cover %s.", roll.Name, text.List(joined, nodesNamed), text.Plural(len(joined), "it", "them"))
	}
	if done := intersection(result.Done, asked); len(done) > 0 {
		s.out.Say(terminal.Plain, "Request %s has done %s, which %s not repeated.", roll.Name, text.List(done, nodesNamed), text.Plural(len(done), "is", "are"))
	}
	return nil
}

// checkStillSelected keeps a request from going on to a node that has been relabelled or parked to spare it.
func (r *rollExec) checkStillSelected(s *session, result progress.RollResult, asked []string) error {
	dropped := slices.DeleteFunc(difference(difference(result.Pending, asked), r.spared()), func(node string) bool { return r.snapshot.Node(node) == nil })
	if len(dropped) == 0 {
		return nil
	}
	s.hint("To leave "+text.Plural(len(dropped), "it", "them")+" out, run this first:", "cancel %s", strings.Join(dropped, " "))
	s.hint("To do all that are left:", "%s", r.commandFor(r.earlier, result.Pending, result.Out))
	return fmt.Errorf("request %s has yet to do %s, which this roll no longer selects. Nothing was changed", r.earlier.Name, text.List(dropped, nodesNamed))
}

// checkSameCommand lets another command take over only if every node that was asked for will get it.
func (r *rollExec) checkSameCommand(s *session, drains []*v1.NodeDrain, result progress.RollResult, asked []string) error {
	name := r.earlier.Name
	if !hostwork.NeedsLease(r.earlier) {
		s.out.Say(terminal.Caution, "Request %s does not say which command it was made for. It goes on with this one.", name)
	}
	if !r.ranAnotherCommand(r.earlier) {
		return nil
	}
	var rebooting []string
	for _, drain := range drains {
		if hostwork.InProgress(drain) && drain.Annotations[hostwork.DoneAnnotation] != "" {
			rebooting = append(rebooting, drain.Spec.NodeName)
		}
	}
	missed := difference(asked, difference(result.Pending, rebooting))
	if len(missed) == 0 {
		s.out.Say(terminal.Caution, "Request %s was made for another command. It goes on with this one.", name)
		return nil
	}
	if len(result.Pending) > 0 && len(rebooting) == 0 {
		s.hint("To run this command for just the nodes that are left:", "%s", r.commandFor(r.earlier, result.Pending, result.Out))
	}
	s.hint("To run it for all of them, stop that request first:", "cancel %s", name)
	return fmt.Errorf("request %s is an unfinished roll of these nodes with another --exec or --wait-for-reboot. To carry it on would leave out %s. Nothing was changed",
		name, text.List(missed, nodesNamed))
}

// checkNoCommandRuns is about a plugin that vanished without giving its lease up. On this machine, the Runner
// waits for the command that it left. On another, only a person can tell.
func (r *rollExec) checkNoCommandRuns(drains []*v1.NodeDrain) error {
	lease := hostwork.LeaseOf(r.earlier)
	var unknown []string
	for _, drain := range drains {
		if hostwork.InProgress(drain) && drain.Annotations[hostwork.DoneAnnotation] == "" && !rollexec.BeganHere(drain.Spec.NodeUID) {
			unknown = append(unknown, drain.Spec.NodeName)
		}
	}
	if lease.ID == "" || len(unknown) == 0 || r.takeOver {
		return nil
	}
	return fmt.Errorf("%s began the command for %s, and has not been heard from since. It may still run there. Once you know that it does not, give --take-over. Nothing was changed",
		lease.Holder, text.List(unknown, nodesNamed))
}

// claim comes before any acknowledgement, which would let the earlier requests go on.
func (r *rollExec) claim(ctx context.Context, s *session, request *v1.DrainRequest) error {
	for _, roll := range r.superseded {
		if err := patch(ctx, s.client.Requests, roll, s.cancellation(ctx, roll.Spec.Cancel, "another roll replaces it"), r.change.dryRun); err != nil {
			return err
		}
	}
	switch {
	case r.change.dryRun != forReal:
	case r.earlier == nil:
		metav1.SetMetaDataAnnotation(&request.ObjectMeta, hostwork.LeaseAnnotation, r.lease.Annotation())
	default:
		if err := r.lease.Acquire(ctx, r.earlier, r.digest()); err != nil {
			return fmt.Errorf("taking over request %s: %w. Nothing was changed", r.earlier.Name, err)
		}
	}
	return nil
}

// intersection and difference keep the order of their first list.
func intersection(a, b []string) []string { return difference(a, difference(a, b)) }

func difference(a, b []string) []string {
	without := sets.New(b...)
	return slices.DeleteFunc(slices.Clone(a), without.Has)
}
