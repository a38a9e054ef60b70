package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// settle is how long a request has to look stuck or degraded for us to give up on it. An answer that
	// was given a moment ago takes a little to show.
	settle = 3 * time.Second
	// pickUp is how long a coordinator may take to look at a new request. It covers a change of leader.
	pickUp = 20 * time.Second
	tick   = 500 * time.Millisecond
)

// following says how to follow a request.
type following struct {
	waitFlags
	// isNew means that we have just made the request. If no coordinator picks it up we delete it, so
	// that it does not start hours later.
	isNew bool
	// known is what the caller has read of the request's drains.
	known []*v1.NodeDrain
	// roll is set for a roll that runs a command.
	roll *rolling
	// pool is set for a roll to a revision.
	pool string
}

// stop is why following ended.
type stop int

const (
	stopStanding stop = iota
	stopDeleted
	stopTimeout
	stopInterrupted
	stopIgnored
	stopStalled
)

// follower follows one request until there is a reason to stop.
type follower struct {
	*session
	following
	subject subject
	request *v1.DrainRequest
	drains  []*v1.NodeDrain

	store    *cluster.Store
	changed  when.Notifier
	tracker  progress.Tracker
	estimate atomic.Pointer[progress.Estimate]
	began    time.Time
	deadline time.Time
	// trouble is what keeps news from reaching us, or nothing.
	trouble     atomic.Pointer[string]
	toldTrouble string

	// heard is the Runner's news that has yet to be shown.
	heardMu sync.Mutex
	heard   []progress.Message

	standing      progress.Status
	standingSince time.Time
}

// followSubject starts from the subject's object as the caller has it, and from that as a request.
func (s *session) followSubject(ctx context.Context, object runtime.Object, request *v1.DrainRequest, how following, what subject) error {
	f := &follower{
		session: s, following: how, subject: what, request: request, drains: how.known,
		changed: when.NewNotifier(), began: time.Now(), deadline: how.deadline(),
	}
	f.tracker.FromStart = how.isNew || how.pool != ""
	if how.noWait {
		return f.conclude(ctx, exitDone, f.printAttach)
	}
	f.store = cluster.NewStore(func(cluster.Change) { f.changed.Notify() })
	if err := f.store.Put(object); err != nil {
		return err
	}
	if f.roll != nil {
		f.roll.Tell = f.receive
	}
	// After Ctrl-C there may still be a cancellation to follow.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatching()
	go watch.Follow(watching, f.store, append(what.more, what.own, what.drains)...)
	go f.watchLeader(watching)
	go f.keepEstimate(watching)

	why := f.show(ctx)
	if why == stopInterrupted && ctx.Err() == nil {
		// Ctrl-C in the live view. A signal has nobody to ask.
		cancelled, err := f.offerCancel(ctx)
		if err != nil {
			return err
		}
		if cancelled {
			why = f.show(ctx)
		}
	}
	return f.end(watching, why)
}

// show tells the news until there is a reason to stop.
func (f *follower) show(ctx context.Context) stop {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	var screen screen = plainScreen{out: f.out, began: f.began}
	if f.isInteractive() {
		live := f.console().StartLive(interrupt)
		defer live.Stop()
		screen = liveScreen{live}
	}
	if f.roll != nil {
		defer f.awaitCommands(screen, interrupt)
	}
	for ctx.Err() == nil {
		now := time.Now()
		exists := f.refresh(screen, now)
		if f.roll != nil && exists {
			f.runCommands(ctx)
		}
		if why, over := f.evaluate(exists, now); over {
			// The drains have a watch of their own, which may be a step behind the request's.
			last, cancel := context.WithTimeout(ctx, settle)
			defer cancel()
			if watch.Load(last, f.store, f.subject.drains) == nil {
				f.refresh(screen, now)
			}
			return why
		}
		f.changed.Wait(ctx, when.Earliest(now.Add(tick), f.deadline))
	}
	return stopInterrupted
}

