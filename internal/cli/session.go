package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube"
)

// session is what one run of the plugin has to work with.
type session struct {
	Streams
	connection *connection
	output     output
	// isSet reports whether a flag was given.
	isSet func(flag string) bool

	// client and out are there once connect has succeeded. out writes to standard error when standard
	// output is for a program.
	client *kube.Client
	out    *terminal.Printer
	// user is whoAmI's answer.
	user string
}

func newSession(streams Streams) *session {
	return &session{Streams: streams, connection: newConnection()}
}

// connect comes after a command has checked its flags, so that bad usage is told without a cluster.
func (s *session) connect(ctx context.Context) (err error) {
	s.out = terminal.NewPrinter(s.forPeople())
	s.client, err = s.connection.open(ctx)
	return err
}

func (s *session) forPeople() io.Writer {
	if s.output.isStructured() {
		return s.Err
	}
	return s.Out
}

// isInteractive reports whether someone is there to answer a prompt.
func (s *session) isInteractive() bool {
	return terminal.IsTerminal(s.In) && terminal.IsTerminal(s.forPeople())
}

// suggest returns a command of this plugin, for this cluster.
func (s *session) suggest(format string, args ...any) string {
	return s.connection.pin("kubectl nodedrain " + fmt.Sprintf(format, args...))
}
