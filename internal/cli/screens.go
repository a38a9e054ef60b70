package cli

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// screen is where a follower's news goes.
type screen interface {
	show(news []progress.Message, frame func() terminal.Frame)
}

// plainScreen is for a log: one line for each piece of news.
type plainScreen struct {
	out   *terminal.Printer
	began time.Time
}

func (p plainScreen) show(news []progress.Message, _ func() terminal.Frame) {
	for _, item := range news {
		p.out.Log("[%s] %s", text.Duration(time.Since(p.began)), item.Text)
	}
}

type liveScreen struct {
	live *terminal.Live
}

func (l liveScreen) show(news []progress.Message, frame func() terminal.Frame) {
	for _, item := range news {
		if !item.Transient {
			l.live.Note(item.Tone, item.Text)
		}
	}
	l.live.Show(frame())
}

const (
	leaderInterval    = 10 * time.Second
	unreachableNotice = "The cluster cannot be reached. Still trying."
	noLeaderNotice    = "No coordinator is running. The drain goes on when one is."
)

// watchLeader finds out why nothing happens, since a watch that has lost its connection says nothing.
func (f *follower) watchLeader(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaderInterval):
		}
		attempt, cancel := context.WithTimeout(ctx, firstContact)
		_, err := installation.FindLeader(attempt, f.client, f.namespace())
		cancel()
		switch {
		case err == nil, apierrors.IsForbidden(err):
			f.trouble.Store(new(""))
		case errors.Is(err, installation.ErrNoLeader):
			f.trouble.Store(new(noLeaderNotice))
		default:
			f.trouble.Store(new(unreachableNotice))
		}
	}
}
