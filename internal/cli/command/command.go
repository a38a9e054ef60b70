// Package command is what the packages under cmd have in common: what they are given, and how their options are run.
package command

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"cmp"

	"github.com/spf13/pflag"

	"github.com/nodedrain/nodedrain/internal/cli/connection"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/output"
)

// Env is what one run of the plugin gives its command.
type Env struct {
	Conn *connection.Connection
	Out  *output.Printer
	// Args are the arguments, and Flags the command's own flags and kubectl's. RunE sets both.
	Args  []string
	Flags *pflag.FlagSet
}

// NewEnv returns an Env whose connection is not open yet.
func NewEnv(streams genericiooptions.IOStreams) *Env {
	conn := connection.New()
	return &Env{Conn: conn, Out: output.New(streams, conn.Pin)}
}

// Options hold a command's flags. Each embeds an *Env, whose Complete and Connect it may replace.
type Options interface {
	// Complete parses what the flags hold as text.
	Complete() error
	// Validate checks that the arguments and flags go together.
	Validate() error
	// Connect comes after those two, so that bad usage is reported without a cluster.
	Connect(ctx context.Context) error
	Run(ctx context.Context) error
}

// RunE returns the function with which cobra completes, validates and runs the options.
func (e *Env) RunE(options Options) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		e.Args, e.Flags = args, cmd.Flags()
		// A missing argument is reported ahead of a flag that does not parse.
		unparsed := options.Complete()
		if err := cmp.Or(options.Validate(), unparsed); err != nil {
			return err
		}
		if err := options.Connect(cmd.Context()); err != nil {
			return err
		}
		return options.Run(cmd.Context())
	}
}

// Complete is for options that have nothing to parse.
func (e *Env) Complete() error { return nil }

// Connect opens the connection.
func (e *Env) Connect(ctx context.Context) error { return e.Conn.Open(ctx) }

// IsSet reports whether a flag was given.
func (e *Env) IsSet(flag string) bool { return e.Flags.Changed(flag) }

// NoArguments refuses any argument.
func (e *Env) NoArguments() error {
	if len(e.Args) > 0 {
		return exit.Usage("unexpected argument %q", e.Args[0])
	}
	return nil
}

// Examples takes what follows the command's name in each example.
func Examples(each ...string) string { return strings.Join(each, "\n") }
