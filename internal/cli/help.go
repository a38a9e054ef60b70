package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
)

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

// examples takes what follows the command's name in each example.
func examples(each ...string) string { return strings.Join(each, "\n") }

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
