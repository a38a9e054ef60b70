package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/agent/host"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// maxAttempts keeps a hook that kills the agent, say by restarting the container runtime, from looping.
const maxAttempts = 3

// errRecalled means that the node is no longer ours to touch.
var errRecalled = errors.New("the node is not drained for this any more")

// updater does one task at a time to the host, for one drain. It writes each state down before it acts.
type updater struct {
	agent    *Agent
	reporter *reporter
	drain    string
	// lifetime is the agent's.
	lifetime context.Context

	running sync.WaitGroup
	busy    atomic.Bool
}

// prepare returns a function that starts the next task, if there is one. That has to wait until the
// reporter has a report to put the update in.
func (u *updater) prepare(pool *cluster.Pool, node *cluster.Node, drain *v1.NodeDrain, now time.Time) (start func()) {
	if u.busy.Load() {
		return func() {}
	}
	machine, update := u.agent.host, u.reporter.currentUpdate(drain)
	// A pool's update hook takes the place of the host's.
	usesHook := machine.HasHook() && (pool.Spec.Hooks.Update == "" || hostwork.InProgress(drain))
	next, revision := nextTask(capabilities{hook: usesHook, sentinel: machine.HasSentinel()}, node, drain, update)
	if next == noTask {
		return func() {}
	}
	if next == preCheck {
		// The very first report has to say so, or it would let the drain start.
		u.reporter.stage(v1.Update{State: v1.UpdateChecking, Revision: revision, Since: metav1.NewTime(now.Truncate(time.Second))})
	}
	if next != reapply && next != verify {
		update = v1.Update{Revision: revision}
	}
	return func() {
		u.busy.Store(true)
		u.running.Go(func() {
			defer u.agent.changed.Notify()
			defer u.busy.Store(false)
			(&attempt{updater: u, Update: update}).perform(u.lifetime, next)
		})
	}
}

// attempt is one task as it goes.
type attempt struct {
	*updater
	v1.Update
}

func (a *attempt) perform(ctx context.Context, next task) {
	var err error
	switch next {
	case preCheck:
		err = a.preCheck(ctx)
	case apply, reapply:
		err = a.apply(ctx, next)
	case rebootForSentinel:
		err = a.rebootForSentinel(ctx)
	default:
		err = a.verify(ctx)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		// An agent that is told to stop leaves the state for its next life to carry on from.
		return
	case errors.Is(err, errRecalled):
		slog.InfoContext(ctx, "leaving the host alone", "drain", a.drain, "why", err.Error())
		if a.State != "" {
			err = a.enter(ctx, v1.UpdateNeeded)
		}
		// The snapshot is about to show what the fresh read did.
		when.Sleep(ctx, reportGap)
	default:
		slog.WarnContext(ctx, "the update failed", "drain", a.drain, "err", err, "output", a.Output)
		a.Message = text.Line(err.Error(), 512)
		err = a.enter(ctx, v1.UpdateFailed)
	}
	if err != nil && !errors.Is(err, errRecalled) && ctx.Err() == nil {
		slog.ErrorContext(ctx, "could not report on the update", "drain", a.drain, "err", err)
		when.Sleep(ctx, heartbeat)
	}
}

func (a *attempt) preCheck(ctx context.Context) error {
	needed, err := a.note(a.agent.host.Check(ctx, a.Revision))
	switch {
	case err != nil:
		return err
	case needed:
		return a.enter(ctx, v1.UpdateNeeded)
	default:
		return a.succeed(ctx)
	}
}

func (a *attempt) apply(ctx context.Context, next task) error {
	if a.Attempts++; a.Attempts > maxAttempts {
		return fmt.Errorf("the agent was stopped during each of %d runs of the hook's apply %s", maxAttempts, a.Revision)
	}
	if err := a.commit(ctx, v1.UpdateApplying, next == apply); err != nil {
		return err
	}
	needsReboot, err := a.note(a.agent.host.Apply(ctx, a.Revision))
	switch {
	case err != nil:
		return err
	case needsReboot:
		return a.reboot(ctx, false)
	default:
		return a.verify(ctx)
	}
}

