package plugin

import (
	"context"
	"time"

	"github.com/nodedrain/nodedrain/internal/progress"
	"github.com/nodedrain/nodedrain/internal/text"
)

// hear takes the crew's news, from any goroutine.
func (f *follower) hear(node, line string) {
	f.heardMu.Lock()
	defer f.heardMu.Unlock()
	f.heard = append(f.heard, progress.News{Text: node + ": " + line})
	f.changed.Ring()
}

// awaitCommands lets the commands that are running end. To kill one could leave a host half patched, and
// to cancel beside one would uncordon that host.
func (f *follower) awaitCommands(screen screen, stopWaits func()) {
	stopWaits()
	if running := f.crew.Running(); len(running) > 0 {
		f.hear(text.List(running, nodesNamed), "letting the command end first")
	}
	working, done := context.WithCancel(context.Background())
	go func() {
		defer done()
		f.crew.Wait()
	}()
	for ; working.Err() == nil; f.changed.Wait(working, time.Now().Add(tick)) {
		f.look(screen, time.Now())
	}
	f.look(screen, time.Now())
}

// isWorking is true while a command runs. A node that waited hours for a lost terminal is Degraded, and
// that is no reason to leave just as it is being seen to.
func (f *follower) isWorking() bool { return f.crew != nil && len(f.crew.Running()) > 0 }
