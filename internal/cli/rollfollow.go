package cli

import (
	"context"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/rollexec"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// rolling is what a follower needs for a roll that runs a command.
type rolling struct {
	*rollexec.Runner
	// nodes are those that the result is about.
	nodes []string
	// redone had the command fail in an earlier run, and need it no more.
	redone []string
	// again returns the roll for just some nodes, of which some may have been drained.
	again func(nodes, drained []string) string
}

// runCommands starts the command for each node that is ready for it. After a failure the roll is about to end,
// so it wants no more nodes, even if the pool is resumed.
func (f *follower) runCommands(ctx context.Context) {
	f.roll.Lease.Accept(!slices.ContainsFunc(f.drains, progress.HasFailedUpdate) && len(f.unrecordedFailures()) == 0)
	f.roll.Start(ctx, f.request, f.drains)
}

// unrecordedFailures names the nodes whose command has failed, and whose drains do not say so.
func (f *follower) unrecordedFailures() []string {
	return slices.DeleteFunc(f.roll.Failed(), func(node string) bool {
		return slices.ContainsFunc(f.drains, func(drain *v1.NodeDrain) bool {
			return drain.Spec.NodeName == node && drain.Status.Phase == v1.PhaseFailed
		})
	})
}

// hasLostFailure is true where a drain was removed by force before its failure could be stored.
func (f *follower) hasLostFailure() bool {
	return slices.ContainsFunc(f.roll.Failed(), func(node string) bool {
		return !slices.ContainsFunc(f.drains, func(drain *v1.NodeDrain) bool { return drain.Spec.NodeName == node })
	})
}

// receive takes the Runner's news, from any goroutine.
func (f *follower) receive(node, line string) {
	f.heardMu.Lock()
	defer f.heardMu.Unlock()
	f.heard = append(f.heard, progress.Message{Text: node + ": " + line})
	f.changed.Notify()
}

// awaitCommands lets the commands that are running end. To kill one could leave a host half patched, and
// to cancel beside one would uncordon that host.
func (f *follower) awaitCommands(screen screen, stopWaits func()) {
	f.roll.Lease.Accept(false)
	stopWaits()
	if running := f.roll.Running(); len(running) > 0 {
		f.receive(text.List(running, nodesNamed), "letting the command end first")
	}
	working, done := context.WithCancel(context.Background())
	go func() {
		defer done()
		f.roll.Wait()
	}()
	for ; working.Err() == nil; f.changed.Wait(working, time.Now().Add(tick)) {
		f.refresh(screen, time.Now())
	}
	f.refresh(screen, time.Now())
}

// isWorking is true while a command runs. A node that waited hours for a lost terminal is Degraded, and
// that is no reason to leave just as it is being seen to.
func (f *follower) isWorking() bool { return f.roll != nil && len(f.roll.Running()) > 0 }