func (a *attempt) rebootForSentinel(ctx context.Context) error {
	wanted, err := a.agent.host.WantsReboot(ctx)
	switch {
	case err != nil:
		return err
	case wanted:
		return a.reboot(ctx, true)
	default:
		return a.succeed(ctx)
	}
}

func (a *attempt) reboot(ctx context.Context, begins bool) error {
	if err := a.commit(ctx, v1.UpdateRebooting, begins); err != nil {
		return err
	}
	if outcome := a.agent.host.Reboot(ctx); outcome.Err != nil {
		_, err := a.note(outcome)
		return err
	}
	return nil
}

func (a *attempt) verify(ctx context.Context) error {
	if a.Revision == "" {
		if wanted, err := a.agent.host.WantsReboot(ctx); err != nil || wanted {
			return cmp.Or(err, errors.New("the sentinel still asks for a reboot after one"))
		}
		return a.succeed(ctx)
	}
	if needed, err := a.note(a.agent.host.Check(ctx, a.Revision)); err != nil || needed {
		return cmp.Or(err, fmt.Errorf("the hook's check %s still asks for an update after its apply", a.Revision))
	}
	return a.succeed(ctx)
}

func (a *attempt) succeed(ctx context.Context) error {
	var err error
	if a.Revision != "" {
		err = a.agent.annotate(ctx, v1.RevisionAnnotation, func(*cluster.Node) string { return a.Revision })
	} else {
		err = a.agent.annotate(ctx, v1.DesiredAnnotation, sentinelRelease)
	}
	if err != nil {
		return err
	}
	return a.enter(ctx, v1.UpdateSucceeded)
}

// commit reads, writes the state down, and reads again. The coordinator confirms the drain before it
// uncordons, so either it sees the state and waits, or the second read sees that the node is recalled.
// Once an update has begun, only an uncordon stops it.
func (a *attempt) commit(ctx context.Context, state v1.UpdateState, begins bool) error {
	node, err := a.confirm(ctx, begins)
	if err != nil {
		return err
	}
	a.BootID = node.BootID
	if err := a.enter(ctx, state); err != nil {
		return err
	}
	_, err = a.confirm(ctx, begins)
	return err
}

func (a *attempt) confirm(ctx context.Context, begins bool) (*cluster.Node, error) {
	snapshot, err := a.agent.readLive(ctx, a.drain)
	if err != nil {
		return nil, err
	}
	node, drain := snapshot.Node(a.agent.config.NodeName), snapshot.Drain(a.drain)
	if !hostwork.MayContinue(node, drain) {
		return nil, errRecalled
	}
	if !begins {
		return node, nil
	}
	asked := a.Revision == "" && isDrainedForSentinel(node, drain) ||
		a.Revision != "" && node.Annotations[v1.DesiredRevisionAnnotation] == a.Revision
	if !asked || hostwork.HasUnconfirmedPods(drain) || !hostwork.MayBegin(node, drain, snapshot.RequestOf(drain)) {
		return nil, errRecalled
	}
	return node, nil
}

func (a *attempt) enter(ctx context.Context, state v1.UpdateState) error {
	a.State, a.Since = state, metav1.NewTime(a.agent.clock.Now().Truncate(time.Second))
	slog.InfoContext(ctx, "the update has a new state", "drain", a.drain, "state", state, "revision", a.Revision)
	if state == v1.UpdateSucceeded || state == v1.UpdateFailed {
		// An outcome is true whether or not it is stored. After a lost reply, the next report would otherwise take it back.
		a.reporter.stage(a.Update)
	}
	return retryThroughOutage(ctx, func() error { return a.reporter.store(ctx, a.drain, a.Update, a.agent.clock.Now()) })
}

// note keeps a command's output. One that printed nothing leaves that of the one before.
func (a *attempt) note(outcome host.Outcome) (needed bool, err error) {
	a.Output = cmp.Or(outcome.Output, a.Output)
	return outcome.Needed, outcome.Err
}
