// Package cli is the root command of kubectl nodedrain. Each command is the package of its name under cmd.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/nodedrain/nodedrain/internal/cli/cmd/cancel"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/check"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/cleanup"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/explain"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/list"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/pause"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/plan"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/report"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/resolve"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/resume"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/retire"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/roll"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/rollback"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/run"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/status"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/uncordon"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/version"
	"github.com/nodedrain/nodedrain/internal/cli/cmd/watch"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// completer is the program that kubectl's own completion runs for this plugin, in every shell. A link
// of that name to this program is all it takes.
const completer = "kubectl_complete-nodedrain"

// Main runs the plugin, and returns its exit code.
func Main(args []string, streams genericiooptions.IOStreams) int {
	// client-go logs each reconnection. A command that waits says what matters in its own words.
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	root := rootCommand(command.NewEnv(streams))
	root.SetArgs(args[1:])
	if strings.TrimSuffix(filepath.Base(args[0]), ".exe") == completer {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args[1:]...))
	}
	err := root.ExecuteContext(ctx)
	if errors.Is(err, terminal.ErrAborted) {
		fmt.Fprintln(streams.ErrOut, "Nothing was changed.")
		return exit.Cancelled
	}
	if err != nil && err.Error() != "" {
		fmt.Fprintln(streams.ErrOut, "error:", text.Plain(err.Error()))
	}
	return exit.CodeOf(err)
}

func rootCommand(env *command.Env) *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-nodedrain",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl nodedrain"},
		Args:        unknownCommand,
		RunE:        func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		// Main prints the error, and chooses the exit code.
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetOut(env.Out.Streams.Out)
	root.SetErr(env.Out.Streams.ErrOut)
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(flagError)
	root.CompletionOptions.DisableDefaultCmd = true
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	env.Conn.Flags.AddFlags(root.PersistentFlags())

	cobra.EnableCommandSorting = false
	root.AddCommand(
		check.NewCommand(env), explain.NewCommand(env), plan.NewCommand(env),
		run.NewCommand(env), retire.NewCommand(env), roll.NewCommand(env), rollback.NewCommand(env),
		status.NewCommand(env), list.NewCommand(env), watch.NewCommand(env), report.NewCommand(env),
		resolve.NewCommand(env), cancel.NewCommand(env), uncordon.NewCommand(env), pause.NewCommand(env), resume.NewCommand(env),
		doctor.NewCommand(env), cleanup.NewCommand(env), version.NewCommand(env),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
		// In "--yes run n1", the root has to know that "run" is not the flag's value.
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.NoOptDefVal != "" && root.Flags().Lookup(flag.Name) == nil {
				root.Flags().AddFlag(flag)
			}
		})
	}
	return root
}

const rootHelp = `Empty Kubernetes nodes safely, and always see why they wait.

Usage:
  kubectl nodedrain COMMAND [ARGUMENTS] [FLAGS]

Commands:
%s
Examples:
  kubectl nodedrain check n1     # what would stand in the way?
  kubectl nodedrain run n1       # drain it
  kubectl nodedrain explain n1   # why is it still not drained?

Exit codes:
  0 done    1 blocked or failed    2 bad usage    3 stopped waiting
  4 cancelled    5 cannot reach the cluster

Each command has its own --help, and takes kubectl's connection flags.
`

// printHelp keeps to 80 columns, and does not bury a command's flags among kubectl's.
func printHelp(cmd *cobra.Command, _ []string) {
	out := cmd.OutOrStdout()
	if !cmd.HasParent() {
		var list strings.Builder
		for _, each := range cmd.Commands() {
			if each.IsAvailableCommand() {
				fmt.Fprintf(&list, "  %-9s %s\n", each.Name(), each.Short)
			}
		}
		fmt.Fprintf(out, rootHelp, &list)
		return
	}
	p := terminal.NewPrinter(out)
	p.Say(terminal.Plain, "%s.", cmd.Short)
	if cmd.Long != "" {
		p.Blank()
		p.Say(terminal.Plain, "%s", cmd.Long)
	}
	fmt.Fprintf(out, "\nUsage:\n  kubectl nodedrain %s [FLAGS]\n\nExamples:\n", cmd.Use)
	for example := range strings.SplitSeq(cmd.Example, "\n") {
		p.Command(2, cmd.CommandPath()+" "+example)
	}
	fmt.Fprintf(out, "\nFlags:\n%s\nkubectl's connection flags work too, such as --context, --kubeconfig and --as.\n", cmd.LocalFlags().FlagUsagesWrapped(80))
}
