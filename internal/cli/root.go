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
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// Streams are the program's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs the plugin, and returns its exit code.
func Main(args []string, streams Streams) int {
	// client-go logs each reconnection. A command that waits says what matters in its own words.
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	root := rootCommand(newSession(streams))
	root.SetArgs(args[1:])
	if strings.TrimSuffix(filepath.Base(args[0]), ".exe") == completer {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args[1:]...))
	}
	err := root.ExecuteContext(ctx)
	if errors.Is(err, terminal.ErrAborted) {
		fmt.Fprintln(streams.Err, "Nothing was changed.")
		return exitCancelled
	}
	if message := messageOf(err); message != "" {
		fmt.Fprintln(streams.Err, "error:", text.Plain(message))
	}
	return exitCodeOf(err)
}

func rootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-nodedrain",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl nodedrain"},
		Args:        unknownCommand,
		RunE:        func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		// Main prints the error, and chooses the exit code.
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { s.isSet = cmd.Flags().Changed },
	}
	root.SetOut(s.Out)
	root.SetErr(s.Err)
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(flagError)
	root.CompletionOptions.DisableDefaultCmd = true
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	s.connection.flags.AddFlags(root.PersistentFlags())

	cobra.EnableCommandSorting = false
	root.AddCommand(
		checkCommand(s), explainCommand(s), planCommand(s),
		runCommand(s), retireCommand(s), rollCommand(s),
		statusCommand(s), listCommand(s), watchCommand(s), reportCommand(s),
		resolveCommand(s), cancelCommand(s), uncordonCommand(s), pauseCommand(s), resumeCommand(s),
		doctorCommand(s), cleanupCommand(s), versionCommand(s),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
		// The error says only that a command has no -o.
		_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(outputs, cobra.ShellCompDirectiveNoFileComp))
		// In "--yes run n1", the root has to know that "run" is not the flag's value.
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.NoOptDefVal != "" && root.Flags().Lookup(flag.Name) == nil {
				root.Flags().AddFlag(flag)
			}
		})
	}
	return root
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return usage("unknown command %q%s; see kubectl nodedrain --help", args[0], didYouMean(args[0], names))
}

func flagError(cmd *cobra.Command, err error) error {
	nearest := ""
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		nearest = didYouMean("--"+unknown.GetSpecifiedName(), names)
	}
	return usage("%v%s; see %s --help", err, nearest, cmd.CommandPath())
}
