// Package command is what the packages under cmd have in common: what they are given, and how their options are run.
package command

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/nodedrain/nodedrain/internal/cli/connection"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/output"
)

// Env is what one run of the plugin gives its command.
type Env struct {
	Conn *connection.Connection
	Out  *output.Printer
	// IsSet reports whether a flag was given.
	IsSet func(flag string) bool
}

// NewEnv returns an Env whose connection is not open yet.
func NewEnv(streams genericiooptions.IOStreams) *Env {
	conn := connection.New()
	return &Env{Conn: conn, Out: output.New(streams, conn.Pin)}
}

// Options hold a command's flags and arguments. Only Run connects, so bad usage is reported without a cluster.
type Options interface {
	// Complete takes the arguments, and parses what the flags hold as text.
	Complete(args []string) error
	// Validate checks that the arguments and flags go together.
	Validate() error
	Run(ctx context.Context) error
}

// Run returns a cobra RunE that completes, validates and runs the options.
func Run(options Options) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := options.Complete(args); err != nil {
			return err
		}
		if err := options.Validate(); err != nil {
			return err
		}
		return options.Run(cmd.Context())
	}
}

// Arguments is embedded by options that take their arguments as they are.
type Arguments struct{ Args []string }

// Complete keeps the arguments.
func (a *Arguments) Complete(args []string) error {
	a.Args = args
	return nil
}

// NoArguments is embedded by options that take none.
type NoArguments struct{ Arguments }

// Validate refuses any argument.
func (n *NoArguments) Validate() error {
	if len(n.Args) > 0 {
		return exit.Usage("unexpected argument %q", n.Args[0])
	}
	return nil
}

// Examples takes what follows the command's name in each example.
func Examples(each ...string) string { return strings.Join(each, "\n") }
