// Package cli is kubectl nodedrain: its commands, flags and exit codes. It keeps no state. Each
// command has a file, and leaves decisions to the pure packages.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/urfave/cli/v2"
	"k8s.io/klog/v2"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// Streams are the program's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// command is one subcommand. Its flags write to the fields of whatever action belongs to.
type command struct {
	name string
	// arguments is the usage after the name, such as "NODE...".
	arguments string
	summary   string
	// details is one more paragraph of help. examples are what follows the name.
	details  string
	examples []string
	flags    []cli.Flag
	// completes says what the arguments are, for shell completion.
	completes completes
	action    func(ctx context.Context, s *session, args []string) error
}

// commands builds each command afresh. out is the -o flag of those that report.
func commands(out *output) []command {
	return []command{
		checkCommand(out),
		explainCommand(out),
		runCommand(out),
		retireCommand(out),
		rollCommand(out),
		listCommand(out),
		watchCommand(out),
		resolveCommand(),
		cancelCommand(),
		uncordonCommand(),
		pauseCommand(),
		resumeCommand(),
		doctorCommand(out),
		cleanupCommand(),
		versionCommand(out),
	}
}

// Main runs the plugin, and returns its exit code.
func Main(args []string, streams Streams) int {
	// client-go logs each reconnection. A command that waits says what matters in its own words.
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	s := newSession(streams)
	err := s.dispatch(ctx, args)
	if errors.Is(err, terminal.ErrAborted) {
		fmt.Fprintln(streams.Err, "Nothing was changed.")
		return exitCancelled
	}
	if message := messageOf(err); message != "" {
		fmt.Fprintln(streams.Err, "error:", text.Plain(message))
	}
	return exitCodeOf(err)
}

func (s *session) dispatch(ctx context.Context, args []string) error {
	all := commands(&s.output)
	if typed, asked := completionRequest(args); asked {
		s.complete(ctx, all, typed)
		return nil
	}
	line, err := parseLine(args[1:], all, s.connection.flags())
	if err != nil {
		return err
	}
	app := &cli.App{
		Name: "kubectl nodedrain", HelpName: "kubectl nodedrain", Writer: s.Out, ErrWriter: s.Err,
		Usage:                 "empty nodes safely, and always see why they wait",
		CustomAppHelpTemplate: appHelp,
		HideHelpCommand:       true,
		OnUsageError:          usageError,
		// Only main exits.
		ExitErrHandler: func(*cli.Context, error) {},
	}
	for _, each := range all {
		app.Commands = append(app.Commands, &cli.Command{
			Name: each.name, Usage: each.summary, HideHelpCommand: true, OnUsageError: usageError,
			CustomHelpTemplate: helpOf(each),
			Flags:              slices.Concat(each.flags, s.connection.flags()),
			Action: func(c *cli.Context) error {
				s.isSet = c.IsSet
				return each.action(c.Context, s, line.arguments)
			},
		})
	}
	return app.RunContext(ctx, slices.Concat(args[:1], line.forParser()))
}

func usageError(c *cli.Context, err error, _ bool) error {
	return usage("%v; see %s --help", err, c.Command.HelpName)
}