func (f *follower) refresh(screen screen, now time.Time) (exists bool) {
	current, drains := f.subject.find(f.store.Snapshot())
	if exists = current != nil; exists {
		f.request, f.drains = current, drains
	}
	f.tracker.Estimate = ptr.Deref(f.estimate.Load(), progress.Estimate{})
	f.heardMu.Lock()
	news := slices.Concat(f.heard, f.tracker.Update(f.drains, now))
	f.heard = nil
	f.heardMu.Unlock()
	if trouble := f.trouble.Load(); trouble != nil && *trouble != f.toldTrouble {
		f.toldTrouble = *trouble
		news = append(news, progress.Message{Tone: terminal.Caution, Text: cmp.Or(*trouble, "Back in touch with the coordinator.")})
	}
	screen.show(news, func() terminal.Frame { return f.tracker.Frame(f.request, f.drains, now) })
	return exists
}

func (f *follower) evaluate(exists bool, now time.Time) (why stop, over bool) {
	standing := progress.StatusOf(f.request, f.drains)
	if standing == progress.InProgress && f.isAbandoned() {
		standing = progress.Stuck
	}
	if standing != f.standing || f.isWorking() {
		f.standing, f.standingSince = standing, now
	}
	switch {
	case f.standing == progress.Finished:
		return stopStanding, true
	case !exists:
		return stopDeleted, true
	case f.roll != nil && (f.roll.Stalled() || f.roll.Lease.Taken() || f.hasLostFailure()):
		return stopStalled, true
	case f.standing != progress.InProgress && now.Sub(f.standingSince) >= settle:
		return stopStanding, true
	case !f.deadline.IsZero() && !now.Before(f.deadline):
		return stopTimeout, true
	default:
		return stopIgnored, f.isNew && f.request.Status.Phase == "" && now.Sub(f.began) >= pickUp && f.toldTrouble != unreachableNotice
	}
}

// isAbandoned is true of someone else's roll --exec that has stopped.
func (f *follower) isAbandoned() bool {
	return f.roll == nil && slices.ContainsFunc(f.drains, progress.IsUnattended) && !hostwork.LeaseOf(f.request).IsHeld(f.connection.clock.Now())
}

func (f *follower) offerCancel(ctx context.Context) (cancelled bool, err error) {
	chosen, err := f.console().Choose(ctx, "Detach from "+f.request.Name+", or cancel it?", "", []terminal.Choice{
		{Label: "Detach", Effect: "the " + f.noun() + " goes on in the cluster"},
		{Label: "Cancel", Effect: "stop the " + f.noun() + ", and restore its nodes"},
	})
	if errors.Is(err, terminal.ErrAborted) || err == nil && chosen == 0 {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	for _, request := range f.subject.requests(f.store.Snapshot()) {
		if err := patch(ctx, f.client.Requests, request, f.cancellation(ctx, request.Spec.Cancel, ""), forReal); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (f *follower) end(ctx context.Context, why stop) error {
	switch why {
	case stopIgnored:
		// A roll's own lease changes the request too.
		if current, err := f.client.Requests.Get(ctx, f.request.Name, metav1.GetOptions{}); err == nil && current.UID == f.request.UID && current.Status.Phase == "" {
			f.request = current
		}
		options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &f.request.UID, ResourceVersion: &f.request.ResourceVersion}}
		if err := f.client.Requests.Delete(ctx, f.request.Name, options); err != nil {
			return fmt.Errorf("%w. Request %s could not be withdrawn: %w", f.noLeader(), f.request.Name, err)
		}
		return fmt.Errorf("%w. The request was withdrawn", f.noLeader())
	case stopDeleted:
		return f.conclude(ctx, exitCancelled, func() { f.out.Say(terminal.Caution, "%s %s.", f.subject.title, f.subject.gone) })
	case stopTimeout:
		return f.conclude(ctx, exitDetached, func() {
			f.out.Say(terminal.Caution, "Stopped waiting after %s. %s", text.Duration(f.timeout.length), f.request.Status.Message)
			f.printAttach()
		})
	case stopInterrupted, stopStalled:
		return f.conclude(ctx, exitDetached, f.printAttach)
	default:
		return f.concludeStanding(ctx)
	}
}
